"""The small records that go into an index and come out of it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple


class Item(NamedTuple):
    """One row. When it is added, columns that it leaves out keep their values."""

    id: str
    title: str | None = None  # None: the title is in `columns`, or stays as it is
    columns: Mapping[str, str] = MappingProxyType({})


class Added(NamedTuple):
    """The ids that `add` was given or made, by what happened to each."""

    new: list[str]
    updated: list[str]
    unchanged: list[str]


class Change(NamedTuple):
    """A row's whole new content."""

    id: str
    title: str
    cells: dict[str, str] | None  # None: the row is removed


class Decision(NamedTuple):
    """A person's verdict on two items, with the titles that the person saw."""

    left_id: str  # the lesser id
    right_id: str
    left_title: str
    right_title: str
    same: bool | None  # None: an earlier verdict is taken back

    @property
    def pair(self) -> tuple[str, str]:
        return self.left_id, self.right_id


class Edit(NamedTuple):
    """Writes that are applied together or not at all."""

    changes: Sequence[Change] = ()
    decisions: Sequence[Decision] = ()
    last_number: int = 0  # the highest number given out as an id
    values: Mapping[str, Any] = MappingProxyType({})  # JSON values by key; None deletes one


class Info(NamedTuple):
    """What an index holds."""

    path: str | None  # None: the index is in memory
    format: int
    items: int
    columns: list[str]
    text_columns: list[str]
    id_column: str | None
    vectors: str
    fitted: bool
    search: str
    later_writes: int  # rows added, updated or removed since the index was built
    pending_writes: int  # those of them that the next compaction takes in
    decisions: int
    stale_decisions: int  # not applied, because an item has changed or is gone, or others overrule them
    saved_clustering: bool
    bytes: int
