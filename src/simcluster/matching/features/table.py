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


class Overall(Feature):
    """The pair as a whole. The model for one catalogue reads only these."""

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

    RAREST_WORD = AGAINST, len(Overall)  # how many titles hold it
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


class Carried(Feature):
    """The second model, which sees a pair in its context, begins with what the first one knew."""

    SCORE = FOR
    STRICT_SCORE = FOR  # where one catalogue's rules say "same", else 0
    COSINE = FOR
    GLOVE = FOR
    SHARED_CODE = FOR
    EXTRA_WORDS = AGAINST
    EXTRA_ATTRIBUTES = AGAINST
    RAREST_NUMBERED_PHRASE = AGAINST
    REPLACED = AGAINST
    CATALOGUE = EITHER
    LIGHTER_COVERED = FOR
    HEAVIER_COVERED = FOR
    SOLE_SWAP = AGAINST  # each title has one word of its own, wherever it stands, and nothing else differs
    SOLE_SUFFIX = AGAINST  # only a short end of a code differs, as in "7" and "7a"


class Neighbourhood(Feature):
    """The other candidates of the two titles. Of two values, one for each title, LOW is the lower."""

    # How far the pair is ahead of the title's best other pair.
    LEAD_LOW = FOR, len(Carried)
    LEAD_HIGH = FOR
    COSINE_LEAD_LOW = FOR
    COSINE_LEAD_HIGH = FOR
    RATIO_LOW = FOR
    RATIO_HIGH = FOR
    # The same among its rivals: the pairs that compete for one place, as two offers of one shop do.
    RIVAL_LEAD_LOW = FOR
    RIVAL_LEAD_HIGH = FOR
    RIVAL_COSINE_LEAD_LOW = FOR
    RIVAL_COSINE_LEAD_HIGH = FOR
    RIVAL_SHARE_LOW = FOR
    RIVAL_SHARE_HIGH = FOR
    BELIEF = FOR  # the pair's chance once all places are shared out
    EXCLUSIVE = EITHER  # how many of the two titles have rivals at all
    OTHER_PARTNERS_LOW = EITHER
    OTHER_PARTNERS_HIGH = EITHER
    COMMON_PARTNERS_LOW = FOR  # as a share of the title's partners
    COMMON_PARTNERS_HIGH = FOR
    BRIDGE = FOR  # the best way from one title to the other by a third
    SURE_BRIDGE = FOR  # the same, if one of its two steps is sure
    MEAN_BRIDGE = FOR
    COMMON_NEAREST = FOR  # the same by rank, which holds however low the scores are
    OWN_PARTNERS = AGAINST  # those that the other title lacks
    # Two offers of one shop are two products, so they show how alike mere siblings can be.
    SIBLING_LEAD_LOW = FOR  # over the title's nearest offer in its own shop
    SIBLING_LEAD_HIGH = FOR
    SURPLUS = FOR  # how much commoner such a score is between shops than inside them
    # The tables as a whole. In one table, a region with more partners than the rest has its own figures.
    PARTNERED_LOW = FOR  # the share of a table's titles that have a clear partner
    PARTNERED_HIGH = FOR
    TRIANGLES = FOR  # how often a title and its nearest one have the same second nearest
    ABOVE_USUAL_COSINE = FOR  # the cosine less that of the clear pairs


class Meaning(Feature):
    """What the word vectors say of the words in which the titles differ."""

    SWAP_IN_USE = EITHER, len(Carried) + len(Neighbourhood)  # the closest two lacked words, as fitted
    SWAP_IN_MEANING = EITHER  # the same in the English vectors
    HEADS = FOR  # how alike the words are that name the two things


class Lacked(Feature):
    """One title's words that the other lacks. It stands twice, first for the title that has less of them.

    A word is steady if the partners of the titles that hold it mostly hold it too. Sales talk is not.
    """

    STEADY = AGAINST
    STEADIEST = AGAINST
    SURPRISE = AGAINST  # that a partner would lack them all
    STEADY_COVERED = FOR
    LEAST_EXPECTED = FOR  # the cosine of such a word with the other title
    UNEXPLAINED = AGAINST  # English words that are unlike every word of the other title
    THINGS = AGAINST  # words that name physical things
    NOUNS = AGAINST  # nouns of a known kind
    ACCESSORIES = AGAINST
    HEAD_FOUND = FOR  # how alike the word that names the thing is to some word of the other title
    BEFORE_HEAD = AGAINST  # a thing just before the shared head, as "peanut" is in "peanut butter"


class Groups(Feature):
    """Two groups of offers, for the third model. Of two values, one for each group, LOW is the lower."""

    EXCLUSIVE = EITHER  # whether a group takes one offer from each source
    COHESION = EITHER  # the mean score inside the looser group
    # The scores of the pairs between the two.
    MEAN = FOR  # a pair that no search listed counts as 0
    NEAR_MEAN = FOR  # over as many of the larger group's members as a search can list
    LISTED_MEAN = FOR
    BEST = FOR
    LISTED = FOR
    SHARE_LOW = FOR  # of a group's scores with all others
    SHARE_HIGH = FOR
    SMALLER_SHARE = FOR
    LEAD_LOW = FOR  # over the group's best other partner
    LEAD_HIGH = FOR


LIGHTER = len(Overall) + len(Shared)
HEAVIER = LIGHTER + len(Side)
STRICT_WIDTH = len(Overall)
OFFERS_WIDTH = HEAVIER + len(Side)
LACKS_LESS = len(Carried) + len(Neighbourhood) + len(Meaning)
LACKS_MORE = LACKS_LESS + len(Lacked)


def directions(*tables: type[Feature]) -> dict[str, int]:
    """The direction of each column of these tables laid side by side, by a name of its own."""
    return {
        f"{place}.{table.__name__}.{feature.name}": feature.direction
        for place, table in enumerate(tables)
        for feature in table
    }


OFFERS_FEATURES = directions(Overall, Shared, Side, Side)
CONTEXT_FEATURES = directions(Carried, Neighbourhood, Meaning, Lacked, Lacked)
GROUP_FEATURES = directions(Groups)
