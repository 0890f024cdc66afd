"""Lining up the tokens of two titles, and counting the ways in which they differ."""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel, step
from simcluster.matching.columns import Pair
from simcluster.text.reading import Reading
from simcluster.text.tokens import BREAK, NOTHING
from simcluster.text.vocabulary import (
    COLOUR,
    COUNT,
    DENIAL,
    DENIED,
    DESCRIBES,
    ENGLISH,
    FILLER,
    FOOD,
    GARMENT_SIZE,
    IMPERIAL,
    IN_CODE,
    LENGTH,
    LINK,
    MASS,
    NUMBER,
    PERCENTAGE,
    QUANTITY,
    SILENT,
    VOLUME,
    WORD,
)

# How a token is accounted for in the other title.
LACKED, IGNORED, EQUAL, RESPELT, TYPO, ENDING, CUT_SHORT = range(7)

_DENIAL = np.uint64(DENIAL)
_MOST_TOKENS = 128  # of the shorter title; comparing is quadratic in tokens
_ML_PER_GRAM_OF_OUNCES = 29.5735295625 / 28.349523125  # "oz" may be a fluid ounce
_CONVERSION_TOLERANCE = 0.012  # labels round: 1 lb is sold as 450 g


class Alignment(NamedTuple):
    """Pair `i`'s left title has `marks[offsets[2 * i] : offsets[2 * i + 1]]`; its right title's follow."""

    left: Array
    right: Array
    offsets: Array
    marks: Array  # uint8
    partners: Array  # int16: the token's place in the other title, or -1


def align(left: Reading, right: Reading, lefts: Array, rights: Array) -> Alignment:
    """Line up title `lefts[i]` with title `rights[i]`. Of documents, only the openings are lined up."""
    offsets = np.zeros(2 * len(lefts) + 1, np.int64)
    size = _lay_out(left.offsets, right.offsets, lefts, rights, offsets)
    alignment = Alignment(lefts, rights, offsets, np.empty(size, np.uint8), np.empty(size, np.int16))
    _align(left, right, alignment)
    return alignment


def count_differences(left: Reading, right: Reading, alignment: Alignment, evidence: Array) -> Array:
    """Fill in the `Pair` columns. Returns, where one plain word is the only extra, stems to ask the
    catalogue about: the two rarest shared words, and the extra word. Elsewhere they are 0.
    """
    doubts = np.zeros((len(evidence), 3), np.uint64)
    _count_differences(left, right, alignment, evidence, doubts)
    return doubts


@kernel
def _lay_out(left_offsets: Array, right_offsets: Array, lefts: Array, rights: Array, offsets: Array) -> int:
    for pair in range(len(lefts)):
        a = left_offsets[lefts[pair] + 1] - left_offsets[lefts[pair]]
        b = right_offsets[rights[pair] + 1] - right_offsets[rights[pair]]
        most = _MOST_TOKENS * _MOST_TOKENS // max(1, min(a, b, _MOST_TOKENS))
        offsets[2 * pair + 1] = offsets[2 * pair] + min(a, most)
        offsets[2 * pair + 2] = offsets[2 * pair + 1] + min(b, most)
    return offsets[-1]


@step
def sides(left: Any, right: Any, alignment: Any, pair: int) -> Any:
    """Each title's tokens, letters, marks and partners."""
    start, middle, stop = (
        alignment.offsets[2 * pair],
        alignment.offsets[2 * pair + 1],
        alignment.offsets[2 * pair + 2],
    )
    a, b = left.offsets[alignment.left[pair]], right.offsets[alignment.right[pair]]
    marks, partners = alignment.marks, alignment.partners
    return (
        (left.tokens[a : a + middle - start], left.letters, marks[start:middle], partners[start:middle]),
        (right.tokens[b : b + stop - middle], right.letters, marks[middle:stop], partners[middle:stop]),
    )


@step
def _common_start(letters: Array, start: int, other_letters: Array, other_start: int, most: int) -> int:
    count = 0
    while count < most and letters[start + count] == other_letters[other_start + count]:
        count += 1
    return count


