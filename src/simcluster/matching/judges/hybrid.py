"""The hybrid judge: candidates from the postings, scored by the strict or the offers decider."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from simcluster import progress
from simcluster.arrays import Array
from simcluster.matching.align.alignment import align
from simcluster.matching.candidates.indirect import follow_partners
from simcluster.matching.candidates.join import (
    PAIRS_IN_BLOCK,
    Found,
    Join,
    Runner,
    plan,
    run_on_threads,
    score_in_blocks,
)
from simcluster.matching.evidence.base import chance, log_odds
from simcluster.matching.features.groups import measure_groups, telling_word
from simcluster.matching.features.pairs import Corpus, measure, measure_aligned
from simcluster.matching.features.table import Overall
from simcluster.matching.features.words import Words
from simcluster.matching.graph import REACH, Graph, Nodes, merge_scored
from simcluster.matching.judges.base import Judge, Learnable
from simcluster.matching.judges.context import Context
from simcluster.matching.judges.generic import are_generic
from simcluster.matching.judges.siblings import POOLED_SHARE, discount_siblings, measure_surplus
from simcluster.matching.model.scorer import SAME, Scorer, shipped
from simcluster.matching.rules.reasons import explain
from simcluster.matching.rules.table import RULES, is_soft
from simcluster.parallel import map_blocks, side_by_side
from simcluster.search import postings
from simcluster.search.postings import Effort
from simcluster.vectors.encoder import Encoder

_POOLED_SAMPLE = 1000
_TELLING_WORD = 6  # log odds against two groups of which only one has some steady word


@dataclass
class Hybrid(Judge):
    corpus: Corpus
    encoder: Encoder
    offers: bool
    variants: bool = False
    run: Runner = run_on_threads
    scorer: Scorer = field(default_factory=shipped)
    _searched: tuple[Join, list[Found]] | None = field(default=None, init=False)  # by `search_ahead`
    learns = True

    def plan(self, nodes: Nodes, threshold: float) -> Join:
        return plan(self.corpus, nodes, self.scorer, threshold, offers=self.offers, variants=self.variants)

    def search_ahead(self, nodes: Nodes, threshold: float) -> None:
        # Offers need the words later, and planning leaves a core free to gather them.
        join, _ = side_by_side(lambda: self.plan(nodes, threshold), lambda: self.offers and self.words)
        self._searched = join, self.run(join)

    def find_pairs(self, nodes: Nodes, threshold: float, proposed: Array) -> tuple[Join, Found]:
        """Every node's likely pairs and the proposed ones, each once and scored on its own."""
        if self._searched is None:
            self.search_ahead(nodes, threshold)
        assert self._searched
        (join, blocks), self._searched = self._searched, None
        edges, carried = merge_scored([*(block[:2] for block in blocks), *score_in_blocks(join, proposed)])
        found = Found(edges, carried, np.concatenate([block.floors for block in blocks]))
        del blocks
        return join, follow_partners(join, found) if self.offers and nodes.pooled else found

    def find(self, nodes: Nodes, threshold: float, proposed: Array) -> Graph:
        planned, (edges, carried, floors) = self.find_pairs(nodes, threshold, proposed)
        if not self.offers:
            return Graph(edges, floors, REACH)
        join = None if nodes.pooled else planned  # only two tables need its large postings again
        del planned
        with progress.stage("Weighing rival candidates"):
            context, surplus = side_by_side(
                partial(Context, self.corpus, self.words, nodes, edges, carried),
                lambda: join and measure_surplus(join, edges),
            )
            del carried
            scores = context.scores(self.scorer.context_trees)
        if surplus:
            scores = discount_siblings(edges._replace(scores=scores), len(nodes.titles), surplus)
        settled = edges._replace(scores=context.settled(context.careful(scores)))
        return Graph(settled, floors, REACH, context.steadiness, context.features)

    def join_groups(self, nodes: Nodes, graph: Graph, groups: Array, threshold: float) -> Array:
        if graph.steadiness is None:
            return super().join_groups(nodes, graph, groups, threshold)
        keys, features = measure_groups(nodes, groups, graph.edges)
        chances = self.scorer.group_trees.predict(features)
        keys, chances = keys[chances >= threshold], chances[chances >= threshold]
        telling = telling_word(self.corpus.reading, self.words, graph.steadiness, nodes.titles, groups, keys)
        chances = chance(log_odds(chances) - _TELLING_WORD * telling)
        return keys[(-chances).argsort(kind="stable")[: np.count_nonzero(chances >= threshold)]]

    @cached_property
    def words(self) -> Words:
        return Words.of(self.corpus.reading, self.encoder)

    def kinds(self, titles: Array) -> Array:
        return self.corpus.reading.summaries["numbers"][titles]

    def score(self, lefts: Array, rights: Array) -> tuple[Array, Array]:
        def score_block(start: int, stop: int) -> tuple[Array, Array]:
            evidence = measure(
                self.corpus, self.corpus, lefts[start:stop], rights[start:stop], offers=self.offers
            )
            return self.scorer.judge(evidence, offers=self.offers, variants=self.variants)[:2]

        scores, in_conflict = zip(*map_blocks(score_block, len(lefts), PAIRS_IN_BLOCK), strict=True)
        return np.concatenate(scores), np.concatenate(in_conflict)

    def classes(self) -> Array:
        return self._classes

    @cached_property
    def _classes(self) -> Array:
        summaries = self.corpus.reading.summaries
        forms = summaries["line" if self.variants else "form"]
        _, first, inverse = np.unique(forms, return_index=True, return_inverse=True)
        return np.where(summaries["form"] == 0, -1, first[inverse])

    def are_generic(self, titles: Array, shown: Array) -> Array:
        if not self.offers:
            return super().are_generic(titles, shown)
        return are_generic(self.corpus.reading, titles, shown)

    def describe(self, lefts: Array, rights: Array, accepted: Array) -> tuple[Array, list[str]]:
        features = measure(self.corpus, self.corpus, lefts, rights, offers=False)
        judged = self.scorer.judge(features)
        strictly = judged.strictly > 0
        relations = np.where(accepted & strictly if self.variants else accepted, SAME, judged.relations)
        as_offers = accepted & ~strictly & self.offers
        return relations, explain(self.corpus.reading, lefts, rights, features, as_offers)

    def learnable(self, lefts: Array, rights: Array) -> Learnable:
        reading = self.corpus.reading
        alignment = align(reading, reading, lefts, rights)
        features = measure_aligned(self.corpus, self.corpus, alignment, offers=True)
        rules = features[:, Overall.CONFLICT]
        soft = is_soft(rules) & self.offers
        fired = rules[:, None] == np.arange(1, len(RULES) + 1)
        scaled = np.column_stack([np.log1p(features.clip(0)), fired])
        scaled[:, Overall.CONFLICT] = rules > 0
        return Learnable(scaled, self.words.lacked(reading, alignment), features[:, Overall.COSINE], soft)

    def spell(self, words: Array) -> list[str]:
        reading = self.corpus.reading
        tokens = reading.tokens[["start", "length"]][self.words.examples[words]]
        return [reading.spell(start, length) for start, length in tokens.tolist()]

    def notes(self) -> list[str]:
        if self.offers or not self._looks_pooled():
            return []
        return [
            "Many titles share a model code but are worded differently, as offers from several shops are. "
            "If they are such offers, add --offers, or --source COLUMN to name the shop."
        ]

    def _looks_pooled(self) -> bool:
        """Whether many titles have a near miss that shares a model code, as offers from several shops do."""
        corpus, size = self.corpus, self.corpus.reading.size
        sample = np.arange(0, size, 1 + size // _POOLED_SAMPLE, dtype=np.int32)
        found = postings.search(
            corpus.postings, corpus.reading, sample, np.zeros_like(sample), sample, Effort(6, 200)
        )
        searchers = sample[(found >= 0).nonzero()[0]]
        features = measure(corpus, corpus, searchers, found[found >= 0], offers=False)
        near = (features[:, Overall.SHARED_CODE] > 0) & (features[:, Overall.EXTRA_WORDS] > 1)
        near &= ~self.scorer.judge(features).conflicts
        return len(np.unique(searchers[near])) > POOLED_SHARE * len(sample)
