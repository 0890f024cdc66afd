import pandas as pd
import pytest

from simcluster import Index
from simcluster.errors import InputError
from simcluster.tables.read import read_rows

KINDS = ["Tea", "Soap", "Bread", "Jam", "Rice", "Candle", "Towel", "Honey"]
TITLES = [f"{look} {kind} Large" for look in ("Green", "Lemon", "Wild", "Plain", "Dark") for kind in KINDS]
CODES = [f"A-{number}" for number in range(100, 140)]
AISLES = ["fresh dips and spreads", "tea and coffee", "home care"] * 13 + ["home care"]
PROSE = [f"{title} is made by hand in our own workshop. " * 5 for title in TITLES]


@pytest.mark.parametrize(
    "header",
    [
        "product_id,product_desc,aisle_name",
        "Artikelnummer,Artikelbezeichnung,Kategoriename",
        "ItemNo,Item Desc,VendorName",
        "Référence,Libellé article,Nom du fournisseur",
        "Código,Descripción,Nombre de categoría",
        "Kod towaru,Nazwa towaru,Nazwa grupy",
        "Артикул,Наименование товара,Название категории",
        "商品编码,商品名称,分类名称",
        "Tuotenumero,Tuotteen nimi,Toimittajan nimi",
        "MATNR,MAKTX,WGBEZ",
        "kodi,emri i mallit,lloji",
        "ref,wine_name,cellar_name",
    ],
)
def test_titles_are_found_in_any_language_and_order(header):
    code, title, aisle = header.split(",")
    rows = read_rows({code: CODES, aisle: AISLES, title: TITLES})
    assert (rows.text_columns, rows.id_column) == ((title,), code)


@pytest.mark.parametrize(
    ("columns", "text"),
    [
        ({"name": CODES, "description": TITLES}, "description"),
        ({"description": PROSE, "name": TITLES}, "name"),
        ({"description": PROSE, "wine_name": TITLES}, "wine_name"),
        ({"përshkrimi": PROSE, "emri": TITLES}, "emri"),
        ({"title": ["Green Tea"] * 40, "brand": TITLES}, "title"),
        ({"SEO Title": TITLES, "Option1 Name": AISLES, "Title": TITLES}, "Title"),
        ({"id": CODES, "brand": TITLES}, "brand"),
    ],
)
def test_content_settles_what_headers_leave_open(columns, text):
    assert read_rows(columns).text_columns == (text,)


@pytest.mark.parametrize(
    "columns",
    [
        {"sku": CODES, "name": AISLES, "item_desc": TITLES},
        {"sku": CODES, "name": AISLES, "malli": TITLES},
        {"sku": CODES, "rafti_name": AISLES, "malli": TITLES},
        {"sku": CODES, "title": AISLES, "name": TITLES},
        {"sku": CODES, "lloji": AISLES, "price": ["1"] * 40},
        {"sku": CODES, "vendor_name": AISLES, "category_name": AISLES},
    ],
)
def test_two_readings_are_refused(columns):
    with pytest.raises(InputError, match="Which column of the table holds the titles"):
        read_rows(columns)


@pytest.mark.parametrize(
    ("header", "numbers", "id"),
    [
        ("", range(40), None),
        ("", range(500, 620, 3), None),
        ("Unnamed: 0", range(7, 47), None),
        ("Pos", range(10, 410, 10), None),
        ("Lfd. Nr.", range(41, 81), None),
        ("No.", range(40, 0, -1), None),
        ("#", range(1, 41), None),
        ("rreshti", range(1, 41), None),
        ("Nr", range(50_001, 50_041), "Nr"),
        ("", CODES, "column_1"),
        ("id", range(40), "id"),
    ],
)
def test_a_counter_is_no_id(header, numbers, id):
    assert read_rows({header: list(numbers), "title": TITLES}).id_column == id


def test_files_from_pandas_add_up(tmp_path):
    pd.DataFrame({"title": TITLES[:3]}).to_csv(tmp_path / "old.csv")
    pd.DataFrame({"title": TITLES[3:5]}).to_csv(tmp_path / "new.csv")
    index = Index.build(tmp_path / "old.csv")
    assert index.add(tmp_path / "new.csv").new == ["4", "5"]
    assert [index.get(id).title for id in "12345"] == TITLES[:5]


OLD = {"sku": ["1", "2", "3", "4"], "title": TITLES[:4]}
OTHERS = ["Copper Kettle", "Wool Cap", "Oak Board", "Glass Carafe"]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (
            {"sku": ["2", "4"], "name": ["Acme Ltd", "Green"], "cost": ["1", "2"]},
            "'name' .* may not hold titles",
        ),
        ({"sku": OLD["sku"], "title": [""] * 4}, "'title' .* may not hold titles"),
        ({"id": ["2", "3"], "title": OTHERS[:2]}, "'id' .* may not hold the index's ids"),
        ({"code": ["2"], "price": ["9"]}, "holds the titles"),
        ({"Pos": OLD["sku"], "title": OTHERS}, "takes its ids from 'sku'"),
    ],
)
def test_add_overwrites_nothing_by_a_guess(new, message):
    index = Index.build(OLD)
    with pytest.raises(InputError, match=message):
        index.add(new)
    assert [index.get(id).title for id in OLD["sku"]] == OLD["title"]


def test_add_does_as_it_is_told():
    index = Index.build(OLD)
    index.add({"sku": ["1"], "name": ["Acme Ltd"]}, text="none")
    assert index.get("1").columns == {"sku": "1", "title": TITLES[0], "name": "Acme Ltd"}
    assert index.add({"sku": OLD["sku"], "title": ["Wool Cap"] * 4}).updated == OLD["sku"]
    assert index.add({"id": OLD["sku"], "name": OTHERS}, id="id", text="name").updated == OLD["sku"]


def test_add_believes_a_renamed_column_that_repeats_the_titles():
    added = Index.build(OLD).add({"sku": ["1", "2", "3", "9"], "name": [*TITLES[:2], *OTHERS[:2]]})
    assert added == (["9"], ["3"], ["1", "2"])


@pytest.mark.parametrize(("counter", "count"), [("Pos", 2), ("id", 12)])
def test_an_index_whose_ids_are_a_counter_is_not_overwritten(counter, count):
    index = Index.build({counter: range(count), "title": TITLES[:count]}, id=counter)
    with pytest.raises(InputError, match=r"change the item '0' .* to 'Copper Kettle'"):
        index.add({counter: range(count), "title": (OTHERS * 3)[:count]})


def test_a_title_that_is_a_header_word_is_not_the_header(tmp_path):
    pd.DataFrame({"title": ["Green Tea", "Body", "Fig Jam"]}).to_csv(tmp_path / "a.csv")
    assert read_rows(tmp_path / "a.csv").titles.to_list() == ["Green Tea", "Body", "Fig Jam"]
