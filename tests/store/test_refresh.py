"""Derived arrays are a cache: after a change to what made them, a stored index equals a fresh one."""

import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simcluster import Index, Item
from simcluster.store import base, fingerprint
from simcluster.vectors import starter


@pytest.fixture
def upgrade(monkeypatch):
    return lambda: monkeypatch.setattr(base, "fingerprint", lambda: "a later version")


def arrays_of(folder):
    return {path.name for path in folder.glob("arrays-*")}


def test_after_a_new_synonym_a_stored_index_equals_a_fresh_one(tmp_path):
    titles = ["Green Zorble Lamp", "Green Quaffle Lamp", "Dish Soap"]
    Index.build(titles).save(tmp_path / "index")
    assert Index.open(tmp_path / "index").dedupe().to_frame()["group_id"].tolist() == ["1", "2", "3"]
    package = shutil.copytree(
        fingerprint._PACKAGE, tmp_path / "simcluster", ignore=shutil.ignore_patterns("*.nb?")
    )
    shutil.copytree(starter.FOLDER, package / "embeddings", dirs_exist_ok=True)
    words = package / "text" / "data" / "vocabulary.toml"
    words.write_bytes(words.read_bytes().replace(b"[synonyms]", b'[synonyms]\nzorble = ["quaffle"]'))
    script = f"""
from simcluster import Index
for index in Index.open("index"), Index.build({titles}):
    print([(hit.id, hit.relation, hit.score) for hit in index.query("Green Zorble Lamp", k=2)])
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    stored, fresh = printed.splitlines()
    assert stored == fresh
    assert stored.count("'same'") == 2


def test_the_fingerprint_covers_the_code_that_derives_the_arrays(cases):
    called = set()

    def note(frame, event, _):
        called.add(Path(frame.f_code.co_filename))

    stages = "tokens", "vectors", "lexicon", "id_lookup", "corpus", "dense"
    first, second = (Index.build(cases / "base.csv")._store.catalogue for _ in range(2))
    base.prepare(first)  # imports and compiles
    sys.setprofile(note)
    try:
        for name in stages:
            getattr(second, name)
    finally:
        sys.setprofile(None)
    covered = [fingerprint._PACKAGE / name for name in (*fingerprint.DERIVING_CODE, "kernels")]
    ours = {path for path in called if path.is_relative_to(fingerprint._PACKAGE)}
    others = {path.name for path in ours if not any(map(path.is_relative_to, covered))}
    assert len(ours) > 10
    assert others <= {"parallel.py", "progress.py", "options.py"}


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
