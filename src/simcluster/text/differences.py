"""Marking the words that one title has and another lacks."""

import re

from simcluster.text.tokens import words_of
from simcluster.text.vocabulary import singular

_PIECE = re.compile(r"\s+|\S+")


def mark_differences(title: str, other: str) -> list[tuple[str, bool]]:
    """The pieces of `title`, as written, each with whether it differs from `other`."""
    known = {singular(word) for piece in other.split() for word in words_of(piece)}
    return [(piece, not known.issuperset(map(singular, words_of(piece)))) for piece in _PIECE.findall(title)]
