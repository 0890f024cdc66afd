"""What ships with the package about English: word vectors, concreteness and a dictionary."""

import gzip
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from simcluster.arrays import Array, load_arrays
from simcluster.vectors.words import WordTable

# A wheel holds the folder inside the package; a checkout holds it at the top.
_PACKAGE = Path(__file__).parents[1]
FOLDER = _PACKAGE / "embeddings" if (_PACKAGE / "embeddings").is_dir() else _PACKAGE.parents[1] / "embeddings"


@cache
def starter_table() -> WordTable:
    """The starter vectors, as int8."""
    return load_arrays(WordTable, FOLDER / "starter")


def concreteness(keys: Array) -> Array:
    """How surely each word names a physical thing, from 0 to 1; a half for an unlisted word."""
    rows = starter_table().lookup.find(keys)
    return np.where(rows < 0, 0.5, load_arrays(np.ndarray, FOLDER / "concreteness")[rows] / 255)


@cache
def dictionary() -> frozenset[str]:
    return frozenset(gzip.decompress((FOLDER / "dictionary.txt.gz").read_bytes()).decode().split())


def is_english(words: Sequence[str]) -> Array:
    """Whether each folded word is a correctly spelt English word, American or British, in any inflection."""
    return np.fromiter(map(dictionary().__contains__, words), bool, len(words))
