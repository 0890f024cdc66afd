"""The items of an index at one moment: a base catalogue and the changes made since it was fitted."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simcluster.arrays import Array, Strings
from simcluster.catalogue import Catalogue, Segment, stage
from simcluster.errors import InputError, UnknownIdError
from simcluster.store.records import Change, Item
from simcluster.tables import names
from simcluster.tables.rows import Rows

if TYPE_CHECKING:
    import pyarrow as pa

# The newest rows are indexed again after every write. Past this many, they join the older additions.
_RECENT_ROWS = 256
# An index is refitted once this share of its rows has changed, but within these counts of changes.
_COMPACTION_SHARE = 0.1
COMPACTION_WRITES = (100, 20_000)


class _Row(NamedTuple):
    id: str
    title: str
    cells: dict[str, str]
    place: int  # an updated row keeps its place, so that a group's earliest member stays the earliest


@dataclass(eq=False)
class _Batch:
    """Added rows, read with the base's word vectors and word counts. Nothing is fitted until a search."""

    base: Catalogue
    rows: Rows

    @stage
    def catalogue(self) -> Catalogue:
        base = self.base
        return Catalogue(self.rows, base.settings, base.pretrained, base.fitted)


class _Older(NamedTuple):
    """Added rows that stay indexed from one write to the next."""

    batch: _Batch
    rows: dict[str, int]  # by id
    alive: Array

    def without(self, ids: Iterable[str]) -> _Older:
        alive = self.alive.copy()
        alive[[self.rows[id] for id in ids if id in self.rows]] = False
        return self._replace(alive=alive)


