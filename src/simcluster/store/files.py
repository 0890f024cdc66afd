"""Folders of files that never change: sealed with checksums, and leased while in use."""

import json
import os
import re
import secrets
import shutil
import sqlite3
import sys
import weakref
from collections.abc import Container
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from xxhash import xxh3_64, xxh3_64_hexdigest

from simcluster.arrays import load_arrays
from simcluster.store.faults import damaged, reading_from, unreadable
from simcluster.store.journal import connect

T = TypeVar("T")

_NAME = re.compile(r"arrays-[0-9a-f]{12}")
_CONTENTS = "contents.json"
# An empty SQLite database, used for its shared and exclusive locks, which end with their process.
_LEASE = "lease"
# A larger file is summed only if its modification time has changed, so that opening stays quick.
_ALWAYS_SUMMED_BYTES = 8 << 20


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on disk."""
    if path.is_dir() and os.name == "nt":
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # there, fsync stops at the drive's own cache
            import fcntl

            with suppress(OSError):  # network disks lack it
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def sum_file(path: Path) -> str:
    checksum = xxh3_64()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 18):
            checksum.update(block)
    return checksum.hexdigest()


def _sum_json(value: object) -> str:
    return xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())


class Leased:
    """A folder that `sweep` leaves alone while this object lives. Make it inside a journal transaction."""

    def __init__(self, path: Path) -> None:
        self.path = path
        lease = connect(path / _LEASE, "ro", timeout=5)
        self.release = weakref.finalize(self, lease.close)
        lease.executescript("BEGIN; PRAGMA schema_version")


class Draft(Leased):
    """A new folder, to fill and then seal."""

    def __init__(self, parent: Path, prefix: str = "arrays-") -> None:
        path = parent / f"{prefix}{secrets.token_hex(6)}"
        path.mkdir(parents=True)
        (path / _LEASE).touch()
        super().__init__(path)

    def seal(self, **about: Any) -> None:
        """List the files, with any facts about them, and wait until all is on disk."""
        files = {}
        for path in sorted(self.path.rglob("*")):
            if path.name != _LEASE:  # closing a file would drop this process's lock on it
                sync(path)
                if path.is_file():
                    stat, name = path.stat(), path.relative_to(self.path).as_posix()
                    files[name] = {"bytes": stat.st_size, "time": stat.st_mtime_ns, "xxh3": sum_file(path)}
        contents = {"about": about, "files": files}
        (self.path / _CONTENTS).write_text(json.dumps(contents | {"xxh3": _sum_json(contents)}, indent=1))
        for path in self.path / _CONTENTS, self.path, self.path.parent:
            sync(path)


class Sealed(Leased):
    """A finished folder. Kernels check no bounds, so every file is checked before it is mapped."""

    def __init__(self, index: Path, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise damaged(index, "it names no arrays, so its build may have been cut short")
        file = index / name / _LEASE
        try:
            super().__init__(index / name)
            file = self.path / _CONTENTS
            contents = json.loads(file.read_bytes())
        except (OSError, sqlite3.Error, ValueError, RecursionError) as error:
            raise unreadable(file, index, error) from error
        if not isinstance(contents, dict) or contents.pop("xxh3", None) != _sum_json(contents):
            raise damaged(index, f"{name}/{_CONTENTS} has been changed")
        self.about: dict[str, Any] = contents["about"]
        self._files: dict[str, dict[str, Any]] = contents["files"]

    @property
    def bytes(self) -> int:
        return sum(sealed["bytes"] for sealed in self._files.values())

    def check(self, part: str = "", *, fully: bool = False) -> Path:
        """Check the files whose names start with `part`, and return that path."""
        for name, sealed in self._files.items():
            try:
                if name.startswith(part) and (fault := _fault(self.path / name, sealed, fully)):
                    raise damaged(self.path.parent, f"{self.path.name}/{name} {fault}")
            except OSError as error:
                raise unreadable(self.path / name, self.path.parent, error) from error
        return self.path / part

    def load(self, kind: type[T], part: str) -> T:
        """Check and map what `save_arrays` wrote."""
        with reading_from(self.path.parent):
            return load_arrays(kind, self.check(part))


def _fault(path: Path, sealed: dict[str, Any], fully: bool) -> str:
    stat = path.stat()
    if stat.st_size != sealed["bytes"]:
        return f"has {stat.st_size:,} bytes, not {sealed['bytes']:,}"
    trusted = not fully and stat.st_size > _ALWAYS_SUMMED_BYTES and stat.st_mtime_ns == sealed["time"]
    return "" if trusted or sum_file(path) == sealed["xxh3"] else "has been changed"


def sweep(index: Path, current: Container[str]) -> None:
    """Delete the folders that are neither current nor leased. Call it inside a write transaction."""
    for path in index.iterdir():
        if _NAME.fullmatch(path.name) and path.name not in current:
            delete_unless_leased(path)


def delete_unless_leased(path: Path) -> None:
    with suppress(sqlite3.Error):
        with closing(connect(path / _LEASE, "rwc", timeout=0)) as lease:
            lease.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        shutil.rmtree(path, ignore_errors=True)
