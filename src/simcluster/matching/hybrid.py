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
from simcluster.matching.neighbourhood import carry, measure_neighbourhood
from simcluster.matching.scorer import Scorer, settle, shipped
from simcluster.parallel import map_blocks
from simcluster.search import postings
from simcluster.search.postings import Effort, Postings

BLOCK = 2048
_LEAST_STRICT, _LEAST_OFFERS = 0.05, 0.01  # pairs that score less are forgotten
_ALWAYS_KEPT = 4
_POOLED_SAMPLE, _POOLED_SHARE = 1000, 0.2


class Join(NamedTuple):
    """All that a block of the search needs. It is arrays alone, so other machines can map it from files."""

    corpus: Corpus
    nodes: Nodes
    postings: Postings  # of the nodes
    scorer: Scorer
    form: Array  # two flags: whether titles are offers, and whether variants count as the same
    least_kept: Array  # one score


class Found(NamedTuple):
    """What a block of nodes found."""

    edges: Edges
    carried: Array  # for offers, the evidence that is read again beside the neighbourhood
    floors: Array


Runner = Callable[[Join], list[Found]]


def effort_for(searchers: int, offers: bool) -> Effort:
    """Small jobs can afford more. Duplicates in one catalogue share most terms, and so are found early."""
    if not offers:
        return Effort(24, 2000) if searchers <= 5000 else Effort(10, 150, least_share=0.45)
    if searchers <= 10_000:
        return Effort(60, 2000)
    return Effort(32, 1000) if searchers <= 300_000 else Effort(16, 400, least_share=0.15)


def _may_be_same(summaries: Array, lefts: Array, rights: Array) -> Array:
    """Titles that differ in five words are not one product, unless only their spacing does."""
    left, right = summaries.take(lefts), summaries.take(rights)
    return (np.bitwise_count(left["words"] ^ right["words"]) < 5) | (left["length"] == right["length"])


def list_candidates(join: Join, start: int, stop: int) -> tuple[Array, Array, Array]:
    """Each node's candidates, which of them count, and the node that each of those belongs to."""
    nodes, searchers = join.nodes, np.arange(start, stop, dtype=np.int32)
    titles, targets = nodes.titles[start:stop], nodes.targets[start:stop]
    effort = effort_for(int(np.count_nonzero(nodes.targets >= 0)), bool(join.form[0]))
    found = postings.search(join.postings, join.corpus.reading, titles, targets, searchers, effort)
    counted = (found >= 0) & (found != searchers[:, None])
    if not join.form[0]:
        counted &= _may_be_same(join.corpus.reading.summaries, titles[:, None], nodes.titles[found])
    return found, counted, searchers.repeat(counted.sum(axis=1))


def search_block(join: Join, start: int, stop: int) -> Found:
    """Find and score the pairs of nodes `start` to `stop`. Threads and Dask workers both run this."""
    offers, variants = join.form.tolist()
    found, counted, searchers = list_candidates(join, start, stop)
    left, right = np.minimum(searchers, found[counted]), np.maximum(searchers, found[counted])
    titles = join.nodes.titles
    evidence = measure(join.corpus, join.corpus, titles[left], titles[right], offers=offers)
    judged = join.scorer.judge(evidence, offers=offers, variants=variants)
    edges = Edges(left, right, judged.scores, judged.conflicts)
    listed = (found == np.arange(start, stop)[:, None]).astype(np.float32)
    listed[counted] = edges.scores
    kept = edges.scores >= join.least_kept
    if offers:  # a weak pair may still win, when its rivals are all taken
        kept |= counted.nonzero()[1] < _ALWAYS_KEPT
    return Found(
        edges.take(kept),
        carry(evidence, judged.strictly)[kept] if offers else np.empty((kept.sum(), 0), np.float32),
        floors_of(found, listed),
    )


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


def run_on_threads(join: Join) -> list[Found]:
    return map_blocks(
        lambda start, stop: search_block(join, start, stop), len(join.nodes.titles), BLOCK, "Comparing titles"
    )


@dataclass
class Hybrid:
    corpus: Corpus
    offers: bool
    variants: bool = False
    run: Runner = run_on_threads
    scorer: Scorer = field(default_factory=shipped)

    def plan(self, nodes: Nodes, threshold: float) -> Join:
        least = min(_LEAST_OFFERS if self.offers else _LEAST_STRICT, threshold)
        index = postings.build(self.corpus.reading, nodes.titles, nodes.rooms)
        return Join(
            self.corpus, nodes, index, self.scorer, np.array([self.offers, self.variants]), np.array([least])
        )

    def find_pairs(self, nodes: Nodes, threshold: float) -> Found:
        """Every node's likely pairs, each once and scored on its own."""
        blocks = self.run(self.plan(nodes, threshold))
        edges = Edges(*map(np.concatenate, zip(*(block.edges for block in blocks), strict=True)))
        once = first_of_each(pair_keys(edges.left, edges.right))
        carried, floors = map(np.concatenate, zip(*(block[1:] for block in blocks), strict=True))
        return Found(edges.take(once), carried[once], floors)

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

        scores, in_conflict = zip(*map_blocks(score_block, len(lefts), 20_000), strict=True)
        return np.concatenate(scores), np.concatenate(in_conflict)
