import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from simcluster import Index, InputError, Item, UnknownIdError
from simcluster.store import items


def groups(index, **how):
    frame = index.dedupe(**how).to_frame()
    return {id: list(members) for id, members in frame.groupby("group_id")["id"] if len(members) > 1}


@pytest.mark.parametrize("in_memory", [True, False])
def test_updates_step_by_step(cases, folder, in_memory):
    index = Index.build(cases / "base.csv") if in_memory else Index.open(folder)
    for step in json.loads((cases / "17_updates.json").read_text()):
        match step:
            case {"delete": id}:
                index.remove(id)
            case {"upsert": row}:
                index.add(row)
            case {"save_and_reload": True}:
                index.save(folder)
                index = Index.open(folder)
            case {"query": text, "top_id": id}:
                assert next(iter(index.query(text))).id == id
            case {"query": text, "never_id": id}:
                assert id not in [hit.id for hit in index.query(text, k=100)]
            case {"count": count}:
                assert len(index) == count


def test_daily_additions_keep_group_ids(cases, tmp_path):
    Index.build(cases / "18_day1.csv").save(tmp_path / "x")
    index = Index.open(tmp_path / "x")
    assert index.add(cases / "18_day2.csv").new == ["a1", "a2", "a3"]
    index.add(Item("p1", "Rye bread"))
    assert groups(index) == {"p1": ["p1", "p2", "a1"], "a2": ["a2", "a3"]}
    index.compact()
    assert groups(index) == {"p1": ["p1", "p2", "a1"], "a2": ["a2", "a3"]}


def test_a_changed_index_gives_its_tables_results(folder, contents):
    index = Index.open(folder)
    index.add([Item("n1", "Mango Juice"), Item("p5", "Blue Cheese")])
    index.remove("p2")
    table = Index.build([{"id": id, "title": title} for id, title in contents(index)])
    assert index.cluster(3).to_frame().equals(table.cluster(3).to_frame())
    index.compact()
    assert list(index.query("juice")) == list(table.query("juice"))


def test_a_word_that_no_table_knows_is_searchable_at_once(folder):
    index = Index.open(folder)
    index.add(Item("n1", "Zqxwv Blorptastic", {"aisle": "odd"}))
    assert next(iter(index.query("blorptastic"))).id == "n1"
    assert [hit.id for hit in index.query("blorptastic juice", where={"aisle": "odd"})] == ["n1"]


def test_decisions_survive_a_rebuild_until_a_title_changes(cases, tmp_path, caplog):
    Index.build(cases / "30_items.csv").save(tmp_path / "x")
    assert Index.open(tmp_path / "x").decide(cases / "30_decisions.csv") == 2
    Index.build(cases / "30_items.csv").save(tmp_path / "x")
    index = Index.open(tmp_path / "x")
    found = groups(index)
    assert found["p4"] == ["p4", "p5"]
    assert not any({"p1", "p3"} <= set(members) for members in found.values())
    assert "p4" not in groups(index, decisions=[("p5", "p4", False)])

    index.add(Item("p5", "Kidney Beans"))
    assert "p4" not in groups(index)
    assert "p4 and p5" in caplog.text
    assert (index.info().decisions, index.info().stale_decisions) == (1, 1)
    index.undecide("p3", "p1")
    assert groups(index) == {"p1": ["p1", "p2", "p3"]}


def test_a_contradiction_is_refused_but_a_change_of_mind_is_not(folder):
    index = Index.open(folder)
    index.decide([("p1", "p2", True), ("p2", "p3", True)])
    with pytest.raises(InputError):
        index.decide([("p3", "p1", False)])
    index.decide([("p3", "p2", False)])
    assert groups(index) == {"p1": ["p1", "p2"]}


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda index: index.remove(["p1", "nobody"]), "'nobody'"),
        (lambda index: index.decide([("p1", "nobody", True)]), "'nobody'"),
        (lambda index: index.decide([("p1", "p1", False)]), "twice"),
        (lambda index: index.add([Item("a", "Tea"), Item("a", "Jam")]), "twice"),
        (lambda index: index.add([Item("a", "Tea"), Item("", "Jam")]), "empty"),
        (lambda index: index.add([Item("a", "Tea"), Item("b")]), "needs a title"),
        (lambda index: index.add(Item("a", "Tea \ud800")), "half a Unicode"),
        (lambda index: index.add(Item("a", "Tea", {"price": 3})), "must be text"),
        (lambda index: index.add(Item("a", "Tea", dict.fromkeys(map(str, range(300)), ""))), "302 columns"),
        (lambda index: index.add([{"title": "Tea", "number": "x"}]), "takes its ids from"),
    ],
)
def test_a_bad_write_changes_nothing(folder, write, message):
    index = Index.open(folder)
    with pytest.raises(InputError, match=message):
        write(index)
    assert (len(index), index.info().later_writes, index.info().decisions) == (12, 0, 0)


