"""Making texts plain before they are split: markup, case, accents and scripts without spaces."""

import html
import re
import unicodedata
from functools import reduce
from operator import or_

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"

_TAG = re.compile(r"<!--.{0,2000}?-->|</?[a-zA-Z][a-zA-Z0-9]{0,9}(?:\s+[\w-]+\s*=[^<>]*)?\s*/?>", re.DOTALL)
_ENTITY = re.compile(r"&#?\w+;")
# Latin, Greek and Cyrillic accents, Hebrew points, Arabic vowels, and invisible format characters.
_MARKS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670\u0640\xad\u200b-\u200f\u202a-\u202e\ufe0f\ufeff]"
)
_SPELLED_OUT = str.maketrans(
    dict.fromkeys("™®©", " ")
    | {fraction: f" {unicodedata.normalize('NFKD', fraction)}" for fraction in "¼½¾⅓⅔⅛⅜⅝⅞"}
    | {"→": " to ", "♭": " flat ", "♯": "#"}
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}  # Arabic, Persian
    | dict.fromkeys("’‘´′׳", "'")
    | dict.fromkeys("”“″״", '"')
)
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "×": "x", "⁄": "/", "–": "-"}
)

_LATIN_WORD = re.compile("[a-zđø][a-zđø\u0300-\u036f]*")
# Codes that combine by OR. Vietnamese words differ in each of their five tones and four other marks.
_ACCENTS = {
    mark: code
    for code, marks in {
        **dict(enumerate("\u0300\u0301\u0303\u0309\u0323", 1)),
        8: "\u0302",
        16: "\u0306\u030c",
        32: "ø\u031b\u0308\u030b",
        64: "đ\u030a\u0328",
        128: "\u0326\u0327",
    }.items()
    for mark in marks
}
_UNSPACED_UNITS = {
    **{"毫克": "mg", "克": "g", "千克": "kg", "公斤": "kg", "グラム": "g"},
    **{"毫升": "ml", "升": "l", "公升": "l", "リットル": "l", "毫米": "mm", "厘米": "cm"},
}
# Left for `re` to compile on first use: these large classes take milliseconds, and ASCII never needs them.
_UNSPACED_UNIT = r"(?<=\d)(?:{0})|^(?:{0})$".format("|".join(_UNSPACED_UNITS))
_UNSPACED_LETTER = f"[{UNSPACED}]"
_CHANGE_OF_SCRIPT = rf"(?<=[{UNSPACED}])(?=[a-z\d])|(?<=[a-z\d])(?=[{UNSPACED}])"


def strip_html(text: str) -> str:
    """Remove tags and decode entities. A bare "<" or "&", as in "<5 kg" and "R&D", stays."""
    if "<" in text:
        text = _TAG.sub(" ", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def fold(text: str) -> str:
    """Fold case, accents and compatibility forms."""
    if text.isascii():
        return text.lower()
    plain = _MARKS.sub("", unicodedata.normalize("NFKD", text.translate(_SPELLED_OUT)).casefold())
    return unicodedata.normalize("NFC", plain.translate(_PLAIN_LETTERS))


def accents_in(text: str) -> dict[str, int]:
    """A code of the accents on each Latin word that has some, by the folded word."""
    words = _LATIN_WORD.findall(unicodedata.normalize("NFD", text).casefold())
    return {
        fold(word): reduce(or_, (_ACCENTS.get(letter, 0) for letter in word))
        for word in words
        if not word.isascii()
    }


def space_out(folded: str) -> str:
    """Part sizes and codes from the Chinese, Japanese or Thai around them, which would read as one code."""
    if not re.search(_UNSPACED_LETTER, folded):
        return folded
    with_units = re.sub(_UNSPACED_UNIT, lambda unit: _UNSPACED_UNITS[unit[0]], folded)
    return re.sub(_CHANGE_OF_SCRIPT, " ", with_units)
