"""Sizes and codes that differ, and whether that rules out even two offers of one product."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import step
from simcluster.matching.align.alignment import Title
from simcluster.matching.align.likeness import EQUAL, LACKED
from simcluster.matching.features.table import Pair
from simcluster.matching.rules.replacement import names_alternative, replaces_only_word
from simcluster.text.hashing import stem_of
from simcluster.text.tokens import BREAK, NOTHING
from simcluster.text.vocabulary import (
    COLOUR,
    COUNT,
    DENIED,
    DESCRIBES,
    EDITION,
    FILLER,
    GARMENT_SIZE,
    LENGTH,
    NUMBER,
    PERCENTAGE,
    QUANTITY,
    SILENT,
    VOLUME,
    WORD,
    colours,
)

_XL, _FOR = stem_of("xl"), stem_of("for")
_COLOURS = np.array([stem_of(colour) for colour in colours()])
_FINISHES = np.array(list(colours().values()))


@step
def note_conflicts(one: Title, other: Title, row: Array) -> None:
    """Fill in OTHER_SIZE, OTHER_CODE and CONFLICT. The counts of differences must be there."""
    _note_sizes(one, other, row)
    _note_pack(one, other, row)
    _note_pack(other, one, row)
    _note_replacements(one, other, row)
    _note_prefixes(one, other, row)
    if _has_other_large_size(one, other) or _has_other_large_size(other, one):
        row[Pair.OTHER_SIZE] = row[Pair.CONFLICT] = 1
    if _is_accessory(one, other) or _is_accessory(other, one):
        row[Pair.CONFLICT] = 1
    in_words = max(row[Pair.OTHER_CODE], row[Pair.OPPOSITE])
    if (in_words or row[Pair.OTHER_SIZE]) and row[Pair.EXTRA_WORDS] <= 2 * in_words:
        row[Pair.CONFLICT] = 1  # it is the only difference
    coded = row[Pair.SHARED_CODE] > 0
    if 0 < row[Pair.EXTRA_WORDS] == _count_editions(one, coded) + _count_editions(other, coded):
        row[Pair.CONFLICT] = 1  # "Phone 14" and "Phone 14 Plus"
    if replaces_only_word(one, other, row) or (not coded and names_alternative(one, other)):
        row[Pair.CONFLICT] = 1
    # Among many differences, a colour may be a part's, or a word of a name.
    if row[Pair.EXTRA_ATTRIBUTES] > 1 and row[Pair.EXTRA_WORDS] <= 1:
        here, there = _finishes(one.tokens), _finishes(other.tokens)
        if here and there and not here & there:
            row[Pair.CONFLICT] = 1


@step
def _is_accessory(one: Title, other: Title) -> bool:
    """Whether `one` is only something for the other: "Ear Pads for Norvix H5" and "Norvix H5 Headphones"."""
    tokens, marks, partners = one.tokens, one.marks, one.partners
    for at in range(1, len(tokens) - 1):
        if marks[at - 1] >= EQUAL:
            break
        if tokens[at].stem == _FOR:
            for after in range(at + 1, len(tokens)):
                if partners[after] >= 0:
                    return not other.tokens[partners[after]].flags & DESCRIBES
    return False


@step
def _has_other_large_size(one: Title, other: Title) -> bool:
    """Whether "3XL" stands against another garment size. Only then is it one: "Pixel 3XL" is a phone."""
    tokens, marks = one.tokens, one.marks
    for at in range(1, len(tokens)):
        if tokens[at].stem == _XL and tokens[at].gap == NOTHING and marks[at - 1] == LACKED:
            for rival in other.tokens:
                spelt_out = rival.role == GARMENT_SIZE and rival.length == tokens[at - 1].value + 1  # "XXXL"
                if (rival.role == GARMENT_SIZE or rival.stem == _XL) and not spelt_out:
                    return tokens[at - 1].value < 10
    return False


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
    tokens, marks = title.tokens, title.marks
    count = 0
    for at in range(len(tokens)):
        token = tokens[at]
        denied = token.flags & DENIED != 0 and not coded
        count += marks[at] == LACKED and (token.role == EDITION or token.stem == _XL or denied)
    return count


@step
def _is_amount(token: Any) -> bool:
    """A "100%" or a "1 ct" adds nothing, until the other title states another."""
    return token.role == QUANTITY or (token.role == FILLER and token.dimension > 0)


@step
def _note_replacements(one: Title, other: Title, row: Array) -> None:
    """Find where the titles go on differently after a shared token: another number, "M" and "XL",
    "34B" and "34C".
    """
    tokens, marks, partners = one.tokens, one.marks, one.partners
    others, other_marks = other.tokens, other.marks
    for at in range(1, len(tokens)):
        there = partners[at - 1] + 1
        if marks[at] != LACKED or not 0 < there < len(others) or other_marks[there] != LACKED:
            continue
        before, token, rival = tokens[at - 1], tokens[at], others[there]
        glued = token.gap == NOTHING and rival.gap == NOTHING
        if token.role == NUMBER and rival.role == NUMBER and token.gap != BREAK:
            _note_number(before, token, rival, glued, row)
        elif token.role == GARMENT_SIZE and rival.role == GARMENT_SIZE:
            row[Pair.OTHER_SIZE] = 1
        elif glued and token.role == WORD and before.role == NUMBER:
            row[Pair.OTHER_CODE] = 1


@step
def _note_number(before: Any, token: Any, rival: Any, glued: bool, row: Array) -> None:
    """Another number in the same place: "KT-410" and "KT-710", "Phone 12" and "Phone 13"."""
    row[Pair.OTHER_CODE] = 1
    named = token.length > 3 or (before.role < NUMBER and (before.length > 1 or token.gap == NOTHING))
    whole = token.value % 1 == rival.value % 1 == 0  # "USB 3.0" is sold as "USB 3.1"
    alike = whole and token.length == rival.length
    in_codes = glued and token.length > 2
    if named and alike and (in_codes or not row[Pair.SHARED_CODE]):
        row[Pair.CONFLICT] = 1


@step
def _note_prefixes(one: Title, other: Title, row: Array) -> None:
    """Find codes that end alike but begin differently: "E5520" and "L5520", "32LV541" and "49LV541"."""
    tokens, marks, partners = one.tokens, one.marks, one.partners
    others, other_marks = other.tokens, other.marks
    for at in range(1, len(tokens)):
        token, there = tokens[at], partners[at]
        if there < 1 or token.gap != NOTHING or others[there].gap != NOTHING:
            continue
        before, rival = tokens[at - 1], others[there - 1]
        if marks[at - 1] != LACKED or other_marks[there - 1] != LACKED or before.length != rival.length:
            continue
        goes_on = at + 1 < len(tokens) and tokens[at + 1].gap == NOTHING and partners[at + 1] == there + 1
        numbered = before.role == NUMBER and rival.role == NUMBER and goes_on and before.length > 1
        if numbered or (token.role == NUMBER and token.length >= 3):
            row[Pair.OTHER_CODE] = row[Pair.CONFLICT] = 1


@step
def _note_sizes(one: Title, other: Title, row: Array) -> None:
    """Two offers may state a fridge's height and its width, or its gross and its net volume."""
    tokens, marks = one.tokens, one.marks
    others, other_marks = other.tokens, other.marks
    for at in range(len(tokens)):
        token = tokens[at]
        for there in range(len(others) if _is_amount(token) and marks[at] == LACKED else 0):
            rival = others[there]
            if not _is_amount(rival) or other_marks[there] != LACKED or rival.dimension != token.dimension:
                continue
            row[Pair.OTHER_SIZE] = 1
            ratio = max(token.value, rival.value) / min(token.value, rival.value)
            comparable = ratio < 200
            if token.dimension == LENGTH:
                comparable = _unit(tokens, at) == _unit(others, there) and 1.03 < ratio < 4
            technical, near = token.dimension > PERCENTAGE, ratio < 1.15
            if comparable and technical + near + row[Pair.SHARED_CODE] < 2:
                row[Pair.CONFLICT] = 1


@step
def _note_pack(one: Title, other: Title, row: Array) -> None:
    """Find a count that only `one` states, beside contents that agree: a six-pack and one can."""
    tokens, marks = one.tokens, one.marks
    others, other_marks = other.tokens, other.marks
    same_contents = False
    for there in range(len(others)):
        if others[there].role == QUANTITY:
            if others[there].dimension == COUNT:
                return
            same_contents |= others[there].dimension <= VOLUME and other_marks[there] != LACKED
    for at in range(len(tokens) if same_contents else 0):
        if (
            tokens[at].role == QUANTITY
            and tokens[at].dimension == COUNT
            and marks[at] == LACKED
            and tokens[at].value > 1
        ):
            row[Pair.OTHER_SIZE] = 1
            # "6 x 330ml" is a pack, but "200g, 20 pieces" may only describe a box.
            if at + 1 == len(tokens) or tokens[at + 1].dimension != COUNT:
                row[Pair.CONFLICT] = 1


@step
def _unit(tokens: Any, at: int) -> float:
    while at + 1 < len(tokens) and tokens[at + 1].role == SILENT and tokens[at + 1].dimension == 0:
        at += 1
    return tokens[min(at + 1, len(tokens) - 1)].value
