"""Lining up the tokens of two titles.

Whether a token is lacked is a coin toss to the processor, and a branch on it is slow. So the loops test
what is rare first, or join their tests with `&`, which does not branch.
"""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import as_int, kernel, prefetch, step
from simcluster.matching.align.likeness import (
    CUT_SHORT,
    EQUAL,
    IGNORED,
    LACKED,
    RESPELT,
    common_start,
    likeness,
    may_be_alike,
    span,
)
from simcluster.text.hashing import AND, DENIAL, among, stems_of
from simcluster.text.reading import Reading
from simcluster.text.vocabulary import (
    ACCENTED,
    DENIED,
    FILLER,
    HEAD,
    NUMBER,
    QUANTITY,
    SILENT,
    WORD,
)

_MOST_TOKENS = 128  # of the shorter title; comparing is quadratic in tokens
_FETCHED = 32  # pairs at a time
_SHORT_ANDS = stems_of("short_ands")


class Alignment(NamedTuple):
    """Pair `i`'s left title has `marks[offsets[2 * i] : offsets[2 * i + 1]]`; its right title's follow."""

    left: Array
    right: Array
    offsets: Array
    marks: Array  # uint8, as in `likeness`
    partners: Array  # int16: the token's place in the other title, or -1


class Title(NamedTuple):
    """One title of a lined-up pair. `marks` and `partners` have an entry for each of its tokens."""

    tokens: Any  # records, as in `reading.TOKEN`
    letters: Array  # of the whole reading; a token's `start` points into them
    marks: Array  # how the other title accounts for the token, as in `likeness`
    partners: Array  # the token's place in the other title, or -1
    unread: int  # if the text goes on past `tokens`, a hash of all its numbers, colours and the like


def align(left: Reading, right: Reading, lefts: Array, rights: Array) -> Alignment:
    """Line up title `lefts[i]` with title `rights[i]`. Of documents, only the openings are lined up."""
    offsets = np.zeros(2 * len(lefts) + 1, np.int64)
    size = _lay_out(left.offsets, right.offsets, lefts, rights, offsets)
    alignment = Alignment(lefts, rights, offsets, np.empty(size, np.uint8), np.empty(size, np.int16))
    _align(left, right, alignment)
    return alignment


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
def sides(left: Any, right: Any, alignment: Any, pair: int) -> tuple[Title, Title]:
    """The two titles of a pair."""
    offsets = alignment.offsets
    start, middle, stop = offsets[2 * pair], offsets[2 * pair + 1], offsets[2 * pair + 2]
    a, b = left.offsets[alignment.left[pair]], right.offsets[alignment.right[pair]]
    marks, partners = alignment.marks, alignment.partners
    a_unread = _unread(left.tokens, a, left.offsets[alignment.left[pair] + 1], middle - start)
    b_unread = _unread(right.tokens, b, right.offsets[alignment.right[pair] + 1], stop - middle)
    return (
        Title(
            left.tokens[a : a + middle - start],
            left.letters,
            marks[start:middle],
            partners[start:middle],
            a_unread,
        ),
        Title(
            right.tokens[b : b + stop - middle],
            right.letters,
            marks[middle:stop],
            partners[middle:stop],
            b_unread,
        ),
    )


@step
def _unread(tokens: Any, first: int, stop: int, lined_up: int) -> int:
    if stop - first == lined_up:
        return 0
    total = 1
    for at in range(first, stop):
        token = tokens[at]
        if (WORD < token.role < SILENT and token.role != FILLER) or token.flags & DENIED:
            total += as_int(token.stem >> np.uint64(32))
    return total


@step
def head_of(title: Title) -> int:
    """The place of the noun that names the product, or -1."""
    for at in range(len(title.tokens)):
        if title.tokens[at].flags & HEAD:
            return at
    return -1


@step
def rival_of(one: Title, other: Title, at: int) -> int:
    """The token that stands in the place of token `at`, or -1. The two are lacked and follow one token."""
    there = one.partners[at - 1] + 1
    stands = one.marks[at] == LACKED and 0 < there < len(other.tokens) and other.marks[there] == LACKED
    return there if stands else -1


