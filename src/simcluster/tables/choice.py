"""Choosing the table of products from a file that holds several: sheets, or lists in JSON and XML."""

import logging
from collections.abc import Collection, Sequence
from typing import NamedTuple

from simcluster.errors import InputError
from simcluster.tables import headers, names
from simcluster.tables.columns import Claim, claim_of

log = logging.getLogger("simcluster")

_FEW_ROWS = 20  # what a cover or a list of notes may have
_TIMES_LONGER = 5


class Candidate(NamedTuple):
    label: str  # a sheet's name, or the keys that lead to a list, joined by "/"
    header: Sequence[str]
    size: int


def label_points(label: str) -> int:
    """What the last telling part of a label says: "products" 2, "data" 1, "categories" -2."""
    points = 0
    *outer, last = label.split("/")
    for part in [*(part for part in outer if names.key(part) not in headers.lists()["holders"]), last]:
        kinds = headers.meaning(part)
        if kinds & {"other", "variant"}:
            points = -2
        elif "product" in kinds and "unknown" not in kinds:
            # The "items" of "categories" are categories, but their "products" are products.
            points = points if points < 0 and names.key(part) in headers.lists()["members"] else 2
        elif "rows" in kinds:
            points = points or 1
    return points


def has_titles(header: Sequence[str]) -> bool:
    return any(claim_of(column) <= Claim.LOOSE and headers.names_text(column) for column in header)


def _points(candidate: Candidate) -> int:
    header = list(candidate.header)
    return label_points(candidate.label) + 2 * has_titles(header) + bool(headers.id_columns(header))


def choose(
    candidates: Sequence[Candidate], kind: str, name: str, asked: str | None, expected: Collection[str]
) -> Candidate:
    """The table that was asked for, or the one that is plainly the products. `kind` is "sheet" or "list"."""
    labels = names.listed([candidate.label for candidate in candidates])
    if asked is not None:
        found = [each for each in candidates if each.label == asked]
        found = found or [each for each in candidates if names.key(asked) in _short_names(each.label)]
        if len(found) != 1:
            raise InputError(f"{name} has no {kind} {asked!r} with rows. Its {kind}s are: {labels}.")
        return found[0]
    if len(candidates) == 1:
        return candidates[0]
    wanted = set(map(names.key, expected))

    def rank(candidate: Candidate) -> tuple[bool, int, int]:
        return candidate.size > 0, len(wanted & set(map(names.key, candidate.header))), _points(candidate)

    best = max(candidates, key=lambda candidate: (rank(candidate), candidate.size))

    def is_rival(other: Candidate) -> bool:
        if rank(other) == rank(best):
            return other.size > _FEW_ROWS or other.size * _TIMES_LONGER > best.size
        # A cover may have the word "Title", and the products a header in words that we do not know.
        is_weak = not rank(best)[1] and _points(best) <= 2 and label_points(other.label) >= 0
        return is_weak and len(other.header) > 1 and other.size > best.size

    if any(is_rival(other) for other in candidates if other is not best):
        sizes = ", ".join(f"{each.label!r} ({each.size:,} rows)" for each in candidates[:20])
        raise InputError(f"Which {kind} of {name} holds the products? Name it with --sheet. It has: {sizes}.")
    log.info("Reading the %s %r of %s. To read another, name it with --sheet.", kind, best.label, name)
    return best


def _short_names(label: str) -> tuple[str, str]:
    return names.key(label), names.key(label.rpartition("/")[2])
