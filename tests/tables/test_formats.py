import datetime
import gzip
import io
import json
import sys
import tarfile
import zipfile
from contextlib import suppress
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from simcluster.errors import InputError
from simcluster.tables import limits
from simcluster.tables.destinations import check_destination
from simcluster.tables.read import read_rows, read_table
from simcluster.tables.write import write_table

PRODUCTS = [{"id": "007", "title": "Green Tea"}, {"id": "8", "title": "Crème Soap"}]
CATEGORIES = [{"id": str(number), "name": f"Aisle {number}"} for number in range(6)]
CSV = "id,title\n007,Green Tea\n8,Crème Soap\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "document",
    [
        {"status": "ok", "message": "success", "data": PRODUCTS},
        {"name": "Spring", "products": PRODUCTS},
        {"id": 7, "title": "Spring", "sortiment": PRODUCTS},
        {"data": {"products": PRODUCTS}},
        {"data": {"products": PRODUCTS}, "meta": {"page": 1, "message": "ok"}},
        {"categories": CATEGORIES, "products": PRODUCTS},
        {"categories": {"items": CATEGORIES}, "Artikel": {"items": PRODUCTS}},
        {"data": {"products": {"edges": [{"node": each} for each in PRODUCTS]}}},
        {"records": [{"id": each["id"], "fields": {"title": each["title"]}} for each in PRODUCTS]},
        {"products": {each["id"]: {"title": each["title"]} for each in PRODUCTS}},
        {"columns": ["id", "title"], "index": [0, 1], "data": [list(each.values()) for each in PRODUCTS]},
        [{"page": 1, "results": PRODUCTS[:1]}, {"page": 2, "results": PRODUCTS[1:]}],
        [{"name": "Drinks", "products": PRODUCTS[:1]}, {"name": "Home", "products": PRODUCTS[1:]}],
    ],
)
def test_the_products_in_an_envelope(saved, document):
    assert read_table(saved("a.json", json.dumps(document))).to_pylist() == PRODUCTS


@pytest.mark.parametrize(
    ("document", "titles"),
    [
        ({"id": 1, "title": "Hat", "variants": PRODUCTS, "tags": ["a", "b"]}, ["Hat"]),
        ({"product": {"id": 1, "title": "Hat", "variants": PRODUCTS}}, ["Hat"]),
        ({"products": [{"id": 1, "title": "Hat", "items": PRODUCTS}]}, ["Hat"]),
        ([{"title": "Hat", "parts": PRODUCTS}, {"title": "Mug"}], ["Hat", "Mug"]),
        ({"count": 2, "titles": ["Hat", "Mug"]}, ["Hat", "Mug"]),
        ({"message": "ok", "mallra": [{"emri": "Hat"}, {"emri": "Mug"}]}, ["Hat", "Mug"]),
        ({"body": {"title": "Hat"}, "a": {"title": "Mug"}, "b": {"title": "Cap"}}, ["Hat", "Mug", "Cap"]),
        ({"titles": ["Hat", "Mug"]}, ["Hat", "Mug"]),
        ({"id": [1], "title": ["Hat"]}, ["Hat"]),
        ({"message": "success", "data": []}, []),
    ],
)
def test_the_parts_of_a_product_are_not_the_rows(saved, document, titles):
    assert read_rows(saved("a.json", json.dumps(document))).titles.to_list() == titles


def test_two_likely_lists_are_refused_until_one_is_named(saved):
    path = saved("a.json", json.dumps({"spring": PRODUCTS, "autumn": CATEGORIES}))
    with pytest.raises(InputError, match=r"Which list .* 'spring' \(2 rows\), 'autumn' \(6 rows\)"):
        read_table(path)
    assert read_table(path, sheet="Spring").to_pylist() == PRODUCTS


