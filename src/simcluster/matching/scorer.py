"""From evidence to scores. `scripts/train_scorer.py` fits the arrays in `data/`."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, load_arrays
from simcluster.matching.columns import STRICT_WIDTH, Pair
from simcluster.matching.forest import Forest, probability

WEIGHTS = Path(__file__).parent / "data" / "scorer"
BEST_IN_CONFLICT = 0.1  # the highest score of a pair whose sizes, codes or negations conflict
RELATIONS = ("similar", "variant", "same")
SAME = RELATIONS.index("same")
_BESIDE_VARIANTS = ~np.isin(
    range(STRICT_WIDTH), [Pair.COSINE, Pair.GLOVE, Pair.EXTRA_ATTRIBUTES, Pair.OTHER_SIZE]
)


class Scorer(NamedTuple):
    """Each score estimates the chance that two titles are one product."""

    strict_weights: Array  # log odds for each `Pair` column, then the intercept
    pair_trees: Forest  # for offers, from the pair alone
    neighbourhood_trees: Forest  # for offers, from that score and the titles' other candidates

    def strict(self, evidence: Array, *, variants: bool = False) -> Array:
        """For one catalogue. With `variants`, sizes, packs and colours make no difference."""
        weights, intercept = self.strict_weights[:-1], self.strict_weights[-1]
        if variants:  # they also lower both cosines, which so count as full
            weights, intercept = (
                weights * _BESIDE_VARIANTS,
                intercept + weights[Pair.COSINE] + weights[Pair.GLOVE],
            )
        return probability(np.einsum("pc,c->p", evidence[:, :STRICT_WIDTH], weights) + intercept)

    def offers(self, evidence: Array) -> Array:
        """For offers, without their neighbourhood."""
        return np.maximum(self.pair_trees.predict(evidence), self.strictly_same(evidence))

    def strictly_same(self, evidence: Array) -> Array:
        """The strict score where it says "same", else 0. What one catalogue merges, offers merge too."""
        scores = self.strict(evidence)
        return scores * (scores >= 0.5)

    def relations(self, evidence: Array, same: Array) -> Array:
        """Each pair's place in `RELATIONS`, given which are the same."""
        variant = (evidence[:, Pair.EXTRA_ATTRIBUTES] > 0) & (evidence[:, Pair.EXTRA_WORDS] == 0)
        if variant.any():
            variant &= self.strict(evidence, variants=True) >= 0.5
        return np.where(same, SAME, variant)


@cache
def shipped() -> Scorer:
    return load_arrays(Scorer, WEIGHTS)


def conflicts(evidence: Array, *, offers: bool = False, variants: bool = False) -> Array:
    """Which pairs may never share a group."""
    first = Pair.CONFLICT if offers else Pair.OTHER_CODE if variants else Pair.OTHER_SIZE
    return np.logical_or.reduce(evidence[:, first : Pair.CONFLICT + offers] > 0, axis=1)


def settle(scores: Array, identical: Array, in_conflict: Array) -> Array:
    """Hold scores to what is certain: only identical titles get 1, and a conflict stays low."""
    most = np.where(in_conflict, np.float32(BEST_IN_CONFLICT), np.float32(0.999))
    return np.where(identical, np.float32(1), np.minimum(scores, most))