@kernel
def _align(left: Any, right: Any, alignment: Any) -> None:
    for pair in range(len(alignment.left)):
        if pair % _FETCHED == 0:
            _fetch(left, alignment.left[pair : pair + _FETCHED])
            _fetch(right, alignment.right[pair : pair + _FETCHED])
        one, other = sides(left, right, alignment, pair)
        _match_equals(one, other)
        for _ in range(2):
            _match_compounds(one, other)
            one, other = other, one
        _match_likenesses(one, other)
        for _ in range(2):
            _ignore_short_ands(one, other)
            one, other = other, one
        a, b = left.offsets[alignment.left[pair]], right.offsets[alignment.right[pair]]
        _part_other_accents(one, left.accents[a:], other, right.accents[b:])


@step
def _fetch(reading: Any, titles: Array) -> None:
    for title in titles:
        prefetch(reading.summaries, title)
        first = reading.offsets[title]
        for at in range(
            first, min(reading.offsets[title + 1], first + _MOST_TOKENS), 2
        ):  # two to a cache line
            prefetch(reading.tokens, at)
    for title in titles:
        if reading.offsets[title] < reading.offsets[title + 1]:
            prefetch(reading.letters, reading.tokens[reading.offsets[title]].start)
            prefetch(reading.letters, reading.tokens[reading.offsets[title + 1] - 1].start)


@step
def _pair_up(one: Title, at: int, other: Title, there: int, mark: int) -> None:
    one.marks[at], one.partners[at] = mark, there
    other.marks[there], other.partners[there] = mark, at


@step
def _match_equals(one: Title, other: Title) -> None:
    """Pair up equal tokens. Among repeats the neighbours decide: the "G" of "WRV54G" is not that of
    "Wireless-G".
    """
    tokens, others = one.tokens, other.tokens
    held, repeated = _start_side(other)
    repeated |= _start_side(one)[1]
    for at in range(len(tokens)):
        bit = stem_bit(tokens[at])
        for there in range(len(others) if held & bit and one.marks[at] == LACKED else 0):
            if tokens[at].stem == others[there].stem and other.marks[there] == LACKED:
                best = _best_place(one, at, other, there) if repeated & bit else there
                if best >= 0:
                    _pair_up(one, at, other, best, EQUAL)
                break


@step
def stem_bit(token: Any) -> int:
    """One of 64 bits, by the token's stem. A title whose tokens all lack the bit lacks the stem."""
    return 1 << as_int(token.stem * DENIAL >> np.uint64(58))


@step
def _start_side(title: Title) -> tuple[int, int]:
    """Mark each token as lacked or ignored. Returns a bit for each stem, and for each that may repeat."""
    held, repeated = 0, 0
    for at in range(len(title.tokens)):
        silent = title.tokens[at].role >= SILENT
        title.marks[at], title.partners[at] = IGNORED if silent else LACKED, -1
        bit = 0 if silent else stem_bit(title.tokens[at])
        held, repeated = held | bit, repeated | (held & bit)
    return held, repeated


@step
def _best_place(one: Title, at: int, other: Title, first: int) -> int:
    """The free equal of a token that fits it best, or -1 if a later repeat fits the only one better."""
    tokens, others = one.tokens, other.tokens
    best, best_fit, places = first, -1, 0
    for there in range(first, len(others)):
        if others[there].stem == tokens[at].stem and other.marks[there] == LACKED:
            fit, places = _fit(tokens, at, others, there), places + 1
            if fit > best_fit:
                best, best_fit = there, fit
    for later in range(at + 1, len(tokens) if places == 1 else 0):
        free = tokens[later].stem == tokens[at].stem and one.marks[later] == LACKED
        if free and _fit(tokens, later, others, best) > best_fit:
            return -1
    return best


@step
def _fit(tokens: Any, at: int, others: Any, there: int) -> int:
    """How many of their two neighbours two tokens share."""
    before = at > 0 and there > 0 and tokens[at - 1].stem == others[there - 1].stem
    after = at + 1 < len(tokens) and there + 1 < len(others) and tokens[at + 1].stem == others[there + 1].stem
    return as_int(before) + as_int(after)


@step
def _initial(title: Title, at: int) -> int:
    return 1 << (title.letters[title.tokens[at].start] & 63)


@step
def _initials(title: Title) -> int:
    """A bit for the first letter of each token that has no partner."""
    bits = 0
    for at in range(len(title.tokens)):
        bits |= _initial(title, at) * (title.marks[at] <= IGNORED)
    return bits


@step
def _opens_compound(title: Title, at: int) -> bool:
    """Whether a token and the next both have no partner."""
    return max(title.marks[at], title.marks[at + 1]) <= IGNORED


