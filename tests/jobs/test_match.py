import pytest

from simcluster import Index, InputError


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


def test_both_sides_bring_their_other_columns():
    left = {
        "sku": ["a", "b"],
        "name": ["Fig Jam", "Dish Soap"],
        "price": ["3.50", "2"],
        "Title": ["Mr", "Ms"],
    }
    right = {"id": ["x"], "title": ["FIG JAM"], "cost": ["2.20"]}
    frame = Index.build(left, text="name").match(right).to_frame()
    assert frame.iloc[:, 7:].to_dict("list") == {
        "left_price": ["3.50", "2"],
        "left_Title_2": ["Mr", "Ms"],
        "right_cost": ["2.20", ""],
    }


def test_within_needs_every_column_to_agree():
    left = Index.build({"title": ["Fig Jam"] * 3, "land": ["de", "de", "fr"], "depot": ["1", "2", "2"]})
    right = {"title": ["Fig Jam"] * 2, "land": ["FR", "DE"], "store": ["2", "1"]}
    assert links(left.match(right, within=["land", "depot=store"])) == [("1", "2"), ("2", ""), ("3", "1")]
    with pytest.raises(InputError, match=r"right table too.*'depot=NAME'"):
        left.match(right, within="depot")


@pytest.mark.parametrize("one_to_one", [False, True])
def test_rank_one_is_the_answer_and_runners_up_are_never_the_same(one_to_one):
    left = Index.build(["Fig Jam 340 g", "Dunmoor Oat Drink 1 l", "Fig Jam 340 g"])
    right = ["Fig Jam 200 g", "Fig Jam 340 g", "Dunmoor Oat Drink 250 ml", "FIG JAM 340 G", "Fig Jam 1 kg"]
    frame = left.match(right, k=3, one_to_one=one_to_one).to_frame()
    answers = frame[frame["rank"] == 1].drop(columns="rank").reset_index(drop=True)
    assert answers.equals(left.match(right, one_to_one=one_to_one).to_frame())
    assert "same" not in set(frame.relation[frame["rank"] > 1])
    assert frame.right_id[frame.left_id == "1"].tolist()[:2] == ["2", "4"]
    assert frame["rank"][frame.left_id == "3"].tolist() == [1, 2, 3]
    assert frame.right_id[frame.left_id == "2"].tolist()[:2] == ["", "3"]


def test_a_pair_is_found_by_its_position():
    pairs = Index.build(["Fig Jam", "Dish Soap"]).match(["FIG JAM"])
    assert [pairs[0], pairs[-1]] == list(pairs)
    with pytest.raises(IndexError):
        pairs[2]


def test_each_variant_row_of_a_shop_export_is_matched_on_its_own():
    export = {
        "Handle": ["tee", "tee", "tee", "sock", "sock"],
        "Title": ["Harbour Tee", "", "", "Wool Sock", ""],
        "Option1 Name": ["Size", "", "", "Size", ""],
        "Option1 Value": ["S", "M", "", "M", "L"],
        "Variant SKU": ["T-S", "T-M", "", "Z-M", "Z-L"],
    }
    prices = ["Harbour Tee M", "Wool Sock L", "Harbour Tee L"]
    matches = Index.build(prices).match(export)
    assert links(matches) == [("1", "T-M"), ("2", "Z-L"), ("3", "")]
    assert matches[0].right_title == "Harbour Tee"
    assert [pair.right_id for pair in Index.build(export).match(prices)] == ["", "1", "", "", "2"]
    scored = Index.build(prices).score(export, [(1, "T-S"), (1, "T-M")])
    assert [pair.relation == "same" for pair in scored] == [False, True]


@pytest.mark.parametrize(
    ("column", "roles", "title"),
    [("Size", {"option": None}, ""), ("Shelf", {"option": "SHELF"}, "Harbour Tee")],
)
def test_the_chosen_roles_say_which_untitled_rows_are_variants(column, roles, title):
    export = {"Handle": ["tee", "tee"], "Title": ["Harbour Tee", ""], "SKU": ["a", "b"], column: ["S", "M"]}
    matches = Index.build(export, roles=roles).match(["Harbour Tee M"])
    assert [pair.left_title for pair in matches] == ["Harbour Tee", title]
