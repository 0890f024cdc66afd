from itertools import permutations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcluster import Cleaning, Index, parallel
from simcluster.errors import InputError

PAIR_FILES = ["01_sizes", "02_model_numbers", "03_short_tokens", "04_opposites_order"]


def groups(result, column="id"):
    """The groups of two or more, as sorted lists."""
    frame = result.to_frame()
    return sorted(sorted(members) for _, members in frame.groupby("group_id")[column] if len(members) > 1)


def together(titles, **options):
    first, *_, last = Index.build(titles).dedupe(**options).group
    return first == last


def judged_pairs(cases, names):
    pairs = pd.concat([pd.read_csv(cases / f"{name}.csv") for name in names])
    return [tuple(pair) for pair in pairs.itertuples(index=False)]


@pytest.fixture(scope="module")
def groceries(examples):
    return pd.read_csv(examples / "groceries.csv", dtype=str)


@pytest.mark.parametrize("cleaning", [Cleaning(), Cleaning(drop=("numbers", "units"))])
def test_sizes_codes_and_opposites_in_two_rows_and_in_a_catalogue(cases, groceries, cleaning):
    pairs = judged_pairs(cases, PAIR_FILES)
    alone = [Index.build([a, b], cleaning=cleaning).dedupe().group[1] == 0 for a, b, _ in pairs]
    titles = [title for a, b, _ in pairs for title in (a, b)]
    group = Index.build([*titles, *groceries.title], cleaning=cleaning).dedupe().group[: len(titles)]
    assert alone == (group[::2] == group[1::2]).tolist() == [bool(same) for *_, same in pairs]


def test_offers_never_merge_across_sizes_or_numbers(cases):
    pairs = judged_pairs(cases, PAIR_FILES[:2])
    assert [together([a, b], offers=True) for a, b, _ in pairs] == [bool(same) for *_, same in pairs]


@pytest.mark.parametrize(
    "titles",
    [
        ["Shirt XL", "Shirt XXL"],
        ["Norvix E5520 Quad Processor", "Processor Norvix L5520, Boxed"],
        ["Norvix Phone 14", "Norvix Phone 14 Plus"],
        ["Norvix S8", "Norvix S8+"],
        ["Beer", "Alcohol Free Beer"],
        ["Bra 34B", "Bra 34C"],
        ["Cola 1 pack", "Cola 6 pack"],
        ["Cocoa 100% Bar", "Cocoa 70% Bar"],
        ["110V to 220V Converter", "220V to 110V Converter"],
        ["Norvix Adult Dog Food 2kg", "Norvix Adult Cat Food 2kg"],
        ["USB-C Charging Cable 1m", "USB-A Charging Cable 1m"],
        ["AA Batteries 4 pack", "AAA Batteries 4 pack"],
        ["Norvix 304 Black Ink", "Norvix 304 Cyan Ink"],
        ["Norvix 304 Ink", "Norvix 304XL Ink"],
        ["Norvix 32LV541 Television", "Norvix 49LV541 LED TV"],
        ["Engine Oil 10W-40", "Engine Oil 40W-10"],
        ["Prednisone 5mg Tablets", "Prednisolone 5mg Tablets"],
        ["Ice Pack -18C", "Ice Pack 18C"],
        ["Milk Chocolate", "Chocolate Milk"],
        ["Dress Shirt Black", "Shirt Dress Black"],
        ["HDMI Male to DVI Female", "HDMI Female to DVI Male"],
        ['Adapter 1/2" Male x 3/4" Female', 'Adapter 3/4" Male x 1/2" Female'],
        ["Thịt bò 500g", "Thịt bơ 500g"],
        ["Dầu cá", "Đầu cá"],
        ["Socket 19mm", 'Socket 3/4"'],
        ["纯牛奶250毫升装", "纯牛奶500毫升装"],
        ["생수 2L 6개", "생수 2L 12개"],
        ["大米 5斤", "大米 5公斤"],
        ["Hoodie Blue XL", "Hoodie Blue 3XL"],
        ["Hoodie M Blue", "Blue Hoodie 2XL"],
        ["Baked Beans 415g", "Baked Beans No Added Sugar 415g"],
        ["Semi Skimmed Milk 2 pints", "Skimmed Milk 2 pints"],
        ["Norvix Series S", "Norvix Series X"],
        ["Norvix WH-100 Wireless Headphones", "Ear Pads for Norvix WH-100"],
        ["Norvix Runner 90 Trainers Black", "Norvix Runner 90 - White"],
        ["Norvix KT410 Kettle Schwarz", "Norvix KT410 Kettle Navy"],
    ],
)
def test_a_conflict_holds_among_offers_at_any_threshold(titles):
    assert not together(titles, offers=True, threshold=0)


