import pytest

from simcluster import Index


def links(pairs):
    return [(pair.left_id, pair.right_id) for pair in pairs]


@pytest.mark.parametrize("method", ["hybrid", "glove", "tfidf"])
def test_equal_titles_match_at_the_highest_threshold(cases, method):
    (pair,) = Index.build(cases / "14_left.csv").match(cases / "14_right.csv", method=method, threshold=1.0)
    assert (pair.right_id, pair.score, pair.relation) == ("r1", 1.0, "same")


def test_one_to_one_lists_the_unmatched_of_both_sides(cases):
    pairs = Index.build(cases / "15_left.csv").match(cases / "15_right.csv", one_to_one=True)
    assert links(pairs) == [("l1", "r1"), ("l2", "r2"), ("l3", ""), ("", "r3")]
    assert [(pair.score, pair.reason) for pair in pairs[2:]] == [(None, "no match")] * 2


def test_repeated_rows_share_a_partner_unless_one_to_one():
    left, right = Index.build(["Fig Jam", "Fig Jam", "FIG JAM", ""]), ["Fig Jam", "Fig Jam", ""]
    assert links(left.match(right)) == [("1", "1"), ("2", "1"), ("3", "1"), ("4", "")]
    assert links(left.match(right, one_to_one=True)) == [
        ("1", "1"),
        ("2", "2"),
        ("3", ""),
        ("4", ""),
        ("", "3"),
    ]


def test_codes_decide_between_look_alikes_and_strict_wants_the_same_words():
    left = Index.build(["Norvix Cordless Kettle KT-410B Steel", "Norvix Oat Drink 1L"])
    right = ["Norvix Cordless Kettle KT-710B Steel", "NORVIX KT410B jug kettle", "Norvix Oat Drink 250ml"]
    assert links(left.match(right)) == [("1", "2"), ("2", "")]
    assert links(left.match(right, strict=True)) == [("1", ""), ("2", "")]
