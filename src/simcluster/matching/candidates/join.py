"""Listing and scoring the likely pairs of nodes, in blocks that threads or Dask workers run."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, owners
from simcluster.matching.features.carried import carry
from simcluster.matching.features.pairs import Corpus, measure
from simcluster.matching.graph import Edges, Nodes, ends_of, floors_of, pair_keys
from simcluster.matching.model.scorer import Scorer
from simcluster.parallel import map_blocks
from simcluster.search import postings
from simcluster.search.postings import Effort, Postings

BLOCK, PAIRS_IN_BLOCK = 2048, 20_000
_LEAST_STRICT, _LEAST_OFFERS, _LEAST_IN_LARGE_POOL = 0.05, 0.01, 0.02  # pairs that score less are forgotten
_LARGE_POOL = 200_000  # offers that search each other; past it, fewer weak pairs are kept
_ALWAYS_KEPT = 3
# So many nodes are all listed before any is scored, which spares the pairs that two blocks would share.
_MOST_AT_ONCE = 100_000


class Join(NamedTuple):
    """All that a block of the search needs. It is arrays alone, so other machines can map it from files."""

    corpus: Corpus
    nodes: Nodes
    postings: Postings  # of the nodes
    scorer: Scorer
    form: Array  # three flags: titles are offers, variants count as the same, the offers are a large pool
    least_kept: Array  # one score


class Found(NamedTuple):
    """What a block of nodes found."""

    edges: Edges
    carried: Array  # for offers, the features that are read again in context
    floors: Array


Runner = Callable[[Join], list[Found]]


def plan(
    corpus: Corpus, nodes: Nodes, scorer: Scorer, threshold: float, *, offers: bool, variants: bool
) -> Join:
    reading, large = corpus.reading, offers and nodes.pooled and len(nodes.titles) > _LARGE_POOL
    least = min(_LEAST_IN_LARGE_POOL if large else _LEAST_OFFERS if offers else _LEAST_STRICT, threshold)
    index = postings.build(reading, nodes.titles, nodes.blocks)
    if offers:  # a shop may say much or little, so a title ranks by how much of itself is shared
        weights = np.bincount(owners(reading.offsets), reading.tokens["weight"] ** 2, reading.size)
        index = index._replace(sizes=(weights[nodes.titles] + 0.05).astype(np.float32))
    return Join(corpus, nodes, index, scorer, np.array([offers, variants, large]), np.array([least]))


def effort_for(searchers: int, offers: bool) -> Effort:
    """Small jobs can afford more. Duplicates in one catalogue share most terms, and so are found early."""
    if not offers:
        if searchers <= 5000:
            return Effort(24, 2000)
        return Effort(12, 400, least_share=0.3) if searchers <= 100_000 else Effort(10, 150, least_share=0.45)
    if searchers <= 20_000:
        return Effort(32, 2500)
    return Effort(20, 1500, least_share=0.1) if searchers <= 200_000 else Effort(12, 500, least_share=0.15)


def _may_be_same(summaries: Array, lefts: Array, rights: Array) -> Array:
    """Titles that differ in five words are not one product, unless only their spacing does."""
    left, right = summaries.take(lefts), summaries.take(rights)
    return (np.bitwise_count(left["words"] ^ right["words"]) < 5) | (left["length"] == right["length"])


def list_candidates(join: Join, searchers: Array, searched: Array) -> tuple[Array, Array]:
    """The candidates of some nodes in the blocks `searched`, best first, and which of them count."""
    nodes, titles = join.nodes, join.nodes.titles[searchers]
    effort = effort_for(int(np.count_nonzero(nodes.searched >= 0)), bool(join.form[0]))
    found = postings.search(join.postings, join.corpus.reading, titles, searched, searchers, effort)
    counted = (found >= 0) & (found != searchers[:, None])
    if not join.form[0]:
        counted &= _may_be_same(join.corpus.reading.summaries, titles[:, None], nodes.titles[found])
    return found, counted


def search_block(join: Join, start: int, stop: int) -> Found:
    """Find and score the pairs of nodes `start` to `stop`. Threads and Dask workers both run this."""
    searchers = np.arange(start, stop, dtype=np.int32)
    found, counted = list_candidates(join, searchers, join.nodes.searched[start:stop])
    return _score_lists(join, searchers, found, counted, partial(score_pairs, join))


def _score_lists(
    join: Join, searchers: Array, found: Array, counted: Array, score: Callable[[Array], tuple[Edges, Array]]
) -> Found:
    """Score what `list_candidates` gave. Two nodes often list each other, and are scored only once."""
    listed_keys = pair_keys(searchers.repeat(counted.sum(axis=1)), found[counted])
    keys, pairs = np.unique(listed_keys, return_inverse=True)
    edges, carried = score(keys)
    listed = (found == searchers[:, None]).astype(np.float32)
    listed[counted] = edges.scores[pairs]
    kept = edges.scores >= join.least_kept
    offers, _, large = join.form.tolist()
    # A weak pair of offers may still win, when its rivals are all taken.
    if offers and (not large or join.nodes.sources.max() >= 0):
        kept[pairs[counted.nonzero()[1] < _ALWAYS_KEPT]] = True
    return Found(edges.take(kept), carried[kept], floors_of(found, listed))


def score_pairs(join: Join, keys: Array) -> tuple[Edges, Array]:
    """The pairs' edges, and their `Found.carried`."""
    (offers, variants, _), (left, right), titles = join.form.tolist(), ends_of(keys), join.nodes.titles
    features = measure(join.corpus, join.corpus, titles[left], titles[right], offers=offers)
    judged = join.scorer.judge(features, offers=offers, variants=variants)
    carried = (
        carry(features, judged.scores, judged.strictly) if offers else np.empty((len(keys), 0), np.float32)
    )
    return Edges(left, right, judged.scores, judged.conflicts), carried


def score_in_blocks(join: Join, keys: Array, label: str = "") -> list[tuple[Edges, Array]]:
    return map_blocks(
        lambda start, stop: score_pairs(join, keys[start:stop]), len(keys), PAIRS_IN_BLOCK, label
    )


def run_on_threads(join: Join) -> list[Found]:
    count, searched = len(join.nodes.titles), join.nodes.searched
    if count > _MOST_AT_ONCE:
        return map_blocks(partial(search_block, join), count, BLOCK, "Comparing titles")

    def list_block(start: int, stop: int) -> tuple[Array, Array]:
        return list_candidates(join, searchers[start:stop], searched[start:stop])

    def score(keys: Array) -> tuple[Edges, Array]:
        edges, carried = zip(*score_in_blocks(join, keys, "Comparing titles"), strict=True)
        return Edges(*map(np.concatenate, zip(*edges, strict=True))), np.concatenate(carried)

    searchers = np.arange(count, dtype=np.int32)
    found, counted = map(np.concatenate, zip(*map_blocks(list_block, count, BLOCK), strict=True))
    return [_score_lists(join, searchers, found, counted, score)]
