"""The two plain judges: the cosine of GloVe title vectors, and of TF-IDF rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.graph import Edges, Graph, Nodes, first_of_each, floors_of
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.parallel import map_blocks
from simcluster.search import postings

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from simcluster.text.reading import Reading

_NEIGHBOURS = 32
_POSTINGS_READ = 2000
_EFFORT = 0.2  # duplicates lie so close that a few FAISS lists hold them
_REACH = 0.25  # pairs this far below the threshold still count in a group's mean


class Cosine(ABC):
    @abstractmethod
    def _nearest(self, nodes: Nodes) -> Array:
        """For each node, the nearest nodes of its target room, best first, then -1."""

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

    def kinds(self, titles: Array) -> Array:
        return np.zeros(len(titles), np.uint64)

    def find(self, nodes: Nodes, threshold: float) -> Graph:
        found = self._nearest(nodes)
        counted = found >= 0
        searchers, others = counted.nonzero()[0].astype(np.int32), found[counted]
        scores = self.score(nodes.titles[searchers], nodes.titles[others])
        edges = Edges(np.minimum(searchers, others), np.maximum(searchers, others), *scores)
        listed = np.zeros(found.shape, np.float32)
        listed[counted] = edges.scores
        edges = edges.take((edges.scores >= threshold - _REACH) & (searchers != others))
        return Graph(edges.take(first_of_each(edges.keys)), floors_of(found, listed))


@dataclass
class GloveCosine(Cosine):
    vectors: Array
    seed: int

    def _nearest(self, nodes: Nodes) -> Array:
        from simcluster.search.dense import DenseIndex

        found = np.full((len(nodes.titles), _NEIGHBOURS), -1, np.int32)
        residents = _members(nodes.rooms)
        for room, searchers in _members(nodes.targets).items():
            members = residents.get(room, searchers[:0])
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
        index = postings.build(self.reading, nodes.titles, nodes.rooms)

        def search_block(start: int, stop: int) -> Array:
            titles, targets, places = (
                nodes.titles[start:stop],
                nodes.targets[start:stop],
                np.arange(start, stop, dtype=np.int32),
            )
            return postings.search(
                index, self.reading, titles, targets, places, postings.Effort(_NEIGHBOURS, _POSTINGS_READ)
            )

        return np.concatenate(map_blocks(search_block, len(nodes.titles), 2048, "Comparing titles"))

    def _cosines(self, lefts: Array, rights: Array) -> Array:
        return np.asarray(self.matrix[lefts].multiply(self.matrix[rights]).sum(axis=1), np.float32).ravel()


def _members(rooms: Array) -> dict[int, Array]:
    order = rooms.argsort(kind="stable")
    names, starts = np.unique(rooms[order], return_index=True)
    return {
        room: members
        for room, members in zip(names.tolist(), np.split(order, starts[1:]), strict=False)
        if room >= 0
    }
