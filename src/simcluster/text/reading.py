"""Titles as the pair scorer reads them: stems, quantities, model codes and negations."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array, offsets_of
from simcluster.kernels import kernel, step
from simcluster.parallel import map_blocks
from simcluster.text.tokens import BREAK, HYPHEN, NOTHING, SLASH, Tokens
from simcluster.text.vocabulary import (
    COLOUR,
    COUNT,
    DENIAL,
    DENIED,
    DENIES_LAST,
    DENIES_NEXT,
    DESCRIBES,
    ENGLISH,
    FILLER,
    FOOD,
    GARMENT_SIZE,
    HASH_FACTOR,
    HASH_START,
    IMPERIAL,
    IN_CODE,
    LABELLED_SIZE,
    LINK,
    MASS,
    NUMBER,
    OPENS_PHRASE,
    PERCENTAGE,
    QUANTITY,
    SILENT,
    VOLUME,
    WORD,
    hash_word,
    meaning,
    phrases,
)

TOKEN = np.dtype(
    [
        ("stem", "<u8"),
        ("value", "<f4"),  # of a quantity, in its dimension's base unit
        ("weight", "<f4"),  # inverse document frequency, from 0 to 1
        ("start", "<u4"),  # in `Reading.letters`
        ("length", "<u4"),
        ("titles", "<u2"),  # how many titles hold the stem
        ("pair_titles", "<u2"),  # how many hold this token straight after the previous one
        ("role", "u1"),
        ("dimension", "u1"),
        ("flags", "u1"),
        ("gap", "u1"),
    ],
    align=True,
)
SUMMARY = np.dtype(
    [
        ("form", "<u8"),  # a hash of the stems in order; 0 for a title without text
        ("bag", "<u8"),  # in any order, without fillers
        ("line", "<u8"),  # in order, without sizes and colours
        ("numbers", "<u8"),  # of the numbers and quantities
        ("words", "<u8"),  # a bit for each word and number, to rule pairs out without reading them
        ("length", "<u8"),  # letters
    ],
    align=True,
)

_MEANING = np.dtype([(name, TOKEN[name]) for name in ("stem", "value", "role", "dimension", "flags")])
_TIMES, _FLUID, _SIZE, _PLUS, _W, _O, _IN, _OF, _S = (
    np.uint64(hash_word(word)) for word in ("x", "fl", "size", "+", "w", "o", "in", "of", "s")
)
_START, _FACTOR, _DENIAL = np.uint64(HASH_START), np.uint64(HASH_FACTOR), np.uint64(DENIAL)


class Reading(NamedTuple):
    """Title `i` is `tokens[offsets[i] : offsets[i + 1]]`. Readings share no state, so any two compare."""

    tokens: Array
    offsets: Array
    letters: Array  # uint16: every title's tokens end to end, so that codes match however they are spaced
    summaries: Array

    @property
    def size(self) -> int:
        return len(self.summaries)

    def spell(self, start: int, length: int) -> str:
        return self.letters[start : start + length].tobytes().decode("utf-16-le")


@cache
def _phrases() -> Array:
    return np.array(phrases(), np.uint64)


def read(tokens: Tokens, english: Array) -> Reading:
    """Read tokenised titles. `english` marks the dictionary words among `tokens.words`."""
    meanings = np.fromiter(map(meaning, tokens.words), _MEANING, len(tokens.words))
    spellings = [word.encode("utf-16-le") for word in tokens.words]
    word_letters = np.frombuffer(bytearray().join(spellings), np.uint16)
    word_offsets = offsets_of(np.fromiter(map(len, spellings), np.int64, len(spellings)) // 2)
    starts = offsets_of((word_offsets[1:] - word_offsets[:-1])[tokens.ids])
    reading = Reading(
        np.zeros(len(tokens.ids), TOKEN),
        tokens.offsets,
        np.empty(starts[-1], np.uint16),
        np.zeros(tokens.size, SUMMARY),
    )
    words = (meanings, english, word_letters, word_offsets)

    def read_block(start: int, stop: int) -> None:
        _read(reading, start, stop, tokens.ids, tokens.gaps, starts, words, _phrases())

    map_blocks(read_block, tokens.size, 20_000)
    return reading


@kernel
def _read(
    reading: Any, start: int, stop: int, ids: Array, gaps: Array, starts: Array, words: Any, phrases: Array
) -> None:
    meanings, english, word_letters, word_offsets = words
    for at in range(reading.offsets[start], reading.offsets[stop]):
        token, word = reading.tokens[at], ids[at]
        known = meanings[word]
        token.stem, token.value, token.role, token.dimension = (
            known.stem,
            known.value,
            known.role,
            known.dimension,
        )
        token.flags, token.gap = known.flags | ENGLISH * english[word], gaps[at]
        token.start, token.length = starts[at], starts[at + 1] - starts[at]
        for letter in range(starts[at + 1] - starts[at]):
            reading.letters[starts[at] + letter] = word_letters[word_offsets[word] + letter]
    for index in range(start, stop):
        title = reading.tokens[reading.offsets[index] : reading.offsets[index + 1]]
        _read_quantities(title)
        _mark_codes(title, reading.letters)
        _read_phrases(title, phrases)
        _read_small_words(title)
        _summarise(title, reading.summaries[index])


@step
def mix(value: Any, other: Any) -> Any:
    """Fold `other` into a hash."""
    mixed = (value ^ np.uint64(other)) * _DENIAL
    return mixed ^ (mixed >> np.uint64(29))


@step
def hash_letters(letters: Array, start: int, stop: int) -> Any:
    """`vocabulary.hash_word`, for kernels."""
    value = _START
    for at in range(start, stop):
        value = (value ^ np.uint64(letters[at])) * _FACTOR
    return value


@step
def _is_glued(title: Any, at: int) -> bool:
    """Whether token `at` touches the one before it, other than across the "x" of "6x330ml"."""
    return (
        0 < at < len(title)
        and title[at].gap == NOTHING
        and title[at].stem != _TIMES
        and title[at - 1].stem != _TIMES
    )


@step
def _make_quantity(title: Any, at: int, first: int, stop: int, value: float, dimension: int) -> None:
    """Let the number at `at` stand for tokens `first` to `stop`."""
    for part in range(first, stop):
        title[part].role = SILENT
    token = title[at]
    token.role, token.value, token.dimension = QUANTITY, value, dimension
    token.flags |= title[stop - 1].flags & IMPERIAL
    token.stem = mix(mix(_START, dimension), np.uint64(np.int64(np.rint(np.log(value + 1e-12) * 2e5))))


@step
def _read_number(title: Any, at: int) -> tuple[float, int]:
    """The value of "3", "3/4" or "1 3/4", and the token after it."""
    top = (
        at + 1 if at + 2 < len(title) and title[at + 1].role == NUMBER and title[at + 1].gap != SLASH else at
    )
    if top + 1 < len(title) and title[top + 1].gap == SLASH and title[top + 1].role == NUMBER:
        above, below = np.float64(title[top].value), title[top + 1].value
        if above < below <= 16 and (below == 3 or (below % 2 == 0 and above % 2 == 1)):
            return above / below + (title[at].value if top > at else 0.0), top + 2
    return np.float64(title[at].value), at + 1


@step
def _is_unit(title: Any, number: int, at: int) -> bool:
    if at == len(title) or title[at].dimension == 0 or title[at].gap == BREAK or _is_glued(title, at + 1):
        return False
    if at + 1 < len(title):
        following = title[at + 1]
        if title[at].stem == _IN and following.role == NUMBER:  # "2 in 1"
            return False
        if following.gap == SLASH and following.stem == _S:  # "6Gb/s" is a speed
            return False
    in_code = title[number].gap == HYPHEN and title[number - 1].role < NUMBER and title[number - 1].length < 5
    return not (in_code and title[at].length == 1 and title[at].dimension != PERCENTAGE)  # "CLI-8M"


@step
def _read_quantities(title: Any) -> None:
    """Find "500ml", "1 1/2 lb", "12 fl oz", "6 x 330ml", "330ml x 6", "pack of 6" and "size 10"."""
    for at in range(len(title)):
        if title[at].role != NUMBER or title[at].value == 0 or _is_glued(title, at):
            continue
        value, end = _read_number(title, at)
        unit = end + (end + 1 < len(title) and title[end].stem == _FLUID)
        before, earlier = title[max(at - 1, 0)], title[max(at - 2, 0)]
        if _is_unit(title, at, unit):
            _make_quantity(
                title, at, at, unit + 1, value * title[unit].value, np.int64(title[unit].dimension)
            )
            if before.stem == _TIMES and earlier.role == NUMBER and title[at].dimension <= VOLUME:
                _make_quantity(title, at - 2, at - 2, at, np.float64(earlier.value), np.int64(COUNT))
        elif at > 0 and value < 10_000 and not _is_glued(title, end):
            contents = earlier.role == SILENT and MASS <= earlier.dimension <= VOLUME
            if before.stem == _SIZE:
                _make_quantity(title, at, at - 1, end, value, np.int64(LABELLED_SIZE))
            elif before.stem == _TIMES and contents:
                _make_quantity(title, at, at - 1, end, value, np.int64(COUNT))
            elif before.stem == _OF and earlier.dimension == COUNT and earlier.role < NUMBER:
                _make_quantity(title, at, at - 2, end, value, np.int64(COUNT))


@step
def _mark_codes(title: Any, letters: Array) -> None:
    """Mark unspaced runs that hold a digit. Their letters are not words: "KT410S" has no plural."""
    first = 0
    while first < len(title):
        stop, numbered = first + 1, title[first].role == NUMBER
        while stop < len(title) and (title[stop].gap == NOTHING or title[stop].gap == HYPHEN):
            numbered |= title[stop].role == NUMBER
            stop += 1
        for at in range(first, stop if numbered else first):
            token = title[at]
            token.flags |= IN_CODE
            touches = (at > first and token.gap == NOTHING) or (
                at + 1 < stop and title[at + 1].gap == NOTHING
            )
            in_quantity = token.role == QUANTITY or (
                token.role == SILENT and at > 0 and title[at - 1].role == QUANTITY
            )
            if (
                touches
                and token.role != NUMBER
                and not in_quantity
                and (token.length < 5 or token.role != WORD)
            ):
                token.role, token.stem = (
                    WORD,
                    hash_letters(letters, np.int64(token.start), np.int64(token.start) + token.length),
                )
                token.flags &= 255 - DENIED
        first = stop


@step
def _read_phrases(title: Any, phrases: Array) -> None:
    for at in range(len(title)):
        first = title[at]
        for row in range(len(phrases) if first.flags & OPENS_PHRASE and first.role != SILENT else 0):
            if first.stem != phrases[row, 0]:
                continue
            if phrases[row, 2] == 0:
                for token in title:
                    token.role = FILLER if token.stem == phrases[row, 1] else token.role
            elif at + 1 < len(title) and title[at + 1].stem == phrases[row, 1] and title[at + 1].gap != BREAK:
                first.stem, first.role, title[at + 1].role = phrases[row, 2], phrases[row, 3], SILENT


@step
def _deny(word: Any, denial: Any) -> None:
    word.stem ^= _DENIAL
    word.flags ^= DENIED
    word.role, denial.role = WORD, SILENT


@step
def _read_small_words(title: Any) -> None:
    """Bind each negation to its word, and settle the roles that depend on the rest of the title."""
    size, edible, describes = len(title), False, False
    for token in title:
        edible |= token.flags & FOOD != 0
    for at in range(size):
        token, has_next = title[at], at + 1 < size and title[at + 1].gap != BREAK
        if token.stem == _W and token.role == WORD and has_next and title[at + 1].gap == SLASH:
            without = title[at + 1].stem == _O
            token.role = SILENT if without else LINK
            if without:
                title[at + 1].role = DENIES_NEXT
        if token.role == DENIES_NEXT:
            token.role = WORD
            if has_next and title[at + 1].role < NUMBER:
                _deny(title[at + 1], token)
            elif has_next and title[at + 1].role == NUMBER and token.length == 2:  # "No. 5"
                token.role = SILENT
        elif token.role == DENIES_LAST:
            token.role = WORD
            if at > 0 and token.gap != BREAK and title[at - 1].role < NUMBER:
                _deny(title[at - 1], token)
        elif token.role == LINK and not (at > 0 and has_next):  # "Roll On"
            token.role = WORD
        elif token.role == LINK and title[at - 1].role == NUMBER and title[at + 1].role == NUMBER:
            token.role = SILENT  # "2 in 1"
        elif (
            token.stem == _PLUS
            and token.gap != NOTHING
            and at > 0
            and has_next
            and title[at + 1].gap != NOTHING
        ):
            token.role = SILENT
        elif token.role == COLOUR and (edible or size == 1):
            token.role = WORD
        elif token.role == QUANTITY and token.dimension == PERCENTAGE and token.value == 100:
            token.role = FILLER
        describes = token.role == LINK or (describes and token.gap != BREAK)
        token.flags |= DESCRIBES * describes


@step
def _summarise(title: Any, summary: Any) -> None:
    named = False
    for token in title:
        summary.length += token.length
        if token.role >= SILENT:
            continue
        placed = mix(token.stem, np.uint64(token.flags & DESCRIBES))
        summary.form = mix(summary.form, placed)
        summary.bag += mix(_START, token.stem) if token.role != FILLER else np.uint64(0)
        if token.role >= NUMBER:
            summary.numbers += mix(_START, token.stem)
        if token.role == GARMENT_SIZE:
            summary.line = mix(summary.line, _SIZE)
        elif token.role != COLOUR and (token.role != QUANTITY or token.dimension == PERCENTAGE):
            summary.line, named = mix(summary.line, placed), True
            summary.words |= np.uint64(token.role != FILLER) << (mix(_START, token.stem) >> np.uint64(58))
    if summary.form == 0:  # nothing but stop words, which are then all that there is to compare
        for token in title:
            token.role = WORD
            summary.form = mix(summary.form, token.stem)
        summary.bag = summary.form
    if not named:
        summary.line = summary.form
