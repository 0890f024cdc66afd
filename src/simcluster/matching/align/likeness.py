"""Whether a token is another form of a token that differs from it."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import as_int, step
from simcluster.text.hashing import PLUS_SIGN, stem_of
from simcluster.text.vocabulary import (
    ACCENTED,
    DENIED,
    EDITION,
    ENGLISH,
    IMPERIAL,
    IN_CODE,
    LENGTH,
    MASS,
    NUMBER,
    QUANTITY,
    STORAGE,
    VOLUME,
)

# How a token is accounted for in the other title.
LACKED, IGNORED, EQUAL, RESPELT, TYPO, ENDING, CUT_SHORT = range(7)

_PLUS = stem_of("plus")
_ML_PER_GRAM_OF_OUNCES = 29.5735295625 / 28.349523125  # "oz" may be a fluid ounce
_CONVERSION_TOLERANCE = 0.012  # labels round: 1 lb is sold as 450 g
_VOWELS = sum(1 << ord(vowel) - ord("a") for vowel in "aeiouy")
_FITTING_MM = 100  # shorter things must fit: a 19 mm socket is no 3/4" one


@step
def may_be_alike(one: Any, letters: Array, other: Any, other_letters: Array) -> bool:
    """A quick test that every pair with a `likeness` passes, in either order."""
    return (
        (letters[one.start] == other_letters[other.start])
        | ((one.role == QUANTITY) & (other.role == QUANTITY))
        | ((one.role == NUMBER) & (one.value == other.value))
        | (one.stem ^ other.stem == PLUS_SIGN ^ _PLUS)
    )


@step
def likeness(one: Any, letters: Array, other: Any, other_letters: Array) -> int:
    """How `one` is a form of `other`, which is at least as long; or LACKED."""
    if one.role == QUANTITY and other.role == QUANTITY:
        return RESPELT if _same_quantity(one, other) or _same_quantity(other, one) else LACKED
    if one.role == NUMBER and other.role == NUMBER and one.value == other.value and 0 < one.value < 1000:
        return CUT_SHORT  # "6" and "6.0", but also "1.1" and "1.10"
    if one.stem == PLUS_SIGN and other.stem == _PLUS:
        return RESPELT
    if letters[one.start] != other_letters[other.start] or (one.flags ^ other.flags) & DENIED:
        return LACKED
    word, other_word = letters[span(one, one)], other_letters[span(other, other)]
    common = common_start(word, other_word)
    if common == len(other_word):  # "Phone 5" is not "Phone 5G"
        return CUT_SHORT if one.role == QUANTITY or other.role == QUANTITY else RESPELT
    if one.role == EDITION and other.role == EDITION:  # "II" is no start of "III"
        return LACKED
    if one.role >= NUMBER or other.role >= NUMBER or (one.flags | other.flags) & IN_CODE or len(word) < 2:
        return LACKED
    if one.flags & ACCENTED and _spells_out_accents(word, other_word):
        return EQUAL
    tail = 0
    while tail < len(word) - common and word[-1 - tail] == other_word[-1 - tail]:
        tail += 1
    wrong = len(other_word) - common - tail
    if wrong <= 2 and (_is_past(word, other_word, common) or _is_past(other_word, word, common)):
        return ENDING
    turned = wrong == 2 and len(word) == len(other_word) and _is_turned(word, other_word, common)
    if (
        len(other_word) >= 5
        and (wrong == 1 or turned)
        and (turned or not _changes_ending(word, other_word, common))
    ):
        slip = turned or _is_common_slip(word, other_word, common)
        if _misspells(one, other, slip) or _misspells(other, one, slip):
            return TYPO
    return CUT_SHORT if common == len(word) or (wrong <= 2 and len(word) >= 5) else LACKED


@step
def are_alternatives(one: Any, other: Any) -> bool:
    """Whether two words are on one of the vocabulary's lists of alternatives, such as that of flavours."""
    return one.alternatives == other.alternatives > 0


@step
def span(first: Any, last: Any) -> slice:
    """Where the letters from one token to another stand."""
    return slice(as_int(first.start), as_int(last.start) + last.length)


@step
def common_start(word: Array, other: Array) -> int:
    count = 0
    while count < min(len(word), len(other)) and word[count] == other[count]:
        count += 1
    return count


@step
def _is_past(word: Array, plain: Array, common: int) -> bool:
    """Whether `word` is `plain` with "d" or "ed"."""
    if common != len(plain) or common < 3 + (len(word) == common + 2):
        return False
    return word[-1] == ord("d") and word[-2] == ord("e") and word[-3] != ord("e")


@step
def _is_turned(word: Array, other: Array, at: int) -> bool:
    return word[at] == other[at + 1] and word[at + 1] == other[at]


@step
def _is_common_slip(word: Array, other: Array, at: int) -> bool:
    """Other changes of one letter also turn names into each other: "chloride", "chlorite"."""
    if at == len(word):
        return other[at] == ord("e") or other[at] == word[-1]
    return len(word) < len(other) or (_is_vowel(word[at]) and _is_vowel(other[at]))


@step
def _changes_ending(word: Array, other: Array, at: int) -> bool:
    """Whether one letter of an ending is replaced. Families of terms differ just there, however rare one of
    them is: "nitrate" and "nitrite", "sulfide" and "sulfite", "retinol" and "retinal".
    """
    if len(word) != len(other) or len(word) < 6:
        return False
    return (len(word) - 3 <= at < len(word) - 1 and _is_vowel(word[-1])) or (
        at == len(word) - 2 and word[-1] == ord("l")
    )


@step
def _spells_out_accents(word: Array, other: Array) -> bool:
    """Whether `other` writes the accents of `word` as letters: "Müller" and "Mueller", "Ål" and "Aal"."""
    at = 0
    for there in range(len(other)):
        if at < len(word) and word[at] == other[there]:
            at += 1
            continue
        last = other[there - 1]
        umlaut = other[there] == ord("e") and (last == ord("a") or last == ord("o") or last == ord("u"))
        if not (umlaut or other[there] == last == ord("a")):
            return False
    return at == len(word)


@step
def _is_vowel(letter: int) -> bool:
    return 0 <= letter - ord("a") < 26 and _VOWELS >> (letter - ord("a")) & 1 != 0


@step
def _misspells(wrong: Any, right: Any, common_slip: bool) -> bool:
    """Two real words that differ in a letter are two words, and so are two rare names."""
    if wrong.flags & ENGLISH:
        return False
    if right.flags & ENGLISH and common_slip:
        return wrong.titles <= right.titles + 2
    return wrong.titles <= 3 and right.titles >= 10 * wrong.titles


@step
def _same_quantity(one: Any, other: Any) -> bool:
    """Whether two quantities agree as closely as a label converts between systems of units."""
    value = np.float64(one.value)
    if one.dimension == MASS and one.flags & IMPERIAL and other.dimension == VOLUME:
        value *= _ML_PER_GRAM_OF_OUNCES
    elif one.dimension != other.dimension:
        return False
    if one.dimension == STORAGE and abs(value - other.value * 1.024) <= value * 1e-5:  # "4096 MB", "4 GB"
        return True
    must_fit = one.dimension == LENGTH and value < _FITTING_MM
    converted = (one.flags ^ other.flags) & IMPERIAL != 0 and not must_fit
    return abs(value - other.value) <= other.value * (_CONVERSION_TOLERANCE if converted else 1e-5)