@step
def _same_quantity(one: Any, other: Any) -> bool:
    """Whether two quantities agree as closely as a label converts between systems of units."""
    value = np.float64(one.value)
    if one.dimension == MASS and one.flags & IMPERIAL and other.dimension == VOLUME:
        value *= _ML_PER_GRAM_OF_OUNCES
    elif one.dimension != other.dimension:
        return False
    converted = (one.flags ^ other.flags) & IMPERIAL != 0
    return abs(value - other.value) <= other.value * (_CONVERSION_TOLERANCE if converted else 1e-5)


@step
def _likeness(one: Any, letters: Array, other: Any, other_letters: Array) -> int:
    """How a token is another form of a token that is at least as long, or LACKED."""
    if one.role == QUANTITY and other.role == QUANTITY:
        return RESPELT if _same_quantity(one, other) or _same_quantity(other, one) else LACKED
    if one.role == NUMBER and other.role == NUMBER and one.value == other.value and 0 < one.value < 1000:
        return CUT_SHORT  # "6" and "6.0", but also "1.1" and "1.10"
    start, length = np.int64(one.start), np.int64(one.length)
    other_start, other_length = np.int64(other.start), np.int64(other.length)
    if letters[start] != other_letters[other_start] or (one.flags ^ other.flags) & DENIED:
        return LACKED
    common = _common_start(letters, start, other_letters, other_start, length)
    if common == other_length:
        return RESPELT
    if one.role >= NUMBER or other.role >= NUMBER or (one.flags | other.flags) & IN_CODE or length < 2:
        return LACKED
    word, other_word = (
        letters[start : start + length],
        other_letters[other_start : other_start + other_length],
    )
    tail = 0
    while tail < length - common and word[-1 - tail] == other_word[-1 - tail]:
        tail += 1
    wrong = other_length - common - tail
    if (
        common >= 3
        and wrong <= 2
        and (_is_past(word, other_word, common) or _is_past(other_word, word, common))
    ):
        return ENDING
    if other_length >= 5 and wrong <= 2:
        # Other changes of one letter also turn names into each other: "chloride", "chlorite".
        if common == length:
            slip = other_word[common] == ord("e") or other_word[common] == word[-1]
        elif length < other_length:
            slip = True
        else:
            slip = _is_vowel(word[common]) and _is_vowel(other_word[common])
        turned = (
            wrong == 2
            and length == other_length
            and word[common] == other_word[common + 1]
            and word[common + 1] == other_word[common]
        )
        if (wrong == 1 or turned) and (
            _misspells(one, other, slip or turned) or _misspells(other, one, slip or turned)
        ):
            return TYPO
    return CUT_SHORT if common == length or (wrong <= 2 and length >= 5) else LACKED


@step
def _is_past(word: Array, plain: Array, common: int) -> bool:
    """Whether `word` is `plain`, or its singular, with "d" or "ed"."""
    whole = common == len(plain) or (common == len(plain) - 1 and plain[-1] == ord("s"))
    return (
        whole and word[-1] == ord("d") and word[-2] == ord("e") and len(word) > 3 + (common == len(word) - 2)
    )


@step
def _is_vowel(letter: int) -> bool:
    return letter in (ord("a"), ord("e"), ord("i"), ord("o"), ord("u"), ord("y"))


@step
def _misspells(wrong: Any, right: Any, common_slip: bool) -> bool:
    """Two real words that differ in a letter are two words, and so are two rare names."""
    if wrong.flags & ENGLISH:
        return False
    if right.flags & ENGLISH and common_slip:
        return wrong.titles <= right.titles + 2
    return wrong.titles <= 3 and right.titles >= 10 * wrong.titles


