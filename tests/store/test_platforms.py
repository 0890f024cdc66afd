"""Trouble that lies in the machine, and not in the index."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import PureWindowsPath

import pytest

from simcluster import Index, Item, StoreError
from simcluster.store import journal
from simcluster.store.files import Draft


def test_a_reader_who_may_not_write_gets_past_a_killed_writer(folder, tmp_path, monkeypatch):
    Index.open(folder).add(Item("n1", "Frozen Peas"))
    with closing(sqlite3.connect(folder / journal.NAME)) as writer:
        writer.execute("PRAGMA cache_size = 1")  # so that half of the write reaches the file
        writer.executemany("INSERT INTO changes VALUES (9, ?, '')", [["x" * 5000]] * 100)
        killed = shutil.copytree(folder, tmp_path / "killed")
    connect = journal.connect
    monkeypatch.setattr(
        journal,
        "connect",
        lambda file, mode, timeout: connect(file, "ro" if killed in file.parents else mode, timeout),
    )
    index = Index.open(killed)
    assert (len(index), index.get("n1").title) == (13, "Frozen Peas")
    assert (killed / f"{journal.NAME}-journal").exists()


@contextmanager
def only_free_descriptors(spare):
    resource = pytest.importorskip("resource")
    limits, held = resource.getrlimit(resource.RLIMIT_NOFILE), []
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        with pytest.raises(OSError, match="open files"):  # noqa: PT012
            while True:
                held.append(os.open(os.devnull, os.O_RDONLY))
        for _ in range(min(spare, len(held))):
            os.close(held.pop())
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        for descriptor in held:
            os.close(descriptor)


@pytest.mark.parametrize("spare", [0, 1, 2, 3, 5, 8])
def test_running_out_of_descriptors_is_not_called_damage(folder, spare):
    Index.open(folder).query("juice")  # imports need descriptors too
    with only_free_descriptors(spare), pytest.raises(StoreError, match="no sign of damage") as raised:
        Index.open(folder).query("juice")
    assert "replace" not in str(raised.value)


def test_a_windows_share_is_a_path_and_not_a_host():
    uri = journal.uri_of(PureWindowsPath(r"\\server\share\a b\journal.sqlite"))
    assert uri == "file:////server/share/a%20b/journal.sqlite"
    assert journal.uri_of(PureWindowsPath(r"C:\a\journal.sqlite")) == "file:///C:/a/journal.sqlite"


def test_a_write_asks_the_drive_to_flush(folder):
    with journal.transaction(folder, write=True) as writer:
        assert writer._database.execute("PRAGMA fullfsync").fetchone() == (1,)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_path_that_libraries_cannot_spell_is_read(folder):
    """FAISS refuses this name on Linux as it refuses any outside ASCII on Windows."""
    index = Index.open(folder.rename(folder.with_name(os.fsdecode(b"caf\xe9"))))
    assert index.query("grape juice", method="glove", k=1)[0].id == "p3"
    assert index.get("p3").columns["title"] == "Grape Juice"


def test_a_killed_builds_hidden_folder_is_deleted_but_no_other(tmp_path):
    killed, running = Draft(tmp_path, ".x[1].building-"), Draft(tmp_path, ".x[1].building-")
    (killed.path / "index").mkdir()
    killed.release()
    (tmp_path / ".x[1].20270104").mkdir()
    Index.build(["Tea"]).save(tmp_path / "x[1]")
    assert {path.name for path in tmp_path.iterdir()} == {"x[1]", ".x[1].20270104", running.path.name}
