"""Spelling out what the tokeniser would lose: signs, capitals that matter, and amounts in shorthand.

The word vectors never see these spellings. Only the titles that the pair scorer reads have them.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simcluster.arrays import Array, Strings
from simcluster.text.lists import lists_in

if TYPE_CHECKING:
    import pyarrow as pa


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(map(re.escape, words.split()))})"


_WORDS = lists_in("signs")
_COMPONENTS = {unit: _any_of(names) for unit, names in _WORDS["components"].items()}
_TIMES = {count: _any_of(words) for count, words in _WORDS["times"].items()}
_PACK, _SET = _any_of(_WORDS["packs"]), _any_of(_WORDS["sets"])
_SHORT_PACK, _SHORT_BOX = _any_of(_WORDS["short_packs"]), _any_of(_WORDS["short_boxes"])
_SHORTHAND = _any_of(_WORDS["spaced_packs"])
_COUNT = r"([1-9]\d{0,3})"
# A number, or a thread such as "M8", with what may be its unit.
_MEASURE = r"""\d+(?:[.,/]\d+)?(?:[a-wyz]{1,6}²?|["”″'’′]{1,2})?"""
_NUMBER = r"(?<![\w.,-])\d+(?:[.,]\d+)?"
_PREFIXES = {"p": "p", "n": "n", "u": "u", "µ": "u", "μ": "u", "m": "m", "k": "k", "K": "k", "M": "mega"}
_STARS = "[★⭐*]"

_BEFORE, _AFTER = "(?:^|[^a-z0-9])", "(?:[^a-z0-9]|$)"  # a word
_COMPONENT_HINT = f"{_BEFORE}(?:{'|'.join(_COMPONENTS.values())})"
_WORTH_ARROW = 1000  # texts


class _Spelling(NamedTuple):
    """A pattern is slow, so it is tried only on the texts that hold its hint."""

    # It ignores case, and lies in one run of non-space characters. It may not look ahead or behind, as
    # Arrow reads it too.
    hint: str
    pattern: str
    spelling: str | Callable[[re.Match[str]], str]


def _rating(stars: re.Match[str]) -> str:
    """One run of stars is a rating. Stars that open a title, or stand in several places, decorate it."""
    rest = stars.string[: stars.start()] + stars.string[stars.end() :]
    count = len(stars[0].replace("\ufe0f", ""))
    return stars[0] if not stars.start() or re.search(_STARS, rest) else f" {count} star "


@cache
def _units() -> frozenset[str]:
    """The units that may stand beside a times sign."""
    sections = (lists_in("vocabulary")[section] for section in ("units", "more_units"))
    return frozenset(
        unit
        for section in sections
        for sizes in section.values()
        for units in sizes
        for unit in units.split()
    )


def _spaced(measures: re.Match[str]) -> str:
    """Unspaced, "48mmx50m" would read as a model code. With letters that are no unit, it is one."""
    parts = re.split(" ?[xX×] ?", measures[0])
    known = _units().issuperset(re.findall("[a-z]+", " ".join(parts).lower()))
    return " x ".join(parts) if known else measures[0]


_SPELLINGS = [
    _Spelling("[≤⩽]", "[≤⩽]", "<"),
    _Spelling("[≥⩾]", "[≥⩾]", ">"),
    _Spelling("−", "−", "-"),
    _Spelling("♭", "(?<=[A-G])♭", "b"),
    # Several points make a code, not a number: "T055.417.11".
    _Spelling(
        r"\d\.\d+\.\d",
        r"(?<=[A-Za-z])\d+(?:\.\d+){2,}|\d+(?:\.\d+){3,}",
        lambda code: code[0].replace(".", "-"),
    ),
    _Spelling("♂", "♂", " male "),
    _Spelling("♀", "♀", " female "),
    _Spelling("mk[iv]", r"(?i)(?<![a-z])mk(?=(?:i{1,3}|iv|vi{0,3})\b)", " mk "),
    # A small "x" among capitals is a times sign: "Smoke Alarm x2", but not "Phone X2" or "10 x20".
    _Spelling(
        rf"{_BEFORE}x\d\d?{_AFTER}",
        r"^(?=[^A-Z]*[A-Z])(?!.* [\d.,]+ x\d+$)(.*) x([2-9]|1[0-2])$",
        r"\1 \2 pack",
    ),
    _Spelling(rf"{_BEFORE}[-−]\d", r"(?<!\S)-(?=\d+ ?(?:V|v|dB|°)(?![a-z])|\d\d?$)", "minus "),
    _Spelling(
        rf"(?:^|[^a-z])M(?:W|Wh|J|Ω|Ω|ohms?){_AFTER}",
        rf"({_NUMBER}) ?M(?=(?:W|Wh|J|Ω|Ω|(?i:ohms?))\b)",
        r"\1 mega",
    ),
    _Spelling(rf"{_BEFORE},\d", r"(?<!\S),(?=\d{2,3} ?(?i:l|kg)\b)", "0."),
    _Spelling(r"\d\.\d/\d", r"""(?<![\d.])(\d+)\.(?=[1357]/[248] ?(?:["”″]|''|in))""", r"\1 "),  # 1.1/4"
    # Feet and inches: 9'2"
    _Spelling(r"\d['’′]-?\d", r"""(?<=\d)['’′]-?(1[01]|\d)(?:["”″]|''|(?![\w/.,'’]))""", r" ft \1 in "),
    _Spelling(r"\d(?:ft|lbs?)\d", r"(?i)(?<=\d)(ft|lbs?)(?=\d+ ?(?:in|oz))", r"\1 "),
    _Spelling(
        r"\*", r"(?<=\d)\*(?=\d)|(?<=\d) \* (?=\d)|(?<=\d[a-zA-Z])\*(?=\d)|(?<=\d[a-zA-Z]{2})\*(?=\d)", "x"
    ),
    _Spelling(
        rf"""\d[a-z²"”″'’′]{{0,6}}[x×*](?:\d|{_AFTER})|{_BEFORE}(?:[x×]\d|\*)""",
        rf"(?i)(?<![\w-])m?{_MEASURE}(?: ?[x×] ?{_MEASURE})+(?![\w-])",
        _spaced,
    ),
    _Spelling(r"\dm\d\dcm", r"(?i)(?<![\w.,-])(\dm)(?=\d\dcm\b)", r"\1 "),
    # The comma keeps a number before the pack from counting it.
    _Spelling(
        rf"{_BEFORE}{_SHORT_PACK}[/.]?\d",
        rf"(?i)(?<![\w/-]){_SHORT_PACK}[/.]?{_COUNT}(?![\w/-]|[.,]\d)",
        r", pack of \1",
    ),
    _Spelling(
        rf"{_BEFORE}{_SHORT_BOX}[/.]?\d",
        rf"(?i)(\S\s+\S+\s+\W?){_SHORT_BOX}[/.]?{_COUNT}\W*$",
        r"\1, box of \2",
    ),
    _Spelling(
        f"{_BEFORE}{_SHORTHAND}{_AFTER}", rf"(?i)(?<![\w/-]){_SHORTHAND}\.? {_COUNT}\W*$", r", pack of \1"
    ),
    _Spelling(_STARS, rf"(?<![\w.,])([1-7]){_STARS}(?![\w*])", r"\1 star "),
    _Spelling(_STARS, rf"(?<![\w*])(?:{_STARS}\ufe0f?){{1,7}}(?![\w*])", _rating),
    _Spelling(r"\der", rf"(?i)(?<=\d)er[ -]?(?:{_PACK}|{_SET})\b", " pack"),  # "6er-Pack"
    *(
        _Spelling(f"{_BEFORE}{words}(?:{_PACK}|{_AFTER})", rf"(?i)\b{words}[ -]?{_PACK}\b", f"{count} pack")
        for count, words in _TIMES.items()
    ),
]
_ANY_HINT = "|".join([*(each.hint for each in _SPELLINGS), _COMPONENT_HINT])


@cache
def _search(hint: str) -> Callable[[str], object]:
    return re.compile(hint.replace(r"\d", "[0-9]"), re.IGNORECASE).search  # as Arrow reads it


def _found_by_arrow(hint: str, texts: "pa.Array") -> Array:
    import pyarrow.compute as pc

    return np.from_dlpack(pc.indices_nonzero(pc.match_substring_regex(texts, hint, ignore_case=True)))


@lru_cache(maxsize=1 << 14)
def may_hold_sign(chunk: str) -> bool:
    """Whether a run of non-space characters may call for a spelling. Few titles hold one."""
    return bool(_search(_ANY_HINT)(chunk))


def chunks_with_signs(chunks: "pa.Array") -> Array:
    """The positions of the chunks for which `may_hold_sign` is true."""
    return _found_by_arrow(_ANY_HINT, chunks)


def spell_out(texts: list[str]) -> list[str]:
    """Each text with "≤" as "<", "5 MW" as "5 megaW", "Twin Pack" as "2 pack" and so on."""
    spelt, many = list(texts), Strings.of(texts).to_arrow() if len(texts) >= _WORTH_ARROW else None

    def holding(hint: str) -> list[int]:
        if many is None:
            return [at for at, found in enumerate(map(_search(hint), texts)) if found]
        return _found_by_arrow(hint, many).tolist()

    for hint, pattern, spelling in _SPELLINGS:
        for at in holding(hint):
            spelt[at] = re.sub(pattern, spelling, spelt[at])
    for at in holding(_COMPONENT_HINT):
        units = [unit for unit, names in _COMPONENTS.items() if re.search(rf"(?i)\b{names}", spelt[at])]
        spelt[at] = _spell_values(spelt[at], units[0]) if units else spelt[at]
    return spelt


def _spell_values(text: str, unit: str) -> str:
    """An electronic component's value puts a letter for the point, and may omit the unit: "4k7", "100n"."""
    letters = {"ohm": "RkKM", "V": "Vv"}.get(unit, "pnuµμ")

    def spell(value: re.Match[str]) -> str:
        whole, letter, decimals = value.groups()
        return f"{whole}{'.' * bool(decimals)}{decimals} {_PREFIXES.get(letter, '')}{unit}"

    return re.sub(rf"({_NUMBER})([{letters}])(\d{{0,2}})(?![\w-])(?: ?(?i:ohms?\b|Ω))?", spell, text)
