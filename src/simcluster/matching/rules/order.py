"""Rules about word order. Most changes of order leave the product the same."""

from typing import Any

from simcluster.arrays import Array
from simcluster.kernels import step
from simcluster.matching.align.alignment import Title
from simcluster.matching.align.likeness import CUT_SHORT, EQUAL, RESPELT, are_alternatives
from simcluster.matching.features.table import Overall
from simcluster.matching.rules.certainty import CERTAIN, LIKELY, NO
from simcluster.matching.rules.head import (
    changes_head,
    names_two_things,
    reverses_direction,
    reverses_known_phrase,
    reverses_things,
    trades_heads,
)
from simcluster.text.hashing import AND, WITH
from simcluster.text.tokens import BREAK, HYPHEN, NOTHING
from simcluster.text.vocabulary import (
    COLOUR,
    DESCRIBES,
    EDITION,
    LINK,
    NUMBER,
    QUANTITY,
    SILENT,
    WORD,
)


@step
def moves_numbers(one: Title, other: Title, row: Array) -> int:
    """Numbers or colours change places: "10 x 15" and "15 x 10"."""
    if row[Overall.EXTRA_WORDS] > 1:
        return NO
    return _certain_alone(row) if _moves_numbers(one, other) else LIKELY * _strands_number(one, other)


@step
def moves_links(one: Title, other: Title, row: Array) -> int:
    """A word such as "to", "with" or "and" links other words: "USB to HDMI" and "HDMI to USB"."""
    if row[Overall.EXTRA_WORDS] > 1:
        return NO
    if _moves_links(one, other) or _trades_across_link(one, other.tokens):
        return _certain_alone(row)
    return LIKELY * (_drops_with(one, other.tokens) or names_two_things(one, other.tokens))


@step
def reverses_words(one: Title, other: Title, row: Array) -> int:
    """Two words name another thing in the other order: "Milk Chocolate" and "Chocolate Milk"."""
    if row[Overall.EXTRA_WORDS] > 1:
        return NO
    traded = trades_heads(one, other)
    if traded == CERTAIN or reverses_known_phrase(one, other.tokens):
        return _certain_alone(row)
    if not row[Overall.SHARED_CODE] and reverses_things(one, other.tokens):
        return _certain_alone(row)
    return LIKELY * (
        traded == LIKELY or changes_head(one, other.tokens) or reverses_direction(one, other.tokens)
    )


@step
def _certain_alone(row: Array) -> int:
    """A change of order is certain to matter only if the words are otherwise the same."""
    return CERTAIN if row[Overall.EXTRA_WORDS] == 0 else LIKELY


@step
def _moves_numbers(one: Title, other: Title) -> bool:
    tokens, marks, partners = one.tokens, one.marks, one.partners
    others, other_partners = other.tokens, other.partners
    for at in range(len(tokens)):
        token, there = tokens[at], partners[at]
        if there < 0:
            continue
        glued = token.gap == NOTHING and token.role != QUANTITY and marks[at] == marks[at - 1] == EQUAL
        follows = 0 <= there - partners[at - 1] <= 1 or (there > 0 and other_partners[there - 1] == at - 1)
        if glued and not follows:
            return True  # "AB12" and "12AB"; also Chinese, whose characters are tokens
        if token.role == NUMBER and at > 0 and tokens[at - 1].stem == AND and others[there].gap == HYPHEN:
            return True  # "1 & 3" and "1-3"
        joined = token.role == NUMBER and marks[at] == RESPELT  # a part of "010-10979"
        for rival in range(
            len(tokens) if (token.role == COLOUR or token.role >= NUMBER) and not joined else 0
        ):
            alike = tokens[rival].role == token.role and tokens[rival].dimension == token.dimension
            alike |= marks[at] == CUT_SHORT and marks[rival] == CUT_SHORT  # the unit stays, as in "10W-40"
            if alike and tokens[rival].stem != token.stem and _takes_place(one, at, rival, others):
                return True
    return False


@step
def _takes_place(one: Title, at: int, rival: int, others: Any) -> bool:
    """Whether the other title has the rival in this token's place: "10 x 20" and "20 x 10", or
    "2 Bed 3 Bath" and "2 Bath 3 Bed". Numbers that move with their neighbours change nothing.
    """
    tokens, partners = one.tokens, one.partners
    there, rival_there = partners[at], partners[rival]
    if rival_there < 0:
        return False
    turned = (at < rival) != (there < rival_there)
    after, own_after, rival_after = _after(tokens, at), _after(others, there), _after(others, rival_there)
    if after == rival and rival_after == there:
        return True
    if _agree(tokens, after, others, own_after) and not _agree(tokens, after, others, rival_after):
        return False
    for beside, own, rivals in ((at - 1, there - 1, rival_there - 1), (after, own_after, rival_after)):
        keeps = _agree(tokens, beside, others, own)
        if beside != rival and _agree(tokens, beside, others, rivals) and (turned or not keeps):
            return True
    return False


@step
def _after(tokens: Any, at: int) -> int:
    """The next place, past the rest of a quantity."""
    after = at + 1
    while after < len(tokens) and tokens[at].role == QUANTITY and tokens[after].role == SILENT:
        after += 1
    return after


@step
def _strands_number(one: Title, other: Title) -> bool:
    """Whether a small number moves past the word that it counts: "2 Step Stool" and "Step Stool 2"."""
    tokens, partners = one.tokens, one.partners
    for at in range(len(tokens) - 1):
        counts = (tokens[at].role == NUMBER or tokens[at].role == EDITION) and 0 < tokens[at].value < 100
        if (
            counts
            and 0 <= partners[at + 1] < partners[at]
            and not _agree(tokens, at - 1, other.tokens, partners[at] - 1)
        ):
            return True
    return False


@step
def _agree(tokens: Any, at: int, others: Any, there: int) -> bool:
    return 0 <= at < len(tokens) and 0 <= there < len(others) and tokens[at].stem == others[there].stem


@step
def _moves_links(one: Title, other: Title) -> bool:
    tokens, partners = one.tokens, one.partners
    others, only_here, only_there = other.tokens, False, False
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
def _trades_across_link(one: Title, others: Any) -> bool:
    """Whether only two words move, over a link: "HDMI Male to DVI Female", "HDMI Female to DVI Male"."""
    tokens, partners = one.tokens, one.partners
    moved, last = 0, 0
    for at in range(len(tokens)):
        if 0 <= partners[at] != at:
            moved, last = moved + 1, at
    if moved != 2 or not partners[last] < last < len(others):
        return False
    first = partners[last]
    ends = first == 0 and last == len(tokens) - 1  # a brand and a quality often do
    across = tokens[last].flags & others[last].flags & ~tokens[first].flags & DESCRIBES != 0
    return across and partners[first] == last and not ends and tokens[last].role <= EDITION


@step
def _drops_with(one: Title, others: Any) -> bool:
    """Whether the words run on without a "with": "Drill with Battery 18V" and "Drill Battery 18V"."""
    tokens, partners = one.tokens, one.partners
    for at in range(1, len(tokens) - 1):
        there = partners[at + 1]
        if tokens[at].stem == WITH and there > 0 and partners[at - 1] == there - 1:
            flavours = are_alternatives(tokens[at - 1], tokens[at + 1])
            return others[there].gap != BREAK and tokens[at + 1].role == WORD and not flavours
    return False
