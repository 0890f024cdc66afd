"""What one word means to the pair scorer, from `data/vocabulary.toml`."""

import re
from functools import cache
from typing import Any, NamedTuple

from simcluster.text.folding import fold
from simcluster.text.lists import lists_in
from simcluster.text.nouns import FOODSTUFF, NO_KIND, is_term, kind_of, names_thing
from simcluster.text.plurals import singular as singular
from simcluster.text.spellings import american
from simcluster.text.tokens import PICTOGRAPHS

# A token's role. Those from SILENT on are left out when titles are compared.
WORD = 0
EDITION = 1  # a word that makes another product of the same line: "Pro", "Organic"
FILLER = 2  # a word that seldom matters if only one title has it: "Style"
COLOUR = 3
GARMENT_SIZE = 4
NUMBER = 5
QUANTITY = 6  # a number with its unit
SILENT = 7  # a stop word, or a token that another stands for, such as the unit of a quantity
LINK = 8  # "with", "for"
DENIES_NEXT = 9  # "no"
DENIES_LAST = 10  # "free"

# A token's flags. There is room for 16.
ENGLISH = 1 << 0  # it is in the dictionary, or is a known term
DENIED = 1 << 1
IN_CODE = 1 << 2
CONTINUES_CODE = 1 << 3  # it belongs to the same model code as the token before it
DESCRIBES = 1 << 4  # it follows a link, so it describes the product rather than names it
IMPERIAL = 1 << 5
FOOD = 1 << 6
OPENS_PHRASE = 1 << 7
ACCENTED = 1 << 8
HEAD = 1 << 9  # the noun that names the product; a title has one at most
PLURAL = 1 << 10
NUMERAL = 1 << 11  # it may be a Roman numeral
THING = 1 << 12  # at the end of a name it says what the product is, and not its flavour or its maker

# The dimensions that the code knows by name. The file's others follow them.
MASS, VOLUME, LENGTH, COUNT, STORAGE, PERCENTAGE = range(1, 7)
RATING, FRACTION, LABELLED_SIZE = 29, 30, 31  # "3 star", "3/4" without a unit, and "size 10"

HASH_START, HASH_FACTOR = 0xCBF29CE484222325, 0x100000001B3  # FNV-1a
DENIAL = 0x9E3779B97F4A7C15  # XORed into the stem of a negated word

_PICTOGRAPH = re.compile(f"[{PICTOGRAPHS}]")
_IMPERIAL_UNITS = {"oz", "lb", "pt", "qt", "gal", '"', "'", "yd"}


class Meaning(NamedTuple):
    stem: int  # a hash, equal for a word's plural and its synonyms
    value: float  # the amount that a number or a unit stands for
    role: int
    dimension: int = 0  # what a unit measures
    flags: int = 0
    alternatives: int = 0  # the number of the list of alternatives that holds the word
    kind: int = NO_KIND  # of thing, as in `nouns`


class Unit(NamedTuple):
    dimension: int
    size: float
    imperial: bool


def _file() -> dict[str, Any]:
    return lists_in("vocabulary")


def _listed(words: str) -> frozenset[str]:
    return frozenset(fold(words).split())


def hash_word(word: str) -> int:
    """The hash that kernels also take of a run of letters."""
    value = HASH_START
    for letter in word:
        value = ((value ^ ord(letter)) * HASH_FACTOR) & 0xFFFFFFFFFFFFFFFF
    return value


@cache
def units() -> dict[str, Unit]:
    """The units that cleaning and the word vectors know."""
    return _units_in("units")


@cache
def _all_units() -> dict[str, Unit]:
    return _units_in("more_units") | units()


def _units_in(section: str) -> dict[str, Unit]:
    names = dict.fromkeys([*_file()["units"], *_file()["more_units"]])
    dimensions = {name: number for number, name in enumerate(names, MASS)} | {"rating": RATING}
    return {
        spelling + plural: Unit(dimensions[name], size, spellings.split()[0] in _IMPERIAL_UNITS)
        for name, sizes in _file()[section].items()
        for spellings, size in sizes.items()
        for spelling in _listed(spellings)
        for plural in (("", "s", "es") if len(spelling) > 3 else ("",))
    }


