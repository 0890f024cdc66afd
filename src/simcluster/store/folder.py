"""An index in a folder, which many threads and processes may read and write at once."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from simcluster.arrays import save_arrays
from simcluster.catalogue import Catalogue
from simcluster.errors import SimclusterError, StoreError
from simcluster.options import Settings
from simcluster.store import journal, manifest
from simcluster.store.base import StoredCatalogue, open_base, prepare, write_base
from simcluster.store.edits import Plan
from simcluster.store.faults import DamageError, writing_to
from simcluster.store.files import Draft, Sealed, sweep
from simcluster.store.fingerprint import ALL_CODE, fingerprint
from simcluster.store.items import Items
from simcluster.store.journal import Journal, State
from simcluster.store.snapshot import Snapshot
from simcluster.store.store import Store, T

log = logging.getLogger("simcluster")


class _View(NamedTuple):
    state: State
    snapshot: Snapshot
    files: Sealed


class Folder(Store):
    """`when_due` replaces the compaction that a write otherwise runs before it returns.

    Without `refresh`, arrays that another version made stay as they are. That suits a look at the settings.
    """

    def __init__(
        self, path: Path, when_due: Callable[[], None] | None = None, *, refresh: bool = True
    ) -> None:
        manifest.check(path)
        self.path = path.absolute()
        self._when_due = when_due
        self._journal_file = os.fspath(self.path / journal.NAME)
        self._reading, self._writing = threading.Lock(), threading.Lock()
        self._view: _View | None = None
        self._settled_stamp: tuple[int, int] | None = None
        # Only on opening, or two versions that run at once would rebuild the arrays in turn without end.
        if not isinstance(self.snapshot().items.base, StoredCatalogue) and refresh:
            self._refresh()

    @property
    def later_writes(self) -> int:
        return self._current().state.later_writes

    @property
    def has_clustering(self) -> bool:
        return bool(self._current().state.clustering)

    @property
    def clustering_name(self) -> str:
        """Changes whenever a clustering is saved; "" if there is none."""
        return self._current().state.clustering

    @property
    def bytes(self) -> int:
        """The size of the current arrays."""
        return self._current().files.bytes

    def snapshot(self) -> Snapshot:
        return self._current().snapshot

    def quick_snapshot(self) -> Snapshot | None:
        """The same, if one `stat` shows that nothing has been written. It never waits."""
        unchanged = self._settled_stamp == self._stamp() != (0, 0)
        return self._view.snapshot if unchanged and self._view else None

    def check(self) -> None:
        """Compare every array with its checksum."""
        self._current().files.check(fully=True)

    def write(self, plan: Plan[T]) -> T:
        """Plan an edit against the latest state and commit it, with no other writer in between."""
        with self._writing, journal.transaction(self.path, write=True) as writer:
            with self._reading:
                snapshot = self._catch_up(writer).snapshot
            sweep(self.path, writer.folders())
            edit, outcome = plan(snapshot)
            if edit.changes or edit.decisions or edit.values:
                writer.append(edit)
            due = snapshot.items.compaction_is_due(len(edit.changes))
        del snapshot  # it leases the arrays that a compaction retires
        if due:
            try:
                (self._when_due or self.compact)()
            except SimclusterError as error:
                log.warning("The change is saved, but compaction has to wait. %s", error)
        return outcome

    def compact(self) -> None:
        """Fit new arrays to the present rows. Meanwhile others go on reading and writing."""
        if pending := self.snapshot().items.pending:
            self._rebuild(f"Compacting the index, to take in {pending:,} changes.")

    def _refresh(self) -> None:
        outdated = f"Another version of simcluster made the search arrays of {self.path}."
        try:
            self._rebuild(f"{outdated} Rebuilding them from its rows. This happens once.")
        except DamageError:
            raise
        except StoreError as error:
            log.warning("%s They are rebuilt in memory on each run. %s", outdated, error)

    def _rebuild(self, note: str) -> None:
        with writing_to(self.path), drafting(self.path) as draft:
            log.info("%s", note)
            state, snapshot, _ = self._current()
            whole = snapshot.items.whole
            prepare(whole)
            write_base(draft, whole)
            del snapshot, whole, _  # they lease the arrays that are retired now
            with journal.transaction(self.path, write=True) as writer:
                if writer.state().generation == state.generation:  # or else another process was first
                    manifest.write(self.path)
                    writer.switch(draft.path.name, state.revision)
            self._current()

    def clustering(self, kind: type[T]) -> T | None:
        with journal.transaction(self.path) as reader:
            if not (name := reader.state().clustering):
                return None
            files = Sealed(self.path, name)
        return files.load(kind, "model")

    def keep_clustering(self, model: object) -> None:
        with writing_to(self.path), drafting(self.path) as draft:
            write_clustering(draft, model, self.snapshot().items.base.settings)
            with journal.transaction(self.path, write=True) as writer:
                writer.update(clustering=draft.path.name)

    def _derive(self, items: Items, name: str, kind: type[T], make: Callable[[Catalogue], T]) -> T:
        with suppress(DamageError), journal.transaction(self.path) as reader:
            if self._holds(items, reader) and (folder := reader.derived().get(name)):
                files = Sealed(self.path, folder)
                if files.about["fingerprint"] == fingerprint(ALL_CODE):
                    return files.load(kind, "arrays")
        made = make(items.whole)
        # It is only a cache, so a read-only folder or a full disk costs time and nothing else.
        with suppress(StoreError), writing_to(self.path), drafting(self.path) as draft:
            save_arrays(made, draft.path / "arrays")
            draft.seal(fingerprint=fingerprint(ALL_CODE))
            with journal.transaction(self.path, write=True) as writer:
                if self._holds(items, writer):
                    writer.keep_derived(name, draft.path.name)
        return made

    def _holds(self, items: Items, reader: Journal) -> bool:
        """Whether these are the present rows, in arrays that this version made."""
        state, base = reader.state(), items.base
        current = isinstance(base, StoredCatalogue) and base.files.path.name == state.generation
        return current and items.pending == state.pending

    def __reduce__(self) -> tuple[Any, ...]:
        return Folder, (self.path,)

    def _stamp(self) -> tuple[int, int]:
        try:
            stat = os.stat(self._journal_file)  # noqa: PTH116 (on the path of every query)
        except OSError:
            return 0, 0
        return stat.st_ino, stat.st_mtime_ns

    def _current(self) -> _View:
        if self.quick_snapshot() and self._view:
            return self._view
        with self._reading:
            now, stamp = time.time_ns(), self._stamp()
            with journal.transaction(self.path) as reader:
                view = self._catch_up(reader)
            self._settled_stamp = stamp if _is_settled(stamp[1], now) else None
            return view

    def _catch_up(self, reader: Journal) -> _View:
        state, view = reader.state(), self._view
        if not view or state.generation != view.state.generation or state.revision < view.state.revision:
            manifest.check(self.path)
            files = Sealed(self.path, state.generation)
            view = _View(state, Snapshot(Items(open_base(files))).after(reader.since(0)), files)
        elif state != view.state:
            view = _View(state, view.snapshot.after(reader.since(view.state.revision)), view.files)
        self._view = view
        return view


def _is_settled(modified: int, now: int) -> bool:
    """Whether the next write is sure to change a file's time. Some disks count only whole seconds."""
    return now - modified > (50_000_000 if modified % 1_000_000_000 else 2_000_000_000)


def write_clustering(draft: Draft, model: object, settings: Settings) -> None:
    save_arrays(model, draft.path / "model")
    draft.seal(settings=asdict(settings))


@contextmanager
def drafting(index: Path) -> Iterator[Draft]:
    """A new folder of arrays. Afterwards it is deleted, or else the one whose place it has taken."""
    with journal.transaction(index, write=True):
        draft = Draft(index)
    try:
        yield draft
    finally:
        draft.release()
        with suppress(StoreError), journal.transaction(index, write=True) as writer:
            sweep(index, writer.folders())