@pytest.mark.parametrize(("one", "other"), [("Black", "Schwarz"), ("Graphite", "Grey"), ("Red", "Red/White")])
def test_two_shops_may_name_one_finish_differently(one, other):
    assert together([f"Norvix KT410 Kettle {one}", f"Norvix KT410 Kettle {other}"], offers=True)


@pytest.mark.parametrize(
    "titles",
    [
        ["Case for Phone 12 Norvix", "Norvix Phone 12 Case"],
        ["Norvix Phone 3XL 64GB", "Norvix Phone 3 XL 64GB"],
    ],
)
def test_offers_that_only_resemble_a_conflict_come_together(titles):
    assert together(titles, offers=True)


def test_the_reason_for_two_offers_names_a_small_difference():
    (pair,) = Index.build(["Norvix KT410 Kettle", "Norvix KT410 Kettle Boxed"]).dedupe(offers=True).pairs()
    assert pair.reason == "shared code KT410; one adds: boxed"


@pytest.mark.parametrize(
    ("short", "long", "same"),
    [
        ("Albacore Solid", "Albacore Solid Tuna", True),
        ("Citrate Calcium", "Citrate Calcium Magnesium", False),
        ("Round Containers", "Round Containers & Lids", False),
    ],
)
def test_a_word_that_always_goes_with_the_others_adds_nothing_unless_it_is_one_more_thing(short, long, same):
    usual = [f"Brand{number} {long}" for number in range(30)]
    assert together([short, *usual, long]) == same


def test_a_swapped_head_noun_matters_where_both_orders_are_established():
    others = [
        "Hazelnut Coffee Cake",
        "Coffee Cake Slices",
        "Ground Cake Coffee",
        "Decaf Cake Coffee",
    ]
    assert together(["Coffee Cake", "Cake Coffee"])
    assert not together(["Coffee Cake", *others, "Cake Coffee"])
    assert together(["Strawberry Yogurt", *others, "Yogurt Strawberry"])


@pytest.mark.parametrize(
    ("one", "other", "relation", "reason"),
    [
        ("Rolled Oats Organic", "Organic Rolled Oats", "same", "same words, reordered"),
        ("Kettle KT 410 W", "Kettle KT410W", "same", "spacing differs"),
        ("Headset KXTCA86", "Headset KX-TCA86", "same", "spacing differs"),
        ("Flour 1.000 g", "Flour 1 kg", "same", "same words"),
        ("Wholewheat Bread", "Whole Wheat Bread", "same", "spacing differs"),
        ("Cheddar Cheese", "Chedddar Cheese", "same", "typo: cheddar, chedddar"),
        ("Water 16.9 fl oz", "Water 500ml", "same", "same size: 16.9 fl oz, 500 ml"),
        ("Smoked Gouda", "Smoked Gouda Cheese", "same", "adds nothing: cheese"),
        ("Olive Oil 500ml", "Olive Oil 1L", "variant", "size differs: 500 ml, 1 l"),
        ("Steel Kettle Red", "Steel Kettle Blue", "variant", "colour differs: red, blue"),
        ("Desk Chair", "Desk & Chair", "similar", "a linking word changes the meaning"),
        ("Silken Tofu", "Firm Silken Tofu", "similar", "one adds: firm"),
    ],
)
def test_relations_and_reasons(one, other, relation, reason):
    index = Index.build([one, other])
    assert (index.dedupe().group[1] == 0) == (relation == "same")
    (pair,) = index.dedupe(level="variant").pairs() if relation != "similar" else index.dedupe().doubtful()
    assert pair.relation == relation
    assert pair.reason in (reason, _turned(reason))


