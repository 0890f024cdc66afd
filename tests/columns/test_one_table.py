"""Whole rows in `dedupe`. The examples are invented and model-labelled."""

import itertools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcluster import Index

BOTH_MODES = pytest.mark.parametrize("offers", [False, True])
MAKERS = ["Fernhill", "Dalemoor", "Norvix", "Inkora", "Hovra", "Sonvia"]
THINGS = [
    "Oak Serving Board",
    "Copper Tea Kettle",
    "Linen Kitchen Apron",
    "Glass Water Carafe",
    "Steel Bread Knife",
]
TITLES = [f"{maker} {thing}" for maker, thing in itertools.product(MAKERS, THINGS)]


def reviewed(result):
    doubtful = result.doubtful().columns()
    return [
        ({str(left), str(right)}, str(reason))
        for left, right, reason in zip(
            doubtful["left_id"], doubtful["right_id"], doubtful["reason"], strict=True
        )
    ]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("34_attribute_columns.csv", [[1, 2, 3, 4, 5]]),
        ("34_brand_quantity.csv", [[1, 3]]),
        ("34_feed_variants.tsv", [[1, 2, 3, 4]]),
        ("34_size_column.csv", [[1, 2, 3]]),
    ],
)
def test_one_title_with_other_columns(cases, groups, name, lines):
    assert groups(cases / name) == []
    assert groups(cases / name, offers=True) == []
    assert groups(cases / name, level="variant") == lines


def test_titles_only_and_a_role_switched_off(cases, groups):
    path = cases / "34_size_column.csv"
    assert groups(Index.build(path, fit=False, titles_only=True)) == [[1, 2, 3]]
    assert groups(Index.build(path, fit=False, roles={"option": None, "barcode": None})) == [[1, 2, 3]]
    notes = Index.build(path, fit=False).dedupe().notes
    assert sum("barcode 'ean'; option 'size'" in note for note in notes) == 1


@BOTH_MODES
def test_a_barcode_joins_rows_that_share_no_word(table, groups, offers):
    rows = [("Sparkling Water", "036000291452"), ("Acqua frizzante", "36000291452"), ("Dish Soap", "")]
    assert groups(table("title,upc", *rows), offers=offers) == [[1, 2]]


@BOTH_MODES
def test_equal_titles_with_other_barcodes_stay_apart_and_go_to_review(table, groups, barcode, offers):
    path = table("title,ean", *((TITLES[0], code) for code in (barcode(1), barcode(2))))
    assert groups(path, offers=offers) == []
    [(ids, reason)] = reviewed(Index.build(path, fit=False).dedupe(offers=offers))
    assert ids == {"1", "2"}
    assert "barcodes differ" in reason


def test_a_barcode_on_many_unrelated_rows_is_no_evidence(table, groups, barcode):
    names = ["Dish Soap", "Garden Hose", "Grape Juice", "Oak Board", "Wool Socks"]
    rows = [*((name, barcode(1)) for name in names), ("Dish Soap", barcode(2))]
    assert groups(table("title,ean", *rows)) == [[1, 6]]


def test_a_row_may_list_several_barcodes(table, groups, barcode):
    rows = [("Oak Board", f"{barcode(1)}, {barcode(2)}"), ("Planche", barcode(2)), ("Oak Board", barcode(3))]
    assert groups(table("title,ean", *rows)) == [[1, 2]]


@BOTH_MODES
@pytest.mark.parametrize(
    ("column", "one", "other"),
    [
        ("brand", "Fernhill", "FERNHILL Ltd."),
        ("brand", "Müller GmbH & Co. KG", "Muller"),
        ("brand", "Norvix-Inkora", "NI"),
        ("brand", "Dalemoor", "Dalemoor Farms"),
        ("brand", "Dalemoor", "Dalemor"),
        ("brand", "Dalemoor", "Unbranded"),
        ("brand", "Dalemoor", ""),
        ("size", "0.5 l", "500ml"),
        ("size", "16 oz", "454 g"),
        ("size", "M", "Medium"),
        ("size", "Default Title", "L"),
        ("colour", "Grey", "GRAY"),
        ("mpn", "HX-700/B", "hx700b"),
        ("mpn", "HX-700", "HX-7OO"),
        ("mpn", "HX-700", "Does not apply"),
        ("sku", "A-1", "A-2"),
        ("stock", "4", "17"),
        ("category", "Kitchen", "Gifts"),
        ("price", "4.99", "7.50"),
    ],
)
def test_cells_that_do_not_part_rows(table, groups, offers, column, one, other):
    assert groups(table(f"title,{column}", ("Orchard Mix", one), ("Orchard Mix", other)), offers=offers) == [
        [1, 2]
    ]


