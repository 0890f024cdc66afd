"""The half of `Index` that holds the rows: reading them, changing them and saving them."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcluster.errors import InputError, StoreError
from simcluster.options import NO_COLUMN, RolePairs, Settings, overruled, spell
from simcluster.store import edits
from simcluster.store.folder import Folder
from simcluster.store.manifest import is_index
from simcluster.store.memory import Memory
from simcluster.store.records import Added, Info, Item

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from pandas import DataFrame

    from simcluster.catalogue import Catalogue
    from simcluster.jobs.cluster import ClusterModel
    from simcluster.store.items import Items
    from simcluster.tables.pairs import Judged
    from simcluster.tables.rows import Rows

    Id = str | int
    File = str | PathLike[str]
    Table = File | DataFrame | Sequence[str]
    Columns = str | Sequence[str] | None
    Verdicts = File | DataFrame | list[Path] | list[str] | list[DataFrame] | Iterable[tuple[Id, Id, bool]]

log = logging.getLogger("simcluster")


class EditableIndex:
    # The choices that `Index.open` was given.
    _roles: RolePairs = ()
    _titles_only: bool | None = None

    def __init__(self, store: Memory | Folder) -> None:
        """Use `Index.build` or `Index.open`."""
        if not isinstance(store, Memory | Folder):
            raise InputError("Make an index with Index.build(table) or Index.open(folder).")
        self._store = store

    def save(self, path: File, *, replace: bool = False) -> None:
        """Write a copy to a folder, whole or not at all.

        An index that is there already keeps its decisions. If rows were added to it or removed since it
        was built, it is overwritten only with `replace`. A folder that is no index never is.
        """
        from simcluster.store.publish import publish

        self._warn_of_changes(Path(path))
        publish(self._store, self._clustering(), Path(path), replace=replace)

    def add(
        self,
        source: Table | Item | Sequence[Item],
        *,
        text: Columns = None,
        id: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
    ) -> Added:
        """Add rows, or update those whose ids are known. Rows without ids get fresh ones."""
        if isinstance(source, Item):
            source = [source]
        if isinstance(source, list | tuple) and all(isinstance(each, Item) for each in source):
            rows = source
        else:
            from simcluster.store.incoming import read_incoming

            rows = read_incoming(source, self._items, text, id, encoding, delimiter, sheet)
        return self._store.write(lambda snapshot: edits.upsert(snapshot, rows))

    def remove(self, ids: Id | Iterable[Id]) -> int:
        """Remove items and return how many. If any id is unknown, nothing is removed."""
        listed = list(map(as_id, ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]))
        return self._store.write(lambda snapshot: edits.remove(snapshot, listed))

    def get(self, id: Id) -> Item:
        """The item with this id, or an `UnknownIdError`."""
        return self._items.item(as_id(id))

    def decide(self, decisions: Verdicts) -> int:
        """Keep (id, id, same) verdicts, which `dedupe` then always follows. Returns how many."""
        verdicts = read_verdicts(decisions)
        return self._store.write(lambda snapshot: edits.decide(snapshot, verdicts))

    def undecide(self, left_id: Id, right_id: Id) -> None:
        """Take back the verdict on two items, if there is one."""
        self._store.write(lambda snapshot: edits.undecide(snapshot, str(left_id), str(right_id)))

    def compact(self) -> None:
        """Refit the index to its present rows. `add` and `remove` do so themselves when it is due."""
        self._store.compact()

    def info(self) -> Info:
        """Describe the index. A folder's files are all checked for damage."""
        from simcluster.store.info import describe

        self._store.check()
        return describe(self._store)

    def word_vectors(self) -> KeyedVectors:
        """The word vectors, as fitted to this catalogue, for gensim."""
        return self._store.catalogue.encoder.to_keyed_vectors()

    @property
    def settings(self) -> Settings:
        """How the index was built."""
        return self._items.base.settings

    @property
    def roles(self) -> dict[str, list[str]]:
        """The columns that count as evidence, by role."""
        from simcluster.tables.roles import find_roles

        catalogue = self._catalogue
        settings = catalogue.settings
        return (
            {}
            if settings.titles_only
            else find_roles(catalogue.rows, settings.roles, settings.reserved).as_dict()
        )

    @property
    def columns(self) -> list[str]:
        return self._items.columns

    @property
    def text_columns(self) -> tuple[str, ...]:
        return self._items.base.rows.text_columns

    @property
    def id_column(self) -> str | None:
        return self._items.base.rows.id_column

    @property
    def _items(self) -> Items:
        return self._store.items

    @property
    def _catalogue(self) -> Catalogue:
        return self._as_opened(self._store.catalogue)

    def _as_opened(self, catalogue: Catalogue) -> Catalogue:
        if not self._roles and self._titles_only is None:
            return catalogue
        # A role that is named is meant to be used, also by an index that was built for titles only.
        roles = overruled(catalogue.settings.roles, self._roles)
        view = object.__new__(type(catalogue))  # with the stages that are computed, which `copy` would drop
        settings = replace(catalogue.settings, roles=roles, titles_only=bool(self._titles_only))
        vars(view).update(vars(catalogue), settings=settings)
        return view

    def _warn_of_changes(self, path: Path) -> None:
        """Say which choices of the index that is now in a folder this one does not share."""
        if not is_index(path):
            return
        with suppress(StoreError):  # saving says what is wrong with it
            earlier, now = EditableIndex(Folder(path, refresh=False))._choices(), self._choices()
            if changed := [name for name in now if earlier[name] != now[name]]:
                log.warning(
                    "%s was built with %s. This build has %s.",
                    path,
                    *(", ".join(spell(name, each[name]) for name in changed) for each in (earlier, now)),
                )

    def _choices(self) -> dict[str, Any]:
        return {"text": self.text_columns, "id": self.id_column or NO_COLUMN} | self.settings.flattened()

    def _clustering(self) -> ClusterModel | None:
        if not self._store.has_clustering:
            return None
        from simcluster.jobs.cluster import ClusterModel

        return self._store.clustering(ClusterModel)

    def __len__(self) -> int:
        return self._items.size

    def __contains__(self, id: Id) -> bool:
        return self._items.titles([as_id(id)]) != [None]

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} items in {self._store.path or 'memory'}>"


def read_source(
    source: Table,
    text: Columns,
    id: str | None,
    encoding: str | None,
    delimiter: str | None,
    sheet: str | None,
) -> Rows:
    """The rows of a table, or of an index folder."""
    if isinstance(source, str | PathLike) and is_index(Path(source)):
        return Folder(Path(source)).catalogue.rows
    from simcluster.tables.read import read_rows

    return read_rows(source, text=text, id=id, encoding=encoding, delimiter=delimiter, sheet=sheet)


def as_id(id: Any) -> str:
    """Ids are text, but a DataFrame's whole numbers come back as numbers."""
    return str(id) if isinstance(id, Integral) else id


def read_verdicts(source: Verdicts | None) -> list[Judged]:
    """The verdicts of one table, of a list of triples, or of a list of tables."""
    if source is None:
        return []
    from simcluster.tables.pairs import read_judged

    if isinstance(source, list) and all(
        isinstance(each, str | PathLike) or hasattr(each, "iloc") for each in source
    ):
        return [judged for table in source for judged in read_judged(table)]
    return read_judged(source)
