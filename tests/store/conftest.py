import shutil

import pytest

from simcluster import Index
from simcluster.store import journal


@pytest.fixture(scope="session")
def pristine(cases, tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "base.simidx"
    Index.build(cases / "base.csv").save(path)
    return path


@pytest.fixture
def folder(pristine, tmp_path):
    """A saved index of base.csv that the test may change."""
    return shutil.copytree(pristine, tmp_path / "base.simidx")


@pytest.fixture(scope="session")
def contents():
    """An index's (id, title) pairs, in row order."""

    def listed(index):
        rows = index._items.whole.rows
        return list(zip(rows.ids.to_list(), rows.titles.to_list(), strict=True))

    return listed


@pytest.fixture
def read_only(monkeypatch):
    """Open every journal as SQLite does on a read-only disk. Permissions would not stop root."""
    connect = journal.connect
    return lambda: monkeypatch.setattr(
        journal, "connect", lambda file, _, timeout: connect(file, "ro", timeout)
    )
