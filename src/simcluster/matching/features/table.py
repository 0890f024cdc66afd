"""The one table of features: each one's name, its column and the direction in which it counts.

Kernels and training both read it. A trained model is saved with these names, and is refused if they differ.
"""

from enum import IntEnum

# A higher value speaks for one product, against it, or either way. Training holds the trees to this, which
# keeps them from learning one set's quirks.
FOR, AGAINST, EITHER = 1, -1, 0


class Feature(IntEnum):
    """A member is declared by its direction. Its value is its column, which follows the one above."""

    direction: int

    def __new__(cls, direction: int, column: int | None = None) -> "Feature":
        column = max(cls.__members__.values(), default=-1) + 1 if column is None else column
        member = int.__new__(cls, column)
        member._value_, member.direction = column, direction
        return member


class Pair(Feature):
    """Evidence about the pair as a whole. The strict decider reads only these."""

    COSINE = FOR  # of the IDF-weighted words
    GLOVE = FOR  # cosine of the title vectors
    IDENTICAL = EITHER
    SHARED_CODE = EITHER  # a rare number that is part of a code
    # Counts of each kind of difference.
    REORDERED = EITHER
    SWAPPED = EITHER  # a change of order that changes the meaning
    RESPELT = EITHER  # spacing, or another unit
    TYPOS = EITHER
    ENDINGS = EITHER  # "roast" and "roasted"
    CUT_SHORT = EITHER
    FILLERS = EITHER
    IMPLIED = EITHER  # an extra word that the shared words nearly always come with
    EXTRA_WORDS = EITHER
    EXTRA_ATTRIBUTES = EITHER  # sizes, packs and colours
    OTHER_SIZE = AGAINST
    OTHER_CODE = AGAINST
    OPPOSITE = AGAINST  # a word and its negation
    CONFLICT = EITHER  # a difference that cannot be a slip, or another way to describe the product


class Shared(Feature):
    """What two offers have in common."""

    RAREST_WORD = AGAINST, len(Pair)  # how many titles hold it
    RAREST_PHRASE = AGAINST
    RAREST_NUMBERED_PHRASE = AGAINST
    NUMBERS = EITHER
    LONGEST_NUMBER = FOR
    QUANTITIES = FOR
    OTHER_QUANTITIES = AGAINST  # dimensions in which both state a value, and none agrees
    OTHER_NUMBERS = AGAINST  # places where both have a number, and they differ
    LONGEST_RUN = FOR
    OPENING = FOR  # the share of the shorter title with which both begin
    REPLACED = AGAINST  # words that have another in their place
    CATALOGUE = EITHER  # its size, while that is too small to show which words are rare


class Side(Feature):
    """What one offer has that the other lacks. It stands twice: for the lighter title, then the heavier."""

    WORDS = EITHER
    WEIGHT = EITHER
    COVERED = FOR
    COVERED_PHRASES = FOR
    COVERED_TRIGRAMS = FOR
    COVERED_OPENING = FOR
    FIRST_COVERED = FOR
    LACKED_WEIGHT = AGAINST
    RAREST_LACKED = AGAINST
    LACKED_UNIQUE = AGAINST  # words that no other title has
    LACKED_ENGLISH = AGAINST
    LACKED_NUMBERS = AGAINST
    LACKED_QUANTITIES = AGAINST
    LACKED_EDITIONS = AGAINST
    LACKED_COLOURS = AGAINST
    LACKED_SUFFIXES = AGAINST  # short tokens straight after a shared number, as in "G5 X"
    CODES = EITHER
    LONGEST_CODE_FOUND = FOR
    BEST_CODE_SHARE = FOR  # how much of a code is found, in one piece, in the other title
    MAIN_CODE_LENGTH = EITHER
    MAIN_CODE_WEIGHT = EITHER
    MAIN_CODE_SHARE = FOR
    MAIN_CODE_LACKED_DIGITS = AGAINST
    MAIN_CODE_LACKED_TAIL = AGAINST


LIGHTER = len(Pair) + len(Shared)
HEAVIER = LIGHTER + len(Side)
STRICT_WIDTH = len(Pair)
OFFERS_WIDTH = HEAVIER + len(Side)


def directions(*tables: type[Feature]) -> dict[str, int]:
    """The direction of each column of these tables laid side by side, by a name of its own."""
    return {
        f"{place}.{table.__name__}.{feature.name}": feature.direction
        for place, table in enumerate(tables)
        for feature in table
    }


STRICT_FEATURES = directions(Pair)
OFFERS_FEATURES = directions(Pair, Shared, Side, Side)
