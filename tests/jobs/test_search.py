import random
from itertools import product

import pandas as pd
import pytest

from simcluster import Index, Item
from simcluster.errors import InputError

RELATIONS = ["same", "variant", "similar"]


@pytest.fixture(scope="module")
def hardware():
    """Every word is common, so no word alone finds a product."""
    parts = product(
        ["Norvix", "Dalemoor", "Fernhill", "Ostrava Works", "Kestrel Pro", "Tamber"],
        ["1/4 in.", "1/2 in.", "3/4 in.", "1 in.", "2 in.", "15 mm", "22 mm"],
        ["Brass", "Steel", "Copper", "PVC", "Bronze", "Cast Iron"],
        ["", "Threaded", "Push-Fit", "Compression"],
        ["Gate Valve", "Check Valve", "Elbow", "Tee", "Coupling", "Ball Float", "Full Port Ball Valve"],
    )
    return Index.build([" ".join(filter(None, words)) for words in parts])


@pytest.fixture(scope="module")
def groceries(examples):
    return Index.build(examples / "groceries.csv")


def test_a_query_of_common_words_finds_the_titles_that_have_them_all(hardware):
    hits = hardware.query("ball valve brass 1/2 inch", k=3)
    assert len(hits) == 3
    assert all("1/2 in. Brass" in hit.title and "Ball Valve" in hit.title for hit in hits)


@pytest.mark.parametrize("how", [{}, {"offers": True}, {"method": "glove"}, {"method": "tfidf"}])
def test_the_first_hits_do_not_depend_on_k(hardware, how):
    texts = ["ball valve brass 1/2 inch", "elbow", "Norvix 2 in. PVC Tee", "coper cupling 15mm", "faucet"]
    many = hardware.query(texts, k=300, **how)
    for k in 1, 3, 10, 12, 13, 50:
        assert list(hardware.query(texts, k=k, **how)) == [hit for hit in many if hit.rank <= k]
    for _, own in many.to_frame().groupby("query_id"):
        assert len(own) == own.id.nunique() == 300
        assert own.score.is_monotonic_decreasing


def test_the_first_hits_do_not_depend_on_k_after_changes(examples):
    index = Index.build(examples / "groceries.csv")
    index.remove([hit.id for hit in index.query("juice", k=8)])
    index.add([Item(f"new{size}", f"Fernhill Plum Juice {size} ml") for size in range(200, 1000, 40)])
    for how in {}, {"diverse": True}:
        many = list(index.query("plum juice", k=60, **how))
        for k in 1, 5, 20:
            assert list(index.query("plum juice", k=k, **how)) == many[:k]


def test_the_same_product_and_its_variants_rank_above_the_rest(groceries, examples):
    hits = groceries.query(pd.read_csv(examples / "groceries.csv").title.tolist(), k=20).to_frame()
    assert set(hits.relation) == set(RELATIONS)
    assert hits.relation.map(RELATIONS.index).groupby(hits.query_id).is_monotonic_increasing.all()


def test_a_phrase_ranks_above_its_scattered_words():
    index = Index.build(["Door Mat for Shower Room", "Norvix Frameless Sliding Shower Door Kit", "Soap"])
    assert [hit.id for hit in index.query("shower door", k=2)] == ["2", "1"]


def test_spacing_does_not_hide_a_word():
    index = Index.build(["Oak Bookcase", "Oak Book Stand", "Phone Case", "Steel Door Bell", "Steel Door"])
    assert [hit.id for hit in index.query(["book case", "doorbell"], k=1)] == ["1", "4"]


def test_the_very_words_come_first_among_identical_titles():
    index = Index.build(["Red Onion", "Red Onions"])
    assert [(hit.id, hit.score) for hit in index.query("red onions")] == [("2", 1), ("1", 1)]


@pytest.mark.parametrize(
    ("title", "reason"),
    [
        ("Norvix Blue Kettle 1 l", "another size or pack"),
        ("Norvix Red Kettle 1.7 l", "another colour"),
        ("Norvix Blue Kettle", "the same but for an unstated size"),
        ("Norvix Kettle 1.7 l", "the same but for an unstated colour"),
    ],
)
def test_a_variant_says_how_it_differs(title, reason):
    for held, asked in (title, "Norvix Blue Kettle 1.7 l"), ("Norvix Blue Kettle 1.7 l", title):
        hit = Index.build([held, "Dish Soap"]).query(asked)[0]
        assert (hit.title, hit.relation, hit.reason) == (held, "variant", reason)


