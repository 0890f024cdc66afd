"""The word vectors and the English dictionary that ship with the package."""

import gzip
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from simcluster.arrays import Array, Strings
from simcluster.vectors.words import Lookup, WordTable, keys_of

# A wheel holds the folder inside the package; a checkout holds it at the top.
_PACKAGE = Path(__file__).parents[1]
FOLDER = _PACKAGE / "embeddings" if (_PACKAGE / "embeddings").is_dir() else _PACKAGE.parents[1] / "embeddings"


def _read_words(name: str) -> list[str]:
    return gzip.decompress((FOLDER / name).read_bytes()).decode().split()


@cache
def starter_table() -> WordTable:
    """The starter vectors, as int8."""
    words = _read_words("words.txt.gz")
    vectors = np.asarray(np.load(FOLDER / "vectors.npy", mmap_mode="c"))
    return WordTable(Strings.of(words), Lookup.of(keys_of(words)), vectors)


@cache
def _dictionary() -> frozenset[str]:
    return frozenset(_read_words("dictionary.txt.gz"))


def is_english(words: Sequence[str]) -> Array:
    """Whether each folded word is a correctly spelt English word, American or British, in any inflection."""
    return np.fromiter(map(_dictionary().__contains__, words), bool, len(words))
