"""Judging given pairs of rows, such as the links that a shop already has."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from simcluster import options
from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.errors import InputError, UnknownIdError
from simcluster.jobs.judging import choose_judge, choose_threshold
from simcluster.jobs.nodes import compare_pooled
from simcluster.jobs.other_columns import evidence_in
from simcluster.jobs.pairs import Pair, Pairs, Sides
from simcluster.jobs.two_tables import pool, sides_of
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.options import Method, RolePairs
from simcluster.tables import arrow, names
from simcluster.tables.read import name_of, read_table
from simcluster.tables.rows import Rows

_IDS = ("left_id", "right_id")


def score(
    left: Catalogue,
    right: Rows,
    pairs: Any,
    *,
    method: Method = options.METHOD,
    strict: bool = False,
    threshold: float | None = None,
    right_roles: RolePairs = (),
) -> Pairs:
    """One row for each given pair, in order. The tables' other rows are its context, as in `dedupe`."""
    threshold, given = choose_threshold(threshold, method, offers=not strict), _read_pairs(pairs)
    # Links inside one table: pooled with itself, each row would have its own copy as its best rival.
    one_table = left.rows.table.equals(right.table) and left.rows.text_columns == right.text_columns
    sides = Sides(left.rows, right) if one_table else sides_of(left, right, right_roles)
    lefts, rights = _rows_named(left.rows, given, "left"), _rows_named(right, given, "right")
    known = (lefts >= 0) & (rights >= 0)
    rights = np.where(rights < 0, -1, rights + sides.offset)

    both = left if one_table else pool(left, sides)
    judge = choose_judge(both, method, offers=not strict)
    tables = [left.rows] if one_table else [sides.left, sides.right]
    evidence, notes = evidence_in(both, tables, method, offers=not strict, right_roles=right_roles)
    # Either table may hold several offers of a product, so the rows are pooled and none has to be the best.
    comparison, _ = compare_pooled(both, judge, evidence=evidence)
    asked = lefts[known], rights[known]
    scores = np.full(len(known), np.nan, np.float32)
    scores[known] = comparison.scores_of_rows(comparison.graph(threshold, asked).edges, *asked)
    if not comparison.has_learnt:
        # Somebody has singled this pair out already, so look-alikes around it are not held against it.
        scores[known] = np.maximum(
            scores[known], comparison.score(*comparison.node_of_row[np.stack(asked)]).scores
        )
    accepted = scores >= threshold - TOLERANCE

    notes = [f"Pairs that are one product: {accepted.sum():,} of {len(known):,}.", *notes, *comparison.notes]
    extra = _other_columns(given)
    if not known.all():
        notes.append(f"Pairs that have an unknown id, and so no score: {(~known).sum():,}.")
        extra["reason"] = np.where(lefts < 0, "unknown left_id", "unknown right_id")
        missing = [name for name, rows in zip(_IDS, (lefts, rights), strict=True) if (rows < 0).any()]
        extra |= {name: np.array(given[name].to_pylist(), object) for name in missing}
    return Pairs(sides, comparison, lefts, rights, scores, accepted, notes, extra)


def _read_pairs(source: Any) -> pa.Table:
    """A table with the columns left_id and right_id, from a table or from (left_id, right_id) tuples."""
    is_table = isinstance(source, str | os.PathLike | Mapping) or hasattr(source, "columns")
    if not is_table and isinstance(source, Iterable):
        source = [_record(pair) for pair in source] or {name: [] for name in _IDS}
    table = read_table(source, expected=_IDS)
    try:
        renamed = {names.resolve(name, table.column_names): name for name in _IDS}
    except InputError as error:
        raise InputError(f"The pairs in {name_of(source)} need left_id and right_id. {error}") from error
    return table.rename_columns(renamed)


def _record(pair: Any) -> Mapping[str, Any]:
    if isinstance(pair, Mapping):
        return pair
    if not isinstance(pair, tuple | list | np.ndarray) or len(pair) < len(_IDS):
        raise InputError(f"Give a list of pairs. A pair must be (left_id, right_id), not {pair!r}.")
    return dict(zip(_IDS, pair, strict=False))


def _rows_named(rows: Rows, given: pa.Table, side: str) -> Array:
    """The row of each id on one side of the pairs, or -1."""
    ids = given[f"{side}_id"]
    positions = arrow.positions_in(ids, rows.ids).astype(np.int64)
    if (positions < 0).all() and not (blank := arrow.is_blank(ids)).all():
        ours = f"the column {rows.id_column!r}" if rows.id_column else "its row numbers"
        raise UnknownIdError(
            f"The {side} table has no {side}_id of the pairs, such as {ids[int(blank.argmin())].as_py()!r}. "
            f"Its ids are {ours}. Name the right column with {'--id' if side == 'left' else '--right-id'}."
        )
    return positions


def _other_columns(given: pa.Table) -> dict[str, Array]:
    """The pairs' own columns, such as a link's number. Those of the two sides are written afresh."""
    return {
        "given_" * (name.casefold() in Pair._fields) + name: np.array(given[name].to_pylist(), object)
        for name in given.column_names
        if not name.startswith(("left_", "right_"))
    }
