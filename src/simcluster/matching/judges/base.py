"""What every way of scoring titles offers."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.graph import Graph, Nodes

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Learnable(NamedTuple):
    """What can be learnt about some pairs of titles."""

    features: Array  # float32, a row for each pair
    lacked: "csr_array"  # a column for each word, with a 1 where only one title has it
    cosines: Array
    overrulable: Array  # bool: the pair's conflict, if it has one, comes from a soft rule


class Judge(ABC):
    """Titles are the numbers of a catalogue's distinct titles, as int32."""

    learns = False  # whether it has `learnable` and `spell`

    @abstractmethod
    def classes(self) -> Array:
        """For each title, the first one that this judge cannot tell from it; -1 if it has no text."""

    @abstractmethod
    def find(self, nodes: Nodes, threshold: float, proposed: Array) -> Graph:
        """Score the likely pairs of nodes, and those whose keys are `proposed`."""

    @abstractmethod
    def score(self, lefts: Array, rights: Array) -> tuple[Array, Array]:
        """The scores and conflicts of pairs of titles, each on its own."""

    @abstractmethod
    def describe(self, lefts: Array, rights: Array, accepted: Array) -> tuple[Array, list[str]]:
        """Each pair's place in `RELATIONS`, and its reason. The job took the `accepted` pairs for one."""

    def search_ahead(self, nodes: Nodes, threshold: float) -> None:  # noqa: B027
        """Begin the next `find`, which must be for these nodes, before its proposed pairs are known."""

    def join_groups(self, nodes: Nodes, graph: Graph, groups: Array, threshold: float) -> Array:
        """The keys of the pairs of groups that are one although their mean score is low, the surest first."""
        return np.empty(0, np.int64)

    def kinds(self, titles: Array) -> Array:
        """A hash that differs for titles that are likely to conflict, such as those with other sizes."""
        return np.zeros(len(titles), np.uint64)

    def are_generic(self, titles: Array, shown: Array) -> Array:
        """Which titles do not say what product is meant, such as "washing machine".

        `shown` is 1 where barcodes show that a title stands for several products, -1 for one, and else 0.
        """
        return np.zeros(len(titles), bool)

    def learnable(self, lefts: Array, rights: Array) -> Learnable:
        raise NotImplementedError

    def spell(self, words: Array) -> list[str]:
        """The words in these columns of `Learnable.lacked`."""
        raise NotImplementedError

    def notes(self) -> list[str]:
        """What a user should know if these titles do not suit this judge."""
        return []
