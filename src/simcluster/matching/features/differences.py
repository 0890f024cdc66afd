"""Counting the ways in which two lined-up titles differ."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel, step
from simcluster.matching.align.alignment import Alignment, Title, sides
from simcluster.matching.align.likeness import CUT_SHORT, EQUAL, IGNORED, LACKED, RESPELT, are_alternatives
from simcluster.matching.features.table import Overall
from simcluster.matching.rules.table import apply_rules
from simcluster.text.hashing import AND
from simcluster.text.reading import Reading
from simcluster.text.tokens import NOTHING
from simcluster.text.vocabulary import (
    COLOUR,
    DENIED,
    FILLER,
    GARMENT_SIZE,
    IN_CODE,
    NUMBER,
    PERCENTAGE,
    QUANTITY,
    WORD,
)

COMMON_CODE = 60  # titles; a code in so many is a standard or a tariff number, and names no one product
_MOST_REPEATS = 4


def count_differences(left: Reading, right: Reading, alignment: Alignment, features: Array) -> Array:
    """Fill in the `Overall` columns. Returns, where one plain word is the only extra, stems to ask the
    catalogue about: the two rarest shared words, and the extra word. Elsewhere they are 0.
    """
    doubts = np.zeros((len(features), 3), np.uint64)
    _count_differences(left, right, alignment, features, doubts, np.empty(len(features), np.uint8))
    return doubts


def find_rules(reading: Reading, alignment: Alignment) -> Array:
    """For each pair, the number of the rule that best explains why its titles differ, or 0."""
    count = len(alignment.left)
    features, fired = np.zeros((count, max(Overall) + 1), np.float32), np.empty(count, np.uint8)
    _count_differences(reading, reading, alignment, features, np.zeros((count, 3), np.uint64), fired)
    return fired


@kernel
def _count_differences(
    left: Any, right: Any, alignment: Any, features: Array, doubts: Array, fired: Array
) -> None:
    for pair in range(len(features)):
        one, other = sides(left, right, alignment, pair)
        row, a, b = features[pair], alignment.left[pair], alignment.right[pair]
        a_shared, a_whole, a_extra = _count_side(one, other, row)
        b_shared, b_whole, b_extra = _count_side(other, one, row)
        row[Overall.COSINE] = np.sqrt(a_shared * b_shared / (a_whole * b_whole))
        row[Overall.IDENTICAL] = left.summaries[a].form == right.summaries[b].form and len(one.tokens) > 0
        tokens = left.offsets[a + 1] - left.offsets[a] + right.offsets[b + 1] - right.offsets[b]
        if tokens > len(one.tokens) + len(other.tokens) and not row[Overall.IDENTICAL]:
            row[Overall.EXTRA_WORDS] += 2  # the unread rest of two documents differs
        if 0 < row[Overall.EXTRA_WORDS] == _count_repeats(one, row) + _count_repeats(other, row):
            row[Overall.IMPLIED], row[Overall.EXTRA_WORDS] = 1, 0
        fired[pair] = apply_rules(one, other, row)
        if row[Overall.EXTRA_WORDS] == 1 and not row[Overall.FILLERS]:
            if a_extra >= 0:
                _note_doubt(one, other.tokens, a_extra, row, doubts[pair])
            elif b_extra >= 0:
                _note_doubt(other, one.tokens, b_extra, row, doubts[pair])


@step
def _count_side(one: Title, other: Title, row: Array) -> tuple[float, float, int]:
    """Add one title's differences to `row`. Returns its shared and whole weight, and its last extra word."""
    tokens, marks, partners = one.tokens, one.marks, one.partners
    others, other_marks = other.tokens, other.marks
    shared, whole, extra, previous = 0.0, 1e-9, -1, -1
    for at in range(len(tokens)):
        token, mark = tokens[at], marks[at]
        whole += token.weight**2
        if mark >= EQUAL:
            shared += token.weight**2 * (0.6 if mark == CUT_SHORT else 1.0)
            if partners[at] < previous:
                row[Overall.REORDERED] = 1
            previous = partners[at]
            if token.gap == NOTHING and marks[at - 1] >= EQUAL and 0 < token.pair_titles < COMMON_CODE:
                coded = (
                    max(token.role, tokens[at - 1].role) == NUMBER
                    and token.length + tokens[at - 1].length >= 4
                )
                row[Overall.SHARED_CODE] = max(row[Overall.SHARED_CODE], coded)
            if mark > EQUAL:  # each is seen from both sides
                row[Overall.RESPELT + mark - RESPELT] += 0.5
        elif mark == LACKED:
            rival = False
            for there in range(len(others) if token.role == FILLER or token.role == GARMENT_SIZE else 0):
                rival |= other_marks[there] == LACKED and others[there].role == token.role
            if token.role == FILLER and not rival and len(others) > 1:
                row[Overall.FILLERS] += 1
            elif (
                token.role == COLOUR
                or (token.role == GARMENT_SIZE and rival)
                or (token.role == QUANTITY and token.dimension != PERCENTAGE)
            ):
                row[Overall.EXTRA_ATTRIBUTES] += 1
            else:
                row[Overall.EXTRA_WORDS] += 1
                extra = at if _is_plain(token) else -1
    return shared, whole, extra


@step
def _count_repeats(title: Title, row: Array) -> int:
    """How many extra words only say again what the title has said: "Herbal Tea, Lemon Tea Bags".
    "Chocolate Chocolate Chip" and "King of Kings" say more.
    """
    tokens, marks, count = title.tokens, title.marks, 0
    for at in range(len(tokens) if row[Overall.EXTRA_WORDS] <= _MOST_REPEATS else 0):
        for shared in range(len(tokens) if marks[at] == LACKED and _is_plain(tokens[at]) else 0):
            if marks[shared] == EQUAL and tokens[shared].stem == tokens[at].stem:
                first = min(at, shared)
                count += abs(at - shared) > 1 and (
                    marks[first + 1] != IGNORED or tokens[first + 2].role == QUANTITY
                )
                break
    return count


@step
def _is_plain(token: Any) -> bool:
    return token.role == WORD and token.length > 2 and not token.flags & (DENIED | IN_CODE)


@step
def _note_doubt(one: Title, others: Any, extra: int, row: Array, doubt: Array) -> None:
    tokens, marks, partners = one.tokens, one.marks, one.partners
    rarest, second = -1, -1
    if extra > 0 and tokens[extra - 1].stem == AND:
        return  # one more thing: "Containers & Lids"
    for at in range(len(tokens)):
        if marks[at] != EQUAL:
            continue
        if tokens[at].stem == tokens[extra].stem:
            return  # "Chocolate Chocolate Chip"
        if at == extra - 1 and tokens[at].length != others[partners[at]].length:
            return  # "Olives" and "Olive Oil"
        if are_alternatives(tokens[at], tokens[extra]):
            return  # one more of a kind: "Calcium Magnesium Citrate"
        if rarest < 0 or tokens[at].titles < tokens[rarest].titles:
            rarest, second = at, rarest
        elif second < 0 or tokens[at].titles < tokens[second].titles:
            second = at
    if second >= 0 and tokens[rarest].titles > 4:
        doubt[0], doubt[1], doubt[2] = tokens[rarest].stem, tokens[second].stem, tokens[extra].stem
