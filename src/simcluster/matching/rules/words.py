"""Rules about words that only one title has: negations, editions and colours."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import step
from simcluster.matching.align.alignment import Title
from simcluster.matching.align.likeness import LACKED
from simcluster.matching.features.table import Overall
from simcluster.matching.rules.certainty import CERTAIN, LIKELY, NO
from simcluster.matching.rules.sizes import is_outsize
from simcluster.text.hashing import DENIAL, stem_of
from simcluster.text.vocabulary import COLOUR, DENIED, EDITION, colours

_COLOURS = np.array([stem_of(colour) for colour in colours()])
_FINISHES = np.array(list(colours().values()))


@step
def negated_word(one: Title, other: Title, row: Array) -> int:
    """`one` negates a word of `other`: "Unsalted" and "Salted"."""
    for at in range(len(one.tokens)):
        token = one.tokens[at]
        for there in range(len(other.tokens) if token.flags & DENIED and one.marks[at] == LACKED else 0):
            if other.marks[there] == LACKED and other.tokens[there].stem == token.stem ^ DENIAL:
                return CERTAIN if row[Overall.EXTRA_WORDS] <= 2 else LIKELY
    return NO


@step
def other_edition(one: Title, other: Title, row: Array) -> int:
    """The titles differ only in words that name an edition: "Phone 14" and "Phone 14 Plus"."""
    coded = row[Overall.SHARED_CODE] > 0
    return CERTAIN * (
        0 < row[Overall.EXTRA_WORDS] == _count_editions(one, coded) + _count_editions(other, coded)
    )


@step
def other_colour(one: Title, other: Title, row: Array) -> int:
    """The colours cannot name one finish. Among many differences, a colour may be a part's or in a name."""
    if row[Overall.EXTRA_ATTRIBUTES] <= 1 or row[Overall.EXTRA_WORDS] > 1:
        return NO
    here, there = _finishes(one.tokens), _finishes(other.tokens)
    return CERTAIN * (here != 0 and there != 0 and here & there == 0)


@step
def differs_unread(one: Title, other: Title, row: Array) -> int:
    """Of two long texts only the openings are lined up. They are two products if they state other numbers,
    colours, editions or negations anywhere, or if all that differs is unread.
    """
    if one.unread == 0 or other.unread == 0 or row[Overall.IDENTICAL]:
        return NO
    differs = False
    for mark in one.marks:
        differs |= mark == LACKED
    return CERTAIN * (one.unread != other.unread or not differs)


@step
def _finishes(tokens: Any) -> int:
    """A bit for each finish that a title's colours may name."""
    bits = 0
    for token in tokens:
        for colour in range(len(_COLOURS) if token.role == COLOUR else 0):
            bits |= _FINISHES[colour] * (token.stem == _COLOURS[colour])
    return bits


@step
def _count_editions(title: Title, coded: bool) -> int:
    """How many editions and negated words the other title lacks. Beside a model code, "frost free" only
    describes the model.
    """
    count = 0
    for at in range(len(title.tokens)):
        token = title.tokens[at]
        denied = token.flags & DENIED != 0 and not coded
        count += (token.role == EDITION or is_outsize(token) or denied) and title.marks[at] == LACKED
    return count
