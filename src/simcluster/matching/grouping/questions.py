"""Which pairs a person should judge first, and how many errors are likely left."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, chance, places_in_runs
from simcluster.matching.comparison import Comparison
from simcluster.matching.evidence.base import log_odds
from simcluster.matching.graph import REACH, Edges, first_of_each, near_mean, pair_keys
from simcluster.matching.grouping.groups import Grouping

_LEAST_DOUBT = 0.05  # a pair that is surer than this either way is not worth asking
_FLAGGED_DOUBT = 0.3  # that of a pair whose columns disagree with its titles
_OPENNESS = 6  # the power by which an open question is preferred
_IMPACT, _SUSPICION = 2, 5  # powers of the pairs of rows that an answer moves, and of the chance that it does
_REPEAT = 0.3  # the worth of a question about a group, for each earlier one about it


class Remaining(NamedTuple):
    """Estimates from the scores, in rows."""

    wrong_merges: int
    misses: int


def doubts_of(comparison: Comparison, edges: Edges, threshold: float) -> Array:
    """For each edge, the chance that it is on the wrong side of the threshold; 0 if not worth asking."""
    doubts = chance(-np.abs(log_odds(edges.scores) - log_odds(np.array(threshold))))
    doubts = np.where((doubts < _LEAST_DOUBT) | edges.conflicts | (edges.scores == 1), 0, doubts)
    doubts = np.maximum(doubts, _FLAGGED_DOUBT * np.isin(edges.keys, comparison.flagged))
    return np.where(comparison.decided.verdicts_on(edges.left, edges.right) == 0, doubts, 0)


def draw(doubts: Array, stakes: Array) -> Array:
    """A priority for each question. It is drawn by lot, so that the first ones are of many kinds, and with
    more lots for a question whose answer is more open or has more at stake.
    """
    worth = (doubts * (1 - doubts)) ** _OPENNESS * stakes
    return worth / np.random.default_rng(0).exponential(size=len(worth))


def questions(grouping: Grouping, threshold: float) -> Edges:
    """The undecided pairs of nodes, the most useful first. Two groups are asked about once."""
    comparison, groups, edges = grouping
    doubts, decided = doubts_of(comparison, edges, threshold), comparison.decided
    apart = groups[edges.left] != groups[edges.right]
    settled = pair_keys(groups[decided.left], groups[decided.right])
    between = pair_keys(groups[edges.left], groups[edges.right])
    # Two groups can stay apart although a pair across them is likely. That pair is worth asking too.
    torn = apart & (edges.scores >= threshold) & (edges.scores < 1) & ~edges.conflicts
    doubts = np.where(torn, np.maximum(doubts, _FLAGGED_DOUBT), doubts) * ~(apart & np.isin(between, settled))
    asked = doubts.nonzero()[0]
    asked = asked[(-doubts[asked]).argsort(kind="stable")]
    # Inside a group, each node is asked about once.
    topics = np.where(apart[asked], between[asked], -1 - edges.right[asked].astype(np.int64))
    asked = np.sort(asked[first_of_each(topics)])
    edges, repeats = edges.take(asked), comparison.nodes.repeats
    sizes = np.bincount(groups, repeats)
    moved = np.where(
        apart[asked],
        sizes[groups[edges.left]] * sizes[groups[edges.right]],
        2 * np.minimum(repeats[edges.left], repeats[edges.right]) * (sizes[groups[edges.left]] - 1),
    )
    priorities = draw(doubts[asked], moved**_IMPACT * _chances_of_change(grouping, edges) ** _SUSPICION)
    order = (-priorities).argsort(kind="stable")
    earlier = _earlier_mentions(groups[np.column_stack([edges.left, edges.right])[order]])
    return edges.take(order[(-priorities[order] * _REPEAT**earlier).argsort(kind="stable")])


def _chances_of_change(grouping: Grouping, asked: Edges) -> Array:
    """How likely each answer is to join two groups or to part one, going by the scores of all their pairs."""
    _, groups, edges = grouping
    sizes, scores = np.bincount(groups)[groups], edges.scores * ~edges.conflicts
    ours, theirs = groups[edges.left], groups[edges.right]
    keys, pairs = np.unique(pair_keys(ours, theirs), return_inverse=True)
    at = keys.searchsorted(pair_keys(groups[asked.left], groups[asked.right]))
    smaller, larger = np.sort([sizes[asked.left], sizes[asked.right]], axis=0)
    mean = near_mean(np.bincount(pairs, scores)[at], np.bincount(pairs)[at], smaller, larger)
    inside = np.tile(scores * (ours == theirs), 2)
    totals = np.bincount(np.append(edges.left, edges.right), inside, len(groups))
    support = totals / (sizes - 1).clip(1, REACH)
    weakness = 1 - np.minimum(support[asked.left], support[asked.right])
    return np.where(groups[asked.left] == groups[asked.right], weakness, mean).clip(min=0.01)


def remaining(grouping: Grouping) -> Remaining:
    """Add up the chances that a node's best link into its group is wrong, and that two groups are one."""
    comparison, groups, edges = grouping
    edges = edges.take(~edges.conflicts)
    apart = groups[edges.left] != groups[edges.right]
    inside, across = edges.take(~apart), edges.take(apart)
    sizes = np.bincount(groups, minlength=len(groups))
    best = inside.best_scores(len(groups))
    wrong = (1 - best) * (1 - 1 / sizes[groups])  # a group of two is one merge
    _, pairs = np.unique(pair_keys(groups[across.left], groups[across.right]), return_inverse=True)
    means = (np.bincount(pairs, across.scores) / np.bincount(pairs))[pairs].astype(np.float32)
    between = Edges(groups[across.left], groups[across.right], means, across.conflicts)
    decided = comparison.decided
    between = between.take(~np.isin(between.keys, pair_keys(groups[decided.left], groups[decided.right])))
    nearest = between.best_scores(len(groups))
    return Remaining(round(float(wrong.sum())), round(float(nearest[nearest >= _LEAST_DOUBT].sum()) / 2))


def _earlier_mentions(groups: Array) -> Array:
    """For each pair of groups in a list, how often the more mentioned of the two has come up before."""
    flat = groups.ravel()
    order = flat.argsort(kind="stable")
    mentions = np.empty(len(flat))
    mentions[order] = places_in_runs(flat[order])
    one, other = mentions.reshape(-1, 2).T
    return np.where(groups[:, 0] == groups[:, 1], one, np.maximum(one, other)).clip(max=100)
