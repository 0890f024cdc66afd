"""The two plain judges: the cosine of GloVe title vectors, and of TF-IDF rows."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.graph import Edges, Graph, Nodes, ends_of, floors_of
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.matching.judges.base import Judge
from simcluster.matching.model.scorer import SAME
from simcluster.parallel import map_blocks
from simcluster.search import postings

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from simcluster.text.reading import Reading

_NEIGHBOURS = 32
_POSTINGS_READ = 2000
_EFFORT = 0.2  # duplicates lie so close that a few FAISS lists hold them
_REACH = 0.25  # pairs this far below the threshold still count in a group's mean


@dataclass
class Cosine(Judge):
    worded: Array  # bool, for each title

    @abstractmethod
    def _nearest(self, nodes: Nodes) -> Array:
        """For each node, the nearest nodes of the block that it searches, best first, then -1."""

    @abstractmethod
    def _cosines(self, lefts: Array, rights: Array) -> Array: ...

    def score(self, lefts: Array, rights: Array) -> tuple[Array, Array]:
        blocks = map_blocks(
            lambda start, stop: self._cosines(lefts[start:stop], rights[start:stop]), len(lefts), 8192
        )
        cosines = np.concatenate(blocks).clip(0, 1)
        return np.where((lefts == rights) | (cosines > 1 - TOLERANCE), np.float32(1), cosines), np.zeros(
            len(lefts), bool
        )

    def classes(self) -> Array:
        return np.where(self.worded, np.arange(len(self.worded)), -1)

    def describe(self, lefts: Array, rights: Array, accepted: Array) -> tuple[Array, list[str]]:
        return accepted * SAME, [f"cosine {score:.2f}" for score in self.score(lefts, rights)[0].tolist()]

    def find(self, nodes: Nodes, threshold: float, proposed: Array) -> Graph:
        found = self._nearest(nodes)
        counted = found >= 0
        searchers, others = counted.nonzero()[0].astype(np.int32), found[counted]
        scores = self.score(nodes.titles[searchers], nodes.titles[others])
        edges = Edges(np.minimum(searchers, others), np.maximum(searchers, others), *scores)
        listed = np.zeros(found.shape, np.float32)
        listed[counted] = edges.scores
        edges = edges.take((edges.scores >= threshold - _REACH) & (searchers != others))
        left, right = ends_of(proposed)
        more = Edges(left, right, *self.score(nodes.titles[left], nodes.titles[right]))
        return Graph(edges.plus(more), floors_of(found, listed))


@dataclass
class GloveCosine(Cosine):
    vectors: Array
    seed: int

    def _nearest(self, nodes: Nodes) -> Array:
        from simcluster.search.dense import DenseIndex

        found = np.full((len(nodes.titles), _NEIGHBOURS), -1, np.int32)
        residents = _members(nodes.blocks)
        for block, searchers in _members(nodes.searched).items():
            members = residents.get(block, searchers[:0])
            if len(members) < _NEIGHBOURS:
                found[searchers, : len(members)] = members
            else:
                index = DenseIndex.build(self.vectors[nodes.titles[members]], self.seed)
                places, _ = index.search(self.vectors[nodes.titles[searchers]], _NEIGHBOURS, effort=_EFFORT)
                found[searchers] = np.append(members, -1)[places]
        return found

    def _cosines(self, lefts: Array, rights: Array) -> Array:
        return np.einsum("pd,pd->p", self.vectors[lefts], self.vectors[rights])


@dataclass
class TfidfCosine(Cosine):
    """Scores are exact. Candidates come from the postings, since a full sparse product is quadratic."""

    matrix: "csr_matrix"
    reading: "Reading"

    def _nearest(self, nodes: Nodes) -> Array:
        index = postings.build(self.reading, nodes.titles, nodes.blocks)

        def search_block(start: int, stop: int) -> Array:
            titles, searched, places = (
                nodes.titles[start:stop],
                nodes.searched[start:stop],
                np.arange(start, stop, dtype=np.int32),
            )
            return postings.search(
                index, self.reading, titles, searched, places, postings.Effort(_NEIGHBOURS, _POSTINGS_READ)
            )

        return np.concatenate(map_blocks(search_block, len(nodes.titles), 2048, "Comparing titles"))

    def _cosines(self, lefts: Array, rights: Array) -> Array:
        return np.asarray(self.matrix[lefts].multiply(self.matrix[rights]).sum(axis=1), np.float32).ravel()


def _members(blocks: Array) -> dict[int, Array]:
    order = blocks.argsort(kind="stable")
    names, starts = np.unique(blocks[order], return_index=True)
    return {
        block: members
        for block, members in zip(names.tolist(), np.split(order, starts[1:]), strict=False)
        if block >= 0
    }
