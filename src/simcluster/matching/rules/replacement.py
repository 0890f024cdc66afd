"""One word in the place of another: "Dog Food 2kg" and "Cat Food 2kg". That is how siblings differ."""

from typing import Any

from simcluster.arrays import Array
from simcluster.kernels import step
from simcluster.matching.align.alignment import Title
from simcluster.matching.align.likeness import (
    CUT_SHORT,
    EQUAL,
    IGNORED,
    LACKED,
    are_alternatives,
    common_start,
    span,
)
from simcluster.matching.features.table import Overall
from simcluster.matching.rules.certainty import CERTAIN, NO
from simcluster.text.nouns import MACHINE, MATERIAL
from simcluster.text.vocabulary import COLOUR, EDITION, ENGLISH, GARMENT_SIZE, NUMBER, WORD

ARTICLE_DIGITS = 5  # a shared number this long names the product
_STEM_LETTERS = 4  # long words that part this late are relatives more often than typos
_MOST_SHARED = 6  # words; a longer title has room for some that say nothing


@step
def replaces_only_word(one: Title, other: Title, row: Array) -> int:
    """Two short titles differ in nothing else, and no code shows that they are one."""
    if row[Overall.EXTRA_WORDS] > 2 or row[Overall.SHARED_CODE] or row[Overall.REORDERED]:
        return NO
    tokens, letters, marks, partners = one.tokens, one.letters, one.marks, one.partners
    shared, altered = 0, False
    for at in range(len(tokens)):
        token = tokens[at]
        if marks[at] == EQUAL and token.role == NUMBER and token.length >= ARTICLE_DIGITS:
            return NO
        if marks[at] == CUT_SHORT and row[Overall.EXTRA_WORDS] == 0:
            altered |= _are_two_words(token, letters, other.tokens[partners[at]], other.letters)
        shared += marks[at] >= EQUAL
    return CERTAIN * (shared <= _MOST_SHARED and (altered or count_replaced(one, other) > 0))


@step
def replaces_colour(one: Title, other: Title, row: Array) -> int:
    """Where one short title ends in a colour, the other has a word of its own: "Emulsion White 5L" and
    "Emulsion Terracotta 5L". Shades have more names than a list can hold.
    """
    if row[Overall.EXTRA_WORDS] != 1 or row[Overall.EXTRA_ATTRIBUTES] != 1 or row[Overall.SHARED_CODE]:
        return NO
    at, there = _last_word(one), _last_word(other)
    if min(at, there) < 0 or one.marks[at] != LACKED or other.marks[there] != LACKED:
        return NO
    rival, shared = other.tokens[there], 0
    for mark in one.marks:
        shared += mark >= EQUAL
    shade = rival.role == WORD and rival.flags & ENGLISH != 0 and rival.kind < MACHINE
    return CERTAIN * (one.tokens[at].role == COLOUR and shade and shared <= _MOST_SHARED)


@step
def _last_word(title: Title) -> int:
    """The place of the last word or colour, or -1."""
    at = len(title.tokens) - 1
    while at >= 0 and title.tokens[at].role > COLOUR:
        at -= 1
    return at


@step
def names_alternative(one: Title, other: Title, row: Array) -> int:
    """Each title has its own word of one list: "Tomato Soup" and "Soup, Cream of Mushroom"."""
    if row[Overall.SHARED_CODE]:
        return NO
    tokens, marks = one.tokens, one.marks
    others, other_marks = other.tokens, other.marks
    for at in range(len(tokens)):
        token = tokens[at]
        for there in range(len(others) if token.alternatives and marks[at] == LACKED else 0):
            rival = others[there]
            if (
                are_alternatives(token, rival)
                and other_marks[there] == LACKED
                and max(token.role, rival.role) <= EDITION
            ):
                return CERTAIN
    return NO


@step
def names_similar_substance(one: Title, other: Title, row: Array) -> int:
    """Two look-alikes are both known substances: "Sodium Nitrite" and "Sodium Nitrate"."""
    for at in range(len(one.tokens)):
        token = one.tokens[at]
        if one.marks[at] == CUT_SHORT and token.kind == MATERIAL:
            rival = other.tokens[one.partners[at]]
            if rival.kind == MATERIAL and _are_two_words(token, one.letters, rival, other.letters):
                return CERTAIN
    return NO


@step
def count_replaced(one: Title, other: Title) -> int:
    """How often both titles go on from a shared word, or begin, with a word that the other lacks."""
    tokens, letters, marks, partners = one.tokens, one.letters, one.marks, one.partners
    others, other_letters, other_marks = other.tokens, other.letters, other.marks
    there, count = 0, 0
    for at in range(len(tokens)):
        while there < len(others) and other_marks[there] == IGNORED:
            there += 1
        if partners[at] >= 0:
            there = partners[at] + 1
        elif marks[at] == LACKED and there < len(others) and other_marks[there] == LACKED:
            token, rival = tokens[at], others[there]
            word, other_word = letters[span(token, token)], other_letters[span(rival, rival)]
            abbreviated = _abbreviates(word, other_word) or _abbreviates(other_word, word)
            if _is_word(token) and _is_word(rival) and not abbreviated:
                there, count = len(others), count + 1
    return count


@step
def _is_word(token: Any) -> bool:
    """A lone "S" is a garment size, but also a name, as in "Series S"."""
    return token.role <= EDITION or token.role == GARMENT_SIZE


@step
def _are_two_words(token: Any, letters: Array, rival: Any, other_letters: Array) -> bool:
    """Of look-alikes: "AA" and "AAA", "chloride" and "chlorite", but not "choc" and "chocolate"."""
    if max(token.role, rival.role) >= NUMBER:
        return False
    word, other_word = letters[span(token, token)], other_letters[span(rival, rival)]
    common = common_start(word, other_word)
    if common == min(len(word), len(other_word)):
        if token.kind == rival.kind == MATERIAL and abs(len(word) - len(other_word)) <= 2:
            return True  # "silicon" and "silicone"
        return max(len(word), len(other_word)) <= 4 and word[0] == word[-1] == other_word[-1]
    return token.flags & rival.flags & ENGLISH != 0 or (
        common >= _STEM_LETTERS and min(len(word), len(other_word)) >= 6
    )


@step
def _abbreviates(short: Array, word: Array) -> bool:
    """Whether the word holds these letters in order, as "deluxe" does "dlx"."""
    if short[0] != word[0] or not 1 < len(short) < min(len(word), 7):
        return False
    found = 0
    for letter in word:
        found += found < len(short) and letter == short[found]
    return found == len(short)
