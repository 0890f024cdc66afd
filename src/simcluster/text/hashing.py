"""Hashes for kernels. Stored indexes hold them, so they must never change."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import step
from simcluster.text import vocabulary

START, FACTOR, DENIAL = map(np.uint64, (vocabulary.HASH_START, vocabulary.HASH_FACTOR, vocabulary.DENIAL))


def stem_of(word: str) -> Any:
    return np.uint64(vocabulary.meaning(word).stem)


AND, WITH, SIZE, PLUS_SIGN = map(stem_of, ["and", "with", "size", "+"])


@step
def mix(value: Any, other: Any) -> Any:
    """Fold `other` into a hash."""
    mixed = (value ^ np.uint64(other)) * DENIAL
    return mixed ^ (mixed >> np.uint64(29))


@step
def hash_letters(letters: Array, start: int, stop: int) -> Any:
    """`vocabulary.hash_word` of a run of letters."""
    value = START
    for at in range(start, stop):
        value = (value ^ np.uint64(letters[at])) * FACTOR
    return value
