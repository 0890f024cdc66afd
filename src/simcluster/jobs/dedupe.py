"""Grouping the rows that are one product."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from simcluster import options, progress
from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.errors import InputError, UnknownIdError
from simcluster.jobs.duplicates import Duplicates, Grouping
from simcluster.jobs.judging import Judge, choose_judge, choose_threshold
from simcluster.jobs.nodes import codes_of, make_nodes, number_rows, repeats_generic_title, title_classes
from simcluster.jobs.representatives import preferences
from simcluster.matching.evidence.decisions import Decision, contested
from simcluster.matching.graph import Edges, Graph, Nodes
from simcluster.matching.grouping import linkage
from simcluster.matching.judges.hybrid import Hybrid, looks_pooled
from simcluster.options import Level, Method


def dedupe(
    catalogue: Catalogue,
    *,
    method: Method = options.METHOD,
    offers: bool = False,
    source: str | None = None,
    level: Level = options.LEVEL,
    within: str | None = None,
    threshold: float | None = None,
    decisions: Sequence[Decision] = (),
    prefer: str | None = None,
    scheduler: str | None = None,
    workdir: Path | None = None,
) -> Duplicates:
    options.check_choice("level", level, Level)
    offers = offers or source is not None
    threshold, rows = choose_threshold(threshold, method, offers=offers), catalogue.rows
    if offers and level == "variant":
        raise InputError(
            "--level variant is for one catalogue. Merge the offers first, then run it on the result."
        )
    rooms = np.zeros(len(rows), np.int32) if within is None else codes_of(rows.column(within)) + 1
    sources = np.full(len(rows), -1, np.int32) if source is None else codes_of(rows.column(source))
    preferred = None if prefer is None else preferences(rows, prefer)
    verdicts, bound = _locate(catalogue, list(decisions))

    judge = choose_judge(
        catalogue, method, offers=offers, variants=level == "variant", scheduler=scheduler, workdir=workdir
    )
    nodes, node_of_row, notes = nodes_of(catalogue, judge, rooms, sources, bound)
    graph = judge.find(nodes, threshold)
    grouping = regroup(judge, graph, nodes, node_of_row, threshold, verdicts)

    if isinstance(judge, Hybrid) and not offers and looks_pooled(judge.corpus):
        notes.append(
            "Many titles share a model code but are worded differently, as offers from several shops are. "
            "If they are such offers, add --offers, or --source COLUMN to name the shop."
        )
    return Duplicates(catalogue, judge, grouping, threshold, verdicts, preferred, notes)


def nodes_of(
    catalogue: Catalogue, judge: Judge, rooms: Array, sources: Array, bound: Array | None = None
) -> tuple[Nodes, Array, list[str]]:
    """The nodes, each row's node, and notes on the rows that are compared with nothing.

    Rows that are `bound` by a "different" verdict are nodes of their own.
    """
    classes = title_classes(catalogue, judge)
    vague = np.zeros(len(classes), bool)
    if sources.max(initial=-1) >= 0:
        offers, _ = number_rows(classes, rooms, sources)
        vague |= (np.bincount(offers)[offers] > 1) & (sources >= 0)
    if isinstance(judge, Hybrid) and judge.offers:
        vague |= repeats_generic_title(judge.corpus.reading, classes)
    left_out = {
        "have no text": classes < 0,
        "repeat a title that does not say which product is meant": vague & (classes >= 0),
    }
    notes = [
        f"{rows.sum():,} of the rows {why}, and were not grouped."
        for why, rows in left_out.items()
        if rows.any()
    ]
    apart = np.full(len(classes), -1)
    if bound is not None:
        apart[bound] = np.arange(len(bound))
    return *make_nodes(np.where(vague, -1, classes), rooms, rooms, sources, apart), notes


def regroup(
    judge: Judge,
    graph: Graph,
    nodes: Nodes,
    node_of_row: Array,
    threshold: float,
    verdicts: Edges | None = None,
) -> Grouping:
    """Group scored nodes at a threshold. `verdicts` are between rows."""
    together = np.empty((0, 2), np.int32)
    if verdicts is not None and len(verdicts.left):
        ends = np.sort(node_of_row[np.column_stack(verdicts[:2])], axis=1)
        together = ends[~verdicts.conflicts]
        decided = Edges(ends[:, 0], ends[:, 1], *verdicts[2:]).take(ends[:, 0] != ends[:, 1])
        graph = graph._replace(edges=graph.edges.plus(decided))
    with progress.stage("Grouping"):
        groups, edges = linkage.group(
            graph, nodes, together, threshold, judge.score, judge.kinds(nodes.titles)
        )
    return Grouping(nodes, node_of_row, groups, edges)


def rows_named(catalogue: Catalogue, decisions: Sequence[Decision]) -> tuple[Array, Array]:
    """The rows on the left of each pair of ids, and on the right."""
    named = {item for left, right, _ in decisions for item in (left, right)}
    ids = catalogue.rows.ids.to_list() if named else []
    row_of = {item: row for row, item in enumerate(ids) if item in named}
    if unknown := sorted(named - row_of.keys()):
        raise UnknownIdError(
            f"The pairs name the id {unknown[0]!r}, which the catalogue lacks ({len(unknown):,} such in all)."
        )
    rows = np.array([(row_of[left], row_of[right]) for left, right, _ in decisions], np.int32).reshape(-1, 2)
    return rows[:, 0], rows[:, 1]


def _locate(catalogue: Catalogue, decisions: list[Decision]) -> tuple[Edges, Array]:
    """Verdicts as edges between rows, and the rows that a "different" verdict binds, in order of id."""
    bound = sorted(contested(decisions))
    left, right = rows_named(catalogue, decisions)
    same = np.array([decision[2] for decision in decisions], bool)
    row_of = dict(zip([d[0] for d in decisions] + [d[1] for d in decisions], [*left, *right], strict=True))
    return Edges(left, right, same.astype(np.float32), ~same), np.array([row_of[item] for item in bound], int)
