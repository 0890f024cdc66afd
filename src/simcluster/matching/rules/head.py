"""Whether two titles with the same words name another thing: "Milk Chocolate" and "Chocolate Milk"."""

from typing import Any

import numpy as np

from simcluster.kernels import step
from simcluster.matching.align.alignment import Title, head_of
from simcluster.matching.align.likeness import ENDING
from simcluster.matching.rules.certainty import CERTAIN, LIKELY, NO
from simcluster.text.hashing import AND, among, stem_of, stems_of
from simcluster.text.nouns import ARTICLE, FOODSTUFF, MACHINE
from simcluster.text.tokens import BREAK, HYPHEN, SPACE
from simcluster.text.vocabulary import (
    COLOUR,
    DESCRIBES,
    EDITION,
    ENGLISH,
    FOOD,
    PLURAL,
    THING,
    WORD,
    reversible_phrases,
)

_OWN_TERMS, _OF = stems_of("terms_before_of"), stems_of("of")
_REVERSIBLE = np.array([stem_of(one) ^ stem_of(other) for one, other in reversible_phrases()])


@step
def reverses_known_phrase(one: Title, others: Any) -> bool:
    """Whether a phrase from the vocabulary stands the other way round. "Cheese, Cream" does not."""
    tokens, partners = one.tokens, one.partners
    for at in range(1, len(tokens)):
        turned = partners[at] >= 0 and partners[at - 1] == partners[at] + 1
        if turned and tokens[at].gap != BREAK and others[partners[at - 1]].gap != BREAK:
            for pair in _REVERSIBLE:
                if pair == tokens[at].stem ^ tokens[at - 1].stem:
                    return True
    return False


@step
def reverses_things(one: Title, others: Any) -> bool:
    """Whether two nouns end both names, in the other order: "Potato Salad" and "Salad Potato". After a comma
    or a dash, a noun only qualifies the one before it.
    """
    tokens, partners = one.tokens, one.partners
    for at in range(1, len(tokens)):
        first, last, there = tokens[at - 1], tokens[at], partners[at - 1]
        if not first.flags & last.flags & THING or there < 1 or partners[at] != there - 1:
            continue
        role = max(first.role, last.role)
        # Beside a food, "Light" is no lamp.
        nouns = role == WORD or (role == EDITION and first.kind != FOODSTUFF and last.kind != FOODSTUFF)
        if nouns and last.gap == others[there].gap == SPACE and not first.kind == last.kind == MACHINE:
            return _ends_name(tokens, at) and _ends_name(others, there)
    return False


@step
def trades_heads(one: Title, other: Title) -> int:
    """How surely the noun that names each title only qualifies the other's: "Chain Saw" and "Saw Chain".

    A flavour may follow its food, as in "Yogurt Strawberry". So of foods, one must also lose its plural:
    "Peanut Butter Chocolates" and "Chocolate Peanut Butter". Two machines may be two names
    of one, as in "Laptop Computer".
    """
    at, there = head_of(one), head_of(other)
    if at < 0 or there < 0 or not (0 <= one.partners[at] < there and 0 <= other.partners[there] < at):
        return NO
    head, rival = one.tokens[at], other.tokens[there]
    if min(head.kind, rival.kind) < FOODSTUFF:
        return NO
    if at > 1 and among(_OWN_TERMS, rival.stem) and among(_OF, one.tokens[at - 1].stem):
        return CERTAIN
    if head.flags & PLURAL and not (other.tokens[one.partners[at]].flags | rival.flags) & PLURAL:
        return CERTAIN
    adjacent = one.partners[at] == there - 1 and other.partners[there] == at - 1
    if not adjacent or min(head.kind, rival.kind) < ARTICLE:
        return NO
    return LIKELY if head.kind == rival.kind == MACHINE else CERTAIN


@step
def reverses_direction(one: Title, others: Any) -> bool:
    """Whether two words turn about a hyphen, or about what may be "to" in any language: "UK-EU", "DP auf
    HDMI". Two flavours have no direction.
    """
    tokens, partners = one.tokens, one.partners
    for at in range(1, len(tokens)):
        token, there = tokens[at], partners[at]
        if there < 0 or token.role != WORD or token.alternatives or partners[at - 1] != there + 1:
            continue
        if token.gap == HYPHEN and others[there + 1].gap == HYPHEN:
            return True
        small = token.length <= 2 or (token.length <= 4 and not token.flags & ENGLISH)
        if small and at + 1 < len(tokens) and 0 <= partners[at + 1] == there - 1 and token.gap != BREAK:
            return True
    return False


@step
def changes_head(one: Title, others: Any) -> bool:
    """Whether the last two words change places in a way that likely names another thing."""
    tokens, marks, partners = one.tokens, one.marks, one.partners
    head = _last_name(one)
    if head < 1 or partners[head - 1] != partners[head] + 1:
        return False
    if marks[head] == ENDING:
        return True  # "Chicken Bread" and "Breaded Chicken"
    last = partners[head - 1]
    # The catalogue may show that each order is an established phrase.
    here, turned = tokens[head].pair_titles, others[last].pair_titles
    rarer, commoner = min(here, turned), max(here, turned)
    foods = tokens[head].flags & others[last].flags & FOOD != 0
    established = (rarer >= 25 and 15 * rarer >= commoner) or (foods and rarer >= 2 and 4 * rarer >= commoner)
    return established and _ends_name(others, last)


@step
def _last_name(title: Title) -> int:
    """The last shared word that may name the thing, or -1."""
    last = -1
    for at in range(len(title.tokens)):
        if title.partners[at] >= 0 and _may_name(title.tokens[at]) and not title.tokens[at].flags & DESCRIBES:
            last = at
    return last


@step
def _may_name(token: Any) -> bool:
    """Colours, sizes and numbers follow the word that names the thing."""
    return token.role < COLOUR


@step
def _ends_name(tokens: Any, at: int) -> bool:
    return at + 1 == len(tokens) or not _may_name(tokens[at + 1]) or tokens[at + 1].gap == BREAK


@step
def names_two_things(one: Title, others: Any) -> bool:
    """Whether only an "and" parts them: "Desk & Chair" and "Desk Chair", but not "Chips, Salt & Vinegar"."""
    tokens, partners = one.tokens, one.partners
    head = _last_name(one)
    if head < 2:
        return False
    there = partners[head]
    for at in range(head):
        if tokens[at].gap == BREAK:
            return False
    joined = partners[head - 2] == there - 1 >= 0 and others[there].gap == SPACE
    return tokens[head - 1].stem == AND and tokens[head].role == WORD and joined and _ends_name(others, there)
