"""What an index keeps beside its rows: values by key and derived arrays. Also pickling."""

import pickle
from typing import NamedTuple

import numpy as np
import pytest

from simcluster import Index, Item
from simcluster.arrays import Array, Strings, load_arrays, save_arrays
from simcluster.store import edits
from simcluster.store import folder as folder_module


class Sizes(NamedTuple):
    rows: Array


@pytest.fixture
def count_rows():
    def count(index):
        def make(catalogue):
            count.calls += 1
            return Sizes(np.array([len(catalogue.rows)]))

        return index._store.derived("sizes", Sizes, make).rows[0]

    count.calls = 0
    return count


def keep(index, **values):
    index._store.write(lambda snapshot: edits.keep(snapshot, values))


def test_padded_records_keep_their_layout_on_disk(tmp_path):
    records = np.ones(3, np.dtype([("flag", "u1"), ("stem", "<u8"), ("gap", "u1")], align=True))
    save_arrays(records, tmp_path / "records")
    loaded = load_arrays(np.ndarray, tmp_path / "records")
    assert (loaded.dtype, loaded.dtype.isalignedstruct, loaded.tolist()) == (
        records.dtype,
        True,
        records.tolist(),
    )


def test_a_catalogue_of_other_titles_has_none_of_the_old_cells():
    catalogue = Index.build([{"title": "Tea", "price": "2"}])._store.catalogue
    other = catalogue.with_titles(Strings.of("ab"), Strings.of(["Jam", "Soap"]))
    assert other.rows.table.to_pydict() == {"title": ["Jam", "Soap"]}


def test_values_survive_compaction_rebuilds_and_copies(cases, folder, tmp_path):
    index, reader = Index.open(folder), Index.open(folder)
    keep(index, grouping={"offers": True}, other=(1, "é"))
    assert reader._store.snapshot().values == {"grouping": {"offers": True}, "other": [1, "é"]}
    index.save(tmp_path / "copy")
    keep(index, other=None)
    index.remove("p1")
    index.compact()
    Index.build(cases / "base.csv").save(folder, replace=True)
    index.save(tmp_path / "copy", replace=True)
    for path in folder, tmp_path / "copy":
        assert Index.open(path)._store.snapshot().values == {"grouping": {"offers": True}, "other": None}


def test_derived_arrays_last_until_the_rows_or_the_code_change(folder, count_rows, monkeypatch):
    assert count_rows(Index.open(folder)) == 12
    Index.open(folder).decide([("p1", "p2", False)])
    assert (count_rows(Index.open(folder)), count_rows.calls) == (12, 1)
    Index.open(folder).remove("p1")
    assert (count_rows(Index.open(folder)), count_rows(Index.open(folder)), count_rows.calls) == (11, 11, 2)
    assert len(list(folder.glob("arrays-*"))) == 2
    monkeypatch.setattr(folder_module, "fingerprint", lambda code: "a later version")
    assert (count_rows(Index.open(folder)), count_rows.calls) == (11, 3)


def test_arrays_derived_from_rows_that_changed_meanwhile_are_not_kept(folder, count_rows):
    def make(catalogue):
        Index.open(folder).remove("p1")
        return Sizes(np.array([len(catalogue.rows)]))

    assert Index.open(folder)._store.derived("sizes", Sizes, make).rows[0] == 12
    assert count_rows(Index.open(folder)) == 11


def test_without_a_writable_folder_they_are_kept_in_memory(folder, count_rows, read_only):
    read_only()
    for index, size in (Index.open(folder), 12), (Index.build(["Tea"]), 1):
        assert count_rows(index) == count_rows(index) == size
    assert count_rows.calls == 2


@pytest.mark.parametrize("in_memory", [True, False])
def test_an_index_and_its_catalogue_can_be_pickled(cases, folder, in_memory):
    index = Index.build(cases / "base.csv") if in_memory else Index.open(folder)
    catalogue = index._store.catalogue
    assert pickle.loads(pickle.dumps(catalogue)).vectors.tolist() == catalogue.vectors.tolist()
    index.add(Item("n1", "Frozen Peas", {"aisle": "cold"}))
    index.decide([("p6", "p7", True)])
    index.cluster(3, save=True)
    hits = list(index.query("peas"))
    copy = pickle.loads(pickle.dumps(index))
    assert list(copy.query("peas")) == hits
    assert copy.info() == index.info()
    assert copy.add(["Fig Jam"]).new == ["new-1"]
