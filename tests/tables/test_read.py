import datetime
import gzip
import json
from contextlib import suppress

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcluster.errors import InputError
from simcluster.tables import limits
from simcluster.tables.pairs import read_judged
from simcluster.tables.read import read_rows, read_table

RECORDS = [{"id": "007", "title": "Green Tea"}, {"id": "8", "title": "Soap"}]


def test_ids_come_back_byte_for_byte(cases):
    ids = read_rows(cases / "16_ids.csv").ids.to_list()
    assert ids == ["000417", "417", "SKU-9/b", "98765432109876543210"]


def test_blank_titles_are_kept_and_null_is_a_word(cases):
    titles = read_rows(cases / "06_blank.csv").titles.to_list()
    assert titles == ["", "   ", "---", "", "NA", "None", "null", "Green Tea"]


def test_a_header_alone_is_a_table_without_rows(cases):
    rows = read_rows(cases / "13_header_only.csv")
    assert (len(rows), rows.table.column_names) == (0, ["id", "title"])


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps({"count": 2, "products": RECORDS}),
        json.dumps({"007": {"title": "Green Tea"}, "8": {"title": "Soap"}}),
        json.dumps({"id": ["007", 8], "title": ["Green Tea", "Soap"]}),
        pd.DataFrame(RECORDS).to_json(),
    ],
)
def test_shapes_of_json(tmp_path, text):
    (tmp_path / "items.json").write_text(text)
    assert read_table(tmp_path / "items.json").to_pylist() == RECORDS


def test_json_values_stay_as_written(tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"id": 98765432109876543210, "price": 7.50, "tags": [1.0, "a"]}\n{"id": null}'
    )
    assert read_table(tmp_path / "a.jsonl").to_pydict() == {
        "id": ["98765432109876543210", ""],
        "price": ["7.50", ""],
        "tags": ['[1.0, "a"]', ""],
    }


def test_typed_cells_read_alike_from_a_frame_and_from_parquet(tmp_path):
    frame = pd.DataFrame({"ean": [7290002825722.0, None], "title": ["Tea", None], "stock": [3, 4]})
    frame["price"] = pd.Series([4.99, 2], dtype="float32")
    frame.to_parquet(tmp_path / "a.parquet")
    cells = {"ean": ["7290002825722", ""], "title": ["Tea", ""], "stock": ["3", "4"], "price": ["4.99", "2"]}
    assert read_table(frame).to_pydict() == read_table(tmp_path / "a.parquet").to_pydict() == cells


def test_a_workbook_with_notes_a_title_and_barcodes_as_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported on Monday"])
    sheet = book.create_sheet("Stock")
    for row in (
        ["Stock report"],
        [],
        [None, "Barcode ", "TITLE", "price", "since"],
        [None, 7290002825722, "Green Tea", 0.1 + 0.2, datetime.date(2024, 2, 1)],
    ):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    rows = read_rows(tmp_path / "a.xlsx")
    assert rows.id_column == "Barcode"
    assert rows.table.to_pylist() == [
        {"Barcode": "7290002825722", "TITLE": "Green Tea", "price": "0.3", "since": "2024-02-01"}
    ]


def test_a_folder_of_documents(tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox/1.eml").write_text(
        "Subject: Lunch\nContent-Type: text/plain; charset=utf-8\n"
        "Content-Transfer-Encoding: quoted-printable\n\nCaf=C3=A9 at noon\n"
    )
    for name in ("a.txt", "photo.png", ".hidden"):
        (tmp_path / name).write_text("One, two\nthree\n")
    assert read_table(tmp_path).to_pydict() == {
        "id": ["a.txt", "inbox/1.eml"],
        "text": ["One, two\nthree", "Lunch\nCafé at noon"],
    }


