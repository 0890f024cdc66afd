"""Learning one catalogue's ways from its verdicts and barcodes, if that helps on labels that are held out."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack
from threadpoolctl import threadpool_limits

from simcluster import progress
from simcluster.arrays import Array
from simcluster.matching.evidence.base import Findings, chance, log_odds
from simcluster.matching.features.neighbourhood import measure_neighbourhood
from simcluster.matching.features.table import Carried, Neighbourhood
from simcluster.matching.graph import Edges, Nodes
from simcluster.matching.judges.base import Judge
from simcluster.matching.model.labels import are_enough, can_learn, labels_of
from simcluster.matching.model.lesson import Examples, Lesson, standardised
from simcluster.parallel import map_blocks

_MANY_LABELS, _MOST_LABELS = 1500, 30_000
_MOST_PAIRS = 1_500_000  # the likeliest so many are rescored; each needs about a kilobyte
_FOLDS = 4
_LEAST_GAIN = 0.25  # standard errors
_BLOCK = 10_000
# With many labels there is a second lesson. The first then trusts words little, or the second would take
# the words that the first has learnt by heart for evidence from the neighbours.
_WORD_PENALTY, _FIRST_WORD_PENALTY = 1.0, 10.0
# A lesson judges a pair alone. A pair that then also wins against its rivals is right more often than that.
_SURVIVOR_ODDS = 0.45
_OPEN_ODDS, _MOST_FOR_TREES = 5, 15_000
_TREES = {
    "max_iter": 80,
    "max_depth": 4,
    "learning_rate": 0.12,
    "max_features": 0.3,
    "max_bins": 31,
    "early_stopping": False,
    "random_state": 0,
}
_TELLING = 0.3  # the least weight of a word that the note names


class Learnt(NamedTuple):
    log_odds: Array  # for each edge, to add to its titles' and its columns'
    overruled: Array  # bool: the edge's conflict comes from a soft rule, and no longer holds
    notes: list[str]


def learn(
    judge: Judge, nodes: Nodes, edges: Edges, findings: Findings, context: Array, verdicts: Array
) -> Learnt:
    """`edges` have the titles' scores. `findings`, `context` and a person's `verdicts` stand beside them."""
    labels = labels_of(nodes, edges, verdicts)
    chosen = _first(can_learn(edges), -np.maximum(edges.scores, verdicts != 0), _MOST_PAIRS)
    lots = np.random.default_rng(0).random(len(chosen)) * (verdicts[chosen] == 0)  # every verdict is kept
    labelled = _first(labels[chosen] != 0, lots, _MOST_LABELS)
    same, many = labels[chosen[labelled]] > 0, len(labelled) >= _MANY_LABELS
    counts = {"verdicts": np.count_nonzero(verdicts[chosen[labelled]])}
    counts["pairs with barcodes"] = len(labelled) - counts["verdicts"]
    source = " and ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    learnt = Learnt(np.zeros(len(labels), np.float32), np.zeros(len(labels), bool), [])

    with (
        progress.stage("Learning from verdicts and barcodes"),
        threadpool_limits(1),
    ):  # more would stall when busy
        offsets = log_odds(edges.scores[chosen]) + findings.log_odds[chosen]
        known = np.column_stack([offsets, context[chosen], findings.features[chosen]])
        examples, cosines, overrulable = _examples(judge, nodes, edges.take(chosen), offsets, known, labelled)
        taught, penalty = examples.take(labelled), _FIRST_WORD_PENALTY if many else _WORD_PENALTY
        trial = _cross_validate(taught, same, edges.left[chosen[labelled]], penalty)
        if not trial.helps:
            learnt.notes.append(f"Learning from {source} did not help on held-out pairs, so it is not used.")
            return learnt
        lesson = Lesson.fit(taught, same, penalty)
        odds = lesson.log_odds(examples)
        if many:
            around = _neighbourhood(nodes, edges, chosen, chance(odds), cosines)
            features = np.column_stack([examples.features, standardised(around, labelled)])
            lesson, odds = _second_lesson(examples._replace(features=features), labelled, same)
    odds += _SURVIVOR_ODDS * (nodes.pooled and context.shape[1] > 0)
    learnt.log_odds[chosen], learnt.overruled[chosen] = odds - offsets, overrulable & (odds > 0)
    learnt.notes.append(f"Learnt from {source}. {trial.errors()}{_telling_words(judge, lesson.word_weights)}")
    return learnt


def _first(allowed: Array, order: Array, most: int) -> Array:
    """The positions of the `most` allowed entries with the lowest `order`, in rising order."""
    positions = allowed.nonzero()[0]
    return (
        positions
        if len(positions) <= most
        else np.sort(positions[order[positions].argsort(kind="stable")[:most]])
    )


def _examples(
    judge: Judge, nodes: Nodes, edges: Edges, offsets: Array, known: Array, labelled: Array
) -> tuple[Examples, Array, Array]:
    """The examples, with the `known` features first. Also each pair's cosine, and if its rule is soft."""
    lefts, rights = nodes.titles[edges.left], nodes.titles[edges.right]
    blocks = map_blocks(
        lambda start, stop: judge.learnable(lefts[start:stop], rights[start:stop]), len(lefts), _BLOCK
    )
    features, words, cosines, overrulable = zip(*blocks, strict=True)
    both = standardised(np.column_stack([known, np.concatenate(features)]), labelled)
    examples = Examples(offsets, both, csr_array(vstack(words)))
    return examples, np.concatenate(cosines), np.concatenate(overrulable)


