"""The distinct words of a catalogue, each with its vectors."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simcluster.arrays import Array, gather, owners
from simcluster.matching.align.alignment import Alignment
from simcluster.matching.align.likeness import LACKED
from simcluster.text.reading import Reading
from simcluster.text.vocabulary import ENGLISH, NUMBER
from simcluster.vectors.encoder import Encoder
from simcluster.vectors.geometry import unit
from simcluster.vectors.starter import concreteness, starter_table
from simcluster.vectors.words import KEY_LETTERS, keys_of

SCALE = 127  # the length of a vector; int8 is a quarter of the memory to fetch


class Words(NamedTuple):
    """A word is a stem, so a plural, a synonym or a size in another unit is the same word."""

    of_token: Array  # int32, beside the reading's tokens
    examples: Array  # for each word, one of its tokens
    rows: Array  # int32, for each word: its row in the three arrays below. Row 0 is for no vector.
    fitted: Array  # int8: the word's direction in this catalogue
    english: Array  # int8: the same in the starter table, if it is an English word
    concrete: Array  # float32: how surely an English word names a physical thing; 0 only if it is not English

    @classmethod
    def of(cls, reading: Reading, encoder: Encoder) -> "Words":
        import pyarrow as pa

        stems = np.ascontiguousarray(reading.tokens["stem"])
        coded = pa.Array.from_buffers(
            pa.uint64(), len(stems), [None, pa.py_buffer(stems)]
        ).dictionary_encode()
        of_token: Array = np.from_dlpack(coded.indices).copy()
        examples = np.empty(len(coded.dictionary), np.int64)
        examples[of_token] = np.arange(len(of_token))
        tokens = reading.tokens[examples]
        spelt = ((tokens["role"] < NUMBER) & (tokens["length"] > 2)).nonzero()[0]
        rows = np.zeros(len(tokens), np.int32)
        rows[spelt] = np.arange(1, len(spelt) + 1)
        keys = np.append(np.uint64(0), keys_of(_spellings(reading, tokens[spelt])))
        is_english = np.append(False, tokens["flags"][spelt] & ENGLISH != 0)
        starter = starter_table()
        fitted = _small(encoder.table.take(encoder.table.lookup.find(keys)))
        english = np.zeros((len(keys), starter.vectors.shape[1]), np.int8)
        english[is_english] = _small(starter.take(starter.lookup.find(keys[is_english])))
        concrete = np.maximum(concreteness(keys), 0.01) * english.any(axis=1)
        return cls(of_token, examples, rows, fitted, english, concrete.astype(np.float32))

    def lacked(self, reading: Reading, alignment: Alignment) -> csr_array:
        """A row for each pair of titles, with a 1 for each word that only one of them has."""
        lefts, rights = alignment.left, alignment.right
        places = (alignment.marks == LACKED).nonzero()[0]
        sides = owners(alignment.offsets)[places]
        starts = reading.offsets[np.column_stack([lefts, rights]).ravel()] - alignment.offsets[:-1]
        cells = sides // 2, self.of_token[starts[sides] + places]
        return csr_array((np.ones(len(places), bool), cells), (len(lefts), len(self.rows))).astype(np.float32)


def _spellings(reading: Reading, tokens: Array) -> Any:
    """The tokens' letters as an array of strings, made without a Python string for each."""
    lengths = tokens["length"].clip(max=KEY_LETTERS).astype(np.int64)
    bounds = np.column_stack([tokens["start"], tokens["start"] + lengths]).ravel()
    letters = np.zeros((len(tokens), KEY_LETTERS), np.uint32)
    positions, _ = gather(bounds, np.arange(0, len(bounds), 2))
    letters[np.arange(KEY_LETTERS) < lengths[:, None]] = reading.letters[positions]
    return letters.view(f"U{KEY_LETTERS}").ravel()


def _small(vectors: Array) -> Array:
    return np.rint(unit(vectors) * SCALE).astype(np.int8)
