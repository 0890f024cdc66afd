"""Finding words in arrays, so that a mapped table needs no dictionary to be built."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array

# A word is known by a polynomial hash of its first characters.
KEY_LETTERS = 32
_POWERS = np.full(KEY_LETTERS, 0x9E3779B97F4A7C15, np.uint64).cumprod()


def _characters(words: Sequence[str]) -> Array:
    return np.array(words, f"U{KEY_LETTERS}").view(np.uint32).reshape(-1, KEY_LETTERS)


def keys_of(words: Sequence[str]) -> Array:
    """A uint64 for each word. Stored indexes hold these, so they must never change."""
    return _characters(words).dot(_POWERS)


def shortened_keys_of(words: Sequence[str]) -> Array:
    """For each word, a row with the keys of the word less any one character, padded with its own key."""
    characters = _characters(words)
    keys = np.zeros(characters.shape, np.uint64)
    keys[:, 1:] = (characters[:, :-1] * _POWERS[:-1]).cumsum(axis=1)
    keys[:, :-1] += (characters[:, 1:] * _POWERS[:-1])[:, ::-1].cumsum(axis=1)[:, ::-1]
    return keys


class Lookup(NamedTuple):
    """A map from keys to rows."""

    keys: Array  # uint64, sorted
    rows: Array  # int32, beside `keys`

    @classmethod
    def of(cls, keys: Array, rows: Array | None = None) -> "Lookup":
        """Map each key to its row, by default its position. Of equal keys, the first wins."""
        distinct, first = np.unique(keys, return_index=True)
        # The last entry stands for every key past the others, and lets the map be empty.
        return cls(
            np.append(distinct, np.uint64(2**64 - 1)),
            np.append(first if rows is None else rows[first], -1).astype(np.int32),
        )

    def find(self, keys: Array) -> Array:
        """The row of each key, or -1."""
        places = self.keys.searchsorted(keys)
        return np.where(self.keys[places] == keys, self.rows[places], -1)


class WordTable(NamedTuple):
    """Word vectors. Several spellings may share a row."""

    lookup: Lookup
    vectors: Array  # (rows, dimensions)

    @classmethod
    def of(cls, words: Sequence[str], vectors: Array) -> "WordTable":
        return cls(Lookup.of(keys_of(words)), vectors)

    def take(self, rows: Array) -> Array:
        """The float32 vectors in these rows; zeros for -1."""
        vectors = np.zeros((len(rows), self.vectors.shape[1]), np.float32)
        vectors[rows >= 0] = self.vectors[rows[rows >= 0]]
        return vectors
