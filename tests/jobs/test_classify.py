import numpy as np
import pandas as pd
import pytest

from simcluster import Index, Item
from simcluster.errors import InputError
from simcluster.jobs import classify

THINGS = {
    "Juice": ["Apple Juice", "Grape Juice", "Orange Juice", "Mango Nectar", "Berry Smoothie"],
    "Cheese": ["Cheddar Cheese", "Goat Cheese", "Grated Parmesan", "Mozzarella", "Blue Cheese"],
    "Laundry": ["Laundry Detergent", "Fabric Softener", "Stain Remover", "Washing Powder", "Dryer Sheets"],
}
BRANDS = ["Norvix", "Dalemoor", "Fernhill", "Tamber", "Kestrel", "Ostrava"]


@pytest.fixture
def shop():
    rows = [(f"{brand} {thing}", shelf) for shelf in THINGS for thing in THINGS[shelf] for brand in BRANDS]
    table = pd.DataFrame(rows, columns=["title", "shelf"])
    return table.assign(id=[f"p{number}" for number in range(len(table))])


def labels_of(result):
    return [each.label for each in result.predictions]


def test_new_rows_keep_their_columns_and_get_the_catalogues_categories(shop):
    titles = ["Willow Pear Juice", "Aged Cheddar", "Liquid Detergent", "Willow Pear Juice"]
    new = pd.DataFrame({"title": titles, "price": [1.5, 2.0, 3.0, 4.0]}, index=list("abcd"))
    frame = Index.build(shop).classify(new, label="shelf").to_frame()
    pd.testing.assert_frame_equal(frame[["title", "price"]], new)
    assert list(frame.columns[2:]) == ["label", "confidence", "second_label", "nearest_id", "nearest_title"]
    assert frame.label.tolist() == ["Juice", "Cheese", "Laundry", "Juice"]
    assert (frame.second_label != frame.label).all()
    nearest = shop.set_index("id").loc[frame.nearest_id]
    assert nearest.title.tolist() == frame.nearest_title.tolist()
    assert nearest.shelf.tolist() == frame.label.tolist()


def test_word_vectors_place_words_that_no_example_has(shop):
    result = Index.build(shop).classify(["Lemonade", "Camembert", "Bleach"], label="shelf")
    assert labels_of(result) == ["Juice", "Cheese", "Laundry"]


def test_a_row_that_fits_no_category_gets_a_low_confidence(shop):
    titles = ["Willow Grape Juice", "Claw Hammer", "Norvix Mountain Bicycle", "zzqx vrrk", " "]
    result = Index.build(shop).classify(titles, label="shelf")
    fitting, *strangers, unknown, blank = result.predictions
    assert fitting.confidence > 0.9
    assert all(each.confidence < 0.5 for each in strangers)
    assert (unknown.confidence, unknown.nearest_id) == (0, "")
    assert blank == ("", 0, "", "", "")
    assert result.notes[-1] == "Rows that have no title, and so no label: 1."


def test_the_confidence_and_the_expected_accuracy_hold_on_new_rows():
    random = np.random.default_rng(0)
    words = np.array([f"w{first}{last}" for first in "bcdfghjklm" for last in "aeiouy"])
    shelves = random.integers(6, size=5000)
    # Each word is one of the shelf's own ten, or else any word.
    own = random.random((5000, 4)) < 0.4
    chosen = np.where(
        own, shelves[:, None] * 10 + random.integers(10, size=own.shape), random.integers(60, size=own.shape)
    )
    table = pd.DataFrame({"title": list(map(" ".join, words[chosen])), "shelf": shelves.astype(str)})
    result = Index.build(table[:3000], text="title").classify(table.title[3000:].tolist(), label="shelf")
    frame = result.to_frame().assign(right=labels_of(result) == table.shelf[3000:].to_numpy())
    bands = frame.groupby(pd.qcut(frame.confidence, 4))[["confidence", "right"]].mean()
    assert bands.confidence.max() - bands.confidence.min() > 0.3
    assert (bands.confidence - bands.right).abs().max() < 0.07
    expected = int(result.notes[1].split("about ")[1].split("%")[0]) / 100
    assert expected == pytest.approx(frame.right.mean(), abs=0.04)


def test_a_row_gets_the_same_alone_and_in_a_batch(shop):
    index, titles = Index.build(shop), ["Peach Juice", "Soft Cheese", "Juice Stain Remover"]
    together = index.classify(titles, label="shelf").predictions
    assert [index.classify([title], label="shelf").predictions[0] for title in titles] == together


def test_categories_of_one_example_and_blank_labels_work(shop):
    more = pd.DataFrame({"id": ["h", "b"], "title": ["Claw Hammer", "Steel Hammer"], "shelf": ["7", " "]})
    result = Index.build(pd.concat([shop, more])).classify(["Steel Hammer"], label="shelf")
    assert (result.predictions[0].label, result.predictions[0].nearest_id) == ("7", "h")


