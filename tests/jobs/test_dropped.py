"""Products that span rows, in the output of `dedupe`."""

import pandas as pd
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
