"""What people call their columns."""

import re
from collections.abc import Sequence

from simcluster.errors import InputError

# Best first, as `key` spells them.
TEXT = (
    *("title", "producttitle", "productname", "itemtitle", "itemname", "name", "displayname", "text"),
    *("titel", "titre", "titulo", "título", "titolo", "produktname", "artikelname", "bezeichnung"),
    *("nom", "nombre", "nome", "naam", "название", "наименование", "שם", "商品名", "商品名称"),
    *("product", "item", "query", "headline", "productdescription", "itemdescription", "description"),
    *("desc", "body", "content", "message", "subject", "label", "titles", "names", "products", "items"),
)
IDS = ("id", "productid", "itemid", "offerid", "listingid", "queryid", "uuid", "uid", "sku")
# These serve as ids where they happen to be unique; several rows may well share a barcode.
CODES = (
    *("variantsku", "itemcode", "productcode", "itemno", "itemnumber", "articlenumber", "artikelnummer"),
    *("asin", "gtin", "ean", "upc", "barcode", "isbn", "code", "key", "ref", "handle"),
)
OTHERS = (
    *("price", "cost", "quantity", "qty", "stock", "size", "weight", "year", "date", "url", "link", "image"),
    *("category", "aisle", "department", "brand", "manufacturer", "vendor", "shop", "store", "source"),
    *("truth", "leftid", "rightid", "same"),
)
KNOWN = frozenset(TEXT + IDS + CODES + OTHERS)


def key(name: str) -> str:
    """The same for "Product Name", "product_name" and "productName"."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def resolve(name: str, columns: Sequence[str]) -> str:
    """The column that a user means by `name`, whatever its case and spacing."""
    if not isinstance(name, str):
        raise InputError(f"A column's name must be text, not {name!r}. The columns are: {listed(columns)}.")
    if name in columns:
        return name
    alike = [column for column in columns if key(column) == key(name)]
    if len(alike) != 1:
        raise InputError(f"There is no column {name!r}. The columns are: {listed(columns)}.")
    return alike[0]


def listed(columns: Sequence[str]) -> str:
    return ", ".join(repr(column[:60]) for column in columns[:40]) + (", ..." if len(columns) > 40 else "")


def distinct(header: Sequence[str]) -> list[str]:
    """A name of its own for each column, including those with a blank or a repeated one."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
