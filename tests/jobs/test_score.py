import pandas as pd
import pytest

from simcluster import Index, InputError

OURS = {
    "sku": ["a1", "a2", "a3"],
    "title": ["Norvix Cordless Kettle KT-410B Steel", "Dunmoor Oat Drink 1L", "Fig Jam 340 g"],
    "price": ["39.90", "2.10", "3.50"],
}
THEIRS = {
    "sku": ["b1", "b2", "b3", "b4"],
    "title": [
        "NORVIX KT410B jug kettle",
        "Norvix Cordless Kettle KT-710B Steel",
        "Dunmoor Oat Drink 250ml",
        "FIG JAM 340g",
    ],
    "cost": ["31.00", "44.00", "0.60", "2.20"],
}


@pytest.fixture(scope="module")
def ours():
    return Index.build(OURS)


def test_each_given_pair_is_judged_in_its_order(ours):
    given = [("a3", "b4"), ("a1", "b2"), ("a2", "b3"), ("a1", "b1"), ("a2", "b1"), ("a3", "b4")]
    scored = ours.score(THEIRS, given)
    assert [pair[:2] for pair in scored] == given
    assert [pair.relation == "same" for pair in scored] == [True, False, False, True, False, True]
    assert scored.to_frame().right_cost.tolist()[:2] == ["2.20", "44.00"]


def test_a_dead_link_keeps_its_row_and_its_columns(ours):
    links = {
        "Link": ["7", "8", "9"],
        "Left ID": ["a3", "a9", "a1"],
        "right_id": ["b4", "b4", ""],
        "score": [1, 1, 1],
    }
    frame = ours.score(THEIRS, links).to_frame()
    assert frame[["Link", "left_id", "right_id", "given_score"]].to_numpy().tolist() == [
        ["7", "a3", "b4", "1"],
        ["8", "a9", "b4", "1"],
        ["9", "a1", "", "1"],
    ]
    assert frame.reason.tolist()[1:] == ["unknown left_id", "unknown right_id"]
    assert frame.score.isna().tolist() == [False, True, True]


def test_links_inside_one_table():
    table = pd.DataFrame({"title": [*OURS["title"], *THEIRS["title"]]})
    scored = Index.build(table).score(table, [(1, 4), (1, 5), (3, 7)])
    assert [pair.relation == "same" for pair in scored] == [True, False, True]


def test_no_pairs_give_no_rows(ours):
    assert list(ours.score(THEIRS, [])) == []


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (
            [("b1", "a1")],
            "left table has no left_id of the pairs, such as 'b1'. Its ids are the column 'sku'",
        ),
        ({"ours": ["a1"], "theirs": ["b1"]}, "need left_id and right_id"),
        (("a1", "b1"), "A pair must be"),
    ],
)
def test_pairs_that_do_not_fit_are_refused(ours, pairs, message):
    with pytest.raises(InputError, match=message):
        ours.score(THEIRS, pairs)
