"""Rules about sizes and packs."""

from typing import Any

from simcluster.arrays import Array
from simcluster.kernels import as_int, step
from simcluster.matching.align.alignment import Title, rival_of
from simcluster.matching.align.likeness import EQUAL, LACKED
from simcluster.matching.features.table import Overall
from simcluster.matching.rules.certainty import CERTAIN, LIKELY, NO
from simcluster.text.hashing import among, stems_of
from simcluster.text.vocabulary import (
    ACCENTED,
    COUNT,
    FILLER,
    GARMENT_SIZE,
    LENGTH,
    PERCENTAGE,
    QUANTITY,
    SILENT,
    STORAGE,
    VOLUME,
)

_OUTSIZES = stems_of("outsizes")
_PACKS = stems_of("packs")
_MOST_IN_MULTIPACK = 24  # a larger count is often just the contents of one box


@step
def other_amount(one: Title, other: Title, row: Array) -> int:
    """Both state an amount of one kind, and the amounts differ. That is not always certain: two offers may
    state a fridge's height and its width, or its gross and its net volume.
    """
    found = NO
    for at in range(len(one.tokens)):
        token = one.tokens[at]
        if not _is_amount(token) or one.marks[at] != LACKED:
            continue
        for there in range(len(other.tokens)):
            rival = other.tokens[there]
            if rival.dimension != token.dimension or not _is_amount(rival) or other.marks[there] != LACKED:
                continue
            ratio = max(token.value, rival.value) / min(token.value, rival.value)
            comparable = ratio < 200
            if token.dimension == STORAGE and min(token.value, rival.value) < 0.25:
                comparable = ratio < 5 and not _shares_amount(one, as_int(STORAGE))  # a cache, or a speed
            if token.dimension == LENGTH:
                comparable = _unit(one.tokens, at) == _unit(other.tokens, there) and 1.03 < ratio < 4
            excuses = row[Overall.SHARED_CODE] + (token.dimension > PERCENTAGE) + (ratio < 1.15)
            if (comparable and excuses < 2) or row[Overall.EXTRA_WORDS] == 0:
                return CERTAIN
            found = LIKELY
    return found


@step
def bits_for_bytes(one: Title, other: Title, row: Array) -> int:
    """One amount is in bits and the other in bytes: "512 Mb" and "512 MB". Many shops mean bytes by both."""
    tokens, others = one.tokens, other.tokens
    for at in range(1, len(tokens)):
        if tokens[at].dimension == STORAGE and 0 < one.partners[at - 1] + 1 < len(others):
            rival = others[one.partners[at - 1] + 1]
            if rival.dimension == STORAGE and (tokens[at].flags ^ rival.flags) & ACCENTED:
                return LIKELY
    return NO


@step
def only_one_is_a_pack(one: Title, other: Title, row: Array) -> int:
    """Only `one` states a count, and the contents agree: a six-pack and one can."""
    tokens, same_contents, found = one.tokens, False, NO
    for there in range(len(other.tokens)):
        rival = other.tokens[there]
        if rival.role == QUANTITY:
            if rival.dimension == COUNT:
                return NO
            same_contents |= rival.dimension <= VOLUME and other.marks[there] != LACKED
    for at in range(len(tokens) if same_contents else 0):
        token = tokens[at]
        if (
            token.role == QUANTITY
            and token.dimension == COUNT
            and one.marks[at] == LACKED
            and token.value > 1
        ):
            # "6 x 330ml" is a pack, but "200g, 20 pieces" may only describe a box.
            if at + 1 == len(tokens) or tokens[at + 1].dimension != COUNT or row[Overall.EXTRA_WORDS] == 0:
                return CERTAIN
            found = LIKELY
    return found


@step
def names_multipack(one: Title, other: Title, row: Array) -> int:
    """Only `one` says that it is a pack or a set of a few: "Mug, Set of 4" and "Mug"."""
    tokens = one.tokens
    for at in range(len(tokens)):
        token = tokens[at]
        if token.dimension != COUNT or token.role != QUANTITY or one.marks[at] != LACKED:
            continue
        if token.value <= _MOST_IN_MULTIPACK and _is_multipack(tokens, at):
            for rival in other.tokens:
                if rival.role != SILENT and (
                    rival.value == token.value or (rival.dimension == COUNT and rival.value > 1)
                ):
                    return NO
            return CERTAIN
    return NO


@step
def _is_multipack(tokens: Any, at: int) -> bool:
    """Whether a count is of whole products rather than pieces: "Set of 4", "4 Pack", "4 x Mug"."""
    if at > 1 and tokens[at - 1].role == SILENT == tokens[at - 2].role and among(_PACKS, tokens[at - 2].stem):
        return True
    return at + 1 < len(tokens) and (
        among(_PACKS, tokens[at + 1].stem) or (at == 0 and tokens[1].length == 1)
    )


@step
def other_garment_size(one: Title, other: Title, row: Array) -> int:
    """Each has its own garment size. An "M" may be a name, so it must stand in the other size's place."""
    for at in range(len(one.tokens)):
        if one.tokens[at].role != GARMENT_SIZE or one.marks[at] != LACKED:
            continue
        for there in range(len(other.tokens)):
            if other.tokens[there].role == GARMENT_SIZE and other.marks[there] == LACKED:
                if is_outsize(one.tokens[at]) or is_outsize(other.tokens[there]):
                    return CERTAIN
                if at > 0 and there == rival_of(one, other, at):
                    return CERTAIN if row[Overall.EXTRA_WORDS] == 0 else LIKELY
    return NO


@step
def is_outsize(token: Any) -> bool:
    return token.length > 1 and among(_OUTSIZES, token.stem)


@step
def _shares_amount(title: Title, dimension: int) -> bool:
    for at in range(len(title.tokens)):
        if (
            title.marks[at] >= EQUAL
            and title.tokens[at].role == QUANTITY
            and title.tokens[at].dimension == dimension
        ):
            return True
    return False


@step
def _is_amount(token: Any) -> bool:
    """A "100%" or a "1 ct" adds nothing, until the other title states another."""
    return token.role == QUANTITY or (token.role == FILLER and token.dimension > 0)


@step
def _unit(tokens: Any, at: int) -> float:
    """The size of the unit in which a quantity is written."""
    while at + 1 < len(tokens) and tokens[at + 1].role == SILENT and tokens[at + 1].dimension == 0:
        at += 1
    return tokens[min(at + 1, len(tokens) - 1)].value