@step
def _match_compounds(one: Any, other: Any) -> None:
    """Match a word with neighbours that spell it: "wholewheat", "whole wheat". "ZL2344" is "ZL23-44", but
    "15" is not "1 5".
    """
    tokens, letters, marks, partners = one
    parts, other_letters, other_marks, other_partners = other
    for at in range(len(tokens)):
        token = tokens[at]
        if marks[at] != LACKED or token.role == QUANTITY or (token.role == NUMBER and token.length < 4):
            continue
        start, length = np.int64(token.start), np.int64(token.length)
        for first in range(len(parts) - 1):
            other_start = np.int64(parts[first].start)
            if other_marks[first] > IGNORED or letters[start] != other_letters[other_start]:
                continue
            last, joined = first, np.int64(parts[first].length)
            while joined < length and last + 1 < len(parts) and other_marks[last + 1] <= IGNORED:
                last += 1
                joined += parts[last].length
            common = _common_start(letters, start, other_letters, other_start, min(length, joined))
            ending = (
                letters[start + length - 1] if length > joined else other_letters[other_start + joined - 1]
            )
            plural = abs(length - joined) == 1 and ending == ord("s") and length > 5
            if last > first and common == min(length, joined) and (length == joined or plural):
                marks[at], partners[at] = RESPELT, first
                for part in range(first, last + 1):
                    other_marks[part], other_partners[part] = RESPELT, at
                break


@kernel
def _align(left: Any, right: Any, alignment: Any) -> None:
    for pair in range(len(alignment.left)):
        one, other = sides(left, right, alignment, pair)
        a, a_letters, a_marks, a_partners = one
        b, b_letters, b_marks, b_partners = other
        for j in range(len(b)):
            b_marks[j], b_partners[j] = IGNORED if b[j].role >= SILENT else LACKED, -1
        for i in range(len(a)):
            a_marks[i], a_partners[i] = IGNORED if a[i].role >= SILENT else LACKED, -1
            for j in range(len(b) if a_marks[i] == LACKED else 0):
                if a[i].stem == b[j].stem and b_marks[j] == LACKED:
                    a_marks[i], a_partners[i], b_marks[j], b_partners[j] = EQUAL, j, EQUAL, i
                    break
        _match_compounds(one, other)
        _match_compounds(other, one)
        for i in range(len(a)):
            for j in range(len(b) if a_marks[i] == LACKED else 0):
                if b_marks[j] != LACKED:
                    continue
                if a[i].length <= b[j].length:
                    mark = _likeness(a[i], a_letters, b[j], b_letters)
                else:
                    mark = _likeness(b[j], b_letters, a[i], a_letters)
                if mark != LACKED:
                    a_marks[i], a_partners[i], b_marks[j], b_partners[j] = mark, j, mark, i
                    break


@step
def _is_swapped(one: Any, other: Any) -> bool:
    """Whether `other` has the words of `one` in an order that means something else."""
    tokens, _, _, partners = one
    others = other[0]
    numbers, moved_number, only_here, only_there, head = 0, False, False, False, -1
    for at in range(len(tokens)):
        token, there = tokens[at], partners[at]
        if there < 0:
            continue
        keeps_previous = at > 0 and 0 <= there - partners[at - 1] <= 1 and partners[at - 1] >= 0
        if token.gap == NOTHING and partners[at - 1] >= 0 and not keeps_previous and token.role != QUANTITY:
            return True  # "AB12" and "12AB"
        for earlier in range(at if token.role == COLOUR or token.role >= NUMBER else 0):
            alike = tokens[earlier].role == token.role and tokens[earlier].dimension == token.dimension
            if alike and partners[earlier] > there:
                return True  # "10 x 20" and "20 x 10"
        if token.role == NUMBER:
            same_before = at > 0 and there > 0 and tokens[at - 1].stem == others[there - 1].stem
            same_after = (
                at + 1 < len(tokens)
                and there + 1 < len(others)
                and tokens[at + 1].stem == others[there + 1].stem
            )
            numbers, moved_number = numbers + 1, moved_number or not (same_before or same_after)
        only_here |= at > 0 and tokens[at - 1].role == LINK and not others[there].flags & DESCRIBES
        only_there |= there > 0 and others[there - 1].role == LINK and not token.flags & DESCRIBES
        if token.role < NUMBER and not token.flags & DESCRIBES:
            head = at
    if (only_here and only_there) or (numbers > 1 and moved_number):
        return True  # "USB to HDMI" and "HDMI to USB"
    if head < 1 or partners[head - 1] != partners[head] + 1:
        return False
    # "Milk Chocolate" and "Chocolate Milk": each ends its title, and each is an established phrase.
    last = partners[head - 1]
    if last + 1 < len(others) and others[last + 1].role < NUMBER and others[last + 1].gap != BREAK:
        return False
    rarer, commoner = (
        min(tokens[head].pair_titles, others[last].pair_titles),
        max(tokens[head].pair_titles, others[last].pair_titles),
    )
    foods = tokens[head].flags & others[last].flags & FOOD
    return (rarer >= 25 and 15 * rarer >= commoner) or (foods != 0 and rarer >= 2 and 4 * rarer >= commoner)