class _Trial(NamedTuple):
    """The chances of held-out pairs without and with a lesson."""

    before: Array
    after: Array
    same: Array

    @property
    def helps(self) -> bool:
        """Whether the gain is more than chance. A few wrong labels cannot sway a squared error much."""
        gains = (self.before - self.same) ** 2 - (self.after - self.same) ** 2
        return bool(gains.mean() > _LEAST_GAIN * gains.std() / len(gains) ** 0.5)

    def errors(self) -> str:
        before, after = (np.mean((chances >= 0.5) != self.same) for chances in self[:2])
        return f"On held-out pairs, errors went from {before:.0%} to {after:.0%}."


def _cross_validate(examples: Examples, same: Array, nodes: Array, penalty: float) -> _Trial:
    """Try lessons on labels that they were not fitted to. A node's pairs are held out together."""
    numbers = np.unique(nodes, return_inverse=True)[1]
    folds = (np.random.default_rng(0).permutation(numbers.max() + 1) % _FOLDS)[numbers]
    tested, odds = folds < (1 if len(same) >= _MANY_LABELS else _FOLDS), examples.offsets.copy()
    for fold in np.unique(folds[tested]):
        taught, held_out = (folds != fold).nonzero()[0], (folds == fold).nonzero()[0]
        odds[held_out] = Lesson.fit(examples.take(taught), same[taught], penalty).log_odds(
            examples.take(held_out)
        )
    return _Trial(chance(examples.offsets[tested]), chance(odds[tested]), same[tested])


def _neighbourhood(nodes: Nodes, edges: Edges, chosen: Array, learnt: Array, cosines: Array) -> Array:
    """The `Neighbourhood` features of the chosen edges, under the scores that were learnt for them."""
    scores, listed = edges.scores.copy(), np.union1d(chosen, (edges.scores == 1).nonzero()[0])
    scores[chosen], places = learnt * np.where(edges.conflicts[chosen], 0.1, 1), listed.searchsorted(chosen)
    features = np.ones((len(listed), len(Carried) + len(Neighbourhood)), np.float32)
    features[places, Carried.COSINE] = cosines
    measure_neighbourhood(edges._replace(scores=scores).take(listed), nodes, features)
    return features[places, len(Carried) :]


def _second_lesson(examples: Examples, labelled: Array, same: Array) -> tuple[Lesson, Array]:
    """The lesson, and the mean of its log odds and those of a few boosted trees."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    taught = examples.take(labelled)
    lesson = Lesson.fit(taught, same, _WORD_PENALTY)
    odds, trees = lesson.log_odds(examples), HistGradientBoostingClassifier(**_TREES)
    # The trees are left to the pairs that are still open, which are few.
    still_open = np.abs(odds) < _OPEN_ODDS
    sample = _first(still_open[labelled], np.random.default_rng(0).random(len(labelled)), _MOST_FOR_TREES)
    if are_enough(np.where(same[sample], 1, -1)):
        with threadpool_limits(1, "openmp"):
            trees.fit(taught.features[sample], same[sample])
            odds[still_open] = (odds[still_open] + trees.decision_function(examples.features[still_open])) / 2
    return lesson, odds


def _telling_words(judge: Judge, weights: Array) -> str:
    order = weights.argsort(kind="stable")
    ends = {"Words that mean another product": order[:3], "Words that matter little": order[:-4:-1]}
    clear = {label: words[np.abs(weights[words]) > _TELLING] for label, words in ends.items()}
    return "".join(
        f" {label}: {', '.join(map(repr, judge.spell(words)))}."
        for label, words in clear.items()
        if len(words)
    )