def test_thousands_of_categories_of_one_example_work():
    titles = [f"Norvix Part {number} Type {number % 7}" for number in range(3000)]
    index = Index.build(pd.DataFrame({"title": titles, "kind": range(3000)}), text="title", id="none")
    result = index.classify(["Spare Part 1234", "Part 2999 by Norvix"], label="kind")
    assert labels_of(result) == ["1234", "2999"]
    assert "the accuracy is unknown" in result.notes[1]


def test_one_category_takes_every_row_but_not_surely():
    index = Index.build(pd.DataFrame({"title": THINGS["Juice"], "shelf": "Drinks"}), text="title")
    juice, hammer = index.classify(["Apple Juice", "Claw Hammer"], label="shelf").predictions
    assert (juice.label, juice.second_label, hammer.label) == ("Drinks", "", "Drinks")
    assert hammer.confidence < 0.5 < juice.confidence


def test_spellings_of_one_label_are_one_category(shop):
    shop.loc[:4, "shelf"] = " JUICE"
    result = Index.build(shop).classify(["Norvix Apple Juice"], label="Shelf")
    assert labels_of(result) == ["Juice"]
    assert result.notes[0] == "Learnt 3 categories from 90 distinct titles."


def test_without_a_table_the_blank_and_the_misfiled_rows_are_listed(shop):
    shop.loc[[3, 70], "shelf"] = ""
    shop.loc[31, "shelf"] = "Laundry"
    shop.loc[len(shop)] = ["Norvix Grape Juice", "Cheese", "again"]
    shop.loc[len(shop)] = ["Juice Press", "Tools", "only"]
    frame = Index.build(shop).classify(label="shelf").to_frame()
    assert sorted(zip(frame.id, frame.shelf, frame.label, frame.status, strict=True)) == [
        ("again", "Cheese", "Juice", "misfiled"),
        ("p3", "", "Juice", "blank"),
        ("p31", "Laundry", "Cheese", "misfiled"),
        ("p70", "", "Laundry", "blank"),
    ]


def test_a_tidy_catalogue_and_an_empty_table_give_no_rows(shop):
    index = Index.build(shop)
    assert len(index.classify(label="shelf")) == len(index.classify(shop[:0], label="shelf")) == 0


def test_an_index_keeps_the_model_until_its_rows_change(shop, tmp_path, monkeypatch):
    fits, fit = [], classify._fit
    monkeypatch.setattr(classify, "_fit", lambda *given, **named: fits.append(1) or fit(*given, **named))
    Index.build(shop).save(tmp_path / "shop")
    first, again = (Index.open(tmp_path / "shop").classify(["Big Hammer"], label="shelf") for _ in range(2))
    assert (len(fits), again.predictions, again.notes) == (1, first.predictions, first.notes)
    Index.open(tmp_path / "shop").add([Item("new", "Claw Hammer", {"shelf": "Tools"})])
    assert labels_of(Index.open(tmp_path / "shop").classify(["Big Hammer"], label="shelf")) == ["Tools"]


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("aisle", "aisle"),
        ("title", "is read as the titles"),
        ("empty", "No row has both a title and a value"),
    ],
)
def test_a_column_that_holds_no_categories_is_refused(shop, label, message):
    with pytest.raises(InputError, match=message):
        Index.build(shop.assign(empty="")).classify(["Juice"], label=label)


SHOP_EXPORTS = {
    "Handle,Title,Option1 Value,Type": (
        "coat,Dog Coat,S,Coats|coat,,M,|bowl,Cat Bowl,Red,Bowls|bowl,,Blue,|new,Rain Coat,S,|new,,M,"
    ),
    "SKU,Name,Parent,Attribute 1 value(s),Type": (
        "c,Dog Coat,,M,Coats|c1,Dog Coat - M,c,M,|b,Cat Bowl,,Red,Bowls|b1,Cat Bowl - Red,b,Red,|"
        "n,Rain Coat,,M,|n1,Rain Coat - Bowl Print,n,Bowl Print,"
    ),
}


@pytest.mark.parametrize("header", SHOP_EXPORTS)
def test_variants_are_filed_with_their_product(tmp_path, header):
    path = tmp_path / "export.csv"
    path.write_text("\n".join([header, *SHOP_EXPORTS[header].split("|")]))
    index = Index.build(path)
    listed = index.classify(label="Type")
    assert (listed.rows.titles.to_list(), listed.statuses) == (["Rain Coat"], ["blank"])
    predictions = index.classify(path, label="Type").predictions
    assert [each.label for each in predictions[::2]] == ["Coats", "Bowls", "Coats"]
    assert predictions[1::2] == predictions[::2]
