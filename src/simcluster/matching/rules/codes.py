"""Rules about model codes and numbers."""

from simcluster.arrays import Array
from simcluster.kernels import step
from simcluster.matching.align.alignment import Title, rival_of
from simcluster.matching.align.likeness import CUT_SHORT, LACKED
from simcluster.matching.features.table import Overall
from simcluster.matching.rules.certainty import CERTAIN, LIKELY, NO
from simcluster.text.hashing import among, stems_of
from simcluster.text.tokens import BREAK, NOTHING
from simcluster.text.vocabulary import COUNT, EDITION, NUMBER, NUMERAL, WORD

_PACKS = stems_of("packs")
_SHOP_NUMBER_DIGITS = 8  # so long a number beside a shared code may be the shop's own


@step
def other_number(one: Title, other: Title, row: Array) -> int:
    """After a shared token comes another number, or another end of a code: "KT-410" and "KT-710",
    "Phone 12" and "Phone 13", "34B" and "34C".
    """
    found = NO
    for at in range(1, len(one.tokens)):
        there = rival_of(one, other, at)
        if there < 0:
            continue
        before, token, rival = one.tokens[at - 1], one.tokens[at], other.tokens[there]
        glued = token.gap == NOTHING and rival.gap == NOTHING
        if token.role == NUMBER and rival.role == NUMBER and token.gap == BREAK:
            # After a comma or a "#", a long number may be the shop's own.
            found = (
                LIKELY if row[Overall.EXTRA_WORDS] == 2 and max(token.length, rival.length) <= 3 else found
            )
        elif token.role == NUMBER and rival.role == NUMBER:
            named = token.length > 3 or (before.role < NUMBER and (before.length > 1 or token.gap == NOTHING))
            whole = token.value % 1 == rival.value % 1 == 0  # "USB 3.0" is sold as "USB 3.1"
            in_codes = glued and 2 < token.length < _SHOP_NUMBER_DIGITS
            if (
                named
                and whole
                and token.length == rival.length
                and (in_codes or not row[Overall.SHARED_CODE])
            ):
                return CERTAIN
            found = LIKELY
        elif glued and token.role == WORD and before.role == NUMBER:
            found = LIKELY
    return CERTAIN if found and row[Overall.EXTRA_WORDS] <= 2 else found


@step
def other_numeral(one: Title, other: Title, row: Array) -> int:
    """A Roman numeral has another numeral, or a small number, in its place: "RX100 VII" and "RX100 V"."""
    for at in range(1, len(one.tokens)):
        token = one.tokens[at]
        there = rival_of(one, other, at) if token.flags & NUMERAL and token.role == EDITION else -1
        if there >= 0:
            rival = other.tokens[there]
            alone = there + 1 == len(other.tokens) or other.tokens[there + 1].gap != NOTHING
            small = rival.role == NUMBER and rival.value % 1 == 0 and abs(rival.value - token.value) <= 3
            if alone and (rival.flags & NUMERAL or small):
                return CERTAIN
    return NO


@step
def other_code_prefix(one: Title, other: Title, row: Array) -> int:
    """Two codes end alike but begin differently: "E5520" and "L5520", "32LV541" and "49LV541"."""
    tokens, others, partners = one.tokens, other.tokens, one.partners
    for at in range(1, len(tokens)):
        token, there = tokens[at], partners[at]
        alike = there >= 1 and one.marks[at] == CUT_SHORT
        if alike and (_counts_code(one, at, other, there) or _counts_code(other, there, one, at)):
            return CERTAIN
        if there < 1 or token.gap != NOTHING or others[there].gap != NOTHING:
            continue
        before, rival = tokens[at - 1], others[there - 1]
        if one.marks[at - 1] != LACKED or other.marks[there - 1] != LACKED or before.length != rival.length:
            continue
        goes_on = at + 1 < len(tokens) and tokens[at + 1].gap == NOTHING and partners[at + 1] == there + 1
        numbered = before.role == NUMBER and rival.role == NUMBER and goes_on and before.length > 1
        if numbered or (token.role == NUMBER and token.length >= 3):
            return CERTAIN
    return NO


@step
def _counts_code(one: Title, at: int, other: Title, there: int) -> bool:
    """Whether a count meets the number of a code. "BX500" is read as a box of 500, but it is no "MX500"."""
    prefix = other.tokens[there - 1]
    coded = other.tokens[there].gap == NOTHING and prefix.length == 2 and other.marks[there - 1] == LACKED
    return coded and one.tokens[at].dimension == COUNT and not among(_PACKS, prefix.stem)
