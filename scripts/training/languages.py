"""Invented names and languages, so that the scorer also meets words that no dictionary has."""

import random
from functools import cache

from simcluster.vectors.starter import dictionary

_WORDS = sorted(word for word in dictionary() if word.isascii() and 4 <= len(word) <= 9)[::12]
_SYLLABLES = [
    onset + vowel + coda
    for onset in (
        "b",
        "br",
        "ch",
        "d",
        "f",
        "g",
        "j",
        "k",
        "kr",
        "l",
        "m",
        "n",
        "p",
        "r",
        "s",
        "st",
        "t",
        "v",
        "z",
    )
    for vowel in "aeiou"
    for coda in ("", "", "", "n", "r", "l")
]
ENGLISH = 0


def invent_word(rng: random.Random, syllables: tuple[int, ...] = (2, 3, 3)) -> str:
    return "".join(rng.sample(_SYLLABLES, rng.choice(syllables)))


def invent_name(rng: random.Random) -> str:
    """One or two rare words, made up or from the dictionary."""
    return " ".join(
        rng.choice(_WORDS) if rng.random() < 0.6 else invent_word(rng) for _ in range(rng.choice([1, 1, 2]))
    )


def translate(text: str, language: int) -> str:
    """The text word by word in an invented language. Sizes stay, and so do a few loan words."""
    return text if language == ENGLISH else " ".join(_word_in(word, language) for word in text.split())


@cache
def _word_in(word: str, language: int) -> str:
    rng = random.Random(f"{language} {word}")
    if not word.isalpha() or len(word) < 3 or rng.random() < 0.12:
        return word
    return invent_word(rng, (1,) if len(word) == 3 else (2, 3, 3, 4))


def choices(listed: str) -> list[str]:
    return listed.split(", ")
