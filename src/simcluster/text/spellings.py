"""British and American spellings."""

import re

from simcluster.text.lists import lists_in

_PARTS: dict[str, str] = lists_in("forms")["american"]
_NOT_BRITISH = frozenset(lists_in("forms")["not_british"].split())
# Most need a syllable before them, which "four", "prise" and "filled" lack.
_PATTERNS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in [
        (r"([aeiou][^aeiou]+i?)our(?=(?:ed|ing|er|ful|less|ite|able|ant|fast|hood|y)?$)", r"\1or"),
        (r"([aeiouy][^aeiou]+[iy])s(?=(?:e|ed|er|ing|able|ation)$)", r"\1z"),
        (r"([aeiou].*(?:[bgtv]|ch))r(?:e|(ed))$", r"\1er\2"),
        (r"([aeiou][^aeiou]+e)ll(?=(?:ed|er|ing|or|ous)$)", r"\1l"),
    ]
]
_PART = re.compile("|".join(_PARTS))
_HINT = re.compile(rf"our|[iy]s[eia]|red?$|ell|{_PART.pattern}")


def american(word: str) -> str:
    """A form that the two spellings of a singular share. It need not be a word: "exercise" gets a "z"."""
    if not _HINT.search(word) or word in _NOT_BRITISH:
        return word
    word = _PART.sub(lambda part: _PARTS[part[0]], word)
    for pattern, spelling in _PATTERNS:
        word = pattern.sub(spelling, word)
    return word
