"""Learning one catalogue's ways from its verdicts and barcodes, if that helps on labels that are held out."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from simcluster import progress
from simcluster.arrays import Array, distinct
from simcluster.matching.evidence.base import Findings, chance, log_odds
from simcluster.matching.features.neighbourhood import measure_neighbourhood
from simcluster.matching.features.table import Carried, Neighbourhood
from simcluster.matching.graph import Edges, Nodes
from simcluster.matching.judges.base import Judge
from simcluster.matching.model.labels import can_learn, labels_of
from simcluster.matching.model.lesson import Examples, Lesson, standardised
from simcluster.matching.model.network import Network
from simcluster.parallel import map_blocks, side_by_side
from simcluster.vectors.blas import one_blas_thread

_MOST_LABELS = 30_000
_MOST_PAIRS = 1_500_000  # the likeliest so many are rescored; each needs about a kilobyte
_FOLDS, _MANY_LABELS = 4, 1500  # of many labels, one fold is held out
_LEAST_GAIN = 0.25  # standard errors
_BLOCK = 4000
# A pair that also wins against its rivals in the grouping is right more often than its learnt score says.
_SURVIVOR_ODDS = 0.45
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
    same = labels[chosen[labelled]] > 0
    counts = {"verdicts": np.count_nonzero(verdicts[chosen[labelled]])}
    counts["pairs with barcodes"] = len(labelled) - counts["verdicts"]
    source = " and ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    learnt = Learnt(np.zeros(len(labels), np.float32), np.zeros(len(labels), bool), [])

    with progress.stage("Learning from verdicts and barcodes"), one_blas_thread():
        offsets = log_odds(edges.scores) + findings.log_odds
        known = [offsets[:, None], context, findings.features]
        examples, overrulable = _examples(judge, nodes, edges, chosen, known, labelled)
        taught, askers = examples.take(labelled), edges.left[chosen[labelled]]
        network, tried = side_by_side(
            lambda: Network.fit(taught, same),
            lambda: (_cross_validate(taught, same, askers), Lesson.fit(taught, same)),
        )
        trial, lesson = tried
        if not trial.helps:
            learnt.notes.append(f"Learning from {source} did not help on held-out pairs, so it is not used.")
            return learnt
        odds = (lesson.log_odds(examples) + network.log_odds(examples)) / 2
    odds += _SURVIVOR_ODDS * (nodes.pooled and context.shape[1] > 0)
    learnt.log_odds[chosen], learnt.overruled[chosen] = odds - examples.offsets, overrulable & (odds > 0)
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
    judge: Judge, nodes: Nodes, edges: Edges, chosen: Array, known: list[Array], labelled: Array
) -> tuple[Examples, Array]:
    """The chosen edges as examples. Also whether each one's rule is soft.

    The `known` features come first, and begin with the offset.
    """
    lefts, rights = nodes.titles[edges.left[chosen]], nodes.titles[edges.right[chosen]]
    width = sum(part.shape[1] for part in (*known, judge.learnable(lefts[:1], rights[:1]).features))
    features = np.zeros((len(chosen), width + len(Neighbourhood)), np.float32)

    def fill_block(start: int, stop: int) -> tuple[csr_array, Array, Array]:
        pairs = judge.learnable(lefts[start:stop], rights[start:stop])
        parts = [*(part[chosen[start:stop]] for part in known), pairs.features]
        np.concatenate(parts, axis=1, out=features[start:stop, :width])
        return pairs.lacked, pairs.cosines, pairs.overrulable

    words, cosines, overrulable = zip(*map_blocks(fill_block, len(chosen), _BLOCK), strict=True)
    features[:, width:] = _neighbourhood(nodes, edges, chosen, np.concatenate(cosines))
    examples = Examples(known[0][chosen, 0], standardised(features, labelled), csr_array(vstack(words)))
    return examples, np.concatenate(overrulable)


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


def _cross_validate(examples: Examples, same: Array, nodes: Array) -> _Trial:
    """Try lessons on labels that they were not fitted to. A node's pairs are held out together."""
    numbers = np.unique(nodes, return_inverse=True)[1]
    folds = (np.random.default_rng(0).permutation(numbers.max() + 1) % _FOLDS)[numbers]
    tested, odds = folds < (1 if len(same) >= _MANY_LABELS else _FOLDS), examples.offsets.copy()
    for fold in np.unique(folds[tested]):
        taught, held_out = (folds != fold).nonzero()[0], (folds == fold).nonzero()[0]
        odds[held_out] = Lesson.fit(examples.take(taught), same[taught]).log_odds(examples.take(held_out))
    return _Trial(chance(examples.offsets[tested]), chance(odds[tested]), same[tested])


def _neighbourhood(nodes: Nodes, edges: Edges, chosen: Array, cosines: Array) -> Array:
    """The `Neighbourhood` features of the chosen edges, under the final scores of their titles."""
    listed = distinct(np.append(chosen, (edges.scores == 1).nonzero()[0]))
    edges, places = edges.take(listed), listed.searchsorted(chosen)
    features = np.ones((len(listed), len(Carried) + len(Neighbourhood)), np.float32)
    features[places, Carried.COSINE] = cosines
    scores = edges.scores * np.where(edges.conflicts, np.float32(0.1), np.float32(1))
    measure_neighbourhood(edges._replace(scores=scores), nodes, features)
    return features[places, len(Carried) :]


def _telling_words(judge: Judge, weights: Array) -> str:
    order = weights.argsort(kind="stable")
    ends = {"Words that mean another product": order[:3], "Words that matter little": order[:-4:-1]}
    clear = {label: words[np.abs(weights[words]) > _TELLING] for label, words in ends.items()}
    return "".join(
        f" {label}: {', '.join(map(repr, judge.spell(words)))}."
        for label, words in clear.items()
        if len(words)
    )
