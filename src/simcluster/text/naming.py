"""Finding the head of a title: the noun that names the product."""

from typing import Any

from simcluster.kernels import step
from simcluster.text.hashing import AND, PLUS_SIGN, among, stems_of
from simcluster.text.nouns import FOODSTUFF, FORM, MACHINE
from simcluster.text.tokens import BREAK
from simcluster.text.vocabulary import (
    ACCENTED,
    DENIED,
    EDITION,
    ENGLISH,
    HEAD,
    LINK,
    NUMBER,
    PLURAL,
    QUANTITY,
    SILENT,
    STORAGE,
)

_PURPOSES, _INCLUSIONS, _PACKS = stems_of("purposes"), stems_of("inclusions"), stems_of("packs")
_MOST_PARTS = 12  # "2 Batteries" are counted parts, but "500 Cartridges" may follow a model's number


@step
def mark_head(title: Any) -> None:
    """The head is the last noun before the title goes on to describe it: "Robot Vacuum Side Brushes, Black",
    "Case for Phone". A material or a form is the head only if there is no other noun.
    """
    head, fallback, amount = -1, -1, -1
    for at in range(len(title)):
        token = title[at]
        joins = token.stem == AND or token.stem == PLUS_SIGN
        if head >= 0 and (token.gap == BREAK or (joins and title[head].kind == MACHINE)):
            break
        if max(head, fallback) >= 0 and (token.role == LINK or says_for(token) or says_with(token)):
            break
        if token.role <= EDITION and token.kind >= FORM and not token.flags & DENIED:
            if token.kind < FOODSTUFF:
                fallback = at
            elif head < 0 or not (
                _holds(token, title[head]) or (amount >= 0 and _measures(title[amount], token))
            ):
                head = at
        if token.role != SILENT:
            amount = at if NUMBER <= token.role <= QUANTITY else -1
    if max(head, fallback) >= 0:
        title[head if head >= 0 else fallback].flags |= HEAD


@step
def says_for(token: Any) -> bool:
    """Whether a word is "for" in some language. The German "für" is, and the English "fur" is not."""
    return among(_PURPOSES, token.stem) and (
        token.role == LINK or token.flags & (ENGLISH | ACCENTED) != ENGLISH
    )


@step
def says_with(token: Any) -> bool:
    return among(_INCLUSIONS, token.stem)


@step
def _holds(noun: Any, earlier: Any) -> bool:
    """Whether a noun is only the packaging of a food: "Tea Bags"."""
    return earlier.kind == FOODSTUFF and among(_PACKS, noun.stem)


@step
def _measures(amount: Any, noun: Any) -> bool:
    """Whether an amount makes the next noun a feature of the product: "4000mAh Battery", "2 Batteries"."""
    if amount.role == QUANTITY:
        return amount.dimension != STORAGE
    return noun.flags & PLURAL != 0 and amount.value <= _MOST_PARTS