def test_an_update_keeps_the_columns_that_it_leaves_out():
    index = Index.build(
        [{"sku": "a", "name": "Tea", "price": "1.50"}, {"sku": "b", "name": "Jam", "price": "2"}]
    )
    assert index.add([{"id": "a", "title": "Green Tea"}, {"id": "b", "title": "Jam"}]) == ([], ["a"], ["b"])
    index.add([{"SKU": "b", "Price": "3", "description": "Sweet and sticky"}])
    assert index.get("a").columns == {"sku": "a", "name": "Green Tea", "price": "1.50", "description": ""}
    assert index.get("b").columns == {
        "sku": "b",
        "name": "Jam",
        "price": "3",
        "description": "Sweet and sticky",
    }


def test_a_title_of_several_columns_is_changed_through_them():
    index = Index.build([{"id": "a", "brand": "Acme", "name": "Tea"}], text=["brand", "name"])
    index.add(Item("a", columns={"name": "Green Tea"}))
    assert index.get("a").title == "Acme Green Tea"
    with pytest.raises(InputError, match="brand, name"):
        index.add(Item("a", "Jam"))


def test_fresh_ids_are_never_given_twice(folder, tmp_path):
    Index.build(["Tea", "Jam"]).save(tmp_path / "x")
    index = Index.open(tmp_path / "x")
    index.add(Item("4", "Rice"))
    assert index.add(["Soap", "Peas"]).new == ["3", "5"]
    index.remove("5")
    index.compact()
    assert Index.open(tmp_path / "x").add(["Figs"]).new == ["6"]
    assert Index.open(folder).add(["Figs"]).new == ["new-1"]


def test_compaction_comes_when_due_and_spares_a_reader(folder, contents):
    reader = Index.open(folder)._items
    writer = Index.open(folder)
    writer.add([Item(f"n{number}", f"Widget {number}") for number in range(items.COMPACTION_WRITES[0])])
    assert writer.info().pending_writes == 100
    writer.remove("p1")
    assert writer.info().pending_writes == 0
    assert reader.item("p1").columns["title"] == "Apple Juice"
    assert len(list(folder.glob("arrays-*"))) == 2
    del reader
    writer.remove("p2")
    assert len(list(folder.glob("arrays-*"))) == 1


def test_an_emptied_index_can_be_filled_again(folder, contents):
    index = Index.open(folder)
    index.remove([id for id, _ in contents(index)])
    assert not list(index.query("juice"))
    index.compact()
    assert not list(index.query("juice"))
    index.add(Item("a", "Grape Juice"))
    assert [hit.id for hit in index.query("juice")] == ["a"]


def test_random_writes_agree_with_a_dictionary(pristine, contents, monkeypatch):
    monkeypatch.setattr(items, "_RECENT_ROWS", 2)
    ids = st.sampled_from(["p1", "p2", "p12", "a", "b/c", "é", " ", "0"])
    titles = st.sampled_from(["Fig Jam", "Grape Juice", "Zqx Blorp", "Tea 20 bags", "חלב", ""])

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.scratch = tempfile.TemporaryDirectory()
            self.path = shutil.copytree(pristine, Path(self.scratch.name) / "x")
            self.writer, self.reader = Index.open(self.path), Index.open(self.path)
            self.model = dict(contents(self.reader))

        @rule(rows=st.dictionaries(ids, titles, min_size=1, max_size=4))
        def add(self, rows):
            self.writer.add([Item(*row) for row in rows.items()])
            self.model |= rows

        @rule(id=ids)
        def remove(self, id):
            if self.model.pop(id, None) is None:
                with pytest.raises(UnknownIdError):
                    self.writer.remove(id)
            else:
                self.writer.remove(id)

        @precondition(lambda self: self.writer._items.pending > 3)
        @rule()
        def compact(self):
            self.writer.compact()

        @rule()
        def reopen(self):
            self.writer, self.reader = self.reader, Index.open(self.path)

        @invariant()
        def agrees(self):
            assert contents(self.reader) == list(self.model.items())
            assert len(self.reader) == len(self.model)
            for title in "Fig Jam", "Grape Juice", "Zqx Blorp":
                hits = [(hit.id, hit.title) for hit in self.reader.query(title, k=100)]
                assert len(set(hits)) == len(hits)
                assert (
                    {row for row in self.model.items() if row[1] == title} <= set(hits) <= self.model.items()
                )

        def teardown(self):
            self.scratch.cleanup()

    run_state_machine_as_test(Machine, settings=settings(max_examples=8, stateful_step_count=20))
