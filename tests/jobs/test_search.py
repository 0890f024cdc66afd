import random
from itertools import product

import pandas as pd
import pytest

from simcluster import Index, Item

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
    assert (both.score_x - both.score_y).abs().mean() < 0.02  # only the word vectors are not refitted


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
