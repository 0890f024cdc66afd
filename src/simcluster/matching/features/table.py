"""The columns of the evidence about a pair of titles. Both deciders read this one row of numbers."""

from enum import IntEnum, auto


class Pair(IntEnum):
    """Evidence about the pair as a whole. The strict decider reads only these."""

    COSINE = 0  # of the IDF-weighted words
    GLOVE = auto()  # cosine of the title vectors
    IDENTICAL = auto()
    SHARED_CODE = auto()  # a rare number that is part of a code
    # Counts of each kind of difference.
    REORDERED = auto()
    SWAPPED = auto()  # a change of order that changes the meaning
    RESPELT = auto()  # spacing, or another unit
    TYPOS = auto()
    ENDINGS = auto()  # "roast" and "roasted"
    CUT_SHORT = auto()
    FILLERS = auto()
    IMPLIED = auto()  # an extra word that the shared words nearly always come with
    EXTRA_WORDS = auto()
    EXTRA_ATTRIBUTES = auto()  # sizes, packs and colours
    OTHER_SIZE = auto()
    OTHER_CODE = auto()
    OPPOSITE = auto()  # a word and its negation
    CONFLICT = auto()  # a difference that cannot be a slip, or another way to describe the product


class Shared(IntEnum):
    """What two offers have in common."""

    RAREST_WORD = len(Pair)  # how many titles hold it
    RAREST_PHRASE = auto()
    RAREST_NUMBERED_PHRASE = auto()
    NUMBERS = auto()
    LONGEST_NUMBER = auto()
    QUANTITIES = auto()
    OTHER_QUANTITIES = auto()  # dimensions in which both state a value, and none agrees
    OTHER_NUMBERS = auto()  # places where both have a number, and they differ
    LONGEST_RUN = auto()
    OPENING = auto()  # the share of the shorter title with which both begin
    REPLACED = auto()  # words that have another in their place
    CATALOGUE = auto()  # its size, while that is too small to show which words are rare


class Side(IntEnum):
    """What one offer has that the other lacks. It stands twice: for the lighter title, then the heavier."""

    WORDS = 0
    WEIGHT = auto()
    COVERED = auto()
    COVERED_PHRASES = auto()
    COVERED_TRIGRAMS = auto()
    COVERED_OPENING = auto()
    FIRST_COVERED = auto()
    LACKED_WEIGHT = auto()
    RAREST_LACKED = auto()
    LACKED_UNIQUE = auto()  # words that no other title has
    LACKED_ENGLISH = auto()
    LACKED_NUMBERS = auto()
    LACKED_QUANTITIES = auto()
    LACKED_EDITIONS = auto()
    LACKED_COLOURS = auto()
    LACKED_SUFFIXES = auto()  # short tokens straight after a shared number, as in "G5 X"
    CODES = auto()
    LONGEST_CODE_FOUND = auto()
    BEST_CODE_SHARE = auto()  # how much of a code is found, in one piece, in the other title
    MAIN_CODE_LENGTH = auto()
    MAIN_CODE_WEIGHT = auto()
    MAIN_CODE_SHARE = auto()
    MAIN_CODE_LACKED_DIGITS = auto()
    MAIN_CODE_LACKED_TAIL = auto()


LIGHTER = len(Pair) + len(Shared)
HEAVIER = LIGHTER + len(Side)
STRICT_WIDTH = len(Pair)
OFFERS_WIDTH = HEAVIER + len(Side)
