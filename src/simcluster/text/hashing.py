"""Hashes of words, for kernels."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import step
from simcluster.text import vocabulary

START, FACTOR, DENIAL = map(np.uint64, (vocabulary.HASH_START, vocabulary.HASH_FACTOR, vocabulary.DENIAL))


def stem_of(word: str) -> Any:
    return np.uint64(vocabulary.meaning(word).stem)


def stems_of(name: str) -> Array:
    """The stems of one of the vocabulary's lists of small words."""
    return np.array([stem_of(word) for word in vocabulary.small_words(name)])


AND, WITH, PLUS_SIGN = map(stem_of, ["and", "with", "+"])


@step
def among(stems: Array, stem: Any) -> bool:
    found = False
    for at in range(len(stems)):
        found |= stems[at] == stem
    return found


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