def test_the_reason_says_when_only_accents_differ():
    (pair,) = Index.build(["Mứt dừa 200g", "Mứt dứa 200g"]).dedupe(threshold=0).pairs()
    assert pair.reason == "accents differ: dua"


def _turned(reason):
    kind, _, sides = reason.partition(": ")
    return f"{kind}: {', '.join(reversed(sides.split(', ')))}"


@pytest.mark.parametrize(
    "titles",
    [
        ["Adapter USB to HDMI", "Adapter HDMI to USB"],
        ["Frame 10 x 15", "Frame 15 x 10"],
        ["Flat 2 Bed 3 Bath", "Flat 2 Bath 3 Bed"],
        ["牛奶巧克力", "巧克力牛奶"],
        ["Norvix Phone 5", "Norvix Phone 5G"],
        ["Phone Case", "Phone with Case"],
        ["Norvix Desk Chair", "Norvix Desk & Chair"],
        ["Toothbrush Holder 2 pack", "Toothbrush and Holder 2 pack"],
        ["Sugar Free Squash", "No Added Sugar Squash"],
        ["Pâte 200g", "Pâté 200g"],
        ["Black Leather Jacket", "Black Leather-Style Jacket"],
        ["Orange Juice 52 oz", "Orange Juice Beverage 52 oz"],
        ["Norvix Drill Battery 18V", "Norvix Drill with Battery 18V"],
        ["Adapter DisplayPort auf HDMI 4K", "Adapter HDMI auf DisplayPort 4K"],
        ["Adapter VGA → HDMI", "Adapter HDMI → VGA"],
        ["Chocolat au lait", "Lait au chocolat"],
        ["German-English Dictionary", "English-German Dictionary"],
        ["Table Lamp Oak", "Lamp Table Oak"],
        ["Sodium Nitrate 500g", "Sodium Nitrite 500g"],
        ["Retinol Serum", "Retinal Serum"],
        ["Harmonica E♭", "Harmonica E"],
        ["Norvix Comics Vol. 1-3", "Norvix Comics Vol. 1 & 3"],
        ["Diamond Ring 1/2 ct", "Diamond Ring 1-2 ct"],
        ["Wireless N Router", "Wireless Router"],
        ["Cookie Butter", "Butter Cookies"],
        ["Charger for Battery", "Charger with Battery"],
        ["Chicken Bread", "Breaded Chicken"],
        ["Lens -1.50", "Lens 1.50"],
        ["Screw 1/2", "Screw 1-2"],
        ["Box 10 x 20 x 30", "Box 10 x 30 x 20"],
        ["Red Shirt Blue Collar", "Blue Shirt Red Collar"],
        ["Two Step Stool", "Step Stool #2"],
        ["Flavored Water", "Water"],
        ["King of Kings DVD", "King DVD"],
        ["Mug ❤️", "Mug 💔"],
        ["Batter Mix", "Butter Mix"],
        ["Zorvex Cleaner", "Zorvax Cleaner"],
        ["Phone 4GB 64GB", "Phone 4GB 128GB"],
        ["word " * 300 + "one", "word " * 300 + "two"],
    ],
)
def test_look_alikes_stay_apart(titles):
    assert not together(titles)


