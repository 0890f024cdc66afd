import doctest
import subprocess
import sys

import pandas as pd
import pytest

import simcluster
from simcluster import Index, InputError, UnknownIdError


@pytest.fixture(scope="module")
def index(cases):
    return Index.build(cases / "base.csv")


def best(hits):
    return [(hit.query_id, hit.id) for hit in hits if hit.rank == 1]


def test_every_public_name_loads_but_only_when_used():
    script = "import simcluster, sys; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
    assert [getattr(simcluster, name).__name__ for name in dir(simcluster)] == sorted(simcluster.__all__)


def test_the_docstring_example_holds():
    assert doctest.testmod(sys.modules[Index.__module__]) == (0, 2)


def test_a_query_is_a_string_a_list_a_frame_or_a_file(index, tmp_path):
    frame = pd.DataFrame({"id": ["x", "y"], "title": ["goat cheese", "grape juice"]})
    frame.to_csv(tmp_path / "queries.csv", index=False)
    assert best(index.query("goat cheese")) == [("1", "p11")]
    assert best(index.query(["goat cheese", "grape juice"])) == [("1", "p11"), ("2", "p3")]
    assert (
        best(index.query(frame)) == best(index.query(tmp_path / "queries.csv")) == [("x", "p11"), ("y", "p3")]
    )
    assert best(index.query([])) == []


def test_an_item_finds_its_neighbours_but_not_itself(index):
    assert {hit.id for hit in index.query(item="p3", k=3)} == {"p1", "p2", "p4"}
    with pytest.raises(UnknownIdError, match="'p99'"):
        index.query(item="p99")


def test_the_other_side_of_a_match_may_be_an_index(index, tmp_path):
    index.save(tmp_path / "x")
    for right in index, tmp_path / "x":
        assert [pair.right_id for pair in Index.build(["GOAT CHEESE"]).match(right)] == ["p11"]


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.query(),
        lambda index: index.query("tea", item="p1"),
        lambda index: index.diversify("tea"),
        lambda index: index.diversify(["tea", None]),
        lambda index: index.query("tea", where="id=p1"),
        lambda index: index.query("tea", where={"id": 1}),
        lambda index: index.dedupe(within=["idea"]),
        lambda index: index.dedupe(decisions=("p1", "p2", True)),
        lambda index: index.dedupe(decisions=[{"left_id": "p1", "right_id": "p2", "verdict": True}]),
        lambda index: Index("base.csv"),
        lambda index: index.get(1),
        lambda index: index.remove(1),
        lambda index: index.compare(task="everything"),
        lambda index: index.compare(3, task="duplicates"),
        lambda index: index.compare(3, offers=True),
    ],
)
def test_a_mistaken_call_gets_an_input_error(index, call):
    with pytest.raises(InputError):
        call(index)


def test_numbers_may_name_columns_and_the_ids_of_decisions():
    index = Index.build(pd.DataFrame([["Tea", 7, "a long text"], ["Jam", 8, "another text"]]), text=0, id=1)
    assert index.get("8").title == "Jam"
    index.decide([(7, 8, True)])
    assert index.dedupe().group.tolist() == [0, 0]
    index.undecide(7, 8)
    assert index.dedupe().group.tolist() == [0, 1]


def test_info_and_word_vectors(index):
    info = index.info()
    assert (info.items, info.columns, info.id_column, info.path) == (12, ["id", "title"], "id", None)
    vectors = index.word_vectors()
    assert vectors.similarity("cheddar", "cheese") > vectors.similarity("cheddar", "detergent")