@pytest.mark.parametrize(
    ("columns", "text", "id"),
    [
        (
            {"aisle_id": ["1", "2"], "Product Name": ["Tea", "Soap"], "productId": ["5", "6"]},
            "Product Name",
            "productId",
        ),
        ({"description": ["A long text", "Another"], "name": ["Tea", "Soap"]}, "name", None),
        (
            {"nr": ["a1", "a2"], "ware": ["Green Tea Bags", "Lemon Dish Soap"], "gang": ["x", "x"]},
            "ware",
            "nr",
        ),
        ({"barcode": ["1", "1"], "title": ["Tea", "Soap"]}, "title", None),
        ({"price": ["1", "2"], "title": ["Tea", "Soap"]}, "title", None),
    ],
)
def test_columns_are_found(columns, text, id):
    rows = read_rows(columns)
    assert (rows.text_columns, rows.id_column) == ((text,), id)


def test_named_columns_are_joined_and_rows_can_be_numbered():
    rows = read_rows(
        {"id": ["a", "a"], "Brand": ["Acme", ""], "title": ["Tea", "Soap"]},
        text=["brand", "title"],
        id="none",
    )
    assert (rows.ids.to_list(), rows.titles.to_list()) == (["1", "2"], ["Acme Tea", "Soap"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"id": ["a", "b", "a"], "title": ["x", "y", "z"]}, "id 'a' is repeated .* rows 1 and 3"),
        ({"id": ["a", " "], "title": ["x", "y"]}, "Row 2 .* has no id"),
        ({"id": ["7.29E+12"], "title": ["x"]}, "a spreadsheet has rounded"),
        ({"one": ["Green Tea"], "two": ["Dish Soap"]}, "text.*The columns are: 'one', 'two'"),
        ({"id": ["a"], "title": "Tea"}, "a list of cells"),
        ("missing.csv", "no file 'missing.csv'"),
        (["a" * (limits.MAX_CELL_BYTES + 1)], "the limit for a cell"),
        (["\ud83d"], "half a Unicode character"),
        (7, "not int"),
    ],
)
def test_a_refusal_names_its_cause(source, message):
    with pytest.raises(InputError, match=message):
        read_rows(source)


def test_a_gzip_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1 << 20)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"a\n" * (1 << 20)))
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        read_table(tmp_path / "a.csv.gz")


def test_more_rows_than_memory_holds_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "memory", lambda: 150_000 * limits.MEMORY_PER_ROW)
    with pytest.raises(InputError, match=r"150,001 rows.* holds 150,000"):
        read_table(pa.table({"title": ["Tea"] * 150_001}))


def test_a_workbook_with_one_far_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "title"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="XFD1048576"):
        read_table(tmp_path / "a.xlsx")


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*',;\t"\r\n\0{}[]: 1é#', "id", "title", "PAR1", "PK\3\4", "sep=;\n"]), max_size=25
    ),
    st.sampled_from([".csv", ".txt", ".json", ".parquet", ""]),
)
def test_any_file_gives_rows_or_a_plain_error(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"fuzzed{suffix}"
    path.write_bytes("".join(pieces).encode())
    with suppress(InputError):
        rows = read_rows(path)
        assert len(set(rows.ids.to_list())) == len(rows.titles.to_list()) == rows.table.num_rows


def read_pairs(source):
    return [(left.id, right.id, same) for left, right, same in read_judged(source)]


def test_pairs(cases):
    expected = [("p1", "p3", False), ("p4", "p5", True)]
    assert read_pairs(cases / "30_decisions.csv") == expected
    assert read_pairs([("p1", "p3", "No"), ("p4", "p5", True), ("p1", "p2", "")]) == expected
    assert read_pairs([{"same": 0, "left_id": "p1", "right_id": "p3"}]) == expected[:1]
    with pytest.raises(InputError, match="must be 1 or 0, not 'maybe'"):
        read_pairs([("a", "b", "maybe")])
    with pytest.raises(InputError, match="needs left_id, right_id and same"):
        read_pairs(cases / "base.csv")