@BOTH_MODES
@pytest.mark.parametrize(
    ("column", "one", "other"),
    [
        ("brand", "Green Valley", "Green Giant"),
        ("vendor", "Fernhill", "Dalemoor"),
        ("size", "330 ml", "0,5 l"),
        ("size", "330 ml", "6 x 330 ml"),
        ("size", "38", "39"),
        ("size", "30x32", "32x30"),
        ("size", "S", "XL"),
        ("size", "A4", "A5"),
        ("Farbe", "Rot", "Blau"),
        ("scent", "Ocean", "Lime"),
        ("mpn", "HX-700", "HX-710"),
        ("volume_ml", "500", "750"),
        ("Net Weight (g)", "500", "1000"),
        ("flavour", "Lemon", "Melon"),
        ("condition", "new", "used"),
    ],
)
def test_cells_that_part_rows_and_a_blank_is_no_bridge(table, groups, offers, column, one, other):
    path = table(f"title,{column}", *(("Orchard Mix", cell) for cell in (one, "", other)))
    assert not any({1, 3} <= set(group) for group in groups(path, offers=offers))


@BOTH_MODES
def test_an_option_counts_as_if_it_stood_in_the_title(table, groups, offers):
    rows = [
        ("Fizzmont Cola", "0.5 l", ""),
        ("Fizzmont Cola 500ml", "", ""),
        ("Fizzmont Cola 330ml", "", ""),
        ("Dalemoor Hand Soap", "", "Lavender"),
        ("Dalemoor Lavender Hand Soap", "", ""),
    ]
    assert groups(table("title,size,scent", *rows), offers=offers) == [[1, 2], [4, 5]]


def test_options_are_compared_by_name_and_not_by_place(table, groups):
    header = "title,Option1 Name,Option1 Value,Option2 Name,Option2 Value"
    rows = [("Waist", "30", "Leg", "32"), ("Leg", "32", "Waist", "30"), ("Waist", "32", "Leg", "30")]
    assert groups(table(header, *(("Norvix Jeans", *row) for row in rows))) == [[1, 2]]


def test_a_unit_may_have_its_own_column(table, groups):
    rows = [("Cola", "0.5", "l"), ("Cola", "500", "ml"), ("Cola", "330", "ml")]
    assert groups(table("title,amount,unit", *rows)) == [[1, 2]]


def test_variants_that_share_a_model_number_stay_apart(table, groups):
    endings = ["Grey", "Blue", "Lavender Print", "Rose Print"]
    assert (
        groups(table("title,model", *((f"Fernhill Linen Apron {end}", "AP-2200") for end in endings))) == []
    )


@BOTH_MODES
def test_a_vendor_column_of_sellers_parts_nothing(table, groups, offers):
    sellers = ["Northline", "Buybox", "Homeline"]
    few = table("title,vendor", *((TITLES[0], seller) for seller in sellers))
    assert groups(few, offers=offers) == [[1, 2, 3]]
    titles = [f"Deska dębowa numer {number}" for number in range(30)]
    many = table(
        "title,vendor",
        *((title, sellers[(at + turn) % 3]) for at, title in enumerate(titles) for turn in (0, 1)),
    )
    assert groups(many, offers=offers) == [[row, row + 1] for row in range(1, 60, 2)]


def test_generic_titles_of_many_brands_stay_apart(table, groups):
    kinds = itertools.product(
        ["Strawberry", "Apricot", "Cherry", "Peach", "Plum"], ["Jam", "Juice", "Yogurt"], MAKERS
    )
    assert groups(table("title,brand", *((f"{fruit} {food}", maker) for fruit, food, maker in kinds))) == []


@pytest.mark.parametrize(("second", "expected"), [(1, [[1, 2, 3, 4]]), (2, [])])
def test_offers_with_a_title_that_has_two_barcodes_stay_apart(table, groups, barcode, second, expected):
    rows = [("Fernhill Apple Juice 1 l", code) for code in (barcode(1), barcode(second), "", "")]
    assert groups(table("title,ean", *rows), offers=True) == expected


@pytest.mark.parametrize("shared", [False, True])
def test_barcodes_show_whether_a_title_without_a_number_names_one_product(table, groups, barcode, shared):
    coded = [(TITLES[6 * at], barcode(2 * at + twin * (not shared))) for at in range(4) for twin in (0, 1)]
    found = groups(table("title,ean", *coded, (TITLES[-1], ""), (TITLES[-1], "")), offers=True)
    assert ([9, 10] in found) == shared


