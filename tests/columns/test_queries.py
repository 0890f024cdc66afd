import numpy as np
import pytest

from simcluster.catalogue import Catalogue
from simcluster.editable import read_source
from simcluster.matching.evidence.columns import IndexColumns
from simcluster.options import Settings


def read(path):
    return read_source(path, None, None, None, None, None)


@pytest.fixture
def columns(table, barcode):
    rows = [
        ("Wireless Headphones", barcode(1), "HX-700B", "", "N-17"),
        ("Fizzmont Cola", barcode(2), "", "330 ml", "N-18"),
        ("Fizzmont Cola", "", "", "500 ml", "N-19"),
        *((name, barcode(9), "", "", "") for name in ["Dish Soap", "Garden Hose", "Oak Board", "Wool Socks"]),
    ]
    return IndexColumns(Catalogue(read(table("title,ean,mpn,size,sku", *rows)), Settings()))


def test_a_text_finds_its_row_by_barcode_part_number_or_sku(columns, barcode):
    found = columns.find([f"0{barcode(2)}", "hx 700 b", "n19", "HX-700"])
    assert sorted(found) == [(0, 1, "ean"), (1, 0, "mpn"), (2, 2, "sku")]


def test_a_query_is_judged_alike_alone_and_in_a_batch(columns, table, barcode):
    header = "title,gtin,part number,size"
    queries = [
        ("Casque sans fil", "", "hx700b", ""),
        ("Fizzmont Cola", "", "", "0.5 l"),
        ("Cola", barcode(2), "", ""),
        ("Dish Soap", barcode(3), "", ""),
    ]
    asked = columns.ask(read(table(header, *queries)))
    assert [side.tolist() for side in asked.partners()] == [[0, 2], [0, 1]]

    left, right = np.array([0, 1, 1, 2, 3]), np.array([0, 1, 2, 1, 3])
    scores = np.array([0.001, 1, 1, 0.3, 1], np.float32)
    findings, reasons = asked.assess(left, right, scores)
    assert reasons == ["same part number", "sizes differ", "", "same barcode", ""]
    revised = findings.revise(scores, np.zeros(5, bool))[0]
    assert (revised >= 0.5).tolist() == [True, False, True, True, True]
    for query, row, score, expected in zip(left, right, scores[:, None], revised, strict=True):
        alone = columns.ask(read(table(header, queries[query])))
        found = alone.assess(np.array([0]), np.array([row]), score)[0] if alone else None
        assert (found.revise(score, np.zeros(1, bool))[0] if found else score) == pytest.approx(expected)


def test_queries_without_columns_ask_nothing(columns, table):
    assert columns.ask(read(table("title,stock", ("Cola", "4")))) is None