KEYS = st.sampled_from(["id", "title", "data", "products", "columns", "variants", "top", "a/b", ""])
DOCUMENTS = st.recursive(
    st.sampled_from([None, 1, "", "Tea"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(DOCUMENTS)
def test_any_json_gives_rows_or_a_plain_error(tmp_path_factory, document):
    (path := tmp_path_factory.getbasetemp() / "fuzzed.json").write_text(json.dumps(document))
    with suppress(InputError):
        rows = read_rows(path)
        assert len(set(rows.ids.to_list())) == rows.table.num_rows


def test_a_merchant_feed(cases):
    rows = read_rows(cases / "36_feed.xml")
    assert rows.ids.to_list() == [f"A-{number}" for number in range(101, 107)]
    assert rows.table.slice(0, 1).to_pylist() == [
        {"id": "A-101", "title": "Fernhill Oak Serving Board 40cm", "condition": "new"}
        | {"availability": "in stock", "price": "19.00 EUR", "brand": "Fernhill"}
    ]


def each(pattern):
    return "".join(pattern.format(**product) for product in PRODUCTS)


FEEDS = {
    "atom": '<feed xmlns="http://www.w3.org/2005/Atom"><id>x</id><title>Shop</title>'
    + each('<entry><id>{id}</id><title type="text">{title}</title><link href="x"/></entry>')
    + "</feed>",
    "yml": '<!DOCTYPE yml_catalog SYSTEM "shops.dtd"><yml_catalog><shop><name>Shop</name><categories>'
    + '<category id="1">Tea</category>' * 5
    + "</categories><offers>"
    + each('<offer id="{id}"><name>{title}</name><param name="Size">S</param></offer>')
    + "</offers></shop></yml_catalog>",
    "heureka": "<SHOP>"
    + each("<SHOPITEM><ITEM_ID>{id}</ITEM_ID><PRODUCTNAME>{title}</PRODUCTNAME></SHOPITEM>")
    + "</SHOP>",
    "attributes": "<a>" + each('<b sku="{id}" name="{title}"/>') + "</a>",
    "database dump": "<t>"
    + each('<row><field name="id">{id}</field><field name="title">{title}</field></row>')
    + "</t>",
    "texts": "<products>" + each('<product id="{id}">{title}</product>') + "</products>",
}


@pytest.mark.parametrize("kind", FEEDS)
@pytest.mark.parametrize(("name", "encoding"), [("feed.xml", "utf-16"), ("feed", "iso-8859-1")])
def test_any_list_of_like_elements(saved, kind, name, encoding):
    rows = read_rows(
        saved(name, f'<?xml version="1.0" encoding="{encoding}"?>{FEEDS[kind]}'.encode(encoding))
    )
    assert (rows.ids.to_list(), rows.titles.to_list()) == (["007", "8"], ["Green Tea", "Crème Soap"])


def test_a_feed_of_one_item_and_titles_with_markup(saved):
    feed = "<rss><channel><title>Shop</title><item><title>Oak <b>Board</b></title></item></channel></rss>"
    assert read_rows(saved("feed.txt", feed)).titles.to_list() == ["Oak Board"]
    assert read_rows(saved("a.txt", "<b>Tea</b>\n<b>Jam</b>\n")).titles.to_list() == [
        "<b>Tea</b>",
        "<b>Jam</b>",
    ]


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return gzip.compress(packed.getvalue())


def test_a_zip_file_with_one_table(saved, cases):
    files = {"export/a.csv": CSV, "readme.txt": "Hello", "__MACOSX/export/._a.csv": "x"}
    assert read_table(saved("a.zip", zipped(files))).to_pylist() == PRODUCTS
    book = (cases / "37_definitions_first.xlsx").read_bytes()
    assert read_table(saved("b.zip", zipped({"b.xlsx": book}))).num_rows == 206


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tar.gz", tarred(), "a tar archive"),
        ("a.csv", "<!DOCTYPE html>\n<html><body>Sign in</body></html>", "an HTML page"),
        ("a.xls", "<table><tr><td>Tea</td></tr></table>".encode("utf-16"), "an HTML page"),
        ("a.csv", "%PDF-1.7\n1 0 obj", "a PDF document"),
        ("a.docx", zipped({"word/document.xml": ""}), "a Word document"),
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), r"holds 2 files \('a.csv', 'b.csv'\)"),
        ("a.zip", zipped({"a.csv": CSV})[:-30], "not a readable workbook or zip file"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "Tea">]><a><b>&e;</b></a>', "declares the XML entity 'e'"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "a.xml">]><a><b>&e;</b></a>', "declares the XML entity"),
        ("a.xml", "\n<a>\n<b>Salt & Pepper</b></a>", "Line 3 of .* is not valid XML"),
        ("a.xml", "<a>" * 2000 + "</a>" * 2000, "nests XML elements too deeply"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_refusal_says_what_the_file_is(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        read_rows(saved(name, content))


def test_an_html_table_named_as_a_workbook(cases):
    with pytest.raises(InputError, match="is an HTML page"):
        read_rows(cases / "36_html_table.xls")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    book.save(path / "a.xlsx")
    return path / "a.xlsx"


def grid(records):
    return [records[0].keys(), *(record.values() for record in records)]


def test_a_marketplace_template(cases):
    rows = read_rows(cases / "37_definitions_first.xlsx")
    assert (len(rows), rows.text_columns, rows.id_column) == (206, ("item_name",), "item_sku")


def test_the_products_win_over_a_cover_and_over_categories(tmp_path):
    cover = [("Title", "Spring list"), ("Name", "Fernhill"), ("Valid", "March")]
    path = workbook(tmp_path, Front=cover, Categories=grid(CATEGORIES), Spring=grid(PRODUCTS))
    assert read_table(path).to_pylist() == PRODUCTS


def test_two_likely_sheets_are_refused_until_one_is_named(tmp_path):
    path = workbook(tmp_path, March=grid(PRODUCTS), April=grid(PRODUCTS[:1]))
    with pytest.raises(InputError, match=r"Which sheet .* 'March' \(2 rows\), 'April'"):
        read_table(path)
    assert read_table(path, sheet="april").to_pylist() == PRODUCTS[:1]
    with pytest.raises(InputError, match=r"no sheet 'May' .* 'March', 'April'"):
        read_table(path, sheet="May")


def test_a_number_too_long_for_a_float_gets_no_invented_digits(tmp_path):
    path = workbook(tmp_path, Stock=[("id", "title"), (1, "Jam"), (98765432109876543210, "Tea")])
    for source in (path, pd.DataFrame({"id": [1.0, 9.876543210987654e19], "title": ["Jam", "Tea"]})):
        with pytest.raises(InputError, match=r"'9.87654321098765\d*E\+19' .* has rounded"):
            read_rows(source)


def formulas(path, cells):
    with xlsxwriter.Workbook(path / "b.xlsx") as book:
        sheet = book.add_worksheet("Stock")
        for at, row in enumerate([("title", "note", "price"), ("Tea", "", 2), ("Jam", "", 3)]):
            sheet.write_row(at, 0, row)
        for cell, arguments in cells.items():
            sheet.write(cell, *arguments)
    return path / "b.xlsx"


def test_formulas_without_a_stored_result_are_refused(tmp_path):
    zeros = formulas(tmp_path, {"A3": ['="J"&"am"']})
    blanks = workbook(tmp_path, Stock=[("id", "title"), (1, "Tea"), ("=A2+1", "Jam")])
    for path in (zeros, blanks):
        with pytest.raises(InputError, match=r"cell A3 of the sheet 'Stock' .* without a stored result"):
            read_table(path)


@pytest.mark.parametrize(
    "cells",
    [{"A3": ['="J"&"am"', None, "Jam"], "C3": ["=C2-2", None, 0]}, {"A4": ["Total"], "C4": ["=C2+C3"]}],
)
def test_stored_results_and_a_row_of_totals_need_no_calculating(tmp_path, cells):
    assert read_rows(formulas(tmp_path, cells)).titles.to_list() == ["Tea", "Jam"]


def test_formatted_blank_cells_take_no_room(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, Stock=grid(PRODUCTS)))
    book["Stock"]["XFD1048576"].number_format = "0.00"
    book.save(path)
    assert read_table(path).to_pylist() == PRODUCTS


def test_parquet_cells_keep_their_values(tmp_path):
    table = pa.table(
        {
            "until": pa.array([datetime.datetime(9999, 12, 31), None], pa.timestamp("us")),
            "price": pa.array([Decimal(0), Decimal("4.99")], pa.decimal128(38, 18)),
            "cost": pa.array([Decimal("7.50"), None], pa.decimal128(9, 2)),
            "day": pa.array([3_000_000, 0], pa.date32()),
        }
    )
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert read_table(tmp_path / "a.parquet").to_pydict() == {
        "until": ["9999-12-31", ""],
        "price": ["0", "4.99"],
        "cost": ["7.50", ""],
        "day": ["10183-09-21", "1970-01-01"],
    }


def test_a_named_range_index_in_parquet_is_a_column(tmp_path):
    pd.DataFrame({"title": ["Tea", "Jam"]}, pd.RangeIndex(500, 504, 2, name="sku")).to_parquet(
        tmp_path / "a.parquet"
    )
    assert read_rows(tmp_path / "a.parquet").ids.to_list() == ["500", "502"]


def test_bad_text_in_parquet_is_refused(tmp_path):
    pq.write_table(pa.table({"title": pa.array([b"Caf\xe9"]).view(pa.string())}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match=r"column 'title' of .* cannot be read"):
        read_table(tmp_path / "a.parquet")


def test_the_file_behind_standard_input_is_never_written_over(saved, monkeypatch):
    with (path := saved("a.csv", CSV)).open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        with pytest.raises(InputError, match="is an input"):
            check_destination(path, inputs=[type(path)("-")])
        rows = read_rows("-")
        with pytest.raises(InputError, match="is an input"):
            write_table({"title": rows.titles}, path)
    assert path.read_text("utf-8") == CSV


def test_csv_for_excel_starts_with_a_byte_order_mark(tmp_path):
    write_table({"title": ["Crème"]}, tmp_path / "a.csv", for_excel=True)
    assert (tmp_path / "a.csv").read_bytes() == "title\nCrème\n".encode("utf-8-sig")


@pytest.mark.parametrize(
    ("groups", "caps"),
    [
        ("0::/", {"memory.max": "1000"}),
        ("0::/pod/job", {"pod/job/memory.max": "max", "pod/memory.max": "1000"}),
        ("5:cpu:/a\n4:memory:/docker/1f", {"memory/memory.limit_in_bytes": "1000"}),
    ],
)
def test_a_containers_cap_is_the_memory(tmp_path, groups, caps):
    files = {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{name}": cap for name, cap in caps.items()}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert limits.memory(tmp_path) == 1000
    assert limits.memory(tmp_path / "elsewhere") > 1 << 28
