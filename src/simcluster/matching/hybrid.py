"""The hybrid judge: candidates from the postings, scored by the strict or the offers decider."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simcluster import progress
from simcluster.arrays import Array
from simcluster.matching.columns import Pair
from simcluster.matching.evidence import Corpus, measure
from simcluster.matching.graph import Edges, Graph, Nodes, first_of_each, floors_of, pair_keys
from simcluster.matching.neighbourhood import CARRIED, measure_neighbourhood
from simcluster.matching.scorer import Scorer, conflicts, settle, shipped
from simcluster.parallel import map_blocks
from simcluster.search import postings
from simcluster.search.postings import Postings

BLOCK = 2048
_LEAST_STRICT, _LEAST_OFFERS = 0.1, 0.01  # pairs that score less are forgotten
_ALWAYS_KEPT = 4


class Join(NamedTuple):
    """All that a block of the search needs. It is arrays alone, so other machines can map it from files."""

    corpus: Corpus
    nodes: Nodes
    postings: Postings  # of the nodes
    scorer: Scorer
    settings: Array  # offers, variants, candidates for each node, postings read for each, least score kept


class Found(NamedTuple):
    """What a block of nodes found."""

    edges: Edges
    carried: Array  # for offers, the evidence that is read again beside the neighbourhood
    floors: Array
    coded: Array  # for each node, whether a near miss shares a model code with it


Runner = Callable[[Join], list[Found]]


def effort(nodes: int, *, offers: bool) -> tuple[int, int]:
    """How many candidates each node gets, and how many postings it reads. Small jobs can afford more."""
    if offers:
        return (60, 2000) if nodes <= 60_000 else (30, 800) if nodes <= 300_000 else (20, 400)
    return (24, 2000) if nodes <= 10_000 else (10, 200)


def list_candidates(join: Join, start: int, stop: int) -> tuple[Array, Array, Array]:
    """Each node's candidates, which of them count, and the node that each of those belongs to."""
    nodes, (k, budget) = join.nodes, join.settings[2:4].astype(int).tolist()
    searchers = np.arange(start, stop, dtype=np.int32)
    found = postings.search(
        join.postings,
        join.corpus.reading,
        nodes.titles[start:stop],
        nodes.targets[start:stop],
        searchers,
        k,
        budget,
    )
    counted = (found >= 0) & (found != searchers[:, None])
    return found, counted, searchers.repeat(counted.sum(axis=1))


def search_block(join: Join, start: int, stop: int) -> Found:
    """Find and score the pairs of nodes `start` to `stop`. Threads and Dask workers both run this."""
    offers, variants = join.settings[:2].astype(bool).tolist()
    found, counted, searchers = list_candidates(join, start, stop)
    left, right = np.minimum(searchers, found[counted]), np.maximum(searchers, found[counted])
    titles = join.nodes.titles
    evidence = measure(join.corpus, join.corpus, titles[left], titles[right], offers=offers)
    edges = Edges(left, right, *_score(join.scorer, evidence, offers, variants))
    listed = np.ones(found.shape, np.float32)
    listed[counted] = edges.scores
    kept = edges.scores >= join.settings[4]
    if offers:  # a weak pair may still win, when its rivals are all taken
        kept |= counted.nonzero()[1] < _ALWAYS_KEPT
    kept = kept.nonzero()[0]
    coded = np.zeros(len(found), bool)
    near_miss = (evidence[:, Pair.SHARED_CODE] > 0) & (evidence[:, Pair.EXTRA_WORDS] > 1) & ~edges.conflicts
    coded[searchers[near_miss] - start] = True
    return Found(
        edges.take(kept), evidence[kept][:, CARRIED if offers else []], floors_of(found, listed), coded
    )


def run_on_threads(join: Join) -> list[Found]:
    return map_blocks(
        lambda start, stop: search_block(join, start, stop), len(join.nodes.titles), BLOCK, "Comparing titles"
    )


def _score(scorer: Scorer, evidence: Array, offers: bool, variants: bool) -> tuple[Array, Array]:
    if offers:
        scores = scorer.pair_trees.predict(evidence)
    else:
        scores = scorer.strict(evidence, variants=variants)
    in_conflict = conflicts(evidence, offers=offers, variants=variants)
    return settle(scores, evidence[:, Pair.IDENTICAL] > 0, in_conflict), in_conflict


@dataclass
class Hybrid:
    corpus: Corpus
    offers: bool
    variants: bool = False
    run: Runner = run_on_threads
    scorer: Scorer = field(default_factory=shipped)

    def plan(self, nodes: Nodes, threshold: float) -> Join:
        least = min(_LEAST_OFFERS if self.offers else _LEAST_STRICT, threshold)
        settings = [self.offers, self.variants, *effort(len(nodes.titles), offers=self.offers), least]
        index = postings.build(self.corpus.reading, nodes.titles, nodes.rooms)
        return Join(self.corpus, nodes, index, self.scorer, np.array(settings, np.float64))

    def find_pairs(self, nodes: Nodes, threshold: float) -> Found:
        """Every node's likely pairs, each once and scored on its own."""
        blocks = self.run(self.plan(nodes, threshold))
        edges = Edges(*map(np.concatenate, zip(*(block.edges for block in blocks), strict=True)))
        once = first_of_each(pair_keys(edges.left, edges.right))
        carried, floors, coded = map(np.concatenate, zip(*(block[1:] for block in blocks), strict=True))
        return Found(edges.take(once), carried[once], floors, coded)

    def find(self, nodes: Nodes, threshold: float) -> Graph:
        edges, carried, floors, coded = self.find_pairs(nodes, threshold)
        if not self.offers:
            return Graph(edges, floors, coded.sum() / max(len(coded), 1))
        with progress.stage("Weighing rival candidates"):
            evidence = measure_neighbourhood(edges.left, edges.right, edges.scores, carried, nodes)
            predict = self.scorer.neighbourhood_trees.predict
            scores = np.concatenate(
                map_blocks(lambda start, stop: predict(evidence[start:stop]), len(evidence), 50_000)
            )
        return Graph(edges._replace(scores=settle(scores, edges.scores == 1, edges.conflicts)), floors)

    def kinds(self, titles: Array) -> Array:
        """A hash that is equal for titles with the same sizes and numbers."""
        return self.corpus.reading.summaries["numbers"][titles]

    def score(self, lefts: Array, rights: Array) -> tuple[Array, Array]:
        """The scores and conflicts of pairs of titles, without their neighbourhoods."""

        def score_block(start: int, stop: int) -> tuple[Array, Array]:
            evidence = measure(
                self.corpus, self.corpus, lefts[start:stop], rights[start:stop], offers=self.offers
            )
            return _score(self.scorer, evidence, self.offers, self.variants)

        scores, in_conflict = zip(*map_blocks(score_block, len(lefts), 20_000), strict=True)
        return np.concatenate(scores), np.concatenate(in_conflict)
