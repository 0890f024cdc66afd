"""The SQLite file that holds all that changes: later writes, decisions, and which arrays are current."""

import json
import re
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple

from xxhash import xxh3_64_hexdigest

from simcluster.errors import StoreError
from simcluster.store.faults import DamageError, damaged, reading_from, unreadable
from simcluster.store.records import Change, Decision, Edit

NAME = "journal.sqlite"

_LOCK_SECONDS = 120  # how long one process waits for another's write
_DURABLE = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;"  # macOS needs the second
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
_FORMAT_2 = (
    "CREATE TABLE IF NOT EXISTS kept (revision INT, key TEXT PRIMARY KEY, json TEXT, xxh3 TEXT)",
    "CREATE TABLE IF NOT EXISTS derived (name TEXT PRIMARY KEY, folder TEXT)",
    "PRAGMA user_version = 2",
)


class State(NamedTuple):
    generation: str  # the folder of the current arrays
    clustering: str  # the folder of the saved clustering, or ""
    revision: int  # goes up with every edit
    pending: int  # how many changes there are
    later_writes: int
    last_number: int


def connect(file: Path, mode: Literal["ro", "rw", "rwc"], timeout: float) -> sqlite3.Connection:
    uri = f"{uri_of(file.absolute())}?mode={mode}"
    return sqlite3.connect(uri, timeout=timeout, isolation_level=None, check_same_thread=False, uri=True)


def uri_of(file: PurePath) -> str:
    """SQLite refuses a host in a URI, so a Windows share's server goes into the path."""
    return re.sub("^file://(?!/)", "file:////", file.as_uri())


def create(folder: Path) -> None:
    with closing(connect(folder / NAME, "rwc", _LOCK_SECONDS)) as database:
        database.executescript(_DURABLE + _SCHEMA)


@contextmanager
def transaction(folder: Path, *, write: bool = False) -> Iterator["Journal"]:
    """One whole state of the journal. Writers take turns, and a write is on disk when the block ends.

    SQLite's rollback mode is used, not WAL, which cannot be read on a read-only disk.
    """
    try:
        with ExitStack() as stack:
            database = stack.enter_context(closing(connect(folder / NAME, "rw", _LOCK_SECONDS)))
            try:
                journal = Journal(database, folder, write)
            except sqlite3.OperationalError as error:
                if write or _code(error) != "SQLITE_READONLY_ROLLBACK":
                    raise
                database = stack.enter_context(_recovered_copy(folder))
                journal = Journal(database, folder, write)
            yield journal
            database.execute("COMMIT")
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if _code(error).startswith("SQLITE_BUSY"):
            raise StoreError(f"Another process has kept {folder} locked for too long. Try again.") from error
        fault = unreadable(folder / NAME, folder, error)
        if write and not isinstance(fault, DamageError):
            raise StoreError(f"Cannot write to {folder}: {error}. The index is as it was.") from error
        raise fault from error


def _code(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "")


@contextmanager
def _recovered_copy(folder: Path) -> Iterator[sqlite3.Connection]:
    """A killed writer has left half a write, which this user may not undo. It is undone in a copy."""
    import tempfile

    undo = f"{NAME}-journal"
    with reading_from(folder), tempfile.TemporaryDirectory() as scratch:
        for name in undo, NAME:
            shutil.copyfile(folder / name, Path(scratch, name))
        if Path(scratch, undo).read_bytes() != (folder / undo).read_bytes():
            raise StoreError(f"Another process wrote to {folder} while it was read. Try again.")
        with closing(connect(Path(scratch, NAME), "rw", _LOCK_SECONDS)) as database:
            yield database


class Journal:
    """An open transaction. One that writes first adds the tables that format 1 lacks."""

    def __init__(self, database: sqlite3.Connection, folder: Path, write: bool) -> None:
        self._database = database
        self._folder = folder
        database.executescript(f"{_DURABLE} BEGIN IMMEDIATE" if write else "BEGIN")
        self._is_format_1 = database.execute("PRAGMA user_version").fetchone() == (0,)
        if write and self._is_format_1:
            for statement in _FORMAT_2:
                database.execute(statement)
            self._is_format_1 = False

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

        changes = [Change(*self._parse(*row)) for row in later("changes", "change", "xxh3")]
        kept = () if self._is_format_1 else later("kept", "key", "json", "xxh3")
        values = {key: self._parse(*row) for key, *row in kept}
        decisions = [
            Decision._make((*map(str, pair), None if same is None else bool(same)))
            for *pair, same in later("decisions", *Decision._fields)
        ]
        state = self.state()
        if revision == 0 and len(changes) != state.pending:
            raise damaged(self._folder, f"{NAME} holds {len(changes):,} changes, not {state.pending:,}")
        return Edit(changes, decisions, state.last_number, values)

    def _parse(self, text: object, checksum: object) -> Any:
        if not isinstance(text, str) or xxh3_64_hexdigest(text.encode()) != checksum:
            raise damaged(self._folder, f"a row in {NAME} has been changed")
        return json.loads(text)

    def append(self, edit: Edit) -> None:
        state = self.state()
        revision = state.revision + 1
        texts = map(json.JSONEncoder(ensure_ascii=False).encode, edit.changes)
        changes = ((revision, text, xxh3_64_hexdigest(text.encode())) for text in texts)
        self._database.executemany("INSERT INTO changes VALUES (?, ?, ?)", changes)
        decisions = ((revision, *decision) for decision in edit.decisions)
        self._database.executemany("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?)", decisions)
        for key, value in edit.values.items():
            text = json.dumps(value)
            row = (revision, key, text, xxh3_64_hexdigest(text.encode()))
            self._database.execute("REPLACE INTO kept VALUES (?, ?, ?, ?)", row)
        if edit.changes:
            self._database.execute("DELETE FROM derived")
        self.update(
            revision=revision,
            pending=state.pending + len(edit.changes),
            later_writes=state.later_writes + len(edit.changes),
            last_number=max(state.last_number, edit.last_number),
        )

    def replace_decisions(self, decisions: Sequence[Decision]) -> None:
        """Only together with `switch`, which makes every reader read the decisions anew."""
        self._database.execute("DELETE FROM decisions")
        self.append(Edit(decisions=decisions))

    def derived(self) -> dict[str, str]:
        """The folders of what was derived from the present rows, by name."""
        return {} if self._is_format_1 else dict(self._database.execute("SELECT name, folder FROM derived"))

    def keep_derived(self, name: str, folder: str) -> None:
        self._database.execute("REPLACE INTO derived VALUES (?, ?)", (name, folder))

    def folders(self) -> set[str]:
        """The folders of arrays that are in use."""
        state = self.state()
        return {state.generation, state.clustering, *self.derived().values()}

    def switch(self, generation: str, revision: int) -> None:
        """Make current the arrays that hold every change up to `revision`."""
        taken_in = self._database.execute("DELETE FROM changes WHERE revision <= ?", (revision,)).rowcount
        self._database.execute("DELETE FROM derived")
        self.update(generation=generation, pending=self.state().pending - taken_in)
