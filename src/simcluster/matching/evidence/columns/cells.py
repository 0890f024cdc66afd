"""Cells as plain text, and the search for one text in another."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array, Strings
from simcluster.kernels import kernel, step
from simcluster.tables import arrow

_SEARCHED = 2000  # bytes at the start of a text


class Cells(NamedTuple):
    """A column as its distinct cells. Cells often repeat, so working on those saves time."""

    values: pa.Array
    of_row: Array  # each row's place in `values`

    @classmethod
    def of(cls, column: pa.Array) -> "Cells":
        coded = column.dictionary_encode()
        return cls(coded.dictionary, np.from_dlpack(coded.indices))


class Occurrences(NamedTuple):
    """How much of each name is found in its text."""

    lengths: Array  # of the longest start of the name that is found
    complete: Array  # all of it is found, perhaps inside a longer word
    whole: Array  # all of it is found, from the start of a word to the end of one


@cache
def words() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / "words.toml").read_text("utf-8"))


@cache
def listed(name: str) -> pa.Array:
    """A list of `data/words.toml`, with each entry squeezed."""
    text = words()[name]
    return squeezed(plain(arrow.to_arrow(text.split("," if "," in text else None))))


def any_of(name: str) -> str:
    """A pattern for any entry of a list."""
    return f"(?:{'|'.join(listed(name).to_pylist())})"


def plain(texts: pa.Array) -> pa.Array:
    """In lower case, without accents, and with a space for each sign outside ASCII."""
    accented = ~arrow.to_mask(pc.string_is_ascii(texts))
    if accented.any():
        mask = arrow.to_arrow(accented)
        parts = pc.utf8_lower(pc.replace_substring_regex(texts.filter(mask), r"[^\pL\pN\pM\x00-\x7f]", " "))
        bare = pc.replace_substring_regex(pc.utf8_normalize(parts, "NFKD"), r"[\x{300}-\x{36f}]", "")
        texts = pc.replace_with_mask(texts, mask, bare)
    return pc.ascii_lower(texts)


def squeezed(texts: pa.Array) -> pa.Array:
    """Plain texts with their letters and digits alone."""
    strings = arrow.to_strings(texts)
    kept = FOLDED[strings.data] > 0
    offsets = np.concatenate([[0], kept.cumsum()])[strings.offsets]
    return Strings(strings.data[kept], offsets).to_arrow()


def lengths_of(texts: pa.Array) -> Array:
    return np.diff(arrow.to_strings(texts).offsets)


def is_listed(names: pa.Array, name: str) -> Array:
    return arrow.to_mask(pc.is_in(names, listed(name)))


def is_blank(names: pa.Array) -> Array:
    """Which squeezed cells are empty, or say only that there is nothing to say."""
    return (lengths_of(names) == 0) | is_listed(names, "blank")


def matches(texts: pa.Array, pattern: str) -> Array:
    return arrow.to_mask(pc.match_substring_regex(texts, pattern))


def numbered(texts: pa.Array, blank: Array) -> Array:
    """A number for each text, equal for equal texts and -1 for the `blank` ones."""
    return np.where(blank, -1, Cells.of(texts).of_row).astype(np.int32)


def searchable(texts: pa.Array | Strings) -> Strings:
    """A read-only view. numba would compile the search again for each mix of read-only and writable."""
    data, offsets = (part.view() for part in arrow.to_strings(texts))
    data.flags.writeable = offsets.flags.writeable = False
    return Strings(data, offsets)


def differ_by_a_slip(names: Strings, backwards: Strings, one: Array, other: Array) -> Array:
    """Whether two squeezed names differ in just one character. `backwards` holds them reversed."""
    here, there = (names.offsets[each + 1] - names.offsets[each] for each in (one, other))
    kept = find(names, names, one, other).lengths + find(backwards, backwards, one, other).lengths
    return (abs(here - there) <= 1) & (kept >= np.maximum(here, there) - 1)


def find(names: Strings, texts: Strings, which_names: Array, which_texts: Array) -> Occurrences:
    """Look for each squeezed name in its text, whatever the text's case, spacing and punctuation."""
    lengths, whole = np.zeros(len(which_names), np.int32), np.zeros(len(which_names), bool)
    _find(names, texts, which_names.astype(np.int64), which_texts.astype(np.int64), lengths, whole)
    complete = (lengths == names.offsets[which_names + 1] - names.offsets[which_names]) & (lengths > 0)
    return Occurrences(lengths, complete, whole)


# Each byte in lower case, or 0 for ASCII's spaces and signs.
FOLDED = np.array(
    [byte if byte > 127 else ord(chr(byte).lower()) * chr(byte).isalnum() for byte in range(256)], np.uint8
)


@step
def _is_break(text: Any, at: int) -> bool:
    return at < 0 or at >= len(text) or FOLDED[text[at]] == 0


@kernel
def _find(
    names: Any, texts: Any, which_names: Array, which_texts: Array, lengths: Array, whole: Array
) -> None:
    for pair in range(len(which_names)):
        name = names.data[names.offsets[which_names[pair]] : names.offsets[which_names[pair] + 1]]
        text = texts.data[texts.offsets[which_texts[pair]] : texts.offsets[which_texts[pair] + 1]]
        for start in range(min(len(text), _SEARCHED) if len(name) else 0):
            if FOLDED[text[start]] != name[0]:
                continue
            found, at = 1, start + 1
            while found < len(name) and at < min(len(text), start + 3 * len(name)):
                letter = FOLDED[text[at]]
                if letter != 0 and letter != name[found]:
                    break
                found, at = found + (letter != 0), at + 1
            lengths[pair] = max(lengths[pair], found)
            if found == len(name) and _is_break(text, start - 1) and _is_break(text, at):
                whole[pair] = True
                break