@pytest.mark.parametrize(
    "titles",
    [
        ["Norvix C922 Webcam (960-001090)", "Norvix - 960-001090 - C922 Webcam"],
        ["Flat 2 Bed 3 Bath", "Flat 3 Bath 2 Bed"],
        ["Three Cheese Ravioli", "3 Cheese Ravioli"],
        ["Milk Half Gallon", "Milk 64 fl oz"],
        ["Lager Six Pack 330ml", "Lager 6 x 330ml"],
        ["Memory 4096 MB", "Memory 4GB"],
        ["Fresh Salmon 🐟", "Fresh Salmon"],
        ["Cheese, Cream", "Cream Cheese"],
        ["Thịt bò 500g", "Thit bo 500g"],
        ["Crème Fraîche", "Creme Fraîche"],
        ["Зелёный чай", "Зеленый чай"],
        ["纯牛奶250毫升", "纯牛奶 250 ml"],
        ["500g Flour 1kg Sugar", "1kg Sugar 500g Flour"],
        ['Monitor 24"', "Monitor 61 cm"],
        ["Beans No Added Sugar", "No Sugar Added Beans"],
        ["Mayo with Olive Oil", "Olive Oil Mayo"],
        ["Norvix S24+ 256GB", "Norvix S24 Plus 256GB"],
        ["Strawberry-Banana Smoothie", "Banana-Strawberry Smoothie"],
        ["Organic Red Lentils", "Lentils Red Organic"],
        ["أرز ٥ kg", "أرز 5 kg"],
        ["Orange with Mango Juice", "Orange Mango Juice"],
        ["Whisky 12 Year Old", "Whisky 12 yr"],
        ["Mac n Cheese", "Mac & Cheese"],
        ["Salt & Vinegar Chips", "Salt Vinegar Chips"],
        ["Chips, Salt & Vinegar", "Chips, Salt Vinegar"],
        ["Brown Eggs, Dozen", "Brown Eggs 12 ct"],
    ],
)
def test_other_spellings_come_together(titles):
    assert together(titles)


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("Soup Tomato 400 g - NORVIX", True),
        ("Norvix Chicken Noodle Soup 400g", False),
        ("Soup Mushroom 400 g - NORVIX", False),
    ],
)
def test_a_small_table_of_offers_has_no_rivals_to_show_up_a_sibling(other, same):
    titles = ["Norvix Tomato Soup 400g", "Garden Hose", other]
    assert together(titles, offers=True) == same
    assert (Index.build(titles[:2]).match([other]).to_frame()["right_id"][0] == "1") == same


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("05_oov", [["p1", "p2"], ["p6", "p7"]]),
        ("06_blank", []),
        ("07_unicode", [["p1", "p2"], ["p4", "p5"], ["p7", "p8", "p9"]]),
        ("12_exact", [["p1", "p2", "p3"]]),
        ("13_all_different", []),
        ("13_all_same", [["p1", "p2", "p3"]]),
        ("13_one", []),
    ],
)
def test_small_cases(cases, name, expected):
    result = Index.build(cases / f"{name}.csv").dedupe()
    assert groups(result) == expected
    assert result.to_frame()["score"].between(0, 1).all()


@pytest.mark.parametrize("method", ["hybrid", "glove", "tfidf"])
def test_rows_without_text_are_kept_counted_and_never_grouped(cases, method):
    result = Index.build(cases / "06_blank.csv").dedupe(method=method)
    assert (len(result), result.notes) == (8, ["4 of the rows have no text, and were not grouped."])
    assert (result.group_size[:4] == 1).all()


def plain(cases, name):
    return Index.build(cases / f"{name}.csv", vectors=cases / f"{name}.vec.txt", fit=False)


def test_neighbours_do_not_chain(cases):
    result = plain(cases, "08_chain").dedupe(method="glove", threshold=0.9)
    assert result.group[0] != result.group[4]
    above = sorted((pair.left_id, pair.right_id) for pair in result.pairs())
    assert above == [("p1", "p2"), ("p2", "p3"), ("p3", "p4"), ("p4", "p5")]


@pytest.mark.parametrize("offers", [False, True])
def test_a_title_without_a_size_does_not_bridge_two_sizes(cases, offers):
    group = Index.build(cases / "08_bridge.csv").dedupe(offers=offers, threshold=0.1).group
    assert group[0] != group[2]


def test_no_cap_cuts_a_large_group_short(cases):
    sizes = plain(cases, "10_cap").dedupe(method="glove", threshold=0.99).group_size
    assert sizes.tolist() == [130] * 130 + [1]


@pytest.mark.parametrize("offers", [False, True])
def test_every_order_of_six_words_is_one_group(offers):
    titles = [
        " ".join(words)
        for words in permutations(["smooth", "roasted", "hazelnut", "spread", "organic", "norvix"])
    ]
    assert set(Index.build(titles).dedupe(offers=offers).group_size) == {720}


