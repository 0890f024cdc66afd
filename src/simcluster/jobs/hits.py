"""What a query gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simcluster.jobs.result import Result
from simcluster.options import Method
from simcluster.tables import names
from simcluster.tables.write import Columns

_ALWAYS = ("query_id", "rank", "id", "title", "score", "relation")


class Hit(NamedTuple):
    query_id: str
    rank: int
    id: str
    title: str
    score: float
    relation: str  # same, variant or similar
    method: str
    reason: str = ""  # such as "another colour" or "barcodes differ"
    read_as: str = ""  # the query with its typos corrected, if it had any
    columns: dict[str, str] | None = None  # the item's other columns, if they were asked for


@dataclass(repr=False)
class Hits(Result):
    """Iterating gives `Hit`s: each query's, best first."""

    hits: list[Hit]
    methods: Sequence[Method]
    carried: Sequence[str] = ()  # the names of the item's columns that each hit has
    notes: list[str] = field(default_factory=list)

    @property
    def baseline(self) -> bool:
        return len(self.methods) > 1

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, position: int) -> Hit:
        return self.hits[position]

    def columns(self) -> Columns:
        more = ("method",) if self.baseline else ("reason", "read_as") if "hybrid" in self.methods else ()
        places = {name: Hit._fields.index(name) for name in (*_ALWAYS, *more)}
        columns: Columns = {name: [hit[at] for hit in self.hits] for name, at in places.items()}
        columns |= {"rank": np.array(columns["rank"], int), "score": np.array(columns["score"], float)}
        for name in self.carried:
            columns[names.unused(name, "item_", columns)] = [(hit.columns or {})[name] for hit in self.hits]
        return columns
