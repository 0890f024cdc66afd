"""Marking the words that one title has and another lacks."""

import re
from itertools import chain

from simcluster.text.tokens import words_of
from simcluster.text.vocabulary import singular

_PIECE = re.compile(r"\s+|\S+")


def mark_differences(title: str, other: str) -> list[tuple[str, bool]]:
    """The pieces of `title`, as written, each with whether it differs from `other`."""
    pieces = _PIECE.findall(title)
    ours, theirs = (
        [list(map(singular, words_of(piece))) for piece in side] for side in (pieces, other.split())
    )
    our_words, their_words = set(chain(*ours)), set(chain(*theirs))
    # A code is read in parts, and all the parts of a shortened code are in the full one.
    longer = " ".join("".join(words) for words in theirs if not our_words.issuperset(words))
    whole = {"".join(words) for words in theirs}

    def is_shortened(words: list[str]) -> bool:
        code = "".join(words)
        return len(code) > 3 and any(map(str.isdigit, code)) and code not in whole and code in longer

    return [
        (piece, not their_words.issuperset(words) or is_shortened(words))
        for piece, words in zip(pieces, ours, strict=True)
    ]
