"""Spelling out what the tokeniser would lose: signs, capitals that matter, and amounts in shorthand.

The word vectors never see these spellings. Only the titles that the pair scorer reads have them.
"""

import re
from collections.abc import Callable
from functools import cache

from simcluster.text.lists import lists_in


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(map(re.escape, words.split()))})"


_WORDS = lists_in("signs")
_COMPONENTS = {unit: _any_of(names) for unit, names in _WORDS["components"].items()}
_TIMES = {count: _any_of(words) for count, words in _WORDS["times"].items()}
_PACK, _SET = _any_of(_WORDS["packs"]), _any_of(_WORDS["sets"])
_SHORT_PACK, _SHORT_BOX = _any_of(_WORDS["short_packs"]), _any_of(_WORDS["short_boxes"])
_COUNT = r"([1-9]\d{0,3})"
# A number, or a thread such as "M8", with what may be its unit.
_MEASURE = r"""\d+(?:[.,/]\d+)?(?:[a-wyz]{1,6}²?|["”″'’′]{1,2})?"""
_NUMBER = r"(?<![\w.,-])\d+(?:[.,]\d+)?"
_PREFIXES = {"p": "p", "n": "n", "u": "u", "µ": "u", "μ": "u", "m": "m", "k": "k", "K": "k", "M": "mega"}
_STARS = "[★⭐*]"

# Finds the runs of non-space characters that may call for a spelling. Few titles hold one.
HINT = re.compile(
    rf"""[≤≥⩽⩾−★⭐*♭♂♀] | ^[,x-]\d | (?i:mk[iv]) |
    M(?:W|J|Ω|Ω|(?i:ohm)) | \d(?:['’′]-?\d|\.\d/\d|\.\d+\.\d|(?i:er\b|erpack|ft\d|lbs?\d))
    | \d(?i:[a-z²"”″'’′]{{0,6}}[x×](?:\d|$)|m\d\dcm) | ^[X×]\d
    | (?i:(?<![a-z])(?:{_SHORT_PACK}|{_SHORT_BOX})[/.]?\d
    | ^\W*(?!pack|box)(?:{_SHORT_PACK}|{_SHORT_BOX})\.?$)
    | (?i:^\W*(?:{"|".join(_TIMES.values())})(?:-?{_PACK}|\W*$)
    | ^\W*(?:{"|".join(_COMPONENTS.values())}))""",
    re.VERBOSE,
)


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


@cache
def _spellings() -> list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]]:
    spellings: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
        ("[≤⩽]", "<"),
        ("[≥⩾]", ">"),
        ("−", "-"),
        ("(?<=[A-G])♭", "b"),
        # Several points make a code, not a number: "T055.417.11".
        (r"(?<=[A-Za-z])\d+(?:\.\d+){2,}|\d+(?:\.\d+){3,}", lambda code: code[0].replace(".", "-")),
        ("♂", " male "),
        ("♀", " female "),
        (r"(?i)(?<![a-z])mk(?=(?:i{1,3}|iv|vi{0,3})\b)", " mk "),
        # A small "x" among capitals is a times sign: "Smoke Alarm x2", but not "Phone X2" or "10 x20".
        (r"^(?=[^A-Z]*[A-Z])(?!.* [\d.,]+ x\d+$)(.*) x([2-9]|1[0-2])$", r"\1 \2 pack"),
        (r"(?<!\S)-(?=\d+ ?(?:V|v|dB|°)(?![a-z])|\d\d?$)", "minus "),
        (rf"({_NUMBER}) ?M(?=(?:W|Wh|J|Ω|Ω|(?i:ohms?))\b)", r"\1 mega"),
        (r"(?<!\S),(?=\d{2,3} ?(?i:l|kg)\b)", "0."),
        (r"""(?<![\d.])(\d+)\.(?=[1357]/[248] ?(?:["”″]|''|in))""", r"\1 "),  # 1.1/4"
        (r"""(?<=\d)['’′]-?(1[01]|\d)(?:["”″]|''|(?![\w/.,'’]))""", r" ft \1 in "),  # 9'2"
        (r"(?i)(?<=\d)(ft|lbs?)(?=\d+ ?(?:in|oz))", r"\1 "),
        (r"(?<=\d)\*(?=\d)|(?<=\d) \* (?=\d)|(?<=\d[a-zA-Z])\*(?=\d)|(?<=\d[a-zA-Z]{2})\*(?=\d)", "x"),
        (rf"(?i)(?<![\w-])m?{_MEASURE}(?: ?[x×] ?{_MEASURE})+(?![\w-])", _spaced),
        (r"(?i)(?<![\w.,-])(\dm)(?=\d\dcm\b)", r"\1 "),  # 1m50cm
        # The comma keeps a number before the pack from counting it.
        (rf"(?i)(?<![\w/-]){_SHORT_PACK}[/.]?{_COUNT}(?![\w/-]|[.,]\d)", r", pack of \1"),
        (rf"(?i)(\S\s+\S+\s+\W?){_SHORT_BOX}[/.]?{_COUNT}\W*$", r"\1, box of \2"),
        (rf"(?i)(?<![\w/-])(?!pack|box)(?:{_SHORT_PACK}|{_SHORT_BOX})\.? {_COUNT}\W*$", r", pack of \1"),
        (r"(?<![\w.,])([1-7])[★⭐*](?![\w*])", r"\1 star "),
        (rf"(?<![\w*])(?:{_STARS}\ufe0f?){{1,7}}(?![\w*])", _rating),
        (rf"(?i)(?<=\d)er[ -]?(?:{_PACK}|{_SET})\b", " pack"),  # "6er-Pack"
        *((rf"(?i)\b(?:{words})[ -]?{_PACK}\b", f"{count} pack") for count, words in _TIMES.items()),
    ]
    return [(re.compile(pattern), spelling) for pattern, spelling in spellings]


def spell_out(text: str) -> str:
    """The text with "≤" as "<", "5 MW" as "5 megaW", "***" as "3 star", "Twin Pack" as "2 pack" and so on."""
    for pattern, spelling in _spellings():
        text = pattern.sub(spelling, text)
    for unit, names in _COMPONENTS.items():
        if re.search(rf"(?i)\b(?:{names})", text):
            return _spell_values(text, unit)
    return text


def _spell_values(text: str, unit: str) -> str:
    """An electronic component's value puts a letter for the point, and may omit the unit: "4k7", "100n"."""
    letters = {"ohm": "RkKM", "V": "Vv"}.get(unit, "pnuµμ")

    def spell(value: re.Match[str]) -> str:
        whole, letter, decimals = value.groups()
        return f"{whole}{'.' * bool(decimals)}{decimals} {_PREFIXES.get(letter, '')}{unit}"

    return re.sub(rf"({_NUMBER})([{letters}])(\d{{0,2}})(?![\w-])(?: ?(?i:ohms?\b|Ω))?", spell, text)
