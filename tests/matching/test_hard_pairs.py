"""Pairs that are easy to get wrong, judged in every mode. All are invented and model-labelled."""

import pandas as pd
import pytest

from simcluster import Index

MOST_FALSE_MERGES, MOST_MISSES = 3, 2


@pytest.fixture(scope="module")
def pairs(cases):
    return pd.read_csv(cases / "33_pairs.csv", dtype=str, na_filter=False)


def check(pairs, merged):
    """`merged` has, for each pair, whether each mode merged it."""
    wrong = pairs[
        [any(mode != (same == "1") for mode in modes) for modes, same in zip(merged, pairs.same, strict=True)]
    ]
    assert (wrong.same == "0").sum() <= MOST_FALSE_MERGES, wrong.to_string()
    assert (wrong.same == "1").sum() <= MOST_MISSES, wrong.to_string()


def test_each_pair_alone(pairs):
    def modes(one, other):
        index = Index.build([one, other])
        matched = Index.build([one]).match([other]).to_frame()["relation"].iloc[0] == "same"
        return [index.dedupe().group[1] == 0, index.dedupe(offers=True).group[1] == 0, matched]

    merged = [modes(one, other) for one, other in zip(pairs.title_a, pairs.title_b, strict=True)]
    check(pairs, merged)
    assert [strictly for strictly, *_ in merged] == (pairs.same == "1").tolist()


def test_all_pairs_beside_a_few_hundred_other_rows(pairs, examples):
    index = Index.build([*pairs.title_a, *pairs.title_b, *pd.read_csv(examples / "groceries.csv").title])
    groups = [index.dedupe(offers=offers).group[: 2 * len(pairs)].reshape(2, -1) for offers in (False, True)]
    check(pairs, zip(*(left == right for left, right in groups), strict=True))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "100{}tablets metformin hydrochloride, usp 1000mg norvix",
            "100{}tablets clonidine hydrochloride, usp norvix",
        ),
        ("Norvix 120{}Kapseln Magnesium Depot 400mg", "Norvix 120{}Kapseln Kalzium Depot"),
        ("Norvix 45{}gélules valériane bio 350mg", "Norvix 45{}gélules passiflore bio"),
        ("Norvix 100{}teabags english breakfast tea 250g", "Norvix 100{}teabags earl grey tea"),
    ],
)
def test_a_count_joined_to_its_word_is_no_model_code(one, other):
    def judged(gap):
        (pair,) = Index.build([one.format(gap)]).score([other.format(gap)], [("1", "1")])
        return pair.score, pair.relation, pair.reason

    assert judged("") == judged("-") == judged(" ")
    assert judged("")[1] != "same"


def test_accessories_editions_and_sets_do_not_replace_their_product(cases):
    frame = Index.build(cases / "38_accessories.csv").dedupe(source="shop").to_frame()
    groups = sorted(sorted(members) for _, members in frame.groupby("group_id")["id"] if len(members) > 1)
    assert groups == [["a1", "a2"], ["b1", "b2"], ["c1", "c2"], ["d2", "d3"], ["e1", "e3"]]


@pytest.mark.parametrize(("one", "other"), [("500 ml", "750 ml"), ("salted", "unsalted"), ("north", "south")])
def test_long_texts_that_differ_only_near_the_end_are_not_the_same(one, other):
    opening = " ".join(f"{first}{second}word" for first in "abcdefghijklmno" for second in "abcdefghij")
    texts = [f"{opening} {one}", f"{opening} {other}"]
    assert Index.build(texts).dedupe(offers=True).group.tolist() == [0, 1]
    assert Index.build(texts[:1]).match(texts[1:]).to_frame()["relation"].iloc[0] != "same"
