"""An index that a release wrote must open, whole, in every later one. Never regenerate these folders."""

import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from simcluster import Index, StoreError
from simcluster.cli.app import create_app

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def format_1(tmp_path):
    return Index.open(shutil.copytree(FIXTURES / "format-1.simidx", tmp_path / "index"))


def test_format_1_keeps_its_rows_and_later_writes(format_1):
    assert len(format_1) == 12
    assert "p1" not in format_1
    assert format_1.get("p2").title == "Orange Juice 1 l"
    assert format_1.get("n/1").columns["price"] == "2.50"


@pytest.mark.parametrize("method", ["hybrid", "glove", "tfidf"])
def test_format_1_is_searched_as_a_new_index_is(format_1, method):
    hits = format_1.query("goat cheese", k=1, method=method)
    assert (hits[0].id, hits[0].relation) == ("p11", "same")
    assert format_1.query("FROZEN PEAS", k=1)[0].id == "n/1"


def test_format_1_keeps_its_decisions_and_clustering(format_1):
    groups = format_1.dedupe().to_frame().set_index("id")["group_id"]
    assert groups["p7"] == "p6"
    assert "cheese" in format_1.assign(["Swiss Cheese"]).to_frame()["cluster_label"][0].lower()


def test_format_1_assigns_as_its_release_did(format_1):
    placed = format_1.assign(
        ["the grapejuice", "Swiss Cheese", "Café crème 1,5 l", "Laundry Detergent"]
    ).to_frame()
    assert placed["cluster"].tolist() == [2, 1, 1, 0]
    assert placed["similarity"].tolist() == pytest.approx([0.9934, 0.9963, 0.8959, 0.9961], abs=2e-4)


def test_format_1_becomes_format_2_unless_it_is_read_only(tmp_path, read_only, monkeypatch):
    path = shutil.copytree(FIXTURES / "format-1.simidx", tmp_path / "index")
    read_only()
    before = Index.open(path).info()
    assert Index.open(path).query("FROZEN PEAS", k=1)[0].id == "n/1"
    monkeypatch.undo()
    after = Index.open(path).info()
    assert (before.format, after.format) == (1, 2)
    for info in before, after:
        assert (info.items, info.later_writes, info.decisions, info.saved_clustering) == (12, 3, 1, True)


def test_format_1_takes_writes_and_a_compaction(format_1):
    format_1.remove("p3")
    format_1.compact()
    assert len(format_1) == 11


def test_format_2_opens_whole(tmp_path):
    index = Index.open(shutil.copytree(FIXTURES / "format-2.simidx", tmp_path / "index"))
    assert (len(index), "p1" in index, index.info().later_writes) == (12, False, 3)
    assert index.get("n/1").columns["price"] == "2.50"
    assert index.query("orange juice 1 l", k=1)[0].id == "p2"
    assert index.settings.roles == (("brand", "maker"),)
    snapshot = index._store.snapshot()
    assert (snapshot.holding, snapshot.stale) == ([("p6", "p7", True), ("p10", "p9", False)], [])
    assert list(snapshot.withdrawn) == [("p3", "p4")]
    assert snapshot.values == {"grouping": {"offers": False, "source": None}}
    placed = index.assign(["Orange Cheese", "the Lemon Juice 1 l", "Dish Detergent"]).to_frame()
    assert placed["cluster_label"].tolist() == ["cheese", "juice", "detergent"]
    assert placed["similarity"].tolist() == pytest.approx([0.9883, 0.9955, 0.9968], abs=2e-4)


def test_a_refused_save_leaves_format_1_as_it_is(tmp_path):
    path = shutil.copytree(FIXTURES / "format-1.simidx", tmp_path / "index")
    before = sorted(path.iterdir()), (path / "manifest.json").read_bytes()
    with pytest.raises(StoreError, match="later writes"):
        Index.build(["Grape Juice"]).save(path)
    assert (sorted(path.iterdir()), (path / "manifest.json").read_bytes()) == before


def test_format_1_is_not_rebuilt_just_before_it_is_replaced(tmp_path, cases):
    path = shutil.copytree(FIXTURES / "format-1.simidx", tmp_path / "index")
    line = ["build-index", str(cases / "base.csv"), "-o", str(path), "--replace"]
    built = CliRunner().invoke(create_app(), line)
    assert built.exit_code == 0
    assert "Rebuilding" not in built.stderr
    assert len(Index.open(path)) == len(Index.build(cases / "base.csv"))
