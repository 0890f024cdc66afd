"""Products that span rows, from the file to the output."""

import csv
import random

import pytest

from simcluster import Index

TITLES = ["Linen Apron", "Oak Board 40cm", "Oak Board 40 cm", "Stoneware Mug", "Copper Kettle", "Wool Cap"]
# For each way of exporting: the header, a product's first row, and one of its further rows.
SHOPS = {
    "handles": ("Handle,Title,Variant SKU,mark", "h{n},{title},S{n},{mark}", "h{n},,{sku},{mark}"),
    "blank ids": ("ID,Item Name,mark", "A-{n},{title},{mark}", ",,{mark}"),
    "row kinds": ("Item,ID,Name,mark", "Product,9{n}0,{title},{mark}", "Variant,9{row}0,,{mark}"),
    "no ids": ("Name,Sales Price,mark", "{title},9,{mark}", ",,{mark}"),
    "titled variants": (
        "sku,name,parent_sku,option,mark",
        "P{n},{title},,,{mark}",
        "P{n}-{row},{title},P{n},{row},{mark}",
    ),
}


def kept(index, tmp_path):
    index.dedupe().keep_one().write(tmp_path / "kept.csv")
    with (tmp_path / "kept.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("case", "column", "cells"),
    [
        ("35_shopify", "Handle", ["linen-apron"] * 3 + ["oak-board", "mug"]),
        ("35_child_rows", "ID", ["A-101", "A-102", "A-104", "A-105", "A-106"]),
        ("35_same_name", "Handle", ["alto-binding"] * 2 + ["alto-jacket"] * 2),
    ],
)
def test_a_product_is_kept_or_dropped_whole(cases, tmp_path, case, column, cells):
    rows = kept(Index.build(cases / f"{case}.csv"), tmp_path)
    assert [row[column] for row in rows] == cells


def export(path, shop, products):
    header, first, further = SHOPS[shop]
    lines = [
        (further if row else first).format(
            n=n, row=row, title=title, mark=f"{n}/{row}", sku=f"S{n}-{row}" * (row % 2)
        )
        for n, (title, size) in products.items()
        for row in range(size)
    ]
    path.write_text("\n".join([header, *lines]))
    return path


def check_whole(rows, products, shop):
    marks = {row["mark"] for row in rows}
    staying = {int(mark.split("/")[0]) for mark in marks}
    assert {products[n][0].replace(" ", "") for n in staying} == {
        title.replace(" ", "") for title, _ in products.values()
    }
    if shop == "titled variants":
        assert {f"{n}/0" for n in staying} <= marks
    else:
        assert marks == {f"{n}/{row}" for n in staying for row in range(products[n][1])}
        assert len(staying) < len(products)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shop", SHOPS)
def test_no_row_is_ever_parted_from_its_product(tmp_path, shop, seed):
    chance = random.Random(seed)
    old, new = (
        {n: (chance.choice(TITLES), chance.randint(1, 4)) for n in range(at, at + 8)} for at in (1, 9)
    )
    Index.build(export(tmp_path / "old.csv", shop, old)).save(tmp_path / "index")
    index = Index.open(tmp_path / "index")
    check_whole(kept(index, tmp_path), old, shop)

    if shop != "no ids":  # an earlier product comes again, with one more row
        new[2] = (old[2][0], old[2][1] + 1)
    index.add(export(tmp_path / "new.csv", shop, new))
    check_whole(kept(Index.open(tmp_path / "index"), tmp_path), old | new, shop)


def test_added_child_rows_keep_their_cells(cases):
    index = Index.build([{"ID": "A-1", "Item Name": "Wool Cap"}])
    index.add(cases / "35_child_rows.csv")
    assert index.get("A-103~2").columns["ID"] == ""
    assert len(index.add(cases / "35_child_rows.csv").unchanged) == 7