@step
def _count_side(one: Any, other: Any, row: Array) -> tuple[float, float, int]:
    """Add one title's differences to `row`. Returns its shared and whole weight, and its last extra word."""
    tokens, _, marks, partners = one
    others, _, other_marks, _ = other
    shared, whole, extra, previous = 0.0, 1e-9, -1, -1
    for at in range(len(tokens)):
        token, mark = tokens[at], marks[at]
        whole += token.weight**2
        if mark >= EQUAL:
            shared += token.weight**2 * (0.6 if mark == CUT_SHORT else 1.0)
            if partners[at] < previous:
                row[Pair.REORDERED.value] = 1
            previous = partners[at]
            if token.gap == NOTHING and marks[at - 1] >= EQUAL and 0 < token.pair_titles < 60:
                coded = (
                    max(token.role, tokens[at - 1].role) == NUMBER
                    and token.length + tokens[at - 1].length >= 4
                )
                row[Pair.SHARED_CODE.value] = max(row[Pair.SHARED_CODE.value], coded)
            if mark > EQUAL:  # each is seen from both sides
                row[Pair.RESPELT.value + mark - RESPELT] += 0.5
        elif mark == LACKED:
            rival, opposed = False, False
            for there in range(len(others)):
                if other_marks[there] == LACKED:
                    rival |= others[there].role == token.role
                    opposed |= others[there].stem == token.stem ^ _DENIAL
            if opposed:
                row[Pair.OPPOSITE.value] = 1
            if token.role == FILLER and not rival and len(others) > 1:
                row[Pair.FILLERS.value] += 1
            elif (
                token.role == COLOUR
                or (token.role == GARMENT_SIZE and rival)
                or (token.role == QUANTITY and token.dimension != PERCENTAGE)
            ):
                row[Pair.EXTRA_ATTRIBUTES.value] += 1
            else:
                row[Pair.EXTRA_WORDS.value] += 1
                plain = token.role == WORD and token.length > 2 and not token.flags & (DENIED | IN_CODE)
                extra = at if plain else -1
    return shared, whole, extra


@step
def _note_doubt(one: Any, others: Any, extra: int, row: Array, doubt: Array) -> None:
    tokens, _, marks, partners = one
    rarest, second = -1, -1
    for at in range(len(tokens)):
        if marks[at] != EQUAL:
            continue
        if tokens[at].stem == tokens[extra].stem:
            # "Herbal Tea, Lemon Tea Bags" only repeats itself; "Chocolate Chocolate Chip" says more.
            if abs(at - extra) > 1 and marks[min(at, extra) + 1] != IGNORED:
                row[Pair.IMPLIED.value], row[Pair.EXTRA_WORDS.value] = 1, 0
            return
        if at == extra - 1 and tokens[at].length != others[partners[at]].length:
            return  # "Olives" and "Olive Oil"
        if rarest < 0 or tokens[at].titles < tokens[rarest].titles:
            rarest, second = at, rarest
        elif second < 0 or tokens[at].titles < tokens[second].titles:
            second = at
    if second >= 0 and tokens[rarest].titles > 4:
        doubt[0], doubt[1], doubt[2] = tokens[rarest].stem, tokens[second].stem, tokens[extra].stem


