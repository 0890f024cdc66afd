"""Rules about what a title names: a product is not its accessory, its part, a bundle, or another food."""

from simcluster.arrays import Array
from simcluster.kernels import step
from simcluster.matching.align.alignment import Title, head_of
from simcluster.matching.align.likeness import CUT_SHORT, EQUAL, LACKED
from simcluster.matching.features.table import Overall
from simcluster.matching.rules.certainty import CERTAIN, NO
from simcluster.matching.rules.replacement import ARTICLE_DIGITS
from simcluster.text.hashing import AND, PLUS_SIGN, among, stems_of
from simcluster.text.naming import says_for, says_with
from simcluster.text.nouns import ACCESSORY, ARTICLE, FOODSTUFF, FORM, MACHINE, STAND_IN
from simcluster.text.tokens import BREAK
from simcluster.text.vocabulary import COLOUR, DESCRIBES, EDITION, HEAD, NUMBER, PLURAL, WORD

_ONLY, _BARE, _COVERINGS = stems_of("only"), stems_of("bare"), stems_of("coverings")
_BUNDLES = stems_of("bundles")
_MOST_WORDS = 4  # in the name of an accessory


@step
def is_for_the_other(one: Title, other: Title, row: Array) -> int:
    """`one` is only something for `other`: "Ear Pads for Norvix H5" and "Norvix H5 Headphones"."""
    tokens, partners = one.tokens, one.partners
    for at in range(1, len(tokens) - 1):
        if one.marks[at - 1] >= EQUAL:
            break
        if says_for(tokens[at]):
            for after in range(at + 1, len(tokens)):
                if partners[after] >= 0 and not says_for(tokens[after]):
                    return (
                        NO
                        if partners[at] >= 0 or other.tokens[partners[after]].flags & DESCRIBES
                        else CERTAIN
                    )
    return NO


@step
def names_accessory(one: Title, other: Title, row: Array) -> int:
    """`one` repeats the name of `other`, and adds that of an accessory or a part: "LP-2200 Toner Cartridge"
    and "LP-2200 Printer". Long titles mention parts in passing, so `one` may add little else.
    """
    tokens, at = one.tokens, _added_noun(one)
    if at < 0:
        return NO
    if one.marks[at] == CUT_SHORT:  # "Staubsaugerbeutel" and "Staubsauger"
        return CERTAIN * (
            tokens[at].kind == ACCESSORY
            and other.tokens[one.partners[at]].kind == MACHINE
            and tokens[at].length > other.tokens[one.partners[at]].length
        )
    first, stands_in = at, False
    while first > 0 and one.marks[first - 1] == LACKED and tokens[first].gap != BREAK:
        first -= 1
        stands_in |= tokens[first].kind == STAND_IN
    if at - first >= _MOST_WORDS or not _adds_only(one, first, at):
        return NO
    own_words = 0
    for there in range(len(other.tokens)):
        rival, lacked = other.tokens[there], other.marks[there] == LACKED
        if (
            rival.stem == tokens[at].stem
            or rival.kind == STAND_IN
            or (lacked and rival.flags & HEAD and rival.kind == ACCESSORY)
        ):
            return NO
        own_words += lacked and rival.role <= EDITION
    there = head_of(other)
    if there < 0:  # "NB-5L" may be a battery, but "Galaxy S9" is hardly a cover.
        return CERTAIN * (own_words <= 1 and (stands_in or among(_COVERINGS, tokens[at].stem)))
    kind, partner = other.tokens[there].kind, other.partners[there]
    follows = first > 0 and partner == first - 1 and tokens[first].gap != BREAK  # "Camera Lens", "Tent Pegs"
    if tokens[at].kind == ACCESSORY or stands_in:
        return CERTAIN * ((kind == MACHINE and own_words <= _MOST_WORDS) or (kind == ARTICLE and follows))
    if kind == MACHINE and partner < 0 and first > 0:  # "Gas Grill" and "Cooking Grate"
        return CERTAIN * (tokens[at].kind == ARTICLE and own_words <= 2 and at == len(tokens) - 1)
    several = tokens[at].flags & ~other.tokens[there].flags & PLURAL != 0
    return CERTAIN * (
        tokens[at].kind == ARTICLE and follows and (kind == MACHINE or (kind == ARTICLE and several))
    )


