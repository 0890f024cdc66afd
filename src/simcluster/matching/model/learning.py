"""Learning one catalogue's ways from its verdicts and barcodes.

The shipped score stays as an offset. A ridge logistic regression adds to it, from the pair's features and
from each word that only one title has. It is used only if it does better on labels that it has not seen.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simcluster import progress
from simcluster.arrays import Array
from simcluster.matching.evidence.base import Findings, chance, log_odds
from simcluster.matching.graph import Edges, Nodes
from simcluster.matching.judges.base import Judge
from simcluster.matching.model.regression import fit_logistic

_LEAST_SCORE = 0.002  # a pair that scores less is too far off to teach anything, or to be rescued
_LEAST_LABELS, _LEAST_OF_EACH = 20, 3
_MOST_LABELS = 30_000
_MANY_LABELS = 2000  # then one held-out part is test enough
_FOLDS = 4
_WORD_PENALTY, _LINE_PENALTY = 1.0, 1.0
_FEATURE_PENALTIES = ((200, 5000), (30, 10))  # by the number of labels
_SUREST = 4.0  # standard deviations; a rarer value says no more


class Examples(NamedTuple):
    """A row for each pair."""

    offsets: Array  # the log odds before learning
    features: Array
    words: csr_array  # ones for the words that only one title has
    overrulable: Array  # bool: no hard rule parts the two titles

    @classmethod
    def of(cls, judge: Judge, nodes: Nodes, edges: Edges, findings: Findings) -> "Examples":
        features, (pairs, words), word_count, overrulable = judge.learnable(
            nodes.titles[edges.left], nodes.titles[edges.right]
        )
        lacked = csr_array((np.ones(len(pairs), np.float32), (pairs, words)), (len(features), word_count))
        lacked.data[:] = 1
        offsets = log_odds(edges.scores) + findings.log_odds
        return cls(offsets, np.column_stack([offsets, features, findings.features]), lacked, overrulable)

    def take(self, chosen: Array) -> "Examples":
        return Examples(*(part[chosen] for part in self))


class Lesson(NamedTuple):
    mean: Array  # of each feature
    scale: Array
    feature_weights: Array  # the intercept is last
    word_weights: Array

    @classmethod
    def fit(cls, examples: Examples, same: Array) -> "Lesson":
        spread = examples.features.std(axis=0)
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-6)
        blank = cls(examples.features.mean(axis=0), scale, np.empty(0), np.empty(0))
        design = blank._design(examples)
        penalties = np.full(design.shape[1], np.interp(len(same), *_FEATURE_PENALTIES))
        penalties[[0, -1]] = _LINE_PENALTY  # the slope of the shipped score, and the intercept
        weights = fit_logistic(design, penalties, examples.words, _WORD_PENALTY, examples.offsets, same)
        return blank._replace(feature_weights=weights[0], word_weights=weights[1])

    def log_odds(self, examples: Examples) -> Array:
        """What the lesson adds to each pair's offset."""
        # einsum adds up each row alone, so a pair's score does not depend on its place in a block.
        linear = np.einsum("pf,f->p", self._design(examples), self.feature_weights)
        return linear + examples.words @ self.word_weights

    def apply(self, judge: Judge, nodes: Nodes, edges: Edges, findings: Findings) -> tuple[Findings, Edges]:
        """The findings with the lesson's log odds, and the edges less the soft conflicts it overrules."""
        chosen = (_can_learn(edges) & (findings.verdicts == 0)).nonzero()[0]
        examples = Examples.of(
            judge, nodes, edges.take(chosen), Findings(*(each[chosen] for each in findings))
        )
        learnt, added, conflicts = self.log_odds(examples), findings.log_odds.copy(), edges.conflicts.copy()
        added[chosen] += learnt
        conflicts[chosen] &= ~(examples.overrulable & (examples.offsets + learnt > 0))
        return findings._replace(log_odds=added), edges._replace(conflicts=conflicts)

    def _design(self, examples: Examples) -> Array:
        design = np.ones((len(examples.offsets), len(self.mean) + 1), np.float32)
        np.clip((examples.features - self.mean) * self.scale, -_SUREST, _SUREST, out=design[:, :-1])
        return design


