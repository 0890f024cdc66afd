"""Products that span rows, in the output of `dedupe`."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcluster import Index

HEADER = ["Handle", "Title", "Option1 Value", "Variant SKU", "Stock"]
APRONS = [
    ["apron", "Linen Apron", "S", "A-S", "5"],
    ["apron", "", "M", "A-M", "5"],
    ["apron", "", "", "", ""],
    ["apron-1", "LINEN APRON", "M", "B-M", "9"],
    ["apron-1", "", "S", "B-S", "9"],
    ["mug", "Stoneware Mug", "", "MG", "1"],
]


def test_a_product_is_dropped_whole_and_each_variant_maps_to_its_like():
    duplicates = Index.build(pd.DataFrame(APRONS, columns=HEADER)).dedupe(prefer="Stock:max")
    assert duplicates.keep_one(original_columns=True).to_frame().to_numpy().tolist() == APRONS[3:]
    assert duplicates.id_map().to_frame().to_numpy().tolist() == [
        ["A-S", "B-S", "Linen Apron", "LINEN APRON"],
        ["A-M", "B-M", "Linen Apron", "LINEN APRON"],
    ]
    every = duplicates.to_frame()
    assert every.group_id.tolist() == ["A-S"] * 5 + ["MG"]
    assert every.is_representative.tolist() == [False] * 3 + [True] * 3


@given(
    st.lists(
        st.tuples(st.sampled_from(["Linen Apron", "Oak Board", "Mug"]), st.integers(1, 3)),
        min_size=1,
        max_size=6,
    )
)
def test_no_row_is_parted_from_its_product(products):
    rows = [
        [f"h{number}", title * (at == 0), "SML"[at], f"{number}-{at}", str(number % 3)]
        for number, (title, count) in enumerate(products)
        for at in range(count)
    ]
    table = pd.DataFrame(rows, columns=HEADER)
    duplicates = Index.build(table).dedupe(prefer="Stock:max")
    kept, ids = duplicates.keep_one(original_columns=True).to_frame(), duplicates.id_map().to_frame()
    assert kept.equals(table[table.Handle.isin(kept.Handle)])
    assert set(kept.Title) == set(table.Title) or set(kept.Title) | {""} == set(table.Title)
    assert sorted([*kept["Variant SKU"], *ids.dropped_id]) == sorted(table["Variant SKU"])
    assert set(ids.kept_id) <= set(kept["Variant SKU"])


def hoodies(*sizes):
    """A WooCommerce export with one product for each run of sizes."""
    rows = []
    for number, own in enumerate(sizes):
        rows.append([f"h{number}", "Alpine Hoodie", "", ", ".join(own)])
        rows += [[f"h{number}-{size}", f"Alpine Hoodie - {size}", f"h{number}", size] for size in own]
    return pd.DataFrame(rows, columns=["SKU", "Name", "Parent", "Attribute 1 value(s)"])


def test_titled_variants_go_with_their_whole_product_or_not_at_all():
    copy = Index.build(hoodies("SM", "MS")).dedupe().keep_one().to_frame()
    assert copy.SKU.tolist() == ["h0", "h0-S", "h0-M"]
    table = hoodies("SM", "SML", "MX")
    kept = Index.build(table).dedupe().keep_one(original_columns=True).to_frame()
    assert kept.equals(table[table.SKU.str[:2].isin(kept.SKU.str[:2])])
    assert {"h1-L", "h2-X"} <= set(kept.SKU)


def test_titled_duplicates_that_stay_are_named():
    notes = Index.build(hoodies("SM", "MX")).dedupe().notes
    assert "variants that the other one lacks: h1-M ('Alpine Hoodie - M')." in notes[-1]


def coats(*products):
    """A Shopify export with one product for each list of sizes. Their first rows share a barcode."""
    rows = [
        [
            f"h{number}",
            "Dog Coat" * (at == 0),
            size,
            f"{number}-{at}",
            "5060000000009" * (at == 0),
            f"{number}",
        ]
        for number, sizes in enumerate(products)
        for at, size in enumerate(sizes)
    ]
    return Index.build(pd.DataFrame(rows, columns=[*HEADER[:4], "Variant Barcode", "Stock"]))


def replacements(duplicates):
    return dict(duplicates.id_map().to_frame().iloc[:, :2].to_numpy())


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["S", "M"], ["S", "XL", "M"], {"0-0": "1-0", "0-1": "1-2"}),
        (["Default Title"], ["Red", "Blue"], {"0-0": "1-0"}),
        (["2kg", "0.5 kg", "6kg"], ["2 kg", "6 kg", "500g"], {"1-0": "0-0", "1-1": "0-2", "1-2": "0-1"}),
        (["S", "M", "L"], ["Small", "Large", "Medium"], {"1-0": "0-0", "1-1": "0-2", "1-2": "0-1"}),
        (["S", "M"], ["S", "XL"], {}),
        (["1 l", "1.5 l"], ["1 l", "15 l"], {}),
        (["8", "9.5"], ["8", "95"], {}),
        (["A", "B"], ["A", "B+"], {}),
    ],
)
def test_a_variant_is_dropped_only_for_its_like(first, second, expected):
    duplicates = coats(first, second).dedupe()
    assert set(duplicates.to_frame().group_id) == {"0-0"}
    assert replacements(duplicates) == expected
    assert len(duplicates.keep_one()) == len(first) + len(second) - len(expected)
    assert ("the other one lacks: 1-0 ('Dog Coat')." in duplicates.notes[-1]) == (not expected)


def test_a_preference_drops_no_variant_but_a_product_line_does():
    index = coats(["S", "M"], ["S", "M", "XL"])
    assert replacements(index.dedupe(prefer="Stock:min")) == {}
    assert list(replacements(index.dedupe(prefer="Stock:min", level="variant"))) == ["1-0", "1-1", "1-2"]


@pytest.mark.parametrize(
    ("column", "hidden", "shown"),
    [
        ("Status", "archived", "active"),
        ("Status", "Draft", ""),
        ("Published", "FALSE", "TRUE"),
        ("Published", "'-1", "1"),
        ("product_online", "2", "1"),
        ("Archived", "Y", "N"),
    ],
)
def test_the_product_that_is_on_sale_is_kept(column, hidden, shown):
    table = {"sku": ["a", "b"], "title": ["Catnip Mouse", "CATNIP MOUSE"], column: [hidden, shown]}
    index = Index.build(table | {"stock": ["9", "1"]})
    assert replacements(index.dedupe()) == {"a": "b"}
    assert replacements(index.dedupe(prefer="stock")) == {"b": "a"}


def test_the_variants_of_a_draft_are_drafts():
    table = hoodies("SM", "SM").assign(Published=["-1", "1", "1", "1", "1", "1"])
    assert replacements(Index.build(table).dedupe()) == {"h0": "h1", "h0-S": "h1-S", "h0-M": "h1-M"}


@pytest.mark.parametrize("count", [3, 5_001])
@pytest.mark.parametrize(
    "line", ["{n},Mug {n},- Easy care,9.50", "{n},Mug {n},'=1+1,9.50", "{n};Mug {n};+ lid;9,50"]
)
def test_a_file_for_import_is_written_as_the_export_was(tmp_path, line, count):
    header = "sku,title,notes,price".replace(",", line[3])
    text = "".join(f"{row}\n" for row in [header, *(line.format(n=n) for n in range(count))])
    (tmp_path / "export.csv").write_text(text)
    duplicates = Index.build(tmp_path / "export.csv").dedupe(within="sku")
    duplicates.keep_one(original_columns=True).write(tmp_path / "clean.csv")
    assert (tmp_path / "clean.csv").read_text() == text
    duplicates.keep_one().write(tmp_path / "grouped.csv")
    assert (tmp_path / "grouped.csv").read_text().splitlines()[1].startswith("0,Mug 0,'")


def test_cells_from_elsewhere_stay_guarded(tmp_path):
    (tmp_path / "export.csv").write_text("sku,title,notes\na,Mug,- Easy care\n")
    index = Index.build(tmp_path / "export.csv")
    index.add([{"sku": "b", "title": "Cap", "notes": "=1+1"}])
    index.dedupe().keep_one(original_columns=True).write(tmp_path / "clean.csv")
    assert (tmp_path / "clean.csv").read_text().endswith("b,Cap,'=1+1\n")