def test_mass_repeats_list_only_the_representatives_pairs(cases):
    titles = pd.read_csv(cases / "11_repeats.csv").title.tolist()
    assert Index.build(titles).dedupe().group_size.max() == 300
    result = Index.build(titles * 1000).dedupe()
    assert result.group_size.max() == 300_000
    assert len(result.pairs()) == len(result) - result.is_representative.sum()


def test_a_small_group_lists_each_pair_once(cases):
    pairs = Index.build(cases / "12_exact.csv").dedupe().pairs()
    assert sorted((pair.left_id, pair.right_id, pair.score) for pair in pairs) == [
        ("p1", "p2", 1),
        ("p1", "p3", 1),
        ("p2", "p3", 1),
    ]


def test_within_compares_only_rows_that_agree(cases):
    result = Index.build(cases / "29_category.csv").dedupe(within="aisle")
    assert groups(result) == [["p1", "p3"]]
    assert result.to_frame()["price"].tolist() == ["4.99", "7.50", "5.10"]


def test_decisions_always_win(cases):
    result = Index.build(cases / "30_items.csv").dedupe(decisions=cases / "30_decisions.csv")
    assert result.group[0] != result.group[2]
    assert ["p4", "p5"] in groups(result)
    forced = Index.build(["Cola 1l", "Dish Soap", "COLA 1L"]).dedupe(decisions=[("1", "2", True)])
    assert forced.group.tolist() == [0, 0, 0]
    assert "decided by a person" in [pair.reason for pair in forced.pairs()]


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ([("1", "2", True), ("2", "3", True), ("1", "3", False)], r"1 and 3 \(by way of 2\)"),
        ([("1", "9", True)], "'9'"),
    ],
)
def test_impossible_decisions_are_reported(decisions, message):
    with pytest.raises(InputError, match=message):
        Index.build(["a", "b", "c"]).dedupe(decisions=decisions)


@pytest.mark.parametrize("offers", [False, True])
def test_joining_a_row_to_another_does_not_push_its_duplicate_away(offers):
    titles = ["Sharp Cheddar 8 oz", "Sharp Chedddar 8 oz", "Sharp Cheddar 227 g Block 2 pack", "Dish Soap"]
    result = Index.build(titles).dedupe(offers=offers, decisions=[("1", "3", True)])
    assert result.group.tolist() == [0, 0, 0, 3]


def test_a_joined_row_leaves_its_duplicate_if_that_was_judged_different():
    titles = ["Sharp Cheddar", "Sharp Chedddar", "Aged Cheese", "Aged Cheeses, The"]
    group = Index.build(titles).dedupe(decisions=[("1", "3", True), ("2", "4", False)]).group
    assert group[0] == group[2]
    assert group[1] != group[3]


def test_variants_group_a_product_line_but_not_kinds_of_food():
    titles = [
        "Cola 330ml",
        "Cola 6 x 500ml",
        "Diet Cola 330ml",
        "Shirt Red S",
        "Shirt Blue XL",
        "Green Tea",
        "Black Tea",
        "Milk 1%",
        "Milk 2%",
    ]
    result = Index.build(pd.DataFrame({"title": titles})).dedupe(level="variant")
    assert groups(result, "title") == [["Cola 330ml", "Cola 6 x 500ml"], ["Shirt Blue XL", "Shirt Red S"]]


OFFERS = pd.DataFrame(
    [
        ("a", "Norvix PSLX350H Turntable Black", "north", "1.299,00"),
        ("b", "Belt drive record player Norvix PS-LX350H", "south", "899,50"),
        ("c", "norvix pslx350h turntable", "east", ""),
        ("d", "Norvix PSLX250H Turntable Black", "north", "99,00"),
        ("e", "washing machine", "west", "1"),
        ("f", "washing machine", "west", "2"),
    ],
    columns=["id", "title", "shop", "price"],
)


def test_offers_meet_by_their_code_and_a_shop_appears_once():
    result = Index.build(OFFERS).dedupe(source="shop")
    assert groups(result) == [["a", "b", "c"]]
    assert "shared code PSLX350H" in [pair.reason for pair in result.pairs()]


