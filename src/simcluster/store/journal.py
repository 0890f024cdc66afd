"""The SQLite file that holds all that changes: later writes, decisions, and which arrays are current."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from xxhash import xxh3_64_hexdigest

from simcluster import options
from simcluster.errors import StoreError
from simcluster.store.faults import damaged
from simcluster.store.records import Change, Decision, Edit

NAME = "journal.sqlite"

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE state (
    generation TEXT, clustering TEXT, revision INT, pending INT, later_writes INT, last_number INT
);
INSERT INTO state VALUES ('', '', 0, 0, 0, 0);
CREATE TABLE changes (revision INT, change TEXT, xxh3 TEXT);
CREATE INDEX changes_by_revision ON changes (revision);
CREATE TABLE decisions (
    revision INT, left_id TEXT, right_id TEXT, left_title TEXT, right_title TEXT, same INT,
    PRIMARY KEY (left_id, right_id)
);
CREATE INDEX decisions_by_revision ON decisions (revision);
COMMIT;
"""


class State(NamedTuple):
    generation: str  # the folder of the current arrays
    clustering: str  # the folder of the saved clustering, or ""
    revision: int  # goes up with every edit
    pending: int  # how many changes there are
    later_writes: int
    last_number: int


def connect(file: Path, mode: Literal["ro", "rw", "rwc"], timeout: float) -> sqlite3.Connection:
    uri = f"{file.absolute().as_uri()}?mode={mode}"
    return sqlite3.connect(uri, timeout, isolation_level=None, check_same_thread=False, uri=True)


def create(folder: Path) -> None:
    with closing(connect(folder / NAME, "rwc", options.LOCK_SECONDS)) as database:
        database.executescript(_SCHEMA)


@contextmanager
def transaction(folder: Path, *, write: bool = False) -> Iterator["Journal"]:
    """One whole state of the journal. Writers take turns, and a write is on disk when the block ends.

    SQLite's rollback mode is used, not WAL, which cannot be read on a read-only disk.
    """
    try:
        with closing(connect(folder / NAME, "rw", options.LOCK_SECONDS)) as database:
            if write:
                database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield Journal(database, folder)
            database.execute("COMMIT")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        cause = getattr(error, "sqlite_errorname", "")
        if cause.startswith("SQLITE_BUSY"):
            raise StoreError(f"Another process has kept {folder} locked for too long. Try again.") from error
        if write and cause.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise StoreError(f"Cannot write to {folder}: {error}. The index is as it was.") from error
        raise damaged(folder, f"{NAME} cannot be read: {error}") from error


class Journal:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database = database
        self._folder = folder

    def state(self) -> State:
        rows = self._database.execute(f"SELECT {', '.join(State._fields)} FROM state").fetchall()
        if [tuple(map(type, row)) for row in rows] != [(str, str, int, int, int, int)]:
            raise damaged(self._folder, f"{NAME} names no arrays")
        return State(*rows[0])

    def update(self, **fields: str | int) -> None:
        self._database.execute(
            f"UPDATE state SET {', '.join(f'{name} = :{name}' for name in fields)}", fields
        )

    def since(self, revision: int) -> Edit:
        """What was written after a revision and is not yet in the arrays."""

        def later(table: str, *columns: str) -> sqlite3.Cursor:
            select = f"SELECT {', '.join(columns)} FROM {table} WHERE revision > ? ORDER BY revision, rowid"
            return self._database.execute(select, (revision,))

        changes = []
        for text, checksum in later("changes", "change", "xxh3"):
            if not isinstance(text, str) or xxh3_64_hexdigest(text.encode()) != checksum:
                raise damaged(self._folder, f"a row in {NAME} has been changed")
            changes.append(Change(*json.loads(text)))
        decisions = [
            Decision._make((*map(str, pair), None if same is None else bool(same)))
            for *pair, same in later("decisions", *Decision._fields)
        ]
        state = self.state()
        if revision == 0 and len(changes) != state.pending:
            raise damaged(self._folder, f"{NAME} holds {len(changes):,} changes, not {state.pending:,}")
        return Edit(changes, decisions, state.last_number)

    def append(self, edit: Edit) -> None:
        state = self.state()
        revision = state.revision + 1
        texts = map(json.JSONEncoder(ensure_ascii=False).encode, edit.changes)
        changes = ((revision, text, xxh3_64_hexdigest(text.encode())) for text in texts)
        self._database.executemany("INSERT INTO changes VALUES (?, ?, ?)", changes)
        decisions = ((revision, *decision) for decision in edit.decisions)
        self._database.executemany("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?)", decisions)
        self.update(
            revision=revision,
            pending=state.pending + len(edit.changes),
            later_writes=state.later_writes + len(edit.changes),
            last_number=max(state.last_number, edit.last_number),
        )

    def switch(self, generation: str, revision: int) -> None:
        """Make current the arrays that hold every change up to `revision`."""
        taken_in = self._database.execute("DELETE FROM changes WHERE revision <= ?", (revision,)).rowcount
        self.update(generation=generation, pending=self.state().pending - taken_in)
