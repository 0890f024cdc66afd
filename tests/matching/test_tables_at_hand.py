"""What the offers scorer reads from the tables themselves, without labels."""

import random

import numpy as np
import pandas as pd
import pytest

from simcluster import Index
from simcluster.matching.candidates.join import effort_for

KINDS = ["hinge", "latch", "bracket", "handle", "hook", "bolt", "knob", "rail", "clamp", "caster"]
TRAITS = ["heavy", "light", "folding", "outdoor", "magnetic", "recessed", "swivel", "locking"]


def hardware():
    """Each line has a plain product, and siblings that only add a word."""
    rng = random.Random(0)
    lines = {
        f"{brand} {series} zinc plated steel {kind}"
        for brand in ("Boltix", "Torqa", "Ferro")
        for series in ("Arden", "Milo", "Nova", "Crest")
        for kind in KINDS
    }
    return [f"{line} {trait}".strip() for line in sorted(lines) for trait in ["", *rng.sample(TRAITS, 2)]]


def test_two_lists_in_one_wording_give_no_match_where_the_partner_is_absent():
    titles = random.Random(1).sample(hardware(), 360)
    present, absent, others = titles[:80], titles[80:140], titles[140:]
    found = Index.build(present + absent).match(present + others).to_frame()["right_title"].fillna("")
    assert found[:80].tolist() == present
    assert (found[80:] != "").sum() <= 2


def test_groups_grow_past_the_length_of_a_list_of_candidates():
    rng = random.Random(0)
    kinds = ["kettle", "electric kettle", "cordless kettle", "jug kettle", "wasserkocher"]
    talk = ["", "new", "free delivery", "high speed", "retail", "in stock", "original", "2 year warranty"]
    popular = ["KT410", "KT710", "RX550B", "RX650B"]
    rows = [
        (f"Norvix {model} {rng.choice(kinds)} {rng.choice(talk)} {rng.choice(talk)}", model)
        for model in popular
        for _ in range(55)
    ]
    table = pd.DataFrame(rows, columns=["title", "model"])
    group = Index.build(table[["title"]]).dedupe(offers=True).group
    assert table.groupby(group)["model"].nunique().max() == 1
    assert np.sort(np.bincount(group))[-4:].mean() > effort_for(len(table), offers=True).titles


def test_many_rows_without_a_duplicate_do_not_hide_the_offers_of_one_product():
    rng = random.Random(0)

    def word():
        return "".join(rng.choice("bdfgklmnprst") + rng.choice("aeiou") for _ in range(3))

    talk = ["new", "boxed", "sale", "genuine", "retail", "offer", "quality", "delivery", "stock", "uk"]
    names = [[word() for _ in range(5)] for _ in range(40)]
    offers = [" ".join(name + rng.sample(talk, rng.randint(1, 3))) for name in names for _ in range(5)]
    singles = [" ".join(word() for _ in range(5)) for _ in range(3000)]
    alone, among = (Index.build(offers + rest).dedupe(offers=True).group for rest in ([], singles))
    assert len(set(among[:200])) <= len(set(alone)) + 10 < 130
    assert (among[:200] // 5 == np.arange(200) // 5).all()
    assert len(set(among[200:])) == 3000


@pytest.mark.parametrize("offers", [False, True])
def test_one_title_with_thousands_of_prices_costs_no_square(offers):
    table = pd.DataFrame(
        {
            "title": "Norvix KT410 Kettle",
            "price": np.linspace(30, 40, 5000).round(3),
            "brand": ["Norvix", ""] * 2500,
        }
    )
    result = Index.build(table).dedupe(offers=offers)
    assert set(result.group_size) == {5000}
    assert len(result._grouping.edges.left) < 100 * len(table)


@pytest.mark.parametrize(
    "titles",
    [
        ["Brannock pan 26cm grill, non-stick", "Brannock Non-Stick Crepe Pan 26 cm"],
        [
            "Frisko Reiniger Konzentrat für Böden und Flächen Zitrone 750 ml",
            "Frisko Flieder Reiniger Konzentrat für Böden und Flächen 750ml",
        ],
        ["Norvix Core 13400 Processor", "Norvix Core 13400F Processor"],
    ],
)
def test_a_small_table_leaves_one_swapped_word_or_code_ending_to_a_person(titles):
    result = Index.build(titles).dedupe(offers=True)
    assert (result.group.tolist(), len(result.doubtful())) == ([0, 1], 1)
    assert Index.build(titles[:1]).match(titles[1:])[0].right_id == ""
