"""Titles as the pair scorer reads them: stems, quantities, model codes and negations."""

import struct
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel, step
from simcluster.parallel import map_blocks
from simcluster.text.context import mark_codes, read_phrases, read_small_words
from simcluster.text.hashing import AND, START, mix
from simcluster.text.naming import mark_head
from simcluster.text.quantities import read_quantities
from simcluster.text.tokens import Tokens, spelt_out
from simcluster.text.vocabulary import (
    ACCENTED,
    COLOUR,
    ENGLISH,
    FILLER,
    GARMENT_SIZE,
    LINK,
    NUMBER,
    PERCENTAGE,
    QUANTITY,
    SILENT,
    STORAGE,
    WORD,
    Meaning,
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
        ("titles", "<u2"),  # how many titles hold the stem
        ("pair_titles", "<u2"),  # how many hold this token straight after the previous one
        ("flags", "<u2"),
        ("length", "u1"),
        ("role", "u1"),
        ("dimension", "u1"),
        ("alternatives", "u1"),
        ("kind", "u1"),
        ("gap", "u1"),  # what stands before it, as in `tokens`
    ],
    align=True,
)
SUMMARY = np.dtype(
    [
        ("form", "<u8"),  # a hash of the stems and their accents in order; 0 for a title without text
        ("bag", "<u8"),  # in any order, without fillers
        ("line", "<u8"),  # in order, without sizes and colours
        ("numbers", "<u8"),  # of the numbers and quantities
        ("words", "<u8"),  # a bit for each word and number, to rule pairs out without reading them
        ("length", "<u8"),  # letters
    ],
    align=True,
)

# A word's `Meaning`, then its length and its place in the letters of all words.
_WORD = np.dtype([(name, TOKEN[name]) for name in (*Meaning._fields, "length", "start")])
_PACKED_WORD = struct.Struct("<QfBBHBBBI")
_MOST_LETTERS = 120  # of a token; its length must fit a byte, also in UTF-16


class Reading(NamedTuple):
    """Title `i` is `tokens[offsets[i] : offsets[i + 1]]`. Readings share no state, so any two compare."""

    tokens: Array
    offsets: Array
    letters: Array  # uint16: every title's tokens end to end, so that codes match however they are spaced
    accents: Array  # beside `tokens`; the flag ACCENTED spares most pairs from fetching it
    summaries: Array

    @property
    def size(self) -> int:
        return len(self.summaries)

    def spell(self, start: int, length: int) -> str:
        return self.letters[start : start + length].tobytes().decode("utf-16-le")


@cache
def _phrases() -> Array:
    return np.array(phrases(), np.uint64)


@lru_cache(maxsize=1 << 14)
def _packed(word: str) -> bytes:
    spelt = _spelling(word)
    length = len(spelt) if spelt.isascii() else len(spelt.encode("utf-16-le")) // 2
    return _PACKED_WORD.pack(*meaning(word), length, 0)


def _spelling(word: str) -> str:
    """The letters that are kept of a word. A hash stands for the end of a very long one."""
    return word if len(word) <= _MOST_LETTERS else f"{word[: _MOST_LETTERS - 16]}{hash_word(word):016x}"


def read(tokens: Tokens, english: Array) -> Reading:
    """Read tokenised titles. `english` marks the dictionary words among `tokens.words`."""
    tokens = spelt_out(tokens)
    english = np.append(english, np.zeros(len(tokens.words) - len(english), bool))
    words = np.frombuffer(bytearray().join(map(_packed, tokens.words)), _WORD)
    word_letters = np.frombuffer(bytearray("".join(map(_spelling, tokens.words)), "utf-16-le"), np.uint16)
    title_starts = np.empty(tokens.size, np.int64)
    letters = np.empty(_lay_out(words, tokens.ids, tokens.offsets, title_starts), np.uint16)
    reading = Reading(
        np.zeros(len(tokens.ids), TOKEN),
        tokens.offsets,
        letters,
        tokens.accents,
        np.zeros(tokens.size, SUMMARY),
    )
    source = (words, english, word_letters, tokens.ids, tokens.gaps, title_starts)
    map_blocks(lambda start, stop: _read(reading, start, stop, source, _phrases()), tokens.size, 5000)
    return reading


@kernel
def _lay_out(words: Any, ids: Array, offsets: Array, title_starts: Array) -> int:
    """Note where the letters of each word and each title start, and count those of all titles."""
    for word in range(1, len(words)):
        words[word].start = words[word - 1].start + words[word - 1].length
    total = 0
    for title in range(len(title_starts)):
        title_starts[title] = total
        for word in ids[offsets[title] : offsets[title + 1]]:
            total += words[word].length
    return total


@kernel
def _read(reading: Any, start: int, stop: int, source: Any, phrases: Array) -> None:
    words, english, word_letters, ids, gaps, title_starts = source
    written = title_starts[start] if start < stop else 0
    for at in range(reading.offsets[start], reading.offsets[stop]):
        token, word = reading.tokens[at], ids[at]
        known = words[word]
        token.stem, token.value, token.kind = known.stem, known.value, known.kind
        token.role, token.dimension, token.alternatives = known.role, known.dimension, known.alternatives
        token.flags = known.flags | ENGLISH * english[word] | ACCENTED * (reading.accents[at] > 0)
        token.gap = gaps[at]
        token.start, token.length = written, known.length
        for letter in word_letters[known.start : known.start + known.length]:
            reading.letters[written], written = letter, written + 1
    for index in range(start, stop):
        own = slice(reading.offsets[index], reading.offsets[index + 1])
        title = reading.tokens[own]
        read_quantities(title)
        mark_codes(title, reading.letters)
        read_phrases(title, phrases)
        read_small_words(title)
        mark_head(title)
        _summarise(title, reading.accents[own], reading.summaries[index])


@step
def _summarise(title: Any, accents: Array, summary: Any) -> None:
    named = False
    for at in range(len(title)):
        token = title[at]
        spelt = token.stem ^ accents[at]
        summary.length += token.length
        if token.role == LINK or token.stem == AND:
            summary.form, summary.line = mix(summary.form, token.stem), mix(summary.line, token.stem)
        if token.role >= SILENT:
            if token.flags & ACCENTED and token.dimension == STORAGE:  # bits, not bytes
                summary.form = mix(summary.form, spelt)
            continue
        summary.form = mix(summary.form, spelt)
        summary.bag += mix(START, token.stem) if token.role != FILLER else np.uint64(0)
        if token.role >= NUMBER:
            summary.numbers += mix(START, token.stem)
        if token.role == GARMENT_SIZE:
            summary.line = mix(summary.line, START)
        elif token.role != COLOUR and (token.role != QUANTITY or token.dimension == PERCENTAGE):
            summary.line, named = mix(summary.line, spelt), True
            summary.words |= np.uint64(token.role != FILLER) << (mix(START, token.stem) >> np.uint64(58))
    if summary.form == 0:  # nothing but stop words, which are then all that there is to compare
        for token in title:
            token.role = WORD
            summary.form = mix(summary.form, token.stem)
        summary.bag = summary.form
    if not named:
        summary.line = summary.form
