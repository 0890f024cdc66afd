import gzip
import io
import sys

import pyarrow.csv
import pytest

from simcluster.errors import InputError
from simcluster.tables.delimited import read_delimited
from simcluster.tables.read import read_rows, read_table

CLEAN = 'id,title,price\n007,"Crackers, Sea Salt",7.50\np2,"12"" Pizza Crème Fraîche",-1\np3,NA,\n'
CELLS = {
    "id": ["007", "p2", "p3"],
    "title": ["Crackers, Sea Salt", '12" Pizza Crème Fraîche', "NA"],
    "price": ["7.50", "-1", ""],
}
SEMICOLONS = 'id;title;price\n007;Crackers, Sea Salt;7.50\np2;12" Pizza Crème Fraîche;-1\np3;NA;\n'
SAVED_AS = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "windows line ends": CLEAN.replace("\n", "\r\n").encode(),
    "old mac line ends": CLEAN.replace("\n", "\r").encode(),
    "semicolons": SEMICOLONS.encode(),
    "tabs": SEMICOLONS.replace(";", "\t").encode(),
    "bars": SEMICOLONS.replace(";", "|").encode(),
    "excel's hint": f"sep=;\n{SEMICOLONS}".encode(),
    "title above": f"Stock report,,\n,,\n{CLEAN}".encode(),
    "remarks above": f"# Exported today\n\n{CLEAN}".encode(),
    "groups above": f"Details,,Values\n{CLEAN}".encode(),
    "totals below": f"{CLEAN}Total,,6.50\n".encode(),
    "empty rows": CLEAN.replace("\np2", "\n\n   \n,,\np2").encode(),
    "padded header": CLEAN.replace("id,title,price", "id ,title ,price ").encode(),
    "spaces after commas": CLEAN.replace(",", ", ").replace(",  ", ", ").encode(),
    "trailing commas": CLEAN.replace("\n", ",\n").encode(),
    "short last row": CLEAN.replace("NA,", "NA").encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="items.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("way", SAVED_AS)
def test_each_way_of_saving_gives_the_clean_table(saved, way):
    assert read_table(saved(SAVED_AS[way])).to_pydict() == CELLS


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert read_table("-").to_pydict() == CELLS


def test_spreadsheet_exports(cases, caplog):
    caplog.set_level("INFO")
    assert read_rows(cases / "28_cp1252_semicolon.csv").titles.to_list() == ["Crème Fraîche"]
    assert "as cp1252" in caplog.text
    assert read_rows(cases / "28_excel_bom.csv").titles.to_list() == ["Crackers, Sea Salt", '12" Pizza Base']


@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("cp1252", ["Jalapeño Pâté", "Müsli 5€", "Nana’s 12” Pizza"]),
        ("cp1250", ["Żółty ser łagodny", "Mąka pszenna śląska"]),
        ("cp1251", ["Молоко цельное пастеризованное", "Хлеб ржаной нарезанный"]),
        ("cp932", ["緑茶ペットボトル", "しょうゆラーメン"]),
    ],
)
def test_code_pages(saved, encoding, titles):
    path = saved("\n".join(["title", *titles]).encode(encoding))
    assert read_rows(path).titles.to_list() == titles


@pytest.mark.parametrize("name", ["titles.txt", "titles"])
@pytest.mark.parametrize(
    "titles",
    [
        ["Crackers, Sea Salt", '"Best" Pizza', 'Base 12"', "Bananas"],
        ["Milk, whole", "Tea, green", "Rice, brown"],
        ["Cola 1,5 l", "Tonic 0,5 l"],
        ["Bananas", "Apples"],
    ],
)
def test_plain_lines_are_whole_titles(saved, titles, name):
    rows = read_rows(saved("\r\n".join(titles) + "\r\n\r\n", name))
    assert rows.titles.to_list() == titles
    assert rows.ids.to_list() == [str(number + 1) for number in range(len(titles))]


