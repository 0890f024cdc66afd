"""Scoring pairs of offers again, in the light of all the other pairs."""

import numpy as np

from simcluster.arrays import Array, release_freed_memory
from simcluster.matching.features.lacked import measure_lacked
from simcluster.matching.features.neighbourhood import measure_neighbourhood, measure_siblings
from simcluster.matching.features.pairs import LARGE_CATALOGUE, Corpus
from simcluster.matching.features.table import CONTEXT_FEATURES, Carried, Neighbourhood
from simcluster.matching.features.words import Words
from simcluster.matching.graph import Edges, Nodes
from simcluster.matching.model.forest import Forest
from simcluster.matching.model.scorer import settle
from simcluster.parallel import map_blocks, side_by_side

_BLOCK = 50_000
_WORTH_RELEASING = 500_000  # edges; their features are the peak of a run's memory
_WORTH_A_SECOND_LOOK = 0.03
_MOST_IF_DOUBTFUL = 0.49


class Context:
    """`edges` have the scores of the pairs on their own, and `carried` their `Carried` columns."""

    def __init__(self, corpus: Corpus, words: Words, nodes: Nodes, edges: Edges, carried: Array) -> None:
        self._corpus, self._words, self._nodes, self._edges = corpus, words, nodes, edges
        self._in_one_shop = nodes.share_source(edges.left, edges.right)
        if len(carried) > _WORTH_RELEASING:
            release_freed_memory()
        self.features = np.zeros((len(carried), len(CONTEXT_FEATURES)), np.float32)
        self.features[:, : len(Carried)] = carried
        measure_siblings(edges, nodes, self.features)
        self.steadiness = self._measure(
            edges._replace(scores=edges.scores * ~self._in_one_shop), self.features
        )

    def scores(self, trees: Forest) -> Array:
        """Pooled offers get a second look, since better scores show better who is whose partner.

        Only a pair with a common partner gains from it; any other would just confirm itself. Offers with a
        known shop have their rivals, which say more.
        """
        scores, nodes = _predict(trees, self.features), self._nodes
        bridged = self.features[:, Neighbourhood.BRIDGE] >= _WORTH_A_SECOND_LOOK
        if nodes.pooled and nodes.sources.max(initial=-1) < 0 and bridged.any():
            settled = self.settled(scores)
            likely = (settled >= _WORTH_A_SECOND_LOOK).nonzero()[0]
            features = self.features.take(likely, axis=0)
            self.steadiness = self._measure(self._edges._replace(scores=settled).take(likely), features)
            scores[likely] = np.where(bridged[likely], _predict(trees, features), scores[likely])
        return scores

    def careful(self, scores: Array) -> Array:
        """A small table cannot show whether its shops swap words freely. There, a pair that differs only in
        one swapped word, or in the end of a code, is left to a person.
        """
        features = self.features
        swapped = (features[:, Carried.SOLE_SWAP] > 0) & (features[:, Carried.SHARED_CODE] == 0)
        doubtful = swapped | (features[:, Carried.SOLE_SUFFIX] > 0)
        doubtful &= features[:, Carried.CATALOGUE] < LARGE_CATALOGUE
        return np.where(doubtful, scores * np.float32(_MOST_IF_DOUBTFUL), scores)

    def settled(self, scores: Array) -> Array:
        """The scores, held to what is certain. What one catalogue merges, offers merge too."""
        scores = np.maximum(scores, self.features[:, Carried.STRICT_SCORE])
        settle(scores, self._edges.scores == 1, self._edges.conflicts)
        return scores * ~self._in_one_shop

    def _measure(self, edges: Edges, features: Array) -> Array:
        """Fill in the columns that follow from these scores, and return each word's steadiness."""
        lefts, rights = self._nodes.titles[edges.left], self._nodes.titles[edges.right]
        _, steadiness = side_by_side(
            lambda: measure_neighbourhood(edges, self._nodes, features),
            lambda: measure_lacked(self._corpus, self._words, lefts, rights, edges.scores, features),
        )
        return steadiness


def _predict(trees: Forest, features: Array) -> Array:
    return np.concatenate(
        map_blocks(lambda start, stop: trees.predict(features[start:stop]), len(features), _BLOCK)
    )