SHELF = [
    *(f"{kind} Whole Milk" for kind in ("Organic", "Fresh", "Lactose Free")),
    *(f"Gluten Free {food}" for food in ("Pretzel Sticks", "Bread", "Pasta")),
    *(f"Fry {thing}" for thing in ("Pan", "Sauce", "Basket", "Seasoning")),
    *("Pretzel Sticks", "Unsweetened Almond Milk", "Sweetened Almond Milk", "Silk Scarf", "Canned Pears"),
    *("Boneless Skinless Chicken Breasts", "Chicken Breasts", "Organic Zucchini", "Organic Kale"),
]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Organic Whole Mlik", "Organic Whole Milk"),
        ("Organic Whole Nilk", "Organic Whole Milk"),
        ("Unsweetned Almond Milk", "Unsweetened Almond Milk"),
        ("Bonless Skinless Chicken Breasts", "Boneless Skinless Chicken Breasts"),
        ("Gluten Fre Pretzel Sticks", "Gluten Free Pretzel Sticks"),
        ("Organic Zuchinni", "Organic Zucchini"),
    ],
)
def test_a_typo_is_corrected_and_said(typed, meant):
    hits = Index.build(SHELF).query(typed)
    assert (hits[0].title, hits[0].read_as) == (meant, meant)
    assert hits[0].score < 1
    assert hits.notes == [f"Read {typed!r} as {meant!r}."]


def test_nearly_every_slip_finds_its_title(groceries, examples):
    from simcluster.vectors.starter import dictionary

    generator, slips = random.Random(0), {}
    for title in pd.read_csv(examples / "groceries.csv").title:
        if words := [word for word in title.split() if len(word) > 3 and word.isalpha()]:
            word = generator.choice(words)
            at = generator.randrange(len(word))
            slip = word[:at] + generator.choice(["", "q", word[at] + "x"]) + word[at + 1 :]
            if slip.lower() not in dictionary():
                slips[title.replace(word, slip, 1)] = title
    found, meant = groceries.query(list(slips), k=1), groceries.query(list(slips.values()), k=1)
    assert len(found) == len(slips) > 200
    assert sum(one.id == other.id for one, other in zip(found, meant, strict=True)) >= 0.97 * len(slips)


def test_real_words_codes_and_titles_are_not_corrected():
    index = Index.build([*SHELF, "Kettle KTX410", "Organic Whole Mlik"])
    hits = index.query(["Canned Peas", "Kettle KTY410", "Organic Whole Mlik"], k=1)
    assert [(hit.relation, hit.read_as) for hit in hits] == [("similar", ""), ("similar", ""), ("same", "")]


def test_a_correction_alone_does_not_make_the_same_product():
    hit = Index.build(["Norvix Kettle", "Dish Soap"]).query("Borvix Kettle")[0]
    assert (hit.title, hit.read_as, hit.relation) == ("Norvix Kettle", "Norvix Kettle", "similar")


def test_added_rows_lend_their_words_to_corrections(tmp_path):
    Index.build(SHELF).save(tmp_path / "shelf")
    index = Index.open(tmp_path / "shelf")
    index.add([Item("new", "Smoked Kielbasa")])
    assert [(hit.id, hit.read_as) for hit in index.query(["kielbsa", "zuchini"], k=1)] == [
        ("new", "kielbasa"),
        ("18", "zucchini"),
    ]


def test_added_rows_rank_as_in_a_fresh_build(examples):
    table = pd.read_csv(examples / "groceries.csv", dtype=str)[["id", "title"]]
    added = table.iloc[::5]
    fresh, grown = Index.build(table), Index.build(table.drop(added.index))
    grown.add(added)
    texts = [" ".join(title.split()[-3:]) for title in added.title]
    first, found = fresh.query(texts, k=1).to_frame(), grown.query(texts, k=5).to_frame()
    both = first.merge(found, on=["query_id", "id"])
    assert len(both) == len(texts)
    assert (both.score_x - both.score_y).abs().mean() < 0.04  # the scorer keeps the last fit until a refit


def test_an_id_finds_its_item():
    index = Index.build(pd.DataFrame({"id": ["AB-12", "7", "x9"], "title": ["Kettle", "Soap", "7 Up"]}))
    index.add([Item("NEW 44", "Hammer")])
    index.remove("x9")
    hits = index.query(["ab-12", " 7 ", "NEW 44", "x9"], k=1)
    assert [(hit.id, hit.score, hit.relation, hit.reason) for hit in hits if hit.reason] == [
        (id, 1, "same", "its id") for id in ("AB-12", "7", "NEW 44")
    ]