@pytest.mark.parametrize("header", ["", "title\n", "shelf_text\n"])
def test_a_csv_of_one_column(saved, header):
    rows = read_rows(saved(f'{header}Bananas\n"Crackers, Sea Salt"\nMilk, whole\nRye Bread\n'))
    assert rows.titles.to_list() == ["Bananas", "Crackers, Sea Salt", "Milk, whole", "Rye Bread"]


def test_a_table_without_a_header_keeps_its_first_row(saved):
    rows = read_rows(saved("17,Green Tea,Store\n18,Dish Soap Lemon,Depot\n19,Frozen Sweet Peas,Depot\n"))
    assert (rows.ids.to_list(), rows.titles.take([0])) == (["17", "18", "19"], ["Green Tea"])


@pytest.mark.parametrize(("delimiter", "third"), [("\t", 'Base 12"'), (",", 'Base 12" Thin')])
def test_a_stray_quotation_mark_swallows_no_rows(saved, delimiter, third):
    titles = ['"Best Pizza', "Rye Bread", third, '"Fresh" Milk', '"Unclosed']
    lines = ["id,title", *(f"{number},{title}" for number, title in enumerate(titles))]
    assert read_rows(saved("\n".join(lines).replace(",", delimiter))).titles.to_list() == titles


def test_csv_quotes_around_what_look_like_rows_get_a_warning(saved, caplog):
    assert read_rows(saved('id,title\n1,"Pizza\n2,Base 12"\n')).titles.to_list() == ["Pizza\n2,Base 12"]
    assert "quotes from line 2 enclose what look like rows" in caplog.text


def test_line_breaks_in_cells(saved):
    assert read_rows(saved('id,title\n1,"Tea\n\nwith milk"\n2,Soap\n')).titles.to_list() == [
        "Tea\n\nwith milk",
        "Soap",
    ]


def test_repeated_and_blank_names_lose_no_column(saved):
    table = read_table(saved("title,title,\nTea,Tee,x\n"))
    assert table.to_pydict() == {"title": ["Tea"], "title_2": ["Tee"], "column_3": ["x"]}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,title\n1,Tea\n2,Crackers, Sea Salt\n", {}, "Line 3 of .* has 3 cells, not 2"),
        ("id,title\n1,Tea,x\n2,Soap,y\n", {}, "Line 2 of .* has 3 cells"),
        ("id,title\n1,Crème brûlée à l'été\n".encode() + b"2,Caf\xe9\n", {}, "Line 3 of .* is not utf-8"),
        (gzip.compress(CLEAN.encode())[:-9], {}, "damaged gzip"),
        (b"", {}, "is empty"),
        (b",,\n,,\n", {}, "is empty"),
        (bytes(range(256)) * 9, {}, "not text"),
        (CLEAN, {"encoding": "klingon"}, "'klingon' is not an encoding"),
        (CLEAN, {"delimiter": "::"}, "one character"),
    ],
)
def test_a_refusal_names_its_cause(saved, content, options, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content), **options)


def test_arrow_holds_no_python_bytes_while_it_keeps_its_input(monkeypatch):
    # Its threads may keep the input until the process ends, when taking the GIL to free bytes aborts.
    kept, read_csv = [], pyarrow.csv.read_csv
    monkeypatch.setattr(pyarrow.csv, "read_csv", lambda *given: kept.append(given) or read_csv(*given))
    data = CLEAN.replace('12"" ', "").encode()
    references = sys.getrefcount(data)
    assert read_delimited(data, "tea.csv", ".csv", None, ()).num_rows == 3
    assert kept
    assert sys.getrefcount(data) == references


@pytest.mark.parametrize(
    ("row", "skipped"), [(",,-,$", True), (",,[kg],EUR", True), (",,2 kg,$", False), ("p0,L,,", False)]
)
def test_a_row_of_units_below_the_header_is_skipped(tmp_path, caplog, row, skipped):
    (tmp_path / "list.csv").write_text(f"Item No,Description,Weight,Cost\n{row}\np1,Kettle,1.2,24.10\n")
    with caplog.at_level("INFO", "simcluster"):
        assert read_table(tmp_path / "list.csv").num_rows == 2 - skipped
    assert ("Skipped the row of units" in caplog.text) == skipped
