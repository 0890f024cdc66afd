import os
import subprocess
import sys

import pytest

from simcluster import Baseline, Cleaning, Index, InputError, Item, StoreError


def test_a_saved_index_gives_its_tables_results(cases, folder):
    table, saved = Index.build(cases / "base.csv"), Index.open(folder)
    for method in "hybrid", "glove", "tfidf":
        assert list(saved.query("grape juice", method=method)) == list(
            table.query("grape juice", method=method)
        )
    assert saved.dedupe().to_frame().equals(table.dedupe().to_frame())
    assert saved.cluster(3).to_frame().equals(table.cluster(3).to_frame())


def test_another_process_finds_the_same_hits_and_needs_no_table_library(folder, pristine):
    script = f"""
import sys, simcluster
simcluster.Index.open({str(pristine)!r}).query("cheese")
print({{"pyarrow", "pandas", "sklearn", "gensim"}} & set(sys.modules))
print(list(simcluster.Index.open({str(folder)!r}).query("cheese", k=100)))
"""
    Index.open(folder).add([Item(f"n{number}", "Blue Cheese") for number in range(5)])
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.splitlines() == ["set()", str(list(Index.open(folder).query("cheese", k=100)))]


def test_settings_and_cells_come_back_exactly(tmp_path):
    rows = [
        {"sku": "007", "name": "Acme Tea 20 bags", "price": "7.50"},
        {"sku": "א/b", "name": "", "price": "NA"},
    ]
    built = Index.build(rows, seed=3, cleaning=Cleaning(drop=("numbers",)), baseline=Baseline(ngrams=(1, 2)))
    built.save(tmp_path / "ünï #?%" / "x")
    opened = Index.open(tmp_path / "ünï #?%" / "x")
    assert opened.settings == built.settings
    assert [opened.get(row["sku"]).columns for row in rows] == rows


def test_an_index_refits_after_its_vector_file_is_gone(cases, tmp_path):
    vectors = tmp_path / "words.txt"
    vectors.write_text("juice 1 0 0\ncheese 0 1 0\ndetergent 0 0 1\nbrie 0.1 1 0\n")
    Index.build(cases / "base.csv", vectors=vectors, fit=False).save(tmp_path / "x")
    vectors.unlink()
    index = Index.open(tmp_path / "x")
    index.add(Item("n1", "Brie"))
    index.compact()
    assert [hit.id for hit in index.query("brie", method="glove", k=1)] == ["n1"]


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_what_is_not_an_index_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text('{"format": 1}')
    for target in tmp_path, tmp_path / name:
        with pytest.raises(StoreError, match="not an index"):
            Index.build(["Tea"]).save(target, replace=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, '{"format": 1}')]


def test_a_failed_build_leaves_nothing(tmp_path):
    with pytest.raises(InputError):
        Index.build(["Tea"], vectors=tmp_path / "missing.txt").save(tmp_path / "x")
    assert not list(tmp_path.iterdir())


def test_an_empty_folder_is_filled(tmp_path):
    Index.build(["Tea"]).save(tmp_path)
    assert Index.open(tmp_path).get("1").title == "Tea"


def test_a_rebuild_spares_later_writes_unless_told(cases, folder, tmp_path):
    live = Index.open(folder)
    live.add([Item("n1", "Frozen Peas"), Item("n2", "Fig Jam")])
    live.remove("p1")
    live.compact()
    live.save(tmp_path / "backup")
    for path in folder, tmp_path / "backup":
        with pytest.raises(StoreError, match=r"3 later writes.*replace"):
            Index.build(cases / "base.csv").save(path)
    assert "n1" in live
    Index.build(cases / "base.csv").save(folder, replace=True)
    assert ("n1" in live, "p1" in live, live.info().later_writes) == (False, True, 0)


def test_a_saved_clustering_outlives_refits_but_not_new_cleaning(cases, folder):
    index = Index.open(folder)
    with pytest.raises(InputError, match="save"):
        index.assign(["Mango Juice"])
    juices = index.cluster(3, save=True).labels[0]
    index.remove(["p1", "p2", "p3", "p4"])
    index.compact()
    Index.build(["Hammer"]).save(folder, replace=True)
    assert Index.open(folder).assign(["Mango Juice"]).labels.tolist() == [juices]
    Index.build(["Hammer"], cleaning=Cleaning(drop=("numbers",))).save(folder)
    assert not index.info().saved_clustering
