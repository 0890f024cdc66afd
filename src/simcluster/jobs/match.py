"""Finding each left row's product in a second table."""

from pathlib import Path

import numpy as np

from simcluster import options
from simcluster.arrays import Array, Strings, offsets_of
from simcluster.catalogue import Catalogue
from simcluster.jobs.judging import choose_judge, choose_threshold
from simcluster.jobs.nodes import make_nodes, title_classes
from simcluster.jobs.pairs import Pairs
from simcluster.matching.graph import Edges, Nodes
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.options import Method
from simcluster.tables.rows import Rows


def match(
    left: Catalogue,
    right: Rows,
    *,
    method: Method = options.METHOD,
    one_to_one: bool = False,
    strict: bool = False,
    threshold: float | None = None,
    scheduler: str | None = None,
    workdir: Path | None = None,
) -> Pairs:
    threshold, count = choose_threshold(threshold, method, offers=not strict), len(left.rows)
    both = pool(left, right)
    judge = choose_judge(both, method, offers=not strict, scheduler=scheduler, workdir=workdir)
    classes = title_classes(both, judge)
    nodes, node_of_row = nodes_of(classes, count, one_to_one=one_to_one)
    partners, scores = link(
        judge.find(nodes, threshold).edges, nodes, node_of_row, threshold, one_to_one=one_to_one
    )

    lefts, rights, scores = np.arange(count), partners[:count], scores[:count]
    notes = [f"Left rows with a match: {(rights >= 0).sum():,} of {count:,}."]
    if wordless := int((classes < 0).sum()):
        notes.append(f"{wordless:,} of the rows have no text.")
    if one_to_one:
        spare = np.setdiff1d(np.arange(count, len(classes)), rights)
        lefts, rights = np.append(lefts, np.full(len(spare), -1)), np.append(rights, spare)
        scores = np.append(scores, np.full(len(spare), np.nan, np.float32))
    return Pairs(both, judge, lefts, rights, scores, np.ones(len(lefts), bool), notes=notes)


def pool(left: Catalogue, right: Rows) -> Catalogue:
    """Both tables as one catalogue, so that rarity and word vectors mean the same on each side."""
    return left.with_titles(_chain(left.rows.ids, right.ids), _chain(left.rows.titles, right.titles))


def nodes_of(classes: Array, left_count: int, *, one_to_one: bool) -> tuple[Nodes, Array]:
    """Left nodes search the right ones. A left node takes one partner; a right node too if one to one."""
    on_right = (np.arange(len(classes)) >= left_count).astype(np.int32)
    sources = on_right if one_to_one else on_right * 2 - 1
    return make_nodes(classes, on_right - 1, -on_right, sources, np.full(len(classes), -1))


def link(
    edges: Edges, nodes: Nodes, node_of_row: Array, threshold: float, *, one_to_one: bool
) -> tuple[Array, Array]:
    """Each row's partner row, or -1, and their score. The best pairs are served first."""
    rows = node_of_row.argsort(kind="stable")
    offsets = offsets_of(np.bincount(node_of_row, minlength=len(nodes.titles))).tolist()
    free = offsets[:-1]  # each node's first row that has no partner yet
    edges = edges.take((edges.scores >= threshold - TOLERANCE) & ~edges.conflicts)
    edges = edges.take((-edges.scores).argsort(kind="stable"))
    turned = nodes.targets[edges.left] < 0
    lefts, rights = np.where(turned, edges.right, edges.left), np.where(turned, edges.left, edges.right)
    partners, scores = np.full(len(rows), -1), np.full(len(rows), np.nan, np.float32)
    for left, right, score in zip(lefts.tolist(), rights.tolist(), edges.scores.tolist(), strict=True):
        while free[left] < offsets[left + 1] and free[right] < offsets[right + 1]:
            row = rows[free[left]]
            partners[row], scores[row] = rows[free[right]], score
            free[left] += 1
            free[right] += one_to_one
    return partners, scores


def _chain(one: Strings, other: Strings) -> Strings:
    lengths = np.concatenate([np.diff(one.offsets), np.diff(other.offsets)])
    data = [strings.data[strings.offsets[0] : strings.offsets[-1]] for strings in (one, other)]
    return Strings(np.concatenate(data), offsets_of(lengths))
