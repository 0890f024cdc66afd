"""The few changes of word order that change the product. Most do not."""

from typing import Any

from simcluster.kernels import step
from simcluster.matching.likeness import ENDING
from simcluster.text.tokens import BREAK, NOTHING
from simcluster.text.vocabulary import (
    COLOUR,
    DESCRIBES,
    FOOD,
    LINK,
    NUMBER,
    QUANTITY,
)

HARMLESS, LIKELY, CERTAIN = range(3)


@step
def judge_order(one: Any, other: Any) -> int:
    """How surely `other` has the words of `one` in an order that means something else."""
    if _moves_numbers(one, other) or _moves_links(one, other):
        return CERTAIN
    return LIKELY if _moves_head(one, other) else HARMLESS


@step
def _moves_numbers(one: Any, other: Any) -> bool:
    tokens, _, _, partners = one
    others, _, _, other_partners = other
    numbers, moved = 0, False
    for at in range(len(tokens)):
        token, there = tokens[at], partners[at]
        if there < 0:
            continue
        glued = token.gap == NOTHING and token.role != QUANTITY and partners[at - 1] >= 0
        follows = 0 <= there - partners[at - 1] <= 1 or (there > 0 and other_partners[there - 1] == at - 1)
        if glued and not follows:
            return True  # "AB12" and "12AB"; also Chinese, whose characters are tokens
        for earlier in range(at if token.role == COLOUR or token.role >= NUMBER else 0):
            alike = tokens[earlier].role == token.role and tokens[earlier].dimension == token.dimension
            if alike and partners[earlier] > there:
                return True  # "10 x 20" and "20 x 10"
        if token.role == NUMBER:
            numbers += 1
            moved |= not (
                _agree(tokens, at - 1, others, there - 1) or _agree(tokens, at + 1, others, there + 1)
            )
    return numbers > 1 and moved  # "2 Bed 3 Bath" and "2 Bath 3 Bed"


@step
def _agree(tokens: Any, at: int, others: Any, there: int) -> bool:
    return 0 <= at < len(tokens) and 0 <= there < len(others) and tokens[at].stem == others[there].stem


@step
def _moves_links(one: Any, other: Any) -> bool:
    tokens, _, _, partners = one
    others, only_here, only_there = other[0], False, False
    for at in range(len(tokens)):
        there = partners[at]
        if there < 0:
            continue
        linked_here = at > 0 and tokens[at - 1].role == LINK
        linked_there = there > 0 and others[there - 1].role == LINK
        if linked_here and linked_there and tokens[at - 1].stem != others[there - 1].stem:
            return True  # "Charger for Battery" and "Charger with Battery"
        if linked_here and not others[there].flags & DESCRIBES:
            ends_both = at == len(tokens) - 1 and there == len(others) - 1 and others[there].gap != BREAK
            if ends_both and partners[at - 2] == there - 1:
                return True  # "Phone with Case" and "Phone Case"
            only_here = True
        only_there |= linked_there and not tokens[at].flags & DESCRIBES
    return only_here and only_there  # "USB to HDMI" and "HDMI to USB"


@step
def _moves_head(one: Any, other: Any) -> bool:
    """Whether the last two words change places, where that names another thing."""
    tokens, _, marks, partners = one
    others, head = other[0], -1
    for at in range(len(tokens)):
        if partners[at] >= 0 and tokens[at].role < NUMBER and not tokens[at].flags & DESCRIBES:
            head = at
    if head < 1 or partners[head - 1] != partners[head] + 1:
        return False
    if marks[head] == ENDING:
        return True  # "Chicken Bread" and "Breaded Chicken"
    last = partners[head - 1]
    if last + 1 < len(others) and others[last + 1].role < NUMBER and others[last + 1].gap != BREAK:
        return False
    # "Milk Chocolate" and "Chocolate Milk": each is an established phrase.
    here, turned = tokens[head].pair_titles, others[last].pair_titles
    rarer, commoner = min(here, turned), max(here, turned)
    foods = tokens[head].flags & others[last].flags & FOOD != 0
    return (rarer >= 25 and 15 * rarer >= commoner) or (foods and rarer >= 2 and 4 * rarer >= commoner)