@step
def _added_noun(title: Title) -> int:
    """The place of the noun that may name an accessory, or -1. That is mostly the head."""
    tokens, marks = title.tokens, title.marks
    for at in range(len(tokens)):
        token = tokens[at]
        if at == 0 and marks[at] == LACKED and token.kind == ACCESSORY and among(_COVERINGS, token.stem):
            return at  # "Coque iPhone 12"
        if token.flags & HEAD and (marks[at] == LACKED or marks[at] == CUT_SHORT) and token.kind >= ARTICLE:
            return at
    last = len(tokens) - 1
    if last > 1 and tokens[last - 1].kind == STAND_IN and marks[last - 1] == marks[last] == LACKED:
        return last  # "Replacement Heads"
    return -1


@step
def names_bundle(one: Title, other: Title, row: Array) -> int:
    """`one` is a bundle of `other` and something more: "Console with 2 Controllers Bundle"."""
    bundled, more = False, False
    for at in range(len(one.tokens)):
        token, lacked = one.tokens[at], one.marks[at] == LACKED
        bundled |= token.kind == FORM and among(_BUNDLES, token.stem) and lacked
        more |= lacked & (token.kind >= ARTICLE)
    for there in range(len(other.tokens) if bundled and more else 0):
        if other.marks[there] == LACKED and other.tokens[there].kind >= FORM:
            return NO
    return CERTAIN * (bundled and more)


@step
def _adds_only(title: Title, first: int, last: int) -> bool:
    """Whether these tokens name something of their own, and the title adds one other word at most."""
    added = 0
    for at in range(len(title.tokens)):
        token = title.tokens[at]
        if at <= last and (says_with(token) or token.stem == PLUS_SIGN or token.stem == AND):
            return False
        shared_number = token.role == NUMBER and title.marks[at] >= EQUAL
        if shared_number and (token.length >= ARTICLE_DIGITS or (at > last and first > 0)):
            return False  # An article number, or a code that follows the noun, is that thing's own.
        added += not first <= at <= last and title.marks[at] == LACKED and token.role != COLOUR
    return added <= 1 and (title.tokens[first].gap != BREAK or last == len(title.tokens) - 1)


@step
def comes_alone(one: Title, other: Title, row: Array) -> int:
    """`one` is a piece of `other` ("Box Only", "Left Earbud Only"), or lacks what `other` comes with ("Body
    Only" and "with Lens").
    """
    tokens, bare = one.tokens, False
    for at in range(1, len(tokens)):
        lacked = one.marks[at] == LACKED
        bare |= among(_BARE, tokens[at].stem) & lacked
        if among(_ONLY, tokens[at].stem) and lacked and not among(_BARE, tokens[at - 1].stem):
            piece = (tokens[at - 1].kind == FORM or tokens[at - 1].kind == ACCESSORY) and one.marks[
                at - 1
            ] == LACKED
            if piece or (
                at > 1
                and tokens[at - 2].role == EDITION
                and tokens[at - 1].kind >= ARTICLE
                and one.marks[at - 2] == LACKED
            ):
                return CERTAIN
    included = False
    for there in range(len(other.tokens) if bare else 0):
        rival = other.tokens[there]
        included |= says_with(rival) or rival.stem == PLUS_SIGN
        if included and rival.kind >= ARTICLE and other.marks[there] == LACKED:
            return CERTAIN
    return NO


@step
def names_other_food(one: Title, other: Title, row: Array) -> int:
    """The only extra word is a food beside the food that `other` names: "Peanut Butter" and "Butter",
    "Garlic Bread" and "Garlic".
    """
    if row[Overall.EXTRA_WORDS] != 1 or row[Overall.SHARED_CODE]:
        return NO
    there = head_of(other)
    if there < 0 or other.tokens[there].kind != FOODSTUFF or other.partners[there] < 0:
        return NO
    shared = other.partners[there]
    for at in range(max(shared - 1, 0), min(shared + 2, len(one.tokens))):
        token = one.tokens[at]
        joined = one.tokens[max(at, shared)].gap != BREAK and (at < shared or token.flags & HEAD != 0)
        if joined and one.marks[at] == LACKED and token.role == WORD and token.kind == FOODSTUFF:
            return CERTAIN
    return NO
