"""DataFrames go in and come back with their own index and types."""

import pickle

import numpy as np
import pandas as pd
import pytest

from simcluster import Index

LONG = 2**53 + 1  # a float would lose its last digit


@pytest.fixture
def frame():
    whole = pd.DataFrame(
        {
            "id": [1, 2, 3, LONG, 5],
            "title": ["Green Tea", "Fig Jam", "Dish Soap", "FIG JAM", "Oat Drink"],
            "stock": [10, 9.5, None, 9.5, 1],
            "added": pd.to_datetime(["2024-01-01"] * 5, utc=True),
            "shelf": pd.Categorical(list("aabab")),
        }
    )
    return whole[whole.id != 1].iloc[::-1]


@pytest.mark.parametrize("job", [Index.dedupe, lambda index: index.cluster(2)], ids=["dedupe", "cluster"])
@pytest.mark.parametrize("index", [None, "id", ["shelf", "id"]])
def test_a_frame_comes_back_with_our_columns_added(frame, job, index):
    frame = frame if index is None else frame.set_index(index)
    out = job(Index.build(frame)).to_frame()
    pd.testing.assert_frame_equal(out.iloc[:, : frame.shape[1]], frame)
    assert "id" not in out.columns[frame.shape[1] :]


def test_groups_land_on_the_right_rows_of_a_filtered_frame(frame):
    frame["g"] = Index.build(frame).dedupe().to_frame()["group_id"]
    assert dict(zip(frame.id, frame.g, strict=True)) == {5: 5, LONG: LONG, 3: 3, 2: LONG}


def test_the_kept_rows_and_the_map_of_ids(frame):
    duplicates = Index.build(frame).dedupe()
    kept = duplicates.keep_one(original_columns=True).to_frame()
    pd.testing.assert_frame_equal(kept, frame.loc[[4, 2, 1]])
    assert duplicates.id_map().to_frame().iloc[0].tolist() == [LONG, 2, "FIG JAM", "Fig Jam"]
    assert duplicates.keeping([1]).keep_one().to_frame().id.tolist() == [5, LONG, 3]


def test_changing_a_frame_changes_no_result_and_no_result_changes_it(frame):
    index, before = Index.build(frame), frame.copy()
    frame.loc[4, "title"] = "Changed"
    out = index.dedupe().to_frame()
    out.loc[3, "stock"] = 0
    pd.testing.assert_frame_equal(index.dedupe().to_frame()[before.columns], before)


def test_ids_in_pairs_and_hits_can_be_merged_on(frame):
    index, theirs = Index.build(frame), pd.DataFrame({"id": [LONG + 2], "title": ["dish soap"], "count": [4]})
    matches = index.match(theirs).to_frame()
    assert matches.merge(frame, left_on="left_id", right_on="id").title.tolist() == frame.title.tolist()
    assert matches.right_id.tolist() == [pd.NA, pd.NA, LONG + 2, pd.NA]
    assert (matches.left_stock.sum(), matches.right_count.sum()) == (20, 4)
    hits = index.query(theirs, k=1).to_frame()
    assert hits[["query_id", "id"]].to_numpy().tolist() == [[LONG + 2, 3]]
    assert index.query("fig jam", k=2, columns="stock").to_frame().stock.sum() == 19
    assert index.get(hits.id[0]).title == "Dish Soap"
    assert index.dedupe().pairs().to_frame()[["left_id", "right_id"]].to_numpy().tolist() == [[2, LONG]]


def test_a_frame_without_ids_is_merged_on_its_index(frame):
    titles = frame.title
    index = Index.build(titles)
    pairs = index.dedupe().pairs().to_frame()
    assert titles[[pairs.left_index[0], pairs.right_index[0]]].tolist() == ["Fig Jam", "FIG JAM"]
    assert titles[index.query("oat drink", k=1).to_frame()["index"]].tolist() == ["Oat Drink"]
    assert index.dedupe().to_frame().title.equals(titles)


def test_questions_in_a_frame_are_decisions_when_filled_in(frame):
    index = Index.build(frame)
    questions = index.dedupe().pairs().questionnaire().to_frame().assign(same=0)
    assert index.dedupe(decisions=questions).group_size.max() == 1


def test_hits_on_added_rows_keep_their_ids(frame):
    index = Index.build(frame)
    index.add({"id": "x7", "title": "Rye Bread"})
    assert index.query("rye bread", k=1).to_frame().id.tolist() == ["x7"]


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    "job",
    [
        lambda index: index.dedupe(),
        lambda index: index.dedupe(offers=True).pairs(),
        lambda index: index.dedupe(method="tfidf").keep_one(),
        lambda index: index.match(["fig jam"], k=2),
        lambda index: index.score(["fig jam"], [(2, 1)]),
        lambda index: index.query("jam"),
        lambda index: index.cluster(2),
        lambda index: index.compare(task="duplicates"),
    ],
)
def test_results_can_be_pickled(frame, job, stored, tmp_path):
    index = Index.build(frame)
    if stored:
        index.save(tmp_path / "x")
        index = Index.open(tmp_path / "x")
    result = job(index)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).to_frame(), result.to_frame())


def test_an_index_in_memory_can_be_pickled(frame):
    index = Index.build(frame)
    index.add({"id": "7", "title": "OAT DRINK"})
    index.decide([(2, LONG, False)])
    index.query("tea")
    copy = pickle.loads(pickle.dumps(index))
    assert np.array_equal(copy.dedupe().group, [0, 1, 2, 3, 0])
    copy.remove(7)
    assert (7 in copy, 7 in index) == (False, True)