def learn(
    judge: Judge, nodes: Nodes, edges: Edges, judged: Array, findings_of: Callable[[Edges], Findings]
) -> tuple[Lesson | None, list[str]]:
    """A lesson if one helps, and a note on it. `judged` is 1, -1 or 0 for each edge."""
    left, right = nodes.products[edges.left], nodes.products[edges.right]
    labels = np.where(
        judged != 0, judged, np.where((left < 0) | (right < 0), 0, np.where(left == right, 1, -1))
    )
    chosen = ((labels != 0) & _can_learn(edges)).nonzero()[0]
    if len(chosen) > _MOST_LABELS:
        lots = np.random.default_rng(0).random(len(chosen)) * (judged[chosen] == 0)  # every verdict is kept
        chosen = np.sort(chosen[lots.argsort(kind="stable")[:_MOST_LABELS]])
    same = labels[chosen] > 0
    if not judge.learns or len(same) < _LEAST_LABELS or min(same.sum(), (~same).sum()) < _LEAST_OF_EACH:
        return None, []
    with progress.stage("Learning from verdicts and barcodes"):
        labelled = edges.take(chosen)
        examples = Examples.of(judge, nodes, labelled, findings_of(labelled))
        tested, before, after = _cross_validate(examples, same, labelled.left)
        wrong_before, wrong_after = (np.mean((odds >= 0) != same[tested]) for odds in (before, after))
        verdicts = np.count_nonzero(judged[chosen])
        counts = {"verdicts": verdicts, "pairs with barcodes": len(same) - verdicts}
        source = " and ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        if wrong_after > wrong_before or _loss(after, same[tested]) >= _loss(before, same[tested]):
            return None, [
                f"Learning from {source} did not help on pairs that were held out, so it is not used."
            ]
        lesson = Lesson.fit(examples, same)
    note = (
        f"Learnt from {source}. On those held out, errors went from {wrong_before:.0%} to {wrong_after:.0%}."
    )
    return lesson, [note + _telling_words(judge, lesson.word_weights)]


def _can_learn(edges: Edges) -> Array:
    return (edges.scores >= _LEAST_SCORE) & (edges.scores < 1)


def _cross_validate(examples: Examples, same: Array, nodes: Array) -> tuple[Array, Array, Array]:
    """The tested pairs, and their log odds without and with a lesson from the others."""
    numbers = np.unique(nodes, return_inverse=True)[1]
    folds = (np.random.default_rng(0).permutation(numbers.max() + 1) % _FOLDS)[
        numbers
    ]  # a node's pairs stay together
    tested, learnt = [], []
    for fold in range(1 if len(same) >= _MANY_LABELS else min(_FOLDS, numbers.max() + 1)):
        taught, held_out = (folds != fold).nonzero()[0], (folds == fold).nonzero()[0]
        tested.append(held_out)
        if len(taught):
            learnt.append(Lesson.fit(examples.take(taught), same[taught]).log_odds(examples.take(held_out)))
        else:
            learnt.append(np.zeros(len(held_out)))
    offsets = examples.offsets[np.concatenate(tested)]
    return np.concatenate(tested), offsets, offsets + np.concatenate(learnt)


def _loss(odds: Array, same: Array) -> float:
    """The squared error, which a few wrong labels cannot sway as they can the log loss."""
    return float(np.mean((chance(odds) - same) ** 2))


def _telling_words(judge: Judge, weights: Array) -> str:
    order = weights.argsort(kind="stable")
    ends = {"Words that mean another product": order[:3], "Words that matter little": order[:-4:-1]}
    clear = {label: words[np.abs(weights[words]) > 0.3] for label, words in ends.items()}
    return "".join(
        f" {label}: {', '.join(map(repr, judge.spell(words)))}."
        for label, words in clear.items()
        if len(words)
    )
