"""Derived arrays are a cache: after a change to what made them, a stored index equals a fresh one."""

import logging
import shutil
from pathlib import Path

import pytest

from simcluster import Index, Item
from simcluster.store import base, fingerprint


@pytest.fixture
def upgrade(monkeypatch):
    return lambda: monkeypatch.setattr(base, "fingerprint", lambda: "a later version")


def arrays_of(folder):
    return {path.name for path in folder.glob("arrays-*")}


def test_the_arrays_are_rebuilt_once_with_a_note(folder, upgrade, caplog, contents):
    index = Index.open(folder)
    index.add(Item("n1", "Frozen Peas"))
    index.decide([("p6", "p7", True)])
    rows, before = contents(index), arrays_of(folder)
    del index
    upgrade()
    with caplog.at_level(logging.INFO, "simcluster"):
        Index.open(folder)
        rebuilt = arrays_of(folder)
        index = Index.open(folder)
    assert caplog.text.count("Rebuilding them from its rows") == 1
    assert arrays_of(folder) == rebuilt != before
    assert len(rebuilt) == 1
    assert contents(index) == rows
    assert (index.info().later_writes, index.info().decisions) == (1, 1)


def test_a_read_only_index_is_rebuilt_in_memory(folder, upgrade, read_only, caplog):
    Index.open(folder).add(Item("n1", "Frozen Peas"))
    hits, before = list(Index.open(folder).query("frozen peas")), arrays_of(folder)
    for path in folder.glob("arrays-*/corpus.*"):
        path.unlink()
    upgrade()
    read_only()
    assert list(Index.open(folder).query("frozen peas")) == hits
    assert "rebuilt in memory" in caplog.text
    assert arrays_of(folder) == before


def test_a_rebuild_needs_no_vector_file(cases, tmp_path, upgrade):
    vectors = shutil.copy(cases / "08_chain.vec.txt", tmp_path)
    Index.build(cases / "08_chain.csv", vectors=vectors, fit=False).save(tmp_path / "index")
    before = Index.open(tmp_path / "index").word_vectors().vectors.tolist()
    Path(vectors).unlink()
    upgrade()
    assert Index.open(tmp_path / "index").word_vectors().vectors.tolist() == before


def test_two_versions_do_not_rebuild_in_turn(folder, upgrade, monkeypatch):
    running = Index.open(folder)
    upgrade()
    Index.open(folder)
    monkeypatch.undo()
    rebuilt = arrays_of(folder)
    assert running.query("grape juice", k=1)[0].id == "p3"
    assert arrays_of(folder) <= rebuilt


@pytest.mark.parametrize("name", ["text/data/vocabulary.toml", "text/reading.py", "search/postings.py"])
def test_the_fingerprint_follows_content_and_not_times(tmp_path, monkeypatch, name):
    ours = fingerprint.fingerprint()
    copy = shutil.copytree(
        fingerprint._PACKAGE,
        tmp_path / "copy",
        ignore=shutil.ignore_patterns("__pycache__"),
        copy_function=shutil.copy,
    )
    monkeypatch.setattr(fingerprint, "_PACKAGE", copy)
    assert fingerprint.fingerprint.__wrapped__() == ours
    with (copy / name).open("a") as file:
        file.write("changed = 1\n")
    assert fingerprint.fingerprint.__wrapped__() != ours
