"""The one tokeniser.

Titles repeat their words, so each distinct run of non-space characters (a chunk) is tokenised once
and the rest is array work.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, Strings, distinct, gather, offsets_of, release_freed_memory
from simcluster.parallel import map_blocks, side_by_side
from simcluster.text.folding import UNSPACED, accents_in, fold, space_out, strip_html
from simcluster.text.signs import chunks_with_signs, may_hold_sign, spell_out

# What stands before a token.
SPACE, NOTHING, HYPHEN, SLASH, BREAK = range(5)

_WORTH_ARROW = 200_000  # characters; a query should not wait for the import
_WORTH_RELEASING = 100_000  # texts
_BLOCK = 50_000  # runs of tokens
# Vowel signs, which \w does not match. Indic words cannot be read without them.
_SIGNS = "\u0900-\u0963\u0981-\u09e3\u0a01-\u0a5e\u0a81-\u0ae3\u0b01-\u0b63\u0b82-\u0bd7\u0c00-\u0c63\u0c81-\u0ce3\u0d00-\u0d63\u0d81-\u0ddf"  # noqa: E501
PICTOGRAPHS = "\u2600-\u27bf\u2b50\u2b55\U0001f000-\U0001faff"
_TOKEN = re.compile(
    rf"""(.*?)(
        \d+(?:[.,]\d+)* | (?<![\w.])\.\d+
      | [{UNSPACED}][\u3099\u309a]?
      | (?:[^\W\d_{UNSPACED}]|[{_SIGNS}])+
      | [%+&$€£¥<>{PICTOGRAPHS}] | ^-(?=\d+(?:[.,]\d|°|[cf]\b)) | (?<=\d)(?:"|''?) | (?<=[a-z])\#(?!\w)
      | $
    )""",
    re.VERBOSE,
)
_LETTERS_OR_DIGITS = re.compile("[a-z]+|[0-9]+")
_JOINED = bytes([NOTHING])
_APOSTROPHE = re.compile(r"""(?<=[^\W\d])['`](?=[^\W\d])|(?<=[\u05d0-\u05ea])"(?=[\u05d0-\u05ea])""")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.000)+")
_BITS = re.compile(r"(?<![A-Za-z])[KMGT]b(?![A-Za-z])")
_SYMBOLS = {"&": "and", "''": '"'}


class Tokens(NamedTuple):
    """Text `i` is `words[w] for w in ids[offsets[i] : offsets[i + 1]]`."""

    words: list[str]  # distinct, in order of first use
    ids: Array  # int32
    gaps: Array  # uint8, beside `ids`
    accents: Array  # uint8, beside `ids`: what folding took off the word, as `accents_in` codes it
    offsets: Array  # int64
    signed: tuple[tuple[int, str], ...] = ()  # the texts that may hold a sign that was lost, by number

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def take(self, texts: Array) -> "Tokens":
        """The tokens of these texts, without `signed`. All the words stay."""
        ids, gaps, accents, offsets = _take_runs([self.ids, self.gaps, self.accents], self.offsets, texts)
        return Tokens(self.words, ids, gaps, accents, offsets)


def _take_runs(columns: list[Array], offsets: Array, runs: Array) -> list[Array]:
    """Each column's values in the chosen runs, and last their offsets. Blocks keep the positions small."""
    packed = offsets_of(np.diff(offsets)[runs])
    taken = [np.empty(packed[-1], column.dtype) for column in columns]

    def take_block(start: int, stop: int) -> None:
        positions, _ = gather(offsets, runs[start:stop])
        for column, values in zip(columns, taken, strict=True):
            values[packed[start] : packed[stop]] = column[positions]

    map_blocks(take_block, len(runs), _BLOCK)
    return [*taken, packed]


def _spell_number(number: str) -> str:
    """One spelling for each number: "1,000" is "1000", and "0,50" and ".5" are "0.5"."""
    if _THOUSANDS.fullmatch(number):
        return number.replace(",", "")
    if _DOTTED_THOUSANDS.fullmatch(number):
        return number.replace(".", "")
    number = number.replace(",", ".")
    return "0" + number if number[0] == "." else number


def _gap(between: str) -> int:
    if not between:
        return NOTHING
    if between in "-._":
        return HYPHEN
    return SLASH if between == "/" else SPACE if between == " " else BREAK


@lru_cache(maxsize=1 << 14)
def _split(chunk: str) -> tuple[tuple[str, ...], bytes, bytes, bool]:
    """A chunk's tokens, the gap before each, the accents on each, and whether it ends a clause."""
    if "b" in chunk and (bits := _BITS.search(chunk)):
        # The small "b" of "Mb" is kept as an accent is.
        lowered, before, marks, ends = _split.__wrapped__(chunk.lower())
        marks = bytes(mark or word == bits[0].lower() for word, mark in zip(lowered, marks, strict=True))
        return lowered, before, marks, ends
    if chunk.isascii() and (chunk.isalpha() or chunk.isdecimal()):
        return (chunk.lower(),), b"\0", b"\0", False
    if chunk.isascii() and chunk.isalnum():  # a model code
        parts = _LETTERS_OR_DIGITS.findall(chunk.lower())
        return tuple(parts), b"\0" + _JOINED * (len(parts) - 1), bytes(len(parts)), False
    words: list[str] = []
    gaps, ends_clause = [], False
    plain, accented = (fold(chunk), {}) if chunk.isascii() else (space_out(fold(chunk)), accents_in(chunk))
    if "'" in plain or "`" in plain or '"' in plain:
        plain = _APOSTROPHE.sub("", plain)
    for between, word in _TOKEN.findall(plain):
        if not word:
            ends_clause = between != "." and bool(between)
            break
        gaps.append(_gap(between) if words else BREAK if between.strip() else SPACE)
        words.append(
            _spell_number(word) if word[-1].isdecimal() and not word.isdecimal() else _SYMBOLS.get(word, word)
        )
    accents = bytes(accented.get(word, 0) for word in words) if accented else bytes(len(words))
    return tuple(words), bytes(gaps), accents, ends_clause


def words_of(text: str) -> list[str]:
    """The tokens of one text."""
    return [word for chunk in strip_html(text).split() for word in _split(chunk)[0]]


def _number(values: Iterable[str]) -> tuple[list[str], Array]:
    """The distinct values, and each value's position among them."""
    positions: defaultdict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(positions.__getitem__, values), np.int32)
    return list(positions), ids


def tokenize(texts: list[str] | Strings) -> Tokens:
    """Tokenise many texts, with the same result as `words_of` on each."""
    if isinstance(texts, Strings):
        tokens = _tokenize_few(texts.to_list()) if len(texts.data) < _WORTH_ARROW else _tokenize_many(texts)
    elif sum(map(len, texts)) < _WORTH_ARROW:
        tokens = _tokenize_few(texts)
    else:
        tokens = _tokenize_many(Strings.of(texts))
    if tokens.size > _WORTH_RELEASING:
        release_freed_memory()
    return tokens


def _tokenize_few(texts: list[str]) -> Tokens:
    words: list[str] = []
    gaps, accents, offsets = bytearray(), bytearray(), [0]
    signed = {}
    for number, text in enumerate(map(strip_html, texts)):
        chunks, after_clause = text.split(), False
        if any(map(may_hold_sign, chunks)):
            signed[number] = text
        for chunk_words, chunk_gaps, chunk_accents, ends_clause in map(_split, chunks):
            if chunk_words:
                gaps += chunk_gaps
                if after_clause or len(words) == offsets[-1]:
                    gaps[len(words)] = SPACE if len(words) == offsets[-1] else BREAK
                words += chunk_words
                accents += chunk_accents
            after_clause = ends_clause or (after_clause and not chunk_words)
        offsets.append(len(words))
    return Tokens(
        *_number(words),
        np.frombuffer(gaps, np.uint8),
        np.frombuffer(accents, np.uint8),
        np.array(offsets, np.int64),
        tuple(signed.items()),
    )


def _tokenize_many(strings: Strings) -> Tokens:
    import pyarrow.compute as pc

    texts = strings.to_arrow()
    marked = pc.match_substring_regex(texts, "[<;]")
    stripped = Strings.of(map(strip_html, texts.filter(marked).to_pylist()))
    texts = pc.replace_with_mask(texts, marked, stripped.to_arrow())
    lists = pc.utf8_split_whitespace(texts)
    chunks = lists.values.dictionary_encode()
    chunk_ids: Array = np.from_dlpack(chunks.indices)
    split, with_signs = side_by_side(
        lambda: [*map(_split.__wrapped__, chunks.dictionary.to_pylist())],
        lambda: chunks_with_signs(chunks.dictionary),
    )
    chunk_words, chunk_gaps, chunk_accents, ends_clause = zip(*split, strict=True)
    words, word_ids = _number(chain.from_iterable(chunk_words))
    marks = (np.frombuffer(b"".join(each), np.uint8) for each in (chunk_gaps, chunk_accents))
    chunk_offsets = offsets_of(np.fromiter(map(len, chunk_words), np.int64))
    ids, gaps, accents, starts = _take_runs([word_ids, *marks], chunk_offsets, chunk_ids)
    after_clause = starts[1:][np.array(ends_clause, bool)[chunk_ids]]
    gaps[after_clause[after_clause < len(gaps)]] = BREAK
    text_starts: Array = np.from_dlpack(lists.offsets)
    offsets = starts[text_starts]
    gaps[offsets[offsets < len(gaps)]] = SPACE
    has_sign = np.zeros(len(chunk_words), bool)
    has_sign[with_signs] = True
    signs = has_sign[chunk_ids].nonzero()[0]
    numbers = distinct(np.searchsorted(text_starts, signs, "right") - 1).tolist()
    signed = tuple((at, strip_html(strings.at(at))) for at in numbers)
    return Tokens(words, ids, gaps, accents, offsets, signed)


def spelt_out(tokens: Tokens) -> Tokens:
    """The tokens after `signs.spell_out`. Any new words follow the old ones."""
    if not tokens.signed:
        return tokens
    spellings = zip(tokens.signed, spell_out([text for _, text in tokens.signed]), strict=True)
    changed = {number: spelt for (number, text), spelt in spellings if spelt != text}
    if not changed:
        return tokens
    new = tokenize(list(changed.values()))
    chosen = np.arange(tokens.size)
    chosen[list(changed)] = tokens.size + np.arange(new.size)
    words, word_ids = _number(chain(tokens.words, new.words))
    return Tokens(
        words,
        np.concatenate([tokens.ids, word_ids[len(tokens.words) :][new.ids]]),
        np.concatenate([tokens.gaps, new.gaps]),
        np.concatenate([tokens.accents, new.accents]),
        np.concatenate([tokens.offsets, new.offsets[1:] + len(tokens.ids)]),
    ).take(chosen)
