"""Vectors for unknown words that are typos of a catalogue's words, or two of them run together."""

import numpy as np

from simcluster.arrays import Array
from simcluster.vectors.words import KEY_LETTERS, Lookup, WordTable, keys_of, shortened_keys_of

# A shorter word is one letter away from too many others.
_SHORTEST = 5
_SHORTEST_PART = 3
_MAX_WORDS = 20_000


def can_guess(word: str) -> bool:
    return _SHORTEST <= len(word) < KEY_LETTERS and word.isalpha()


def index_spellings(words: list[str]) -> Lookup:
    """Index the first words by their shortened keys.

    Two words share one if a letter was added, dropped or changed, or two were swapped.
    """
    rows = [
        row for row, word in enumerate(words[:_MAX_WORDS]) if len(word) >= _SHORTEST - 1 and word.isalpha()
    ]
    keys = shortened_keys_of([words[row] for row in rows])
    is_new = np.diff(keys, prepend=np.uint64(0)) != 0
    return Lookup.of(keys[is_new], np.repeat(rows, is_new.sum(axis=1)))


def guess(words: list[str], table: WordTable, spellings: Lookup) -> Array:
    """The vector of each word's nearest spelling, else the sum of its two parts', else zeros."""
    # Unsigned, -1 comes last, so the least row is that of the commonest word.
    rows = spellings.find(shortened_keys_of(words)).view(np.uint32).min(axis=1).view(np.int32)
    vectors = table.take(rows)
    for at in (rows < 0).nonzero()[0].tolist():
        word = words[at]
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        parts = table.lookup.find(keys_of([part for cut in cuts for part in (word[:cut], word[cut:])]))
        if whole := [pair for pair in parts.reshape(-1, 2).tolist() if min(pair) >= 0]:
            vectors[at] = table.vectors[min(whole, key=max)].sum(axis=0)
    return vectors
