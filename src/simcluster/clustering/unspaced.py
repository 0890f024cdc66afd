"""Finding words in Chinese, Japanese and Thai, which are written without spaces.

No dictionary is used. A word is a run of characters that many titles share, and that does not nearly always
go on in the same way.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from simcluster.text.folding import UNSPACED

# Vowels that are written before their consonant, and the signs that follow a letter. No word is cut at them.
_LEADING = "\u0e40-\u0e44\u0ec0-\u0ec4"
_TRAILING = (
    "\u0e30-\u0e3a\u0e45\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b6-\u17d3\u3099\u309a\u30fc"
)
_SYLLABLE = f"[a-z]+|[{_LEADING}]?[{UNSPACED}][{_TRAILING}]*"
_RUN = f"(?:(?<![a-z])[a-z])?[{UNSPACED}]+"  # with one Latin letter, as in "t恤"
_KANA, _IDEOGRAPHS = "\u3040", "\u3400"  # where these scripts start; the alphabets come before them
_LONGEST, _MOST_CHARACTERS = 12, 200  # syllables of a word, and characters of a title
_LEAST_SHARE = 0.1
_GOES_ON = 0.7  # a run is only a part of a word if this share of its titles have one longer run


def has_unspaced(text: str) -> bool:
    return not text.isascii() and re.search(f"[{UNSPACED}]", text) is not None


def shared_words(titles: Sequence[str]) -> dict[str, float]:
    """The words that lower-case titles share, each with the share of the titles that hold it."""
    runs = [
        (number, re.findall(_SYLLABLE, run))
        for number, title in enumerate(titles)
        for run in re.findall(_RUN, title[:_MOST_CHARACTERS])
    ]
    words = _repeated(runs, max(2, _LEAST_SHARE * len(titles)))
    if not words and len(titles) <= 1 / _LEAST_SHARE:
        words = _repeated(runs, 1)
    return {word: count / len(titles) for word, count in words.items()}


def _repeated(runs: list[tuple[int, list[str]]], least: float) -> dict[str, int]:
    """Grow each run that `least` titles hold by one syllable at a time, and drop what is only a part."""
    counts: dict[tuple[str, ...], int] = {}
    parts = set()
    starts = [(title, run, at) for title, run in runs for at in range(len(run))]
    for length in range(1, _LONGEST + 1):
        places = defaultdict(list)
        for title, run, at in starts:
            if at + length <= len(run):
                places[tuple(run[at : at + length])].append((title, run, at))
        starts = []
        for word, held in places.items():
            if (count := len({title for title, _, _ in held})) >= least:
                counts[word] = count
                starts += held
                parts |= {part for part in (word[1:], word[:-1]) if count >= _GOES_ON * counts.get(part, 0)}
    whole = {"".join(word): count for word, count in counts.items() if word not in parts}
    return {word: count for word, count in whole.items() if len(word) >= _fewest_characters(word[-1])}


def _fewest_characters(letter: str) -> int:
    """Of a word in this letter's script."""
    return 1 if letter >= _IDEOGRAPHS else 2 if letter >= _KANA else 3
