"""What every way of scoring titles offers."""

from abc import ABC, abstractmethod

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.graph import Graph, Nodes


class Judge(ABC):
    """Titles are the numbers of a catalogue's distinct titles, as int32."""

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

    def kinds(self, titles: Array) -> Array:
        """A hash that differs for titles that are likely to conflict, such as those with other sizes."""
        return np.zeros(len(titles), np.uint64)

    def are_generic(self, titles: Array) -> Array:
        """Which titles do not say what product is meant, such as "washing machine"."""
        return np.zeros(len(titles), bool)

    def notes(self) -> list[str]:
        """What a user should know if these titles do not suit this judge."""
        return []