@step
def _match_compounds(one: Title, other: Title) -> None:
    """Match a token with neighbours that spell it: "wholewheat" and "whole wheat", "2344" and "23-44"."""
    tokens, letters, marks = one.tokens, one.letters, one.marks
    parts, other_letters, other_marks = other.tokens, other.letters, other.marks
    initials = 0
    for first in range(len(parts) - 1):
        initials |= _initial(other, first) * _opens_compound(other, first)
    for at in range(len(tokens)):
        token = tokens[at]
        long_enough = (token.role != QUANTITY) & (token.length >= (4 if token.role == NUMBER else 2))
        if not (marks[at] == LACKED) * long_enough * (initials & _initial(one, at)):
            continue
        word = letters[span(token, token)]
        for first in range(len(parts) - 1):
            if word[0] != other_letters[parts[first].start] or not _opens_compound(other, first):
                continue
            last, length = first, as_int(parts[first].length)
            while length < len(word) and last + 1 < len(parts) and other_marks[last + 1] <= IGNORED:
                last += 1
                length += parts[last].length
            joined = other_letters[span(parts[first], parts[last])]
            longer = word if len(word) > length else joined
            plural = len(longer) > 5 and longer[-1] == ord("s")
            if last > first and common_start(word, joined) >= max(
                len(longer) - plural, min(length, len(word))
            ):
                for part in range(last, first - 1, -1):
                    _pair_up(one, at, other, part, RESPELT)
                break


@step
def _match_likenesses(one: Title, other: Title) -> None:
    tokens, letters, marks = one.tokens, one.letters, one.marks
    others, other_letters, other_marks = other.tokens, other.letters, other.marks
    initials = _initials(other)
    for at in range(len(tokens)):
        # Only an amount or a sign can be a form of a token that begins with another letter.
        hopeful = (marks[at] == LACKED) & ((tokens[at].role != WORD) | (initials & _initial(one, at) != 0))
        for there in range(len(others) if hopeful else 0):
            if not (other_marks[there] == LACKED) & may_be_alike(
                tokens[at], letters, others[there], other_letters
            ):
                continue
            if tokens[at].length <= others[there].length:
                mark = likeness(tokens[at], letters, others[there], other_letters)
            else:
                mark = likeness(others[there], other_letters, tokens[at], letters)
            if mark == CUT_SHORT and tokens[at].role + others[there].role == NUMBER + QUANTITY:
                mark = _match_unit(one, at + 1, other, there + 1)
            if mark != LACKED:
                _pair_up(one, at, other, there, mark)
                break


@step
def _match_unit(one: Title, at: int, other: Title, there: int) -> int:
    """What "KT 410 W" has for a unit, "KT410W" has for the end of its code."""
    if at == len(one.tokens) or there == len(other.tokens):
        return CUT_SHORT
    token, rival = one.tokens[at], other.tokens[there]
    if token.dimension == 0 or rival.dimension == 0:  # the rest of a fraction: "1/2" is not "1-2"
        return CUT_SHORT
    if common_start(one.letters[span(token, token)], other.letters[span(rival, rival)]) < max(
        token.length, rival.length
    ):
        return CUT_SHORT
    _pair_up(one, at, other, there, RESPELT)
    return RESPELT


@step
def _ignore_short_ands(one: Title, other: Title) -> None:
    """The "n" of "Mac n Cheese" is an "and" only where the other title has one: not in "Wireless N"."""
    tokens, marks, partners = one.tokens, one.marks, one.partners
    for at in range(1, len(tokens) - 1):
        if among(_SHORT_ANDS, tokens[at].stem) and marks[at] == LACKED:
            there = partners[at - 1] + 1
            if there > 0 and partners[at + 1] == there + 1 and other.tokens[there].stem == AND:
                marks[at] = IGNORED


@step
def _part_other_accents(one: Title, accents: Array, other: Title, other_accents: Array) -> None:
    """Accents may be left off, but other accents make another word: "bò" is beef, and "bơ" butter."""
    tokens, marks, partners = one.tokens, one.marks, one.partners
    others, other_marks, other_partners = other.tokens, other.marks, other.partners
    for at in range(len(tokens)):
        there = partners[at]
        both = tokens[at].flags & ACCENTED and marks[at] == EQUAL and others[there].flags & ACCENTED
        if both and accents[at] != other_accents[there] and tokens[at].stem == others[there].stem:
            marks[at] = other_marks[there] = LACKED
            partners[at] = other_partners[there] = -1