@cache
def _numerals() -> dict[str, int]:
    """Roman numerals up to 29, but for "XX". That and the larger ones are also garment sizes."""
    ones = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
    return {"x" * (number // 10) + ones[number % 10]: number for number in range(1, 30) if number != 20}


@cache
def colours() -> dict[str, int]:
    """Each colour, with a bit for each finish that it may name."""
    lines = list(map(_listed, _file()["colours"]))
    return {
        colour: sum(1 << number for number, line in enumerate(lines) if colour in line)
        for colour in sorted(frozenset().union(*lines))
    }


def _stem(word: str) -> str:
    return american(singular(word))


@cache
def _synonyms() -> dict[str, str]:
    return {_stem(other): _stem(usual) for usual, others in _file()["synonyms"].items() for other in others}


@cache
def _kinds() -> dict[str, str]:
    return {_stem(word): kind for kind, words in _file()["kinds"].items() for word in words.split()}


@cache
def _phrase_openers() -> frozenset[str]:
    return frozenset([*(other.split()[0] for other in _synonyms() if " " in other), *_kinds()])


@cache
def _roles() -> dict[str, int]:
    file, negations = _file(), _file()["negations"]
    lists = {
        FILLER: file["fillers"],
        EDITION: file["editions"],
        COLOUR: " ".join(file["colours"]),
        GARMENT_SIZE: file["garment_sizes"],
        SILENT: file["stop"],
        LINK: file["links"],
        DENIES_NEXT: negations["before"],
        DENIES_LAST: negations["after"],
    }
    return {_stem(word): role for role, words in lists.items() for word in _listed(words)}


@cache
def _foods() -> frozenset[str]:
    return frozenset(map(_stem, _listed(_file()["foods"])))


@cache
def _alternatives() -> dict[str, int]:
    lists = enumerate(_file()["alternatives"], 1)
    return {_stem(word): number for number, words in lists for word in _listed(words)}


@cache
def _denials() -> tuple[dict[str, str], tuple[str, ...], tuple[str, ...]]:
    negations = _file()["negations"]
    listed = {f"un{word}": word for word in negations["un"].split()}
    listed |= {f"{word}less": word for word in negations["less"].split()}
    return listed, tuple(negations["prefixes"].split()), tuple(negations["suffixes"].split())


def _denied_word(word: str) -> str:
    """The word that this one negates, as "nonfat" does "fat"; empty if there is none."""
    listed, prefixes, suffixes = _denials()
    if word.startswith(prefixes):
        return next(word.removeprefix(prefix) for prefix in prefixes if word.startswith(prefix))
    if word.endswith(suffixes):
        return next(word.removesuffix(suffix) for suffix in suffixes if word.endswith(suffix))
    return listed.get(word, "")


def meaning(word: str) -> Meaning:
    """A token's meaning on its own. Its neighbours may change that: see `reading`."""
    if word[0].isdecimal():
        plain = word.count(".") <= 1 and len(word) <= 12
        flags = OPENS_PHRASE * (word in _phrase_openers())
        return Meaning(hash_word(word), float(word) if plain else 0.0, NUMBER, flags=flags)
    if _PICTOGRAPH.match(word):  # a decoration, unless the other title has another
        return Meaning(hash_word(word), 0.0, FILLER)
    if value := _file()["numbers"].get(singular(word) if word.endswith("ves") else word):  # "halves"
        return Meaning(hash_word(str(value)), value, EDITION)
    if value := _numerals().get(word):
        if len(word) > 1:
            return Meaning(hash_word(str(value)), value, EDITION, flags=NUMERAL)
        # A lone "V" or "X" is more often a name, a unit or a times sign, so it never equals a number.
        return _plain_meaning(word)._replace(flags=_plain_meaning(word).flags | NUMERAL)
    if len(denied := _denied_word(word)) >= 3:
        return Meaning(meaning(denied).stem ^ DENIAL, 0.0, WORD, flags=DENIED)
    return _plain_meaning(word)


def _plain_meaning(word: str) -> Meaning:
    one = singular(word)
    stem, plural = american(one), word[-1] == "s" and one != word
    flags = OPENS_PHRASE * (stem in _phrase_openers()) | PLURAL * plural | ENGLISH * is_term(word)
    stem = _synonyms().get(stem, stem)
    dimension, size, imperial = _all_units().get(word, (0, 0.0, False))
    flags |= FOOD * (stem in _foods()) | IMPERIAL * imperial
    role, alternatives = _roles().get(stem, WORD), _alternatives().get(stem, 0)
    kind = kind_of(word, stem)
    flavour = kind == FOODSTUFF and alternatives > 0
    flags |= THING * (names_thing(stem, kind) and not flavour)
    return Meaning(hash_word(stem), size, role, dimension, flags, alternatives, kind)


@cache
def small_words(name: str) -> list[str]:
    return sorted(_listed(_file()["small_words"][name]))


@cache
def stop_list() -> frozenset[str]:
    """The words that are never a difference."""
    return _listed(_file()["stop"])


def reversible_phrases() -> list[list[str]]:
    return [phrase.split() for phrase in _file()["reversible"].split(",")]


def phrases() -> list[tuple[int, int, int, int]]:
    """Two words' stems, then the stem and role that they stand for, or 0 if the first implies the second."""
    rows = [(meaning(word).stem, meaning(kind).stem, 0, 0) for word, kind in _kinds().items()]
    for other, usual in _synonyms().items():
        first, _, last = other.partition(" ")
        if last:
            rows.append((meaning(first).stem, meaning(last).stem, meaning(usual).stem, meaning(usual).role))
    return rows
