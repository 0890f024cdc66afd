"""What a report shows of duplicates: the groups, least certain first, and plots of them."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.report import plots
from simcluster.report.plots import Plot, records
from simcluster.report.subjects import Duplicates
from simcluster.text.differences import mark_differences

_GROUPS = 1_000
_MEMBERS = 500
_TITLE_LENGTH = 300
_SIZE_STEPS = {"2": 2, "3": 3, "4": 4, "5–9": 5, "10–99": 10, "100+": 100}


def marked(title: str, other: str) -> list[tuple[str, bool]]:
    """The pieces of a title, flagged where they differ from the other; cut short if it is a document."""
    pieces = mark_differences(title[:_TITLE_LENGTH], other[:_TITLE_LENGTH])
    return [*pieces, ("…", False)] if len(title) > _TITLE_LENGTH else pieces


def groups_of(duplicates: Duplicates) -> list[Array]:
    """The rows of each group, the least certain first. So are the groups, by their least certain row."""
    rows = np.flatnonzero(duplicates.group_size > 1)
    rows = rows[np.lexsort((duplicates.score[rows], duplicates.group[rows]))]
    starts = np.flatnonzero(np.diff(duplicates.group[rows], prepend=-1))
    starts = starts[np.argsort(duplicates.score[rows[starts]], kind="stable")]
    return [rows[start : start + duplicates.group_size[rows[start]]] for start in starts]


def cards_of(duplicates: Duplicates, groups: list[Array]) -> list[dict[str, Any]]:
    """Each row is marked against the representative, and the representative against the least certain row."""
    cards = []
    for group in groups[:_GROUPS]:
        leads = duplicates.is_representative[group]
        rows = np.r_[group[leads], group[~leads]][:_MEMBERS]
        titles = duplicates.rows.titles.take(rows)
        others = [titles[1], *[titles[0]] * (len(rows) - 1)]
        members = records(
            id=duplicates.rows.ids.take(rows),
            pieces=list(map(marked, titles, others)),
            score=duplicates.score[rows],
        )
        cards.append({"members": members, "size": len(group), "score": float(duplicates.score[group[0]])})
    return cards


def plots_of(duplicates: Duplicates, groups: list[Array]) -> dict[str, Plot]:
    scores = duplicates.score[np.array([group[0] for group in groups], int)].astype(float).round(4)
    lowest = np.floor(10 * min(scores.min(initial=1), duplicates.threshold, 0.9)) / 10
    edges = np.linspace(lowest, 1, 11)
    by_score = records(score=[f"{edge:.2f}" for edge in edges[:-1]], groups=np.histogram(scores, edges)[0])
    sizes = np.histogram(list(map(len, groups)), [*_SIZE_STEPS.values(), np.inf])[0]
    by_size = records(rows=list(_SIZE_STEPS), groups=sizes)
    return {
        "certainty": plots.counts("Certainty", "Groups by their lowest score", by_score, "score", "groups"),
        "sizes": plots.counts("Sizes", "Groups by how many rows they hold", by_size, "rows", "groups"),
    }
