import json

import pandas as pd
import pytest

from simcluster import Index, Item
from simcluster.errors import InputError

METHODS = ["hybrid", "glove", "tfidf"]


@pytest.fixture(scope="module")
def base(cases):
    return Index.build(cases / "base.csv")


@pytest.fixture(scope="module")
def groceries(examples):
    return Index.build(examples / "groceries.csv")


@pytest.mark.parametrize("method", METHODS)
def test_a_query_gets_the_same_hits_alone_and_in_a_batch(cases, base, method):
    batch = json.loads((cases / "31_batch.json").read_text())
    alone = base.query(batch["alone"], method=method)
    together = [hit for hit in base.query(batch["together"], method=method) if hit.query_id == "1"]
    assert alone[0].id == "p11"
    assert [hit.id for hit in together] == [hit.id for hit in alone]
    assert [hit.score for hit in together] == pytest.approx([hit.score for hit in alone], abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_an_item_finds_its_repeats_but_not_itself(cases, method):
    hits = Index.build(cases / "12_exact.csv").query(item="p2", k=2, method=method, threshold=1.0)
    assert [(hit.rank, hit.id, hit.score, hit.relation) for hit in hits] == [
        (1, "p1", 1, "same"),
        (2, "p3", 1, "same"),
    ]


@pytest.mark.parametrize("method", METHODS)
def test_unknown_words_get_no_arbitrary_neighbours(base, method):
    hits = base.query(["zzqx vrrk", ""], method=method)
    assert (len(hits), hits.notes) == (0, ["Nothing was found for 2 of 2 queries."])


def test_k_may_exceed_the_catalogue_but_not_the_limit(base):
    assert 4 <= len(base.query("juice", k=100)) <= 12
    with pytest.raises(InputError, match="k must be"):
        base.query("juice", k=0)


def test_loose_queries_rank_by_meaning(cases):
    titles = [
        *pd.read_csv(cases / "base.csv").title,
        "Cola",
        "Frozen Peas",
        "Chickpeas",
        "Chocolate Chip Cookies",
    ]
    hits = Index.build(titles).query(["soda", "garbanzo", "choclate chip cookies"], k=1)
    assert [hit.title for hit in hits] == ["Cola", "Chickpeas", "Chocolate Chip Cookies"]


def test_relations_come_from_the_strict_decider_unless_asked():
    index = Index.build(
        [
            "Norvix Kettle KT410B 1.7l",
            "Norvix Kettle KT410B 1l",
            "KT-410B cordless jug kettle by Norvix, 1.7 litres",
        ]
    )
    relations = {
        offers: {hit.id: hit.relation for hit in index.query("norvix kt-410b kettle 1700ml", offers=offers)}
        for offers in (False, True)
    }
    assert relations == {
        False: {"1": "same", "2": "variant", "3": "similar"},
        True: {"1": "same", "2": "variant", "3": "same"},
    }


@pytest.mark.parametrize("method", METHODS)
def test_where_searches_among_the_matching_rows(method):
    table = pd.DataFrame(
        {
            "title": [*(f"Coconut Oil {n}" for n in range(300)), "Coconut Hair Mask"],
            "aisle": ["cooking"] * 300 + ["Hair"],
        }
    )
    assert [
        hit.id for hit in Index.build(table).query("coconut oil", where={"aisle": "hair"}, method=method)
    ] == ["301"]


def test_removed_rows_do_not_crowd_out_the_rest():
    index = Index.build(
        [*(f"Coconut Oil {n}" for n in range(80)), "Coconut Hair Mask", *(f"Hammer {n}" for n in range(3000))]
    )
    index.remove([str(n) for n in range(1, 81)])
    assert index.query("coconut oil", k=1)[0].title == "Coconut Hair Mask"


def test_the_baseline_lists_both_cosines(base):
    frame = base.query("goat cheese", k=2, baseline=True).to_frame()
    assert frame[["method", "rank"]].to_numpy().tolist() == [
        ["glove", 1],
        ["glove", 2],
        ["tfidf", 1],
        ["tfidf", 2],
    ]


CANS = [
    "Canned Peaches 400g",
    "CANNED PEACHES 400 g",
    "Peaches, Canned 800g",
    "Canned Pears 400g",
    "Canned Pineapple 400g",
]


def test_diversify_keeps_the_best_ranked_of_each_product(groceries):
    result = groceries.diversify(CANS)
    assert result.kept == [0, 3, 4]
    assert result.diversity_after > result.diversity_before
    assert groceries.diversify([]).kept == []


def test_diverse_hits_still_fill_k():
    hits = Index.build(CANS).query("canned peaches 400g", k=3, diverse=True)
    assert sorted(hit.id for hit in hits) == ["1", "4", "5"]
    assert "diversity" in hits.notes[0]


def test_an_added_row_scores_the_same_however_many_others_were_added():
    index = Index.build([f"Garden Hose {number}" for number in range(4000)])
    index.add([Item("new", "Norvix Steel Kettle Cordless")])
    (alone,) = index.query("Norvix Cordless Jug Kettle", k=1)
    index.add([Item(f"soap{number}", f"Dish Soap {number}") for number in range(200)])
    (among_many,) = index.query("Norvix Cordless Jug Kettle", k=1)
    assert alone.id == "new"
    assert among_many == alone
