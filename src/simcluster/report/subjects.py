"""What the reports read of a job's result. The jobs import the reports, so the reports name no job."""

from collections.abc import Sequence
from typing import Protocol

from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.clustering.describe import Description
from simcluster.clustering.partition import Partition, Points
from simcluster.tables.rows import Rows
from simcluster.tables.write import Columns


class Table(Protocol):
    notes: list[str]

    def columns(self) -> Columns: ...


class Clusters(Table, Protocol):
    """A point is a distinct title that has a vector."""

    catalogue: Catalogue
    placed: Array  # the distinct title of each point
    points: Points
    partition: Partition

    @property
    def algorithm(self) -> str: ...
    @property
    def tfidf(self) -> object | None: ...
    @property
    def labels(self) -> Array: ...
    @property
    def names(self) -> list[str]: ...
    @property
    def sizes(self) -> Array: ...
    @property
    def closeness(self) -> Array: ...
    @property
    def members(self) -> list[Array]: ...
    @property
    def descriptions(self) -> list[Description]: ...
    def per_title(self, values: Array, otherwise: int) -> Array: ...
    def examples(self, cluster: int) -> Array: ...
    def excerpts(self, points: Array, length: int = ...) -> list[str]: ...


class Duplicates(Table, Protocol):
    """The arrays have one value for each row."""

    threshold: float

    @property
    def rows(self) -> Rows: ...
    @property
    def group(self) -> Array: ...
    @property
    def group_size(self) -> Array: ...
    @property
    def is_representative(self) -> Array: ...
    @property
    def score(self) -> Array: ...


class NamedClusters(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def clusters(self) -> Clusters: ...


class ClusterComparison(Table, Protocol):
    @property
    def entries(self) -> Sequence[NamedClusters]: ...
    @property
    def truth(self) -> Array | None: ...
    @property
    def disagreements(self) -> Table: ...


class DuplicateComparison(Table, Protocol):
    @property
    def curves(self) -> Table: ...
    @property
    def errors(self) -> Table: ...
    @property
    def disagreements(self) -> Table: ...
