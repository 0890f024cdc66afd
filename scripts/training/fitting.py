"""Fitting the scorer's three parts, and turning them into plain arrays."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from sklearn.ensemble import HistGradientBoostingClassifier

from simcluster.catalogue import Catalogue
from simcluster.matching.candidates.join import list_candidates
from simcluster.matching.features import neighbourhood
from simcluster.matching.features.pairs import measure
from simcluster.matching.features.table import (
    OFFERS_FEATURES,
    STRICT_WIDTH,
    Pair,
)
from simcluster.matching.graph import ends_of, pair_keys
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.matching.model.forest import DEPTH, Forest
from simcluster.matching.model.scorer import Scorer
from simcluster.options import Settings
from simcluster.tables.read import read_rows

from .views import View

_HERE = Path(__file__).parent
_MOST_EXAMPLES = 35_000  # of a view; the rest are stood in for by weight


@dataclass
class Examples:
    name: str
    evidence: np.ndarray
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
    evidence = measure(catalogue.corpus, catalogue.corpus, lefts, rights, offers=False)
    return Examples("written", evidence, pairs["same"].to_numpy(bool), np.ones(len(pairs)))


def fit_strict(evidence: np.ndarray, same: np.ndarray) -> np.ndarray:
    """Logistic regression, with bounds that keep one real difference decisive however long the titles are."""
    bounds = [(None, -0.1)] * STRICT_WIDTH + [(None, None)]
    bounds[Pair.COSINE] = bounds[Pair.GLOVE] = (0.5, None)
    bounds[Pair.IDENTICAL] = bounds[Pair.SHARED_CODE] = bounds[Pair.CONFLICT] = (0.0, 0.0)
    design, sign = np.column_stack([evidence, np.ones(len(same))]), np.where(same, 1, -1)
    decisive = [Pair.SWAPPED, Pair.CUT_SHORT, Pair.EXTRA_WORDS, Pair.EXTRA_ATTRIBUTES]
    below_half = [
        {
            "type": "ineq",
            "fun": lambda weights, column=column: -0.5 - weights[[Pair.COSINE, Pair.GLOVE, column, -1]].sum(),
        }
        for column in decisive
    ]

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, -sign * (design @ weights)).sum() + 0.1 * weights[:-1] @ weights[:-1]

    return minimize(loss, np.zeros(STRICT_WIDTH + 1), bounds=bounds, constraints=below_half).x.astype(
        np.float32
    )


def pair_examples(view: View) -> Examples:
    join = Hybrid(view.catalogue.corpus, offers=True, scorer=None).plan(view.nodes, 0.5)
    found, counted, searchers = list_candidates(join, 0, len(view.nodes.titles))
    left, right = ends_of(np.unique(pair_keys(searchers, found[counted])))
    same = view.products[left] == view.products[right]
    evidence = measure(
        join.corpus, join.corpus, view.nodes.titles[left], view.nodes.titles[right], offers=True
    )
    # Plainly different pairs teach little, so a few stand in for the rest.
    chance = np.where(same, 1, np.clip(evidence[:, Pair.COSINE] ** 2 * 1.5, 0.02, 1))
    chance *= min(1.0, _MOST_EXAMPLES / (1 + chance.sum()))
    kept = np.random.default_rng(0).random(len(same)) < chance
    return Examples(view.name, evidence[kept], same[kept], 1 / chance[kept], view.small)


def neighbourhood_examples(view: View, scorer: Scorer) -> Examples:
    edges, carried, _ = Hybrid(view.catalogue.corpus, offers=True, scorer=scorer).find_pairs(view.nodes, 0.5)
    evidence = neighbourhood.measure_neighbourhood(edges.left, edges.right, edges.scores, carried, view.nodes)
    open_question = ~edges.conflicts & (edges.scores < 1)
    chance = np.clip(5 * edges.scores, 0.1, 1) * open_question
    chance *= min(1.0, _MOST_EXAMPLES / (1 + chance.sum()))
    kept = np.random.default_rng(0).random(len(evidence)) < chance
    same = (view.products[edges.left] == view.products[edges.right])[kept]
    return Examples(view.name, evidence[kept], same, 1 / chance[kept], view.small)


def fit_pair_trees(examples: list[Examples], blind_to: tuple[int, ...] = ()) -> Forest:
    return _fit_trees(examples, np.array([*OFFERS_FEATURES.values()]), trees=160, blind_to=blind_to)


def fit_neighbourhood_trees(examples: list[Examples], blind_to: tuple[int, ...] = ()) -> Forest:
    return _fit_trees(examples, np.array(neighbourhood.DIRECTIONS), trees=80, blind_to=blind_to)


def _fit_trees(
    examples: list[Examples], direction: np.ndarray, trees: int, blind_to: tuple[int, ...]
) -> Forest:
    # A set counts by the square root of its size, so that the largest does not drown the others.
    # Its small tables count as another set.
    positives: Counter[tuple[str, bool]] = Counter()
    for each in examples:
        positives[each.name, each.small] += each.weights[each.same].sum()
    weights = np.concatenate([each.weights / np.sqrt(positives[each.name, each.small]) for each in examples])
    evidence = np.concatenate([each.evidence for each in examples])
    evidence[:, list(blind_to)] = 0
    model = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=16 / trees,
        max_depth=DEPTH,
        max_leaf_nodes=None,
        min_samples_leaf=100,
        l2_regularization=30,
        max_features=0.3,
        max_bins=63,
        monotonic_cst=direction,
        early_stopping=False,
        random_state=0,
    )
    model.fit(evidence, np.concatenate([each.same for each in examples]), weights / weights.mean())
    forest = _as_arrays(model)
    sample = evidence[:: max(1, len(evidence) // 5000)]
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