def test_offers_that_repeat_a_generic_title_are_not_one_product():
    titles = ["washing machine", "Washing Machine", *(f"Norvix WM{n}00 washing machine" for n in range(50))]
    offers = Index.build(titles).dedupe(offers=True)
    assert offers.group[1] == 1
    assert offers.notes[0].startswith("2 of the rows repeat a title")
    assert Index.build(titles).dedupe().group[1] == 0


@pytest.mark.parametrize(
    ("sizes", "merged"), [(["1 l"], True), (["1 l", "1000ml"], True), (["1 l", "2 l"], False)]
)
def test_offers_without_a_size_stay_apart_if_the_product_has_several(sizes, merged):
    titles = ["Fizzwick Cola", *(f"Fizzwick Cola {size}" for size in sizes), "FIZZWICK Cola"]
    assert together(titles, offers=True) == merged


def test_a_strict_run_on_offers_suggests_the_flag(groceries):
    assert "offers from several shops" in Index.build(OFFERS).dedupe().notes[-1]
    assert Index.build(groceries, titles_only=True).dedupe().notes == []


@pytest.mark.parametrize(("prefer", "kept"), [("price:min", "b"), ("price:max", "a"), ("price", "a")])
def test_prefer_picks_the_representative(prefer, kept):
    frame = Index.build(OFFERS).dedupe(source="shop", prefer=prefer).keep_one().to_frame()
    assert frame["id"].tolist() == [kept, "d", "e", "f"]


def test_prefer_refuses_what_it_cannot_rank():
    with pytest.raises(InputError, match="'east'"):
        Index.build(OFFERS).dedupe(prefer="shop:min")


def cheapest(prices):
    table = pd.DataFrame({"title": "Green Tea", "price": prices})
    return Index.build(table).dedupe(prefer="price:min").keep_one().to_frame()["price"].iloc[0]


@pytest.mark.parametrize(
    "prices", [["9.50E+00", "1.20E+01"], ["9,50E+00", "1,20E+01"], ["1e-05", "0.1"], ["$9", "12"]]
)
def test_prefer_reads_numbers_as_programs_write_them(prices):
    assert cheapest(prices) == cheapest(prices[::-1]) == prices[0]


@pytest.mark.parametrize("prices", [["$9", "€12"], ["1 kg", "500 g"]])
def test_prefer_refuses_mixed_units(prices):
    with pytest.raises(InputError, match="one unit or currency"):
        cheapest(prices)


def test_the_default_representative_is_well_spelt():
    result = Index.build(["Chedddar Cheese", "CHEDDAR CHEESE", "Cheddar Cheese"]).dedupe()
    assert result.is_representative.tolist() == [False, False, True]


def test_threads_do_not_change_the_result(groceries, monkeypatch):
    titles = [f"{brand} {title}" for brand in "abcdef" for title in groceries.title]
    frames = []
    for count in (1, 3):
        monkeypatch.setattr(parallel, "_threads", count)
        frames.append(Index.build(titles).dedupe(offers=True).to_frame())
    pd.testing.assert_frame_equal(*frames, check_exact=True)


WORDS = "apple apples juice jiuce organic cola 330ml 1l 6 x kt-410b kt410b no sugar free red , -"
TITLES = st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=5).map(" ".join), min_size=1, max_size=25)
MODES = st.sampled_from(
    [{}, {"offers": True}, {"source": "shop"}, {"level": "variant"}, {"method": "glove"}, {"method": "tfidf"}]
)


@given(TITLES, MODES, st.randoms(use_true_random=False))
def test_every_row_comes_out_once_with_a_sound_score_in_any_order(titles, mode, random):
    table = pd.DataFrame({"id": map(str, range(len(titles) + 1)), "title": [*titles, "tea"]})
    table["shop"] = [random.choice("abcd") for _ in table.index]
    result = Index.build(table, text="title").dedupe(**mode)
    frame = result.to_frame()
    assert frame["id"].tolist() == table["id"].tolist()
    assert frame["score"].between(0, 1).all()
    assert (frame.groupby("group_id")["is_representative"].sum() == 1).all()
    shuffled = table.sample(frac=1, random_state=random.randrange(99))
    assert groups(Index.build(shuffled, text="title").dedupe(**mode)) == groups(result)