@step
def _note_sizes(one: Any, other: Any, row: Array) -> None:
    """Two offers may state a fridge's height and its width, or its gross and its net volume."""
    tokens, _, marks, _ = one
    others, _, other_marks, _ = other
    agreed, counted = 0, False  # the first is a set of dimensions
    for there in range(len(others)):
        if others[there].role == QUANTITY:
            agreed |= (other_marks[there] != LACKED) << others[there].dimension
            counted |= others[there].dimension == COUNT
    for at in range(len(tokens)):
        token = tokens[at]
        if token.role != QUANTITY or marks[at] != LACKED:
            continue
        if (
            token.dimension == COUNT
            and not counted
            and token.value > 1
            and agreed & (1 << MASS | 1 << VOLUME)
        ):
            row[Pair.OTHER_SIZE.value] = 1  # a six-pack and one can, or a box and its contents
            if at + 1 < len(tokens) and tokens[at + 1].dimension != COUNT:
                row[Pair.CONFLICT.value] = 1
        for there in range(len(others)):
            rival = others[there]
            if rival.role != QUANTITY or other_marks[there] != LACKED or rival.dimension != token.dimension:
                continue
            row[Pair.OTHER_SIZE.value] = 1
            ratio = max(token.value, rival.value) / min(token.value, rival.value)
            if token.dimension == LENGTH:
                comparable = _unit(tokens, at) == _unit(others, there) and 1.03 < ratio < 4
            else:
                comparable = ratio < 200
            technical, near = token.dimension > PERCENTAGE, ratio < 1.15
            if comparable and technical + near + row[Pair.SHARED_CODE.value] < 2:
                row[Pair.CONFLICT.value] = 1


@step
def _unit(tokens: Any, at: int) -> float:
    while at + 1 < len(tokens) and tokens[at + 1].role == SILENT and tokens[at + 1].dimension == 0:
        at += 1
    return tokens[min(at + 1, len(tokens) - 1)].value


@step
def _note_codes(one: Any, other: Any, row: Array) -> None:
    """Find another number in the same place: "KT-410" and "KT-710", "Phone 12" and "Phone 13"."""
    tokens, _, marks, partners = one
    others, _, other_marks, _ = other
    for at in range(1, len(tokens)):
        token, there = tokens[at], partners[at - 1] + 1
        if token.role != NUMBER or marks[at] != LACKED or token.gap == BREAK or not 0 < there < len(others):
            continue
        rival = others[there]
        if rival.role == NUMBER and other_marks[there] == LACKED:
            row[Pair.OTHER_CODE.value] = 1
            named = tokens[at - 1].role < NUMBER and (tokens[at - 1].length > 1 or token.gap == NOTHING)
            alike = token.length == rival.length and token.value % 1 == 0  # "USB 3.0" is sold as "USB 3.1"
            if named and alike and not row[Pair.SHARED_CODE.value]:
                row[Pair.CONFLICT.value] = 1


@kernel
def _count_differences(left: Any, right: Any, alignment: Any, evidence: Array, doubts: Array) -> None:
    for pair in range(len(evidence)):
        one, other = sides(left, right, alignment, pair)
        row, a, b = evidence[pair], alignment.left[pair], alignment.right[pair]
        a_shared, a_whole, a_extra = _count_side(one, other, row)
        b_shared, b_whole, b_extra = _count_side(other, one, row)
        row[Pair.COSINE.value] = np.sqrt(a_shared * b_shared / (a_whole * b_whole))
        row[Pair.IDENTICAL.value] = left.summaries[a].form == right.summaries[b].form and len(one[0]) > 0
        tokens = left.offsets[a + 1] - left.offsets[a] + right.offsets[b + 1] - right.offsets[b]
        if tokens > len(one[0]) + len(other[0]) and not row[Pair.IDENTICAL.value]:
            row[Pair.EXTRA_WORDS.value] += 2  # the unread rest of two documents differs
        _note_sizes(one, other, row)
        _note_sizes(other, one, row)
        _note_codes(one, other, row)
        unlike = row[Pair.EXTRA_WORDS.value] - 2 * max(row[Pair.OTHER_CODE.value], row[Pair.OPPOSITE.value])
        if unlike <= 0 and row[Pair.OTHER_SIZE.value] + row[Pair.OTHER_CODE.value] + row[Pair.OPPOSITE.value]:
            row[Pair.CONFLICT.value] = 1  # it is the only difference
        if row[Pair.EXTRA_WORDS.value] <= 1:
            row[Pair.SWAPPED.value] = _is_swapped(one, other) or _is_swapped(other, one)
            if row[Pair.FILLERS.value]:
                continue
            if a_extra >= 0:
                _note_doubt(one, other[0], a_extra, row, doubts[pair])
            elif b_extra >= 0:
                _note_doubt(other, one[0], b_extra, row, doubts[pair])
