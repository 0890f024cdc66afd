"""Saving an index to a folder, whole or not at all."""

from __future__ import annotations

import glob
import logging
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from simcluster.errors import StoreError
from simcluster.options import Settings
from simcluster.store import journal, manifest
from simcluster.store.base import open_base, prepare, settings_of, write_base
from simcluster.store.carry import carry
from simcluster.store.faults import DamageError, writing_to
from simcluster.store.files import Draft, Sealed, delete_unless_leased, sync
from simcluster.store.folder import Folder, drafting, write_clustering
from simcluster.store.items import Items
from simcluster.store.journal import State
from simcluster.store.memory import Memory
from simcluster.store.records import Decision, Edit
from simcluster.store.snapshot import Snapshot
from simcluster.tables.wording import counted

log = logging.getLogger("simcluster")


class _Copy(NamedTuple):
    snapshot: Snapshot
    clustering: object
    later_writes: int  # in a copy of a folder, they still need protecting from a rebuild


def publish(store: Memory | Folder, clustering: object, path: Path, *, replace: bool) -> None:
    source = _Copy(store.snapshot(), clustering, store.later_writes if store.path else 0)
    with writing_to(path):
        if store.path and path.exists() and path.samefile(store.path):
            store.compact()  # its writes are all there already
        elif manifest.is_index(path):
            _overwrite(source, path, replace)
        elif not path.exists():
            _create_beside(source, path)
        elif path.is_dir() and not any(path.iterdir()):  # may be a mount point, which cannot be renamed over
            _create(source, path)
        else:
            raise StoreError(f"{path} exists and is not an index, so it is left alone. Choose another name.")


def _create_beside(source: _Copy, path: Path) -> None:
    """Build in a hidden folder and rename. One that a killed build has left is deleted."""
    prepare(source.snapshot.catalogue)
    prefix = f".{path.name}.building-"
    for left_over in path.parent.glob(glob.escape(prefix) + "[0-9a-f]" * 12):
        delete_unless_leased(left_over)
    hidden = Draft(path.parent, prefix)
    try:
        (built := hidden.path / "index").mkdir()
        _create(source, built)
        built.rename(path)
        sync(path.parent)
    finally:
        hidden.release()
        shutil.rmtree(hidden.path, ignore_errors=True)


def _create(source: _Copy, path: Path) -> None:
    manifest.write(path)
    journal.create(path)
    _fill(source, path, replace=False)


def _overwrite(source: _Copy, path: Path, replace: bool) -> None:
    try:
        with journal.transaction(path) as reader:
            state = reader.state()
            reader.since(0)
    except DamageError:
        if not replace:
            raise
        _check_or_mend_manifest(path, replace)
        prepare(source.snapshot.catalogue)  # whatever can fail on bad input does so first
        (path / journal.NAME).touch()
        (path / journal.NAME).replace(path / f"{journal.NAME}.damaged")  # its rows may yet be rescued
        journal.create(path)
    else:
        _check_or_mend_manifest(path, replace)
        _protect_later_writes(state, path, replace)
    _fill(source, path, replace)


def _check_or_mend_manifest(path: Path, replace: bool) -> None:
    try:
        manifest.check(path)
    except DamageError:
        if not replace:
            raise
        manifest.write(path)


def _protect_later_writes(state: State, path: Path, replace: bool) -> None:
    if state.later_writes and not replace:
        raise StoreError(
            f"{path} holds {counted(state.later_writes, 'later write')} (rows added, "
            "updated or removed since it was built). To discard them, pass --replace."
        )


def _fill(source: _Copy, path: Path, replace: bool) -> None:
    snapshot, clustering, later_writes = source
    settings = snapshot.items.base.settings
    prepare(snapshot.catalogue)
    with ExitStack() as drafts:
        generation = drafts.enter_context(drafting(path))
        write_base(generation, snapshot.catalogue)
        if clustering:
            clustered = drafts.enter_context(drafting(path))
            write_clustering(clustered, clustering, settings)
        with journal.transaction(path, write=True) as writer:
            state = writer.state()
            _protect_later_writes(state, path, replace)  # some may have come in during the build
            manifest.write(path)
            writer.replace_decisions(_carried(path, state, writer.since(0), snapshot))
            writer.append(Edit(values=snapshot.values))
            writer.switch(generation.path.name, state.revision)
            writer.update(
                later_writes=later_writes,
                last_number=snapshot.last_number,
                clustering=clustered.path.name
                if clustering
                else _still_valid(path, state.clustering, settings),
            )


def _carried(path: Path, state: State, written: Edit, new: Snapshot) -> list[Decision]:
    if written.decisions:
        with suppress(DamageError):
            old = Items(open_base(Sealed(path, state.generation))).after(written.changes)
            return carry(written.decisions, old, new)
    return carry(written.decisions, None, new)


def _still_valid(path: Path, clustering: str, settings: Settings) -> str:
    """A saved clustering has its own vectors, so it outlives a rebuild that reads titles the same way."""
    if clustering:
        with suppress(DamageError):
            earlier = settings_of(**Sealed(path, clustering).about["settings"])
            if (earlier.cleaning, earlier.baseline) == (settings.cleaning, settings.baseline):
                return clustering
        log.warning(
            "The saved clustering does not fit the new index, and is dropped. Run cluster --save again."
        )
    return ""
