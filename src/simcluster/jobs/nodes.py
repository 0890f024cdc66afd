"""Setting up the comparison of one table's rows, or of two tables' rows."""

from collections.abc import Sequence

import numpy as np

from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.matching.comparison import Comparison
from simcluster.matching.evidence.base import Evidence, known_products
from simcluster.matching.evidence.decisions import Decisions
from simcluster.matching.graph import number_rows
from simcluster.matching.judges.base import Judge
from simcluster.tables.families import families_of


def codes_of(cells: Sequence[str]) -> Array:
    """Number a column's values in sorted order, ignoring case and outer spaces. A blank is -1."""
    plain = {cell: cell.strip().casefold() for cell in set(cells)}
    numbers = {value: number for number, value in enumerate(sorted({"", *plain.values()}), -1)}
    codes = {cell: numbers[value] for cell, value in plain.items()}
    return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))


def blocks_of(columns: Sequence[Sequence[str]], count: int) -> Array:
    """A number for each of `count` rows, equal for the rows that agree on all the columns."""
    return number_rows(*map(codes_of, columns))[0] if columns else np.zeros(count, np.int32)


def compare_pooled(
    catalogue: Catalogue,
    judge: Judge,
    *,
    blocks: Array | None = None,
    sources: Array | None = None,
    evidence: Sequence[Evidence] = (),
    decisions: Decisions | None = None,
) -> tuple[Comparison, list[str]]:
    """Each row against the others of its block. The notes count the rows that are compared with nothing."""
    title_of_row = catalogue.distinct.of_row
    blocks = np.zeros(len(title_of_row), np.int32) if blocks is None else blocks
    sources = np.full(len(title_of_row), -1, np.int32) if sources is None else sources
    classes = judge.classes()[title_of_row]
    vague = _are_vague(judge, classes, blocks, sources, evidence)
    left_out = {
        "have no text": (classes < 0) & ~_continue_a_product(catalogue, classes),
        "repeat a title that does not say which product is meant": vague,
    }
    notes = [
        f"{rows.sum():,} of the rows {why}, and were not grouped."
        for why, rows in left_out.items()
        if rows.any()
    ]
    comparison = Comparison.of(
        judge,
        title_of_row,
        blocks=blocks,
        searched=blocks,
        sources=sources,
        alone=vague,
        evidence=evidence,
        decisions=decisions,
    )
    return comparison, notes


def compare_tables(
    both: Catalogue,
    judge: Judge,
    left_count: int,
    *,
    one_to_one: bool = False,
    blocks: Array | None = None,
    evidence: Sequence[Evidence] = (),
    decisions: Decisions | None = None,
) -> Comparison:
    """The first `left_count` rows against the rest. A left row takes one partner, and so does a right row
    if `one_to_one`.
    """
    on_right = np.arange(len(both.rows)) >= left_count
    blocks = np.zeros(len(on_right), np.int32) if blocks is None else blocks
    return Comparison.of(
        judge,
        both.distinct.of_row,
        blocks=np.where(on_right, blocks, -1),
        searched=np.where(on_right, -1, blocks),
        sources=np.where(on_right, 1, 0 if one_to_one else -1),
        evidence=evidence,
        decisions=decisions,
    )


def _are_vague(
    judge: Judge, classes: Array, blocks: Array, sources: Array, evidence: Sequence[Evidence]
) -> Array:
    """Which rows repeat a generic title, or one that their shop uses twice, with no code or size."""
    identities = [kind.identities for kind in evidence]
    counts = np.bincount(classes[classes >= 0], minlength=classes.max(initial=0) + 2)
    repeated = (counts > 1).nonzero()[0]
    generic = np.zeros(len(counts), bool)
    # A title that a shop repeats is dealt with below, and says nothing of the titles that shops share.
    products = np.where(_repeat_in_shop(sources, classes), -1, known_products(evidence, len(classes)))
    generic[repeated] = judge.are_generic(repeated, _shown_by_barcodes(classes, products)[repeated])
    vague = generic[classes] & np.all([each < 0 for each in identities], axis=0)
    return (vague | _repeat_in_shop(sources, classes, blocks, *identities)) & (classes >= 0)


def _repeat_in_shop(sources: Array, *keys: Array) -> Array:
    """Which rows agree on all the keys with another row of their source."""
    if sources.max(initial=-1) < 0:
        return np.zeros(len(sources), bool)
    offers, _ = number_rows(*keys, sources)
    return (np.bincount(offers)[offers] > 1) & (sources >= 0)


def _shown_by_barcodes(classes: Array, products: Array) -> Array:
    """For each title: 0 if under two rows have a barcode, -1 if most of those are one product, else 1."""
    known, size = (products >= 0) & (classes >= 0), classes.max(initial=0) + 1
    titles = classes[known]
    alike, commonest = number_rows(titles, products[known])[0], np.zeros(size, np.int64)
    np.maximum.at(commonest, titles, np.bincount(alike)[alike])
    rows = np.bincount(titles, minlength=size)
    return np.where(2 * commonest > rows, -1, 1) * (rows > 1)


def _continue_a_product(catalogue: Catalogue, classes: Array) -> Array:
    """Which rows are the untitled variant, image or child rows of another."""
    if classes.min(initial=0) >= 0:
        return np.zeros(len(classes), bool)
    return ~families_of(catalogue.rows).is_head
