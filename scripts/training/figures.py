"""How well a scorer does on labelled views."""

from collections import defaultdict
from itertools import pairwise
from unittest.mock import patch

import numpy as np

from simcluster import Index
from simcluster.matching.grouping.groups import group
from simcluster.matching.grouping.partners import choose_partners
from simcluster.matching.model.scorer import Scorer

from .views import POOLED, View

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7)
BANDS = (0.1, 0.3, 0.5, 0.7, 0.9, 1)


def print_heading() -> None:
    bands = (f"{low:.1f}-{high:.1f}".replace("0.", ".") for low, high in pairwise(BANDS))
    print(f"{'F1 at threshold':42}", *(f"{each:5.2f}" for each in THRESHOLDS), "  true in band", *bands)


def print_figures(label: str, views: list[View], scorer: Scorer) -> None:
    small = defaultdict(list)
    for view in views:
        if view.small:
            small[view.name].append(measure(view, scorer, (0.5,))[0][:, 0])
        elif view.whole:
            (right, found, true), calibration = measure(view, scorer, THRESHOLDS)
            figures = [
                *(f"{f1:.3f}" for f1 in 2 * right / (found + true)),
                " " * 14,
                *(f"{share:5.2f}" for share in calibration),
            ]
            print(f"{label:12}{view.name:18}{view.mode:12}", *figures, flush=True)
    for name, counts in small.items():
        right, found, true = np.sum(counts, axis=0)
        print(f"{label:12}{name:18}small tables precision {right / found:.2f}, recall {right / true:.2f}")


def print_first_hits(label: str, view: View, scorer: Scorer) -> None:
    """The share of the left titles with a partner whose first hit in the right table is one."""
    titles, on_left = np.array(view.catalogue.rows.titles.to_list(), object), view.shops == 0
    asked = on_left & np.isin(view.truth, view.truth[~on_left])
    with patch("simcluster.matching.ranking.scores.shipped", lambda: scorer):
        hits = Index.build(titles[~on_left].tolist()).query(titles[asked].tolist(), k=1)
    wanted, offered = view.truth[asked], view.truth[~on_left]
    right = sum(wanted[int(hit.query_id) - 1] == offered[int(hit.id) - 1] for hit in hits)
    print(f"{label:12}{view.name:18}query, right hit first {right / len(wanted):.3f}")


def measure(view: View, scorer: Scorer, thresholds: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """By threshold, the pairs that are rightly found, that are found and that are true. Also the share of
    true pairs among those in each band of scores.
    """
    comparison, counts = view.comparison(scorer), []
    graph = comparison.graph(min(thresholds))
    for threshold in thresholds:
        if view.mode in POOLED:
            groups = group(comparison, graph, threshold).earliest_rows()
            counts.append([_pairs(keys) for keys in (groups * len(groups) + view.truth, groups, view.truth)])
        else:
            partners, _ = choose_partners(
                comparison, graph.edges, threshold, one_to_one=view.mode == "one-to-one"
            )
            matched, on_left = partners >= 0, view.shops == 0
            right = (view.truth[matched] == view.truth[partners[matched]]).sum()
            counts.append([right, matched.sum(), np.isin(view.truth[on_left], view.truth[~on_left]).sum()])
    edges = graph.edges.take(~graph.edges.conflicts)
    same = view.products[edges.left] == view.products[edges.right]
    with np.errstate(invalid="ignore"):
        shares = np.histogram(edges.scores[same], BANDS)[0] / np.histogram(edges.scores, BANDS)[0]
    return np.transpose(counts), shares


def _pairs(groups: np.ndarray) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())
