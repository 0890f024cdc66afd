"""Fitting the scorer's three parts, and turning them into plain arrays."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.sparse import csr_array
from sklearn.ensemble import HistGradientBoostingClassifier

from simcluster.catalogue import Catalogue
from simcluster.matching.features.groups import measure_groups
from simcluster.matching.features.pairs import measure
from simcluster.matching.features.table import (
    STRICT_WIDTH,
    Groups,
    Neighbourhood,
    Overall,
)
from simcluster.matching.graph import REACH, Edges, Graph, ends_of, pair_keys
from simcluster.matching.grouping.linkage import Linkage
from simcluster.matching.judges.context import Context
from simcluster.matching.model.forest import DEPTH, Forest
from simcluster.matching.model.scorer import Scorer
from simcluster.options import Settings
from simcluster.tables.read import read_rows

from .views import View

_HERE = Path(__file__).parent
_MOST_EXAMPLES = 20_000  # of a whole set; the rest are stood in for by weight
_STAGES = (0.5, 0.25)  # thresholds of the mean score
# How much the true pairs of each set count, and those of its small tables beside them.
_SHARES, _SMALL_SHARE = {"pricerunner": 1.5, "invented goods": 2, "invented devices": 1.5}, 0.2
# Invented products have more siblings than real ones, which would make every score too low.
_SIBLING_WEIGHTS = {"invented goods": 0.35, "invented devices": 0.6}
# A feature of a whole table would let the trees recognise each view, and turn sharply between two.
# So it is blurred. A region's higher figures are left out, or the trees would trust every crowd of siblings.
_OF_WHOLE_TABLE = [Neighbourhood.PARTNERED_LOW, Neighbourhood.PARTNERED_HIGH, Neighbourhood.TRIANGLES]
_BLUR = 0.18
_LARGE_VIEW = 1000  # true pairs


@dataclass
class Examples:
    name: str
    features: np.ndarray
    same: np.ndarray
    weights: np.ndarray
    small: bool = False


def written_pairs() -> Examples:
    pairs = pd.read_csv(_HERE / "catalogue_pairs.csv")
    titles = [
        *pairs["title_a"],
        *pairs["title_b"],
        *(_HERE / "catalogue_context.txt").read_text().splitlines(),
    ]
    catalogue = Catalogue(read_rows(titles), Settings())
    lefts, rights = catalogue.distinct.of_row[: 2 * len(pairs)].reshape(2, -1)
    features = measure(catalogue.corpus, catalogue.corpus, lefts, rights, offers=False)
    return Examples("written", features, pairs["same"].to_numpy(bool), np.ones(len(pairs)))


def fit_strict(features: np.ndarray, same: np.ndarray) -> np.ndarray:
    """Logistic regression, with bounds that keep one real difference decisive however long the titles are."""
    bounds = [(None, -0.1)] * STRICT_WIDTH + [(None, None)]
    bounds[Overall.COSINE] = bounds[Overall.GLOVE] = (0.5, None)
    bounds[Overall.IDENTICAL] = bounds[Overall.SHARED_CODE] = bounds[Overall.CONFLICT] = (0.0, 0.0)
    design, sign = np.column_stack([features, np.ones(len(same))]), np.where(same, 1, -1)
    decisive = [Overall.SWAPPED, Overall.CUT_SHORT, Overall.EXTRA_WORDS, Overall.EXTRA_ATTRIBUTES]
    below_half = [
        {
            "type": "ineq",
            "fun": lambda weights, column=column: (
                -0.5 - weights[[Overall.COSINE, Overall.GLOVE, column, -1]].sum()
            ),
        }
        for column in decisive
    ]

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, -sign * (design @ weights)).sum() + 0.1 * weights[:-1] @ weights[:-1]

    return minimize(loss, np.zeros(STRICT_WIDTH + 1), bounds=bounds, constraints=below_half).x.astype(
        np.float32
    )


def pair_examples(view: View) -> Examples:
    join, pairs = view.candidates()
    left, right = ends_of(np.unique(pair_keys(*pairs.T)))
    # Plainly different pairs teach little, so a few stand in for the rest.
    same = view.products[left] == view.products[right]
    chance = np.where(same, 1, min(1, 12 * _MOST_EXAMPLES / (1 + len(same))))
    drawn = np.random.default_rng(1).random(len(same)) < chance
    titles, same, weights = view.nodes.titles, same[drawn], 1 / chance[drawn]
    features = measure(join.corpus, join.corpus, titles[left[drawn]], titles[right[drawn]], offers=True)
    features[:, Overall.CONFLICT] = features[:, Overall.CONFLICT] > 0
    chance = np.where(same, 1, np.clip(features[:, Overall.COSINE] ** 3 * weights, 0.01, 1))
    return _sample(view, features, same, chance, weights)


class Scored(NamedTuple):
    """A view's pairs as the first model found them, with their features for the second."""

    view: View
    edges: Edges
    context: Context

    @classmethod
    def of(cls, view: View, scorer: Scorer) -> "Scored":
        judge = view.comparison(scorer).judge
        _, (edges, carried, _) = judge.find_pairs(view.nodes, 0.5, np.empty(0, np.int64))
        return cls(view, edges, Context(judge.corpus, judge.words, view.nodes, edges, carried))


