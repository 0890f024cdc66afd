"""From features to scores. `scripts/train_scorer.py` fits the arrays in `data/`."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array, load_arrays
from simcluster.errors import SimclusterError
from simcluster.kernels import kernel, step
from simcluster.matching.evidence.base import BEST_IN_CONFLICT
from simcluster.matching.features.table import (
    CONTEXT_FEATURES,
    GROUP_FEATURES,
    OFFERS_FEATURES,
    STRICT_WIDTH,
    Overall,
)
from simcluster.matching.model.forest import Forest, probability

WEIGHTS = Path(__file__).parent / "data" / "scorer"
FEATURE_NAMES = [*OFFERS_FEATURES, *CONTEXT_FEATURES, *GROUP_FEATURES]
RELATIONS = ("similar", "variant", "same")
SIMILAR, VARIANT, SAME = range(3)


class Judgement(NamedTuple):
    """One entry for each pair."""

    scores: Array  # float32
    conflicts: Array  # bool: the two may never share a group
    strictly: Array  # the strict score where it says "same", else 0
    relations: Array  # the place in `RELATIONS` of a pair that is not taken as the same


class Scorer(NamedTuple):
    """Each score estimates the chance that two titles are one product."""

    strict_weights: Array  # log odds for each `Overall` column, then the intercept
    pair_trees: Forest  # for offers, from the pair alone
    context_trees: Forest  # for offers, from that score, the other candidates and the use of words
    group_trees: Forest  # for two groups of offers
    features: Array  # the names of the columns that the trees were trained on

    def judge(self, features: Array, *, offers: bool = False, variants: bool = False) -> Judgement:
        """Score pairs without their neighbourhood. With `variants`, sizes, packs and colours don't count."""
        count = len(features)
        scores = self.pair_trees.predict(features) if offers else np.zeros(count, np.float32)
        judged = Judgement(scores, np.empty(count, bool), np.empty_like(scores), np.empty(count, np.uint8))
        _judge(self.strict_weights, features, offers, variants, judged)
        return judged


@cache
def shipped() -> Scorer:
    scorer = load_arrays(Scorer, WEIGHTS)
    if scorer.features.tolist() != FEATURE_NAMES:
        raise SimclusterError("The scorer was trained on other features. Run scripts/train_scorer.py.")
    return scorer


@step
def _strict(weights: Array, row: Array, variants: bool) -> float:
    odds = np.float64(weights[-1])
    for column in range(STRICT_WIDTH):
        # Variants may differ in size and colour. Those lower the cosines too, so the cosines count as 1.
        if variants and column <= Overall.GLOVE:
            odds += weights[column]
        elif not (variants and (column == Overall.EXTRA_ATTRIBUTES or column == Overall.OTHER_SIZE)):
            odds += weights[column] * row[column]
    return probability(odds)


@step
def _settled(score: float, identical: bool, in_conflict: bool) -> float:
    """Only identical titles get 1, and a conflict stays low."""
    return 1.0 if identical else min(score, BEST_IN_CONFLICT if in_conflict else 0.999)


@kernel
def settle(scores: Array, identical: Array, conflicts: Array) -> None:
    """Hold scores to what is certain."""
    for pair in range(len(scores)):
        scores[pair] = _settled(np.float64(scores[pair]), identical[pair], conflicts[pair])


@step
def judge_pair(
    weights: Array, row: Array, as_offers: float, offers: bool, variants: bool
) -> tuple[float, bool, float, int]:
    """One entry of a `Judgement`. `as_offers` is the pair trees' score."""
    strict, as_variants = _strict(weights, row, False), 0.0
    only_attributes = row[Overall.EXTRA_ATTRIBUTES] > 0 and row[Overall.EXTRA_WORDS] == 0
    if variants or only_attributes:
        as_variants = _strict(weights, row, True)
    strictly = strict * (strict >= 0.5)
    if offers:  # what one catalogue merges, offers merge too
        score, in_conflict = max(as_offers, strictly), row[Overall.CONFLICT] > 0
    else:
        score = as_variants if variants else strict
        in_conflict = (
            row[Overall.OTHER_CODE] + row[Overall.OPPOSITE] + row[Overall.OTHER_SIZE] * (not variants) > 0
        )
    is_variant = only_attributes and as_variants >= 0.5
    settled = _settled(score, row[Overall.IDENTICAL] > 0, in_conflict)
    return settled, in_conflict, strictly, VARIANT if is_variant else SIMILAR


@kernel
def _judge(weights: Array, features: Array, offers: bool, variants: bool, judged: Any) -> None:
    scores, conflicts, strictly, relations = judged
    for pair in range(len(features)):
        scores[pair], conflicts[pair], strictly[pair], relations[pair] = judge_pair(
            weights, features[pair], np.float64(scores[pair]), offers, variants
        )
