import pandas as pd
import pytest

from simcluster import Index
from simcluster.errors import InputError

TABLE = pd.DataFrame(
    {
        "title": [
            "Fig Jam",
            "FIG JAM",
            "Fig Jam",
            "Cheddar Slices",
            "Chedddar Slices",
            "Dish Soap",
            "Fig Jam",
        ],
        "product": ["jam", "jam", "other jam", "cheddar", "cheddar", "cheddar", ""],
    }
)


def test_labels_give_curves_a_recommendation_and_a_warning(cases):
    result = Index.build(cases / "09_items.csv").compare(task="duplicates", labels=cases / "09_labels.csv")
    summary, curves = result.to_frame().set_index("method"), result.curves.to_frame()
    assert summary.loc["hybrid", ["precision", "recall", "f1"]].tolist() == [1, 1, 1]
    assert summary.loc["tfidf", "f1"] < 1
    assert curves.groupby("method")["f1"].max().to_dict() == summary["best_f1"].to_dict()
    assert result.notes[0].startswith("Recommended: method='hybrid' threshold=0.5")
    assert result.notes[1].startswith("10 labels are few")


def test_a_truth_column_counts_every_pair_of_labelled_rows():
    result = Index.build(TABLE).compare(task="duplicates", truth="product")
    assert result.to_frame().loc[0, ["precision", "recall"]].tolist() == [2 / 4, 2 / 4]
    errors = result.errors.to_frame().query("method == 'hybrid'")
    assert errors[["error", "left_id", "right_id"]].to_numpy().tolist() == [
        ["false merge", "1", "3"],
        ["miss", "4", "6"],
    ]


def test_without_truth_it_shows_what_one_method_alone_finds():
    result = Index.build(["Wholewheat Pitta", "Whole Wheat Pitta", "Dish Soap"]).compare(task="duplicates")
    assert len(result.curves) == 0
    assert result.disagreements.to_frame()[["found_only_by", "left_id", "right_id"]].to_numpy().tolist() == [
        ["hybrid", "1", "2"]
    ]


def test_a_truth_without_duplicates_is_refused():
    with pytest.raises(InputError, match="no two rows"):
        Index.build(TABLE[2:4], text="title").compare(task="duplicates", truth="product")


def test_it_shows_what_the_columns_add_and_never_reads_the_truth_as_one():
    table = {
        "title": ["Cola"] * 4,
        "size": ["330 ml", "33 cl", "1.5 l", "1500 ml"],
        "brand": ["Ax", "Ax", "Bo", "Bo"],
    }
    result = Index.build(table).compare(task="duplicates", truth="brand")
    assert result.to_frame().set_index("method").f1[["hybrid", "hybrid --titles-only"]].tolist() == [1, 0.5]
    assert "F1 is 1.00 with the other columns, and 0.50 on titles alone." in result.notes
    assert not any("'brand'" in note for note in result.notes)


def test_offers_get_the_hint_and_are_tried_as_offers(examples):
    table = pd.read_csv(examples / "offers.csv")
    table["product"] = Index.build(table).dedupe(source="shop").group
    index = Index.build(table, titles_only=True)
    plain = index.compare(task="duplicates", truth="product")
    assert "hybrid --offers" in plain.to_frame().method.tolist()
    assert "method='hybrid'" in plain.notes[0]
    assert "offers=True" in plain.notes[0]
    assert "source=COLUMN" in plain.notes[-1]
    by_shop = index.compare(task="duplicates", truth="product", source="shop")
    assert by_shop.to_frame().f1[0] > 0.9
    assert "source='shop'" in by_shop.notes[0]