def test_another_category_sends_a_merged_pair_to_review(table):
    path = table("title,aisle", ("Coconut Oil", "cooking"), ("Coconut Oil", "hair care"))
    [(ids, reason)] = reviewed(Index.build(path, fit=False).dedupe())
    assert ids == {"1", "2"}
    assert "categories differ" in reason


def test_a_note_names_an_attribute_in_which_merged_rows_differ(table):
    rows = [(TITLES[0], "dark", "4", "2024-01-05", "mild"), (TITLES[0], "light", "9", "2024-02-01", "Mild")]
    path = table("title,Roast,Stock,Added,Strength", *rows)
    assert any("differ in 'Roast'." in note for note in Index.build(path, fit=False).dedupe().notes)
    assert not any(
        "differ in" in note for note in Index.build(path, roles={"option": "Roast"}).dedupe().notes
    )


def test_a_named_id_or_source_is_no_evidence(table, groups, barcode):
    path = table("title,ean,brand", (TITLES[0], barcode(1), "North"), (TITLES[0], barcode(2), "South"))
    assert groups(Index.build(path, id="ean", fit=False), source="brand") == [[1, 2]]


@settings(max_examples=12)
@given(
    header=st.sampled_from(
        ["price", "category", "vendor", "brand", "description", "sku", "stock", "extra", "ean"]
    ),
    offers=st.booleans(),
    seed=st.integers(0, 2**32),
)
def test_a_column_of_noise_changes_no_group(table, groups, header, offers, seed):
    titles = [spelling for title in TITLES for spelling in (title, title.upper(), f"{title}s")]
    noise = random.Random(seed).choices(range(60), k=len(titles))
    cells = [f"{1.1**number:.2f}" if header == "price" else f"x{number}z" for number in noise]
    plain = groups(table("title", *zip(titles)), offers=offers)
    assert len(plain) == len(TITLES)
    assert groups(table(f"title,{header}", *zip(titles, cells, strict=True)), offers=offers) == plain


def test_a_row_with_blanks_joins_only_a_product_that_alone_fits(table, groups):
    rows = [
        ("Dalemoor", "340 g"),
        ("Dalemoor", "750 g"),
        ("Dalemoor", ""),
        ("Fernhill", "340 g"),
        ("Fernhill", ""),
    ]
    path = table("title,brand,size", *(("Strawberry Jam", *row) for row in rows))
    assert groups(path) == [[4, 5]]
    assert any(
        "3" in ids and "fits several" in reason for ids, reason in reviewed(Index.build(path).dedupe())
    )


@pytest.mark.parametrize(
    ("column", "one", "other"),
    [("mpn", "A1", "A2"), ("mpn", "R-1.5", "R-15"), ("mpn", "AB12", "AB12+"), ("material", "Linen", "Lined")],
)
def test_small_differences_count_in_one_catalogue(table, groups, column, one, other):
    assert groups(table(f"title,{column}", ("Orchard Mix", one), ("Orchard Mix", other))) == []


def test_a_description_may_state_the_size(table, groups):
    texts = ["A can of 330 ml.", "<p>One bottle, 1.5 l</p>", "Serve cold. 0,33 l"]
    assert groups(table("title,description", *(("Fizzmont Cola", text) for text in texts))) == [[1, 3]]


def test_many_parts_under_one_title_stay_apart_among_offers(table, groups):
    rows = [
        (f"{maker} Brake Pad Set", f"BP-{at}{part}0") for at, maker in enumerate(MAKERS) for part in range(8)
    ]
    assert groups(table("title,part number", *rows), offers=True) == []


@pytest.mark.parametrize(
    ("first", "second", "asked"),
    [
        ("S M", "S M L", 1),
        ("S M", "M L", 1),
        ("10cm 20cm", "10cm 20cm 30cm", 1),
        ("Red Blue", "Red", 1),
        ("S M", "L XL", 0),
    ],
)
def test_products_that_share_only_some_variants_go_to_review(tmp_path, first, second, asked):
    lines = ["Handle,Title,Option1 Name,Option1 Value"]
    for handle, values in (("coat", first), ("coat-1", second)):
        head, *others = values.split()
        lines += [f"{handle},Dog Coat,Size,{head}", *(f"{handle},,,{value}" for value in others)]
    path = tmp_path / "products.csv"
    path.write_text("\n".join(lines), "utf-8")
    duplicates = Index.build(path, fit=False).dedupe()
    assert duplicates.to_frame()["group_id"].nunique() == 2
    assert len(duplicates.doubtful().to_frame()) == asked
