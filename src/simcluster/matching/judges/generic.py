"""Titles of offers that do not say which product is meant, so that two equal ones prove nothing."""

import numpy as np

from simcluster.arrays import Array, gather, owners
from simcluster.matching.graph import first_of_each
from simcluster.text.reading import Reading
from simcluster.text.vocabulary import SILENT

_COMMON = 40  # a word or a phrase in more titles than this says little about the product
_LEAST_MAJORITY = 3  # titles; by so many the barcodes must speak against titles without a number


def are_generic(reading: Reading, titles: Array, shown: Array) -> Array:
    """Barcodes decide where they have `shown` anything. Else only a title without a number can be generic."""
    bare = reading.summaries["numbers"][titles] == 0
    suspect = bare & (shown == 0)
    if shown[bare].sum() < _LEAST_MAJORITY:
        asked = titles[suspect]
        suspect[suspect] = _are_common(reading, asked) | _come_in_several_sizes(reading, asked)
    return suspect | (shown > 0)


def _are_common(reading: Reading, titles: Array) -> Array:
    """Which titles have no word or phrase that most others lack."""
    positions, offsets = gather(reading.offsets, titles)
    tokens = reading.tokens[positions]
    rare_word = (tokens["titles"] <= _COMMON) & (tokens["role"] < SILENT)
    rare_phrase = (tokens["pair_titles"] <= _COMMON) & (tokens["pair_titles"] > 0)
    return np.bincount(owners(offsets), rare_word | rare_phrase, len(titles)) == 0


def _come_in_several_sizes(reading: Reading, titles: Array) -> Array:
    """Which titles the table also holds with a size added, in two sizes or more."""
    lines, numbers = reading.summaries["line"], reading.summaries["numbers"]
    sized = (np.isin(lines, lines[titles]) & (numbers != 0)).nonzero()[0]
    once = sized[first_of_each(lines[sized] + numbers[sized])]
    found, sizes = np.unique(lines[once], return_counts=True)
    return np.isin(lines[titles], found[sizes > 1])
