"""Whole rows in `match` and `score`. The examples are invented and model-labelled."""

import itertools

import pytest

from simcluster import Index

PRODUCTS = [
    f"{maker} {letters}-{number} {thing}"
    for number, (maker, (letters, thing)) in enumerate(
        itertools.product(
            ["Norvix", "Inkora", "Hovra", "Sonvia", "Optika", "Domestra"],
            [
                ("LP", "Printer"),
                ("VC", "Vacuum Cleaner"),
                ("HX", "Headphones"),
                ("KT", "Kettle"),
                ("RX", "Camera"),
            ],
        ),
        211,
    )
]


def partners(left, right, **options):
    """Each left row's partner and reason."""
    return [
        (pair.right_id or None, pair.reason) for pair in Index.build(left, fit=False).match(right, **options)
    ]


@pytest.mark.parametrize("strict", [False, True])
def test_a_part_number_finds_a_partner_that_shares_no_word(table, strict):
    left = table("title,mpn", ("Wireless Headphones", "HX-700B"), ("Laser Printer", "LP-2200"))
    right = table("titel,Herstellernummer", ("Laser Printer", "LP-2300"), ("Kabellose Kopfhörer", "hx700b"))
    (first, reason), (second, _) = partners(left, right, strict=strict)
    assert (first, second) == ("2", None)
    assert "same part number" in reason


def test_a_part_number_is_found_in_the_other_title(table):
    left = table("title,model no", ("Sonvia Headphones", "HX700B"))
    right = table("title", ("Sonvia HX-710B Headphones",), ("Sonvia HX-700 B over-ear bluetooth headset",))
    [(partner, reason)] = partners(left, right)
    assert partner == "2"
    assert "part number in the other title" in reason


@pytest.mark.parametrize(
    ("column", "ours", "theirs"), [("mpn", "AP-2200", "ap2200"), ("size", "0.5 l", "500 ml")]
)
def test_of_equal_titles_the_one_that_agrees_wins(table, column, ours, theirs):
    right = table(
        f"title,{column}", ("Fernhill Flask", ""), ("Fernhill Flask", theirs), ("Fernhill Flask", "")
    )
    assert partners(table(f"title,{column}", ("Fernhill Flask", ours)), right)[0][0] == "2"


def test_an_id_that_is_a_barcode_counts(table, barcode):
    left = table("title,ean", ("Sparkling Water", barcode(1)), ("Dish Soap", barcode(2)))
    right = table("title,ean", ("Dish Soap", barcode(3)), ("Acqua frizzante", barcode(1)))
    found = Index.build(left, id="ean", fit=False).match(right, id="ean")
    assert [pair.right_id or None for pair in found] == [barcode(1), None]


def test_an_option_completes_a_title_but_a_pack_does_not(table):
    left = table("title", ("Harbour Wool Sock XL",), ("Fizzmont Cola 330ml",))
    rows = [("Harbour Wool Sock", "S"), ("Harbour Wool Sock", "XL"), ("Fizzmont Cola", "6 x 330 ml")]
    assert [partner for partner, _ in partners(left, table("title,size", *rows))] == ["2", None]


def test_the_shops_own_numbers_in_a_code_column_part_nothing(table):
    left = table("title,mpn", *((title, f"SK-{1000 + at}") for at, title in enumerate(PRODUCTS)))
    right = table("title,mpn", *((title, f"SK-{1000 + (at + 7) % 30}") for at, title in enumerate(PRODUCTS)))
    found = Index.build(left, fit=False).match(right)
    assert [pair.right_id for pair in found] == [str(row) for row in range(1, 31)]
    assert any("does not count as the code" in note for note in found.notes)


def test_costs_against_prices_lower_no_score(table):
    prices = [10 * 1.2**at for at in range(len(PRODUCTS))]
    left = table(
        "title,cost", *((title, f"{price / 3:.2f}") for title, price in zip(PRODUCTS, prices, strict=True))
    )
    right = table(
        "title,price", *((title, f"{price:.2f}") for title, price in zip(PRODUCTS, prices, strict=True))
    )
    assert {pair.score for pair in Index.build(left, fit=False).match(right)} == {1}


@pytest.mark.parametrize(
    ("column", "ours", "agreeing", "differing"),
    [
        ("price", "89.00", "92,50 zł", "9.99"),
        ("brand", "Hovra", "HOVRA Electronics", "Inkora"),
        (
            "description",
            "Quiet, with a bag.",
            "An upright cleaner with a telescopic tube",
            "Ships from our own store",
        ),
        ("description", "Holds 2 l of dust", "Capacity: 2000 ml", "Capacity: 6 l"),
    ],
)
def test_a_column_moves_the_score(table, column, ours, agreeing, differing):
    left = table(f"title,{column}", ("Compact upright vacuum cleaner, telescopic", ours))
    right = table(f"title,{column}", *(("Compact vacuum cleaner", cell) for cell in (agreeing, differing)))
    high, low = Index.build(left, fit=False).score(right, [("1", "1"), ("1", "2")])
    assert high.score > low.score


def test_an_index_keeps_its_roles(table, groups, tmp_path):
    path = table("title,Roast", ("Dalemoor Coffee", "dark"), ("Dalemoor Coffee", "light"))
    Index.build(path, roles={"option": "Roast"}, fit=False).save(tmp_path / "kept.simidx")
    assert groups(path) == [[1, 2]]
    assert groups(Index.open(tmp_path / "kept.simidx")) == []


def test_columns_count_on_a_dask_cluster_too(table, groups, barcode, tmp_path):
    from distributed import LocalCluster

    rows = [("Sparkling Water", 1), ("Acqua frizzante", 1), ("Dish Soap", 2), ("Dish Soap", 3)]
    path = table("title,ean", *((title, barcode(number)) for title, number in rows))
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        assert groups(path, scheduler=cluster.scheduler_address, workdir=tmp_path) == [[1, 2]]
