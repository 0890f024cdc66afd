"""Titles as the pair scorer reads them: stems, quantities, model codes and negations."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array, offsets_of
from simcluster.kernels import kernel, step
from simcluster.parallel import map_blocks
from simcluster.text.context import mark_codes, read_phrases, read_small_words
from simcluster.text.hashing import START, mix, stem_of
from simcluster.text.quantities import read_quantities
from simcluster.text.tokens import Tokens
from simcluster.text.vocabulary import (
    COLOUR,
    ENGLISH,
    FILLER,
    GARMENT_SIZE,
    LINK,
    NUMBER,
    PERCENTAGE,
    QUANTITY,
    SILENT,
    WORD,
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
_SIZE = stem_of("size")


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
        token.stem, token.value = known.stem, known.value
        token.role, token.dimension = known.role, known.dimension
        token.flags, token.gap = known.flags | ENGLISH * english[word], gaps[at]
        token.start, token.length = starts[at], starts[at + 1] - starts[at]
        for letter in range(starts[at + 1] - starts[at]):
            reading.letters[starts[at] + letter] = word_letters[word_offsets[word] + letter]
    for index in range(start, stop):
        title = reading.tokens[reading.offsets[index] : reading.offsets[index + 1]]
        read_quantities(title)
        mark_codes(title, reading.letters)
        read_phrases(title, phrases)
        read_small_words(title)
        _summarise(title, reading.summaries[index])


@step
def _summarise(title: Any, summary: Any) -> None:
    named = False
    for token in title:
        summary.length += token.length
        if token.role == LINK:
            summary.form, summary.line = mix(summary.form, token.stem), mix(summary.line, token.stem)
        if token.role >= SILENT:
            continue
        summary.form = mix(summary.form, token.stem)
        summary.bag += mix(START, token.stem) if token.role != FILLER else np.uint64(0)
        if token.role >= NUMBER:
            summary.numbers += mix(START, token.stem)
        if token.role == GARMENT_SIZE:
            summary.line = mix(summary.line, _SIZE)
        elif token.role != COLOUR and (token.role != QUANTITY or token.dimension == PERCENTAGE):
            summary.line, named = mix(summary.line, token.stem), True
            summary.words |= np.uint64(token.role != FILLER) << (mix(START, token.stem) >> np.uint64(58))
    if summary.form == 0:  # nothing but stop words, which are then all that there is to compare
        for token in title:
            token.role = WORD
            summary.form = mix(summary.form, token.stem)
        summary.bag = summary.form
    if not named:
        summary.line = summary.form
