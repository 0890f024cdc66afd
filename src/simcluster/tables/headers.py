"""What a header says of its column, in many languages. The words are in `headers.toml`."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from simcluster.tables import names

Meaning = frozenset[str]  # kinds of word, as `headers.toml` names them, and "unknown"

TEXT = frozenset({"title", "name", "text", "description"})
IDENTIFIER = frozenset({"id", "sku", "code", "number", "barcode", "handle", "token"})

_UNKNOWN = frozenset({"unknown"})
_LONGEST_HEADER = 60
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_PLAIN_LETTERS = str.maketrans({"ı": "i", "ł": "l", "ø": "o", "đ": "d", "æ": "ae"})


@cache
def lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def _kinds() -> dict[str, str]:
    """Each word's kind. Of two kinds, the one listed first holds."""
    listed = reversed(lists()["words"].items())
    return {word: kind for kind, words in listed for word in _fold(words).split()}


def _fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(letter for letter in letters if unicodedata.category(letter)[0] != "M")
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def words_of(header: str) -> list[str]:
    """A header's words and numbers, without case and accents."""
    return _WORD.findall(_fold(_CAMEL_HUMP.sub(" ", header)))


@lru_cache(4096)
def meaning(header: str) -> Meaning:
    """The kinds of a header's words: "VendorName" and "Lieferantenname" both give {"other", "name"}."""
    words = (
        [word for word in words_of(header) if not word.isdecimal()] if len(header) <= _LONGEST_HEADER else []
    )
    if whole := _kinds().get("".join(words)):
        found = frozenset({whole})
    else:
        found = frozenset().union(*(_compound(word) or _partly_known(word) for word in words))
    return found - {"filler"} or _UNKNOWN


def _weight(word: str) -> int:
    """A word's length, in which a Chinese, Japanese or Korean character counts as three letters."""
    return len(word) * (3 if word >= "\u3040" else 1)


@lru_cache(4096)
def _compound(word: str) -> Meaning | None:
    """The kinds of the known words that make up all of `word`, apart from linking letters and endings."""
    if kind := _kinds().get(word):
        return frozenset({kind})
    for cut in range(len(word) - 1, 0, -1):
        first, rest = word[:cut], word[cut:]
        if _weight(first) < 3 or not (kind := _kinds().get(first)):
            continue
        spare = 2 if len(first) >= 5 else int(rest[0] == "s")
        for skipped in range(spare + 1):
            if not rest[skipped:]:
                return frozenset({kind})
            if (others := _compound(rest[skipped:])) and others != {"filler"}:
                return others | {kind}
    return None


def _partly_known(word: str) -> Meaning:
    ends = (part for cut in range(1, len(word)) for part in (word[:cut], word[cut:]))
    return _UNKNOWN | {_kinds()[part] for part in ends if _weight(part) >= 4 and part in _kinds()}


def is_known(header: str) -> bool:
    """Whether a cell reads as a header. With a digit it is more likely data, such as "Item 12"."""
    return "unknown" not in meaning(header) and not re.search(r"\d", header)


def names_text(header: str) -> bool:
    """Whether a header speaks of the product's own name or description."""
    return meaning(header) <= TEXT | {"product", "vague"}


def plain_id_rank(header: str) -> int | None:
    """The place of a header among those that plainly promise ids, if it is one."""
    plain = lists()["plain_ids"]
    return plain.index(names.key(header)) if names.key(header) in plain else None


def id_rank(header: str) -> int | None:
    """How well a header suits a column of ids, where lower is better. None if it does not."""
    if (plain := plain_id_rank(header)) is not None:
        return plain - len(lists()["plain_ids"])
    kinds = meaning(header)
    if not kinds & IDENTIFIER or not kinds <= IDENTIFIER | {"product", "variant"} or kinds == {"number"}:
        return None
    if kinds & {"barcode", "handle", "token"}:
        return 2 if "barcode" in kinds else 4
    return 0 if kinds & {"id", "sku"} else 1 if len(kinds) > 1 else 3


def id_columns(columns: list[str]) -> list[str]:
    """The columns whose headers suit ids, best first."""
    ranks = {column: rank for column in columns if (rank := id_rank(column)) is not None}
    return sorted(ranks, key=ranks.__getitem__)