def test_row_numbers_are_no_ids():
    assert Index.build(["Kettle", "Soap", "Pack of Plates", "WD 2"]).query("2")[0].title == "WD 2"


def test_one_word_finds_the_plain_food_first(cases):
    hits = Index.build(cases / "39_shop.csv").query(cases / "39_queries.csv", k=1)
    assert [hit.id for hit in hits] == ["s3", "s5", "s7", "s9", "s11", "s13", "s15", "s17"]


@pytest.mark.parametrize(
    ("word", "plain", "other"),
    [
        ("rice", "Fernhill Long Grain Rice 1 kg", "Rice Pudding"),
        ("cheese", "Fernhill Mature Cheese Slices 200 g", "Cheese Grater"),
        ("lemons", "Unwaxed Lemons, 4 Pack", "Lemon Curd"),
        ("salmon", "Fernhill Smoked Salmon 100 g", "Cat Food with Salmon"),
        ("drill", "Norvix 18 V Cordless Drill", "Drill Bit Set"),
        ("printer", "Norvix Compact Laser Printer, White", "Printer Paper"),
        ("bicycle", "Kestrel Folding Bicycle 20 inch", "Bicycle Pump"),
        ("oil", "Fernhill Refined Oil 1 l", "Oil Filter"),
        ("boots", "Tamber Waterproof Hiking Boots Size 10", "Boot Polish"),
        ("sugar", "Fernhill Granulated Sugar 1 kg", "Sugar Free Gum"),
    ],
)
def test_the_thing_ranks_above_what_is_named_after_it(word, plain, other):
    assert Index.build([other, plain, "Dish Soap", "Claw Hammer"]).query(word)[0].title == plain


@pytest.fixture
def coded():
    return pd.DataFrame(
        [
            ("a", "Cola", "4006381333931", "", "FH-001", "0.90"),
            ("b", "Cola", "0036000291452", "", "FH-002", "1.10"),
            ("c", "Cordless Jug", "", "KT-410B", "FH-003", "25.00"),
            ("d", "Cola", "4006381333931", "", "FH-004", "0.95"),
            ("e", "Dish Soap", "5901234123457", "DS-77X", "FH-005", "2.00"),
        ],
        columns=["id", "title", "ean", "mpn", "sku", "price"],
    )


def test_a_barcode_or_a_code_finds_its_item(coded):
    index = Index.build(coded)
    index.add(pd.DataFrame({"id": ["f"], "title": ["Hammer"], "ean": ["9780306406157"]}))
    hits = index.query(["36000291452", "kt410b", "fh-005", "978-0-306-40615-7"], k=1)
    assert [(hit.id, hit.relation, hit.reason) for hit in hits] == [
        ("b", "same", "its ean"),
        ("c", "same", "its mpn"),
        ("e", "same", "its sku"),
        ("f", "same", "its ean"),
    ]


def test_an_item_is_compared_by_its_columns_too(coded):
    hits = Index.build(coded).query(item="a", k=2)
    assert [(hit.id, hit.relation) for hit in hits] == [("d", "same"), ("b", "similar")]
    assert "barcodes differ" in hits[1].reason
    by_titles = Index.build(coded, titles_only=True).query(item="a", k=2)
    assert [hit.relation for hit in by_titles] == ["same", "same"]


def test_a_table_of_queries_is_compared_by_its_columns_too(coded):
    index = Index.build(coded)
    asked = pd.DataFrame(
        {"title": ["Fizzy Drink", "Norvix Kettle"], "gtin": ["036000291452", ""], "mpn": ["", "KT410B"]}
    )
    hits = index.query(asked, k=1, offers=True)
    assert [(hit.id, hit.relation) for hit in hits] == [("b", "same"), ("c", "same")]
    assert "same barcode" in hits[0].reason
    assert "same part number" in hits[1].reason
    index.remove("b")
    assert "b" not in [hit.id for hit in index.query(asked)]


def test_hits_carry_the_columns_that_are_asked_for(coded):
    index = Index.build(coded.assign(score="5"))
    index.add(pd.DataFrame({"id": ["f"], "title": ["Hand Soap"], "shelf": ["9"]}))
    hits = index.query("soap", k=2, columns=["Price", "shelf"])
    assert {hit.id: hit.columns for hit in hits} == {
        "e": {"price": "2.00", "shelf": ""},
        "f": {"price": "", "shelf": "9"},
    }
    carried = list(index.query("soap", columns=True).to_frame().columns[-6:])
    assert carried == ["ean", "mpn", "sku", "price", "item_score", "shelf"]
    with pytest.raises(InputError, match="cost"):
        index.query("soap", columns="cost")
