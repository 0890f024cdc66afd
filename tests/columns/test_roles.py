import math

import pytest

from simcluster.errors import InputError
from simcluster.tables import arrow
from simcluster.tables.roles import find_roles
from simcluster.tables.roles.values import barcodes_of, prices_of
from simcluster.tables.rows import Rows

EAN = "4006381333931"


def rows_of(columns, id_column=None):
    cells = {name: [cell] if isinstance(cell, str) else cell for name, cell in columns.items()}
    count = len(next(iter(cells.values())))
    return Rows.of(
        arrow.table_of(["text", *cells], [["Oak Board"] * count, *cells.values()]), ["text"], id_column
    )


# For each format: the columns with their roles, and those without.
FORMATS = {
    "shopify": (
        {
            "Variant Barcode": ("barcode", f"'{EAN}"),
            "Vendor": ("brand", "Fernhill"),
            "Option1 Value": ("option", "S"),
            "Variant Price": ("price", "19.00"),
            "Body (HTML)": ("description", "<p>Oiled</p>"),
            "Type": ("category", "Kitchen"),
        },
        {
            "Option1 Name": "Size",
            "Variant SKU": "A-1",
            "Variant Grams": "200",
            "Cost per item": "7",
            "Tags": "a",
        },
    ),
    "woocommerce": (
        {
            "GTIN, UPC, EAN, or ISBN": ("barcode", EAN),
            "Brands": ("brand", "Fernhill"),
            "Attribute 1 value(s)": ("option", "Grey"),
            "Regular price": ("price", "19"),
            "Description": ("description", "Oiled"),
            "Categories": ("category", "Home > Kitchen"),
        },
        {"Type": "simple", "Weight (kg)": "0.4", "Sale price": "9", "Attribute 1 visible": "1", "Stock": "4"},
    ),
    "google": (
        {
            "g:gtin": ("barcode", EAN),
            "g:mpn": ("code", "OB-40"),
            "g:brand": ("brand", "Fernhill"),
            "g:color": ("option", "Grey"),
            "g:size": ("option", "S"),
            "g:price": ("price", "19.00 EUR"),
            "g:product_type": ("category", "Kitchen"),
        },
        {"link": "https://example.com/a", "availability": "in stock", "shipping_weight": "1 kg"},
    ),
    "amazon": (
        {
            "external_product_id": ("barcode", EAN),
            "part_number": ("code", "OB-40"),
            "brand_name": ("brand", "Fernhill"),
            "color_name": ("option", "Grey"),
            "standard_price": ("price", "19.00"),
            "product_description": ("description", "Oiled"),
        },
        {
            "item_sku": "A-1",
            "quantity": "12",
            "manufacturer": "Fernhill Group",
            "external_product_id_type": "EAN",
        },
    ),
    "magento": (
        {
            "manufacturer": ("brand", "Fernhill"),
            "price": ("price", "19.0000"),
            "categories": ("category", "A/B"),
        },
        {"product_type": "configurable", "qty": "100.0000", "weight": "1.000", "url_key": "oak-board"},
    ),
    "akeneo": (
        {
            "ean": ("barcode", EAN),
            "color": ("option", "grey"),
            "price-EUR": ("price", "19.00"),
            "description-en_US-ecommerce": ("description", "Oiled"),
        },
        {"enabled": "1", "release_date-ecommerce": "2020-01-01"},
    ),
    "square": (
        {"GTIN": ("barcode", EAN), "Variation Name": ("option", "Large"), "Price": ("price", "19.00")},
        {"Token": "ZX4", "Default Vendor Name": "North Supply", "Current Quantity Main": "4"},
    ),
    "odoo": (
        {
            "Barcode": ("barcode", EAN),
            "Variant Values": ("option", "Color: Grey"),
            "Sales Price": ("price", "19.00"),
            "Product Category": ("category", "All / Kitchen"),
        },
        {"Internal Reference": "A-1", "Product Type": "Storable Product", "Quantity On Hand": "4"},
    ),
    "german": (
        {
            "EAN-Nummer": ("barcode", EAN),
            "Hersteller-Artikelnummer": ("code", "OB-40"),
            "Marke": ("brand", "Fernhill"),
            "Größe": ("option", "S"),
            "Inhalt": ("option", "0,5 l"),
            "Preis (EUR)": ("price", "19,00 €"),
        },
        {"Artikelnummer": "A-1", "Lieferant": "Nord", "Menge": "12"},
    ),
    "french": (
        {
            "Code-barres": ("barcode", EAN),
            "Référence fabricant": ("code", "OB-40"),
            "Couleur": ("option", "Gris"),
        },
        {"Référence": "A-1", "Fournisseur": "Nord", "Quantité": "12"},
    ),
    "spanish": (
        {
            "Código de barras": ("barcode", EAN),
            "Talla": ("option", "S"),
            "Precio de venta": ("price", "19,00"),
        },
        {"Proveedor": "Norte"},
    ),
    "polish": (
        {
            "Kod producenta": ("code", "OB-40"),
            "Producent": ("brand", "Fernhill"),
            "Pojemność": ("option", "1 l"),
        },
        {"Ilość": "12"},
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_roles_are_found_in_each_format(name):
    with_roles, without = FORMATS[name]
    found = find_roles(rows_of(without | {column: cell for column, (_, cell) in with_roles.items()}))
    roles = {column: role for role, columns in found.as_dict().items() for column in columns}
    assert roles == {column: role for column, (role, _) in with_roles.items()}


def test_barcodes_are_found_by_content_but_not_in_a_shops_own_columns(barcode):
    codes = [barcode(number) for number in range(8)]
    counters = [str(10**12 + number) for number in range(8)]
    found = find_roles(rows_of({"shop": codes, "SKU": codes, "serial": counters, "Feld 7": codes}))
    assert found.as_dict() == {"barcode": ["Feld 7"]}


def test_a_header_alone_is_not_enough():
    assert not find_roles(
        rows_of({"ean": "B00X4WHP5E", "price": "on request", "model": "Sport", "brand": ""})
    ).columns


def test_the_user_corrects_and_switches_off():
    rows = rows_of({"Brand": "Fernhill", "Label": "Dalemoor", "Price": "4", "Size": "S", "Roast": "dark"})
    chosen = [("brand", "label"), ("price", "none"), ("option", "Roast")]
    assert find_roles(rows, chosen).as_dict() == {"brand": ["Label"], "option": ["Size", "Roast"]}
    with pytest.raises(InputError, match="There is no column 'Maker'"):
        find_roles(rows, [("brand", "Maker")])
    with pytest.raises(InputError, match="'Size' is given two roles"):
        find_roles(rows, [("brand", "Size"), ("option", "size")])


def test_a_reserved_column_gets_no_role_but_an_id_may_be_a_barcode_in_match():
    rows = rows_of({"ean": EAN, "Vendor": "North"}, id_column="ean")
    assert not find_roles(rows, reserved=["EAN", "vendor", None]).columns
    assert find_roles(rows, reserved=["ean", "vendor"], id_may_be_barcode=True).as_dict() == {
        "barcode": ["ean"]
    }


@pytest.mark.parametrize(
    ("gtin", "forms"),
    [
        (36000291452, ["036000291452", "36000291452", "0036000291452", "00036000291452", "0 36000 29145 2"]),
        (int(EAN), [EAN, f"0{EAN}", f"{EAN}.0", f"'{EAN}", f"EAN: {EAN}", f'="{EAN}"']),
        (int(EAN), ["4,006,381,333,931", "4.006.381.333.931,00", "4\u00a0006\u00a0381\u00a0333\u00a0931"]),
        (9780306406157, ["0-306-40615-2", "306406152", "978-0-306-40615-7", "ISBN 0306406152"]),
        (9780804429573, ["080442957X", "0-8044-2957-x"]),
        (42100005264, ["04252614", "042100005264"]),
        (96385074, ["96385074", "00000096385074"]),
    ],
)
def test_every_form_of_a_barcode_is_one_number(gtin, forms):
    _, gtins, checked = barcodes_of(arrow.to_arrow(forms))
    assert gtins.tolist() == [gtin] * len(forms)
    assert checked.all()


def test_placeholders_and_rounded_numbers_are_no_barcodes():
    cells = [
        "",
        "0",
        "0000000000000",
        "9999999999994",
        "1234567890128",
        "123456789012",
        "4.00638E+12",
        "n/a",
        "17",
    ]
    assert not len(barcodes_of(arrow.to_arrow(cells))[0])
    assert barcodes_of(arrow.to_arrow(["4006381333932"]))[2].tolist() == [False]


def test_prices_in_many_notations():
    cells = {"1.299,50 €": 1299.5, "$1,299.50": 1299.5, "1 299,00 zł": 1299, "2,89 zł": 2.89, "19.00 EUR": 19}
    cells |= {"652.890815": 652.890815, "8.191E2": 819.1, "CHF 1'200.-": 1200, "7": 7, "0.499": 0.499}
    cells |= {"2.410E+01": 24.1, "4,99E-01": 0.499, "4.90E+00": 4.9}
    assert prices_of(arrow.to_arrow(list(cells))).tolist() == pytest.approx(list(cells.values()))
    assert all(map(math.isnan, prices_of(arrow.to_arrow(["", "0.00", "free"]))))