def context_examples(scored: Scored) -> Examples:
    view, edges, context = scored
    same = view.products[edges.left] == view.products[edges.right]
    open_question = ~edges.conflicts & (edges.scores < 1) & ~view.nodes.share_source(edges.left, edges.right)
    chance = np.where(same, 1, np.clip(5 * edges.scores, 0.1, 1)) * open_question
    examples = _sample(view, context.features, same, chance, _weights_of(view, same))
    noise = np.random.default_rng(len(same)).normal(0, _BLUR, (len(examples.same), len(_OF_WHOLE_TABLE)))
    examples.features[:, _OF_WHOLE_TABLE] = (
        context.features[:, _OF_WHOLE_TABLE].min(axis=0, initial=1) + noise
    )
    return examples


def group_examples(scored: Scored, scorer: Scorer) -> Examples:
    """Pairs of groups at several stages of merging. Two are the same if most pairs across them are."""
    view, edges, context = scored
    edges, parts = edges._replace(scores=context.settled(context.scores(scorer.context_trees))), []
    linkage = Linkage(
        Graph(edges, np.zeros(len(view.products)), REACH), view.nodes, np.empty((0, 2), np.int32)
    )
    for threshold in _STAGES:
        linkage.merge_by_mean(threshold)
        keys, features = measure_groups(view.nodes, linkage.groups, edges)
        members = csr_array((np.ones(len(view.products)), (linkage.groups, view.products)))
        left, right = (members[ends] for ends in ends_of(keys))
        parts.append((features, 2 * left.multiply(right).sum(axis=1) >= left.sum(axis=1) * right.sum(axis=1)))
    features, same = map(np.concatenate, zip(*parts, strict=True))
    chance = np.where(same, 1, np.clip(4 * features[:, Groups.BEST], 0.2, 1))
    return _sample(view, features, same, chance, _weights_of(view, same))


def _weights_of(view: View, same: np.ndarray) -> np.ndarray:
    return np.where(same | view.small, 1, _SIBLING_WEIGHTS.get(view.name, 1))


def _sample(
    view: View, features: np.ndarray, same: np.ndarray, chance: np.ndarray, weights: np.ndarray
) -> Examples:
    """Keep each pair by its chance. A large view counts by the root of its size."""
    chance = chance * min(1.0, _MOST_EXAMPLES * (1 if view.whole else 0.08) / (1 + chance.sum()))
    kept = np.random.default_rng(0).random(len(same)) < chance
    share = min(1.0, (_LARGE_VIEW / max(same.sum(), 1)) ** 0.5)
    return Examples(
        view.name + " samples" * view.sampled,
        features[kept],
        same[kept],
        share * weights[kept] / chance[kept],
        view.small,
    )


def fit_trees(
    examples: list[Examples], directions: dict[str, int], trees: int, blind_to: tuple[str, ...] = ()
) -> Forest:
    """The trees do not see the features whose names end as one of `blind_to` does."""
    positives: Counter[tuple[str, bool]] = Counter()
    for each in examples:
        positives[each.name, each.small] += each.weights[each.same].sum()
    shares = [_SHARES.get(each.name, 1) * (_SMALL_SHARE if each.small else 1) for each in examples]
    weights = np.concatenate(
        [
            share * each.weights / positives[each.name, each.small]
            for share, each in zip(shares, examples, strict=True)
        ]
    )
    features = np.concatenate([each.features for each in examples])
    features[:, [name.endswith(blind_to) for name in directions]] = 0
    model = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=16 / trees,
        max_depth=DEPTH,
        max_leaf_nodes=None,
        min_samples_leaf=100,
        l2_regularization=30,
        max_features=0.3,
        max_bins=63,
        monotonic_cst=list(directions.values()),
        early_stopping=False,
        random_state=0,
    )
    model.fit(features, np.concatenate([each.same for each in examples]), weights / weights.mean())
    forest = _as_arrays(model)
    sample = features[:: max(1, len(features) // 5000)]
    np.testing.assert_allclose(
        forest.predict(np.ascontiguousarray(sample)), model.predict_proba(sample)[:, 1], atol=1e-3
    )
    return forest


def _as_arrays(model: HistGradientBoostingClassifier) -> Forest:
    """Pad each tree to a complete one. The trees are private, so the caller checks the result."""
    shape = (len(model._predictors), 1 << DEPTH)
    forest = Forest(
        np.zeros(shape, np.uint8), np.full(shape, np.inf, np.float32), np.zeros(shape, np.float32)
    )

    def place(tree: int, nodes: np.ndarray, source: int, target: int) -> None:
        node = nodes[source]
        if target >= 1 << DEPTH:
            forest.leaves[tree, target - (1 << DEPTH)] = node["value"]
        elif node["is_leaf"]:
            place(tree, nodes, source, 2 * target)
        else:
            cut = np.float32(node["num_threshold"])
            forest.columns[tree, target] = node["feature_idx"]
            forest.cuts[tree, target] = cut if cut <= node["num_threshold"] else np.nextafter(cut, -np.inf)
            place(tree, nodes, node["left"], 2 * target)
            place(tree, nodes, node["right"], 2 * target + 1)

    for tree, (predictor,) in enumerate(model._predictors):
        place(tree, predictor.nodes, 0, 1)
    forest.leaves[0] += model._baseline_prediction.item()
    return forest
