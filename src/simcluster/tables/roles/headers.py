"""What a column's header says, from `data/headers.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from simcluster.tables.headers import words_of

_ASIDE = re.compile(r"\(.*?\)|\[.*?\]")
_CURRENCY = "(?i:eur|usd|gbp|chf|pln|czk|sek|dkk|nok|cad|aud)"
# Akeneo adds a locale and a channel, and a price may name its currency: "name-en_US-web", "price-EUR".
_QUALIFIER = re.compile(rf"[-_ ][a-z]{{2}}_[A-Z]{{2}}\b.*|[-_ ]{_CURRENCY}$")


class Meaning(NamedTuple):
    section: str  # of the file: "roles", "options", "measures" or "companions"
    name: str  # such as "brand" or "colour"
    rank: int  # the lower, the surer


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / "headers.toml").read_text("utf-8"))


@cache
def listed(section: str, name: str) -> tuple[str, ...]:
    return tuple("".join(words_of(entry)) for entry in _file()[section][name].split(","))


@cache
def _meanings() -> dict[str, Meaning]:
    return {
        key: Meaning(section, name, rank)
        for section in ("companions", "measures", "options", "roles")
        for name in _file()[section]
        for rank, key in enumerate(listed(section, name))
    }


def unit_in(header: str) -> str:
    """The unit with which a header ends, as "Volume (ml)" and "Inhalt in ml" do, or an empty string."""
    words = words_of(header)
    return words[-1] if len(words) > 1 and words[-1] in listed("units", "names") else ""


def is_unit(cell: str) -> bool:
    """Whether a cell only names a unit or a currency, as "[kg]" and "$" do."""
    bare = cell.strip(" ()[]")
    return bare.casefold() in listed("units", "names") or bool(re.fullmatch(f"[$€£¥]|{_CURRENCY}", bare))


def meaning(header: str) -> Meaning | None:
    fillers = _file()["fillers"].split()
    forms = [words_of(header), words_of(_ASIDE.sub("", _QUALIFIER.sub("", header)))]
    if unit_in(header):
        forms.append([word for word in forms[0][:-1] if word not in listed("units", "links")])
    for words in forms:
        for kept in (words, [word for word in words if word not in fillers]):
            if found := _meanings().get("".join(kept)):
                return found
    return None


def numbered_option(header: str) -> tuple[str, str] | None:
    """For "Option1 Value" and "Attribute 1 name": "values" or "names", and the number."""
    words = words_of(_ASIDE.sub("", header))
    numbers = [word for word in words if word.isdecimal()]
    if len(numbers) != 1 or not set(words) & set(listed("numbered", "options")):
        return None
    for part in ("values", "names"):
        if set(words) & set(listed("numbered", part)):
            return part, numbers[0]
    return ("values", numbers[0]) if len(words) == 2 else None


def is_sku(header: str) -> bool:
    """Whether the header is one of a shop's own numbers for its products."""
    return "".join(words_of(header)) in listed("own", "sku")


def is_silent(header: str) -> bool:
    """Whether the header is one of stock, dates, links and the like."""
    return not set(words_of(header)).isdisjoint(_file()["silent"].split())