@dataclass(frozen=True, eq=False)
class Items:
    """Immutable, so readers need no lock: `after` gives a new object."""

    base: Catalogue
    alive: Array | None = None  # for each base row, whether it is neither updated nor removed
    added: dict[str, _Row] = field(default_factory=dict)  # new and updated rows, by id
    added_columns: tuple[str, ...] = ()
    pending: int = 0  # how many changes the base lacks
    older: _Older | None = None
    recent: frozenset[str] = frozenset()  # the ids of the other added rows

    @stage
    def size(self) -> int:
        return len(self.added) + (len(self.base.rows) if self.alive is None else int(self.alive.sum()))

    @stage
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.base.rows.table.column_names, *self.added_columns]))

    @stage
    def derived(self) -> dict[str, Any]:
        """What `Store.derived` has made from these rows, by name."""
        return {}

    def compaction_is_due(self, more: int = 0) -> bool:
        """Whether the pending changes, and `more`, are enough to slow queries or outdate the word vectors."""
        least, most = COMPACTION_WRITES
        return self.pending + more > min(max(len(self.base.rows) * _COMPACTION_SHARE, least), most)

    def titles(self, ids: Sequence[str]) -> list[str | None]:
        """Each id's title, or None if no item has that id."""
        rows = self._base_rows(ids)
        in_base = dict(zip(rows, self.base.rows.titles.take(list(rows.values())), strict=True))
        return [self.added[id].title if id in self.added else in_base.get(id) for id in ids]

    def title(self, id: str) -> str:
        return self.known_titles([id])[0]

    def known_titles(self, ids: Sequence[str]) -> list[str]:
        """Each id's title, or an error that names the unknown ids."""
        titles = self.titles(ids)
        if unknown := [id for id, title in zip(ids, titles, strict=True) if title is None]:
            more = f", nor {len(unknown) - 1:,} more of those given" if len(unknown) > 1 else ""
            raise UnknownIdError(f"No item has the id {unknown[0]!r}{more}.")
        return [title or "" for title in titles]

    def cells(self, ids: Sequence[str]) -> dict[str, dict[str, str]]:
        """The cells of those ids that are known. A row lacks the columns that were added after it."""
        from simcluster.tables.arrow import to_arrow

        rows = self._base_rows(ids)
        in_base = self.base.rows.table.take(to_arrow(np.fromiter(rows.values(), np.int64))).to_pylist()
        return dict(zip(rows, in_base, strict=True)) | {
            id: self.added[id].cells for id in ids if id in self.added
        }

    def item(self, id: str) -> Item:
        return Item(id, self.title(id), dict.fromkeys(self.columns, "") | self.cells([id])[id])

    def after(self, changes: Sequence[Change]) -> Items:
        """The items once the changes are made. The cost follows the changes, not the base."""
        if not changes:
            return self
        base_size, added, columns = len(self.base.rows), dict(self.added), dict.fromkeys(self.added_columns)
        changed = [change.id for change in changes]
        places = self._base_rows(changed)
        alive = np.ones(base_size, bool) if self.alive is None else self.alive.copy()
        alive[list(places.values())] = False
        for end, (id, title, cells) in enumerate(changes, base_size + self.pending):
            place = added.pop(id).place if id in added else places.pop(id, end)
            if cells is not None:
                added[id] = _Row(id, title, cells, place)
                columns.update(dict.fromkeys(cells))
        older = self.older.without(changed) if self.older else None
        recent = frozenset(id for id in (*self.recent, *changed) if id in added)
        if len(recent) > _RECENT_ROWS:
            batch = self._batch_of(added.values(), tuple(columns))
            rows = {id: row for row, id in enumerate(batch.rows.ids.to_list())}
            older, recent = _Older(batch, rows, np.ones(len(rows), bool)), frozenset()
        return Items(self.base, alive, added, tuple(columns), self.pending + len(changes), older, recent)

    @stage
    def segments(self) -> list[Segment]:
        """What a query searches: the base, then the added rows, read with the base's word vectors."""
        segments = [Segment(self.base, self.alive)]
        if self.older:
            segments.append(Segment(self.older.batch.catalogue, self.older.alive))
        if self.recent:
            recent = [self.added[id] for id in self.recent]
            segments.append(Segment(self._batch_of(recent, self.added_columns).catalogue, None))
        return segments

    def segments_for(self, where: Mapping[str, str]) -> list[Segment]:
        """The segments that can hold rows with these values. Earlier ones lack the columns added later."""
        if not where or self.columns == self.base.rows.table.column_names:
            return self.segments
        wanted = {names.resolve(column, self.columns) for column in where}
        able = [each for each in self.segments if wanted <= set(each.catalogue.rows.table.column_names)]
        return able if able and all(map(str.strip, where.values())) else [Segment(self.whole, None)]

    @stage
    def whole(self) -> Catalogue:
        """The present rows, as a build from their table would index them."""
        if self.alive is None:
            return self.base
        import pyarrow as pa

        from simcluster.tables.arrow import to_arrow, to_strings

        base, added = self.base.rows, list(self.added.values())
        places = np.append(np.arange(len(base)), np.array([row.place for row in added], np.int64))
        kept = np.flatnonzero(np.append(self.alive, np.ones(len(added), bool)))
        order = to_arrow(kept[places[kept].argsort()])
        table = base.table
        for name in self.columns[table.num_columns :]:
            table = table.append_column(name, to_arrow([""] * len(base)))
        table = pa.concat_tables([table, _table_of(added, self.columns)]).take(order)
        ids = pa.chunked_array([to_arrow(base.ids), to_arrow([row.id for row in added])]).take(order)
        rows = Rows.of(table, base.text_columns, base.id_column, to_strings(ids))
        return Catalogue(rows, self.base.settings, self.base.pretrained)

    def __reduce__(self) -> tuple[Any, ...]:
        """The batches of added rows are left out, and are made again from those rows."""
        state = self.base, self.alive, self.added, self.added_columns, self.pending
        return Items, (*state, None, frozenset(self.added))

    def _base_rows(self, ids: Sequence[str]) -> dict[str, int]:
        if strays := [id for id in ids if not isinstance(id, str)]:
            raise InputError(f"Ids are text, so give {str(strays[0])!r}, not {strays[0]!r}.")
        rows = self.base.id_lookup.find(self.base.rows.ids, ids) if ids else {}  # building it takes a while
        return rows if self.alive is None else {id: row for id, row in rows.items() if self.alive[row]}

    def _batch_of(self, added: Iterable[_Row], added_columns: tuple[str, ...]) -> _Batch:
        base, ordered = self.base.rows, sorted(added, key=lambda row: row.place)
        rows = Rows(
            Strings.of(row.id for row in ordered),
            Strings.of(row.title for row in ordered),
            base.text_columns,
            base.id_column,
            lambda: _table_of(ordered, list(dict.fromkeys([*base.table.column_names, *added_columns]))),
        )
        return _Batch(self.base, rows)


def _table_of(rows: Sequence[_Row], columns: Sequence[str]) -> pa.Table:
    from simcluster.tables.arrow import table_of

    return table_of(columns, ([row.cells.get(name, "") for row in rows] for name in columns))
