"""Filtering texts by the words that a person types."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array, Strings
from simcluster.tables.arrow import to_arrow, to_mask

_MOST_WORDS = 32  # each is a pass over every text


class Finder:
    def __init__(self, texts: Strings | Sequence[str]) -> None:
        self._texts = _folded(to_arrow(texts))

    def holding(self, typed: str) -> Array:
        """Which texts hold every typed word, case and accents aside. "tea" finds "teas", not "steak"."""
        words = list(dict.fromkeys(_folded(to_arrow([typed]))[0].as_py().split()))[:_MOST_WORDS]
        found = np.full(len(self._texts), bool(words))
        for word in words:
            # Other scripts may have no spaces, and a number may stand inside a code.
            wanted = f" {word}" if word.isascii() and word[0].isalpha() else word
            found &= to_mask(pc.match_substring(self._texts, wanted))
        return found


def _folded(texts: pa.Array) -> pa.Array:
    """Lower case without accents, and a space before each word."""
    plain = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(texts, "NFKD")), r"\p{M}+", "")
    return pc.utf8_replace_slice(pc.replace_substring_regex(plain, r"[^\p{L}\p{N} ]+", " "), 0, 0, " ")
