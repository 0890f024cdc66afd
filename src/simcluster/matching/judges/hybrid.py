"""The hybrid judge: candidates from the postings, scored by the strict or the offers decider."""

from dataclasses import dataclass, field

import numpy as np

from simcluster import progress
from simcluster.arrays import Array
from simcluster.matching.candidates.join import PAIRS_IN_BLOCK, Found, Join, Runner, plan, run_on_threads
from simcluster.matching.features.neighbourhood import measure_neighbourhood
from simcluster.matching.features.pairs import Corpus, measure
from simcluster.matching.features.table import Pair
from simcluster.matching.graph import Graph, Nodes, merge_scored
from simcluster.matching.model.scorer import Scorer, settle, shipped
from simcluster.parallel import map_blocks
from simcluster.search import postings
from simcluster.search.postings import Effort

_POOLED_SAMPLE, _POOLED_SHARE = 1000, 0.2


def looks_pooled(corpus: Corpus) -> bool:
    """Whether many titles have a near miss that shares a model code, as offers from several shops do."""
    sample = np.arange(0, corpus.reading.size, 1 + corpus.reading.size // _POOLED_SAMPLE, dtype=np.int32)
    found = postings.search(
        corpus.postings, corpus.reading, sample, np.zeros_like(sample), sample, Effort(6, 200)
    )
    searchers = sample[(found >= 0).nonzero()[0]]
    evidence = measure(corpus, corpus, searchers, found[found >= 0], offers=False)
    near = (evidence[:, Pair.SHARED_CODE] > 0) & (evidence[:, Pair.EXTRA_WORDS] > 1)
    near &= ~shipped().judge(evidence).conflicts
    return len(np.unique(searchers[near])) > _POOLED_SHARE * len(sample)


@dataclass
class Hybrid:
    corpus: Corpus
    offers: bool
    variants: bool = False
    run: Runner = run_on_threads
    scorer: Scorer = field(default_factory=shipped)

    def plan(self, nodes: Nodes, threshold: float) -> Join:
        return plan(self.corpus, nodes, self.scorer, threshold, offers=self.offers, variants=self.variants)

    def find_pairs(self, nodes: Nodes, threshold: float) -> Found:
        """Every node's likely pairs, each once and scored on its own."""
        join = self.plan(nodes, threshold)
        blocks = self.run(join)
        edges, carried = merge_scored([block[:2] for block in blocks])
        if self.offers and nodes.pooled:
            from simcluster.matching.candidates.indirect import follow_partners

            edges, carried, _ = follow_partners(join, edges, carried)
        return Found(edges, carried, np.concatenate([block.floors for block in blocks]))

    def find(self, nodes: Nodes, threshold: float) -> Graph:
        edges, carried, floors = self.find_pairs(nodes, threshold)
        if not self.offers:
            return Graph(edges, floors)
        with progress.stage("Weighing rival candidates"):
            evidence = measure_neighbourhood(edges.left, edges.right, edges.scores, carried, nodes)
            predict = self.scorer.neighbourhood_trees.predict
            scores = np.concatenate(
                map_blocks(lambda start, stop: predict(evidence[start:stop]), len(evidence), 50_000)
            )
        scores = np.maximum(scores, carried[:, -1])
        settle(scores, edges.scores == 1, edges.conflicts)
        return Graph(edges._replace(scores=scores), floors)

    def kinds(self, titles: Array) -> Array:
        """A hash that is equal for titles with the same sizes and numbers."""
        return self.corpus.reading.summaries["numbers"][titles]

    def score(self, lefts: Array, rights: Array) -> tuple[Array, Array]:
        """The scores and conflicts of pairs of titles, without their neighbourhoods."""

        def score_block(start: int, stop: int) -> tuple[Array, Array]:
            evidence = measure(
                self.corpus, self.corpus, lefts[start:stop], rights[start:stop], offers=self.offers
            )
            return self.scorer.judge(evidence, offers=self.offers, variants=self.variants)[:2]

        scores, in_conflict = zip(*map_blocks(score_block, len(lefts), PAIRS_IN_BLOCK), strict=True)
        return np.concatenate(scores), np.concatenate(in_conflict)
