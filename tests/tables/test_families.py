import numpy as np
import pytest

from simcluster.errors import InputError
from simcluster.tables.families import families_of
from simcluster.tables.read import read_rows


@pytest.fixture
def read(tmp_path):
    def rows_of(text, **options):
        (tmp_path / "shop.csv").write_text("\n".join(line.strip() for line in text.strip().splitlines()))
        return read_rows(tmp_path / "shop.csv", **options)

    return rows_of


def siblings(rows):
    parent = families_of(rows).parent
    return sorted(np.flatnonzero(parent == number).tolist() for number in set(parent) - {-1})


@pytest.mark.parametrize(
    ("case", "product", "ids"),
    [
        ("35_shopify", [0, 0, 0, 3, 3, 5, 6], ["AP-S", "AP-M", "AP-S~2", "AP1-S", "AP1-M", "OB", "MG"]),
        (
            "35_child_rows",
            [0, 1, 2, 2, 4, 5, 6],
            ["A-101", "A-102", "A-103", "A-103~2", "A-104", "A-105", "A-106"],
        ),
        ("35_same_name", [0, 0, 2, 2], ["alto-binding", "alto-binding~2", "alto-jacket", "alto-jacket~2"]),
    ],
)
def test_untitled_rows_belong_to_their_product(cases, case, product, ids):
    rows = read_rows(cases / f"{case}.csv")
    assert (families_of(rows).product.tolist(), rows.ids.to_list()) == (product, ids)
    assert families_of(read_rows(cases / f"{case}.csv", id="none")).product.tolist() == product


def test_an_untitled_row_with_its_own_id_is_a_product(cases):
    assert families_of(read_rows(cases / "06_blank.csv")).product.tolist() == list(range(8))


UNTITLED = {
    "shopify, sorted by SKU": (
        "Handle,Title,Option1 Value,Variant SKU\nmug,,Red,A\ncap,Wool Cap,S,B\nmug,Tea Mug,Blue,C\ncap,,M,D",
        [2, 1, 2, 1],
    ),
    "shopify, a copy with the same SKUs": (
        "Title,URL handle,SKU\nTea Mug,mug,A\n,mug,B\nTea Mug,mug-1,A\n,mug-1,B",
        [0, 0, 2, 2],
    ),
    "shopify, a variant whose product is gone": ("Handle,Title,Option1 Value\nmug,Tea Mug,S\ncap,,M", [0, 1]),
    "magento store views": ("sku,store_view_code,name\nA,,Tea Mug\nB,,Wool Cap\nA,de,", [0, 1, 0]),
    "woocommerce": (
        "ID,Type,SKU,Name,Parent\n7,variable,,Mug,\n8,simple,,Cap,\n9,variation,,,id:7",
        [0, 1, 0],
    ),
    "bigcommerce": (
        "Item,ID,Name,SKU\nProduct,1,Tea Mug,A\nProduct,2,Wool Cap,B\nVariant,1,,B-S\nImage,9,,",
        [0, 1, 1, 1],
    ),
    "squarespace": (
        "Product ID,Variant ID,Title,SKU\np1,v1,Tea Mug,A\n,v2,,B\np2,v3,Wool Cap,C",
        [0, 0, 2],
    ),
    "wix": ("handleId,fieldType,name,sku\nh1,Product,Tea Mug,\nh1,Variant,,A\nh2,Product,Cap,", [0, 0, 2]),
    "odoo without ids": ("Name,Sales Price,Vendors/Vendor\nTea Mug,4,Acme\n,,Bolt\nCap,9,Acme", [0, 0, 2]),
    "a title that is only missing": ("title,price\nTea Mug,4\n,5\nWool Cap,9", [0, 1, 2]),
}


@pytest.mark.parametrize("shop", UNTITLED)
def test_each_shops_untitled_rows(read, shop):
    text, product = UNTITLED[shop]
    rows = read(text)
    assert families_of(rows).product.tolist() == product
    assert len(set(rows.ids.to_list())) == len(product)


TITLED = {
    "woocommerce": (
        """ID,Type,SKU,Name,Parent,Attribute 1 value(s)
        1,variable,hat,Sun Hat,,"S, M"
        2,variation,,Sun Hat - S,hat,S
        3,simple,,Sun Hat,,
        4,variation,,M,id:1,M""",
        [[0, 1, 3]],
    ),
    "google": (
        "id,title,item_group_id\n1,Sun Hat S,H\n2,Sun Hat M,H\n3,Sun Hat S,J\n4,Tea Mug,\n5,Tea Mug,",
        [[0, 1]],
    ),
    "amazon": (
        "item_sku,item_name,parent_sku\nP,Sun Hat,\nA,Sun Hat Red,P\nB,Sun Hat Blue,P\nC,Sun Hat,",
        [[0, 1, 2]],
    ),
    "magento": (
        """sku,name,configurable_variations
        H-S,Sun Hat,
        H-M,Sun Hat,
        H,Sun Hat,"sku=H-S,size=S|sku=H-M,size=M"
        J,Sun Hat,""",
        [[0, 1, 2]],
    ),
    "square": (
        """Token,Item Name,Variation Name,SKU
        T1,Latte,Small,
        T2,Latte,Large,
        T3,Latte,Small,
        T4,Latte,Large,
        T5,Mocha,Regular,""",
        [[0, 1], [2, 3]],
    ),
    "akeneo": (
        "sku;family;parent;name-en_US\n1;hats;sun;Sun Hat\n2;hats;sun;Sun Hat\n3;hats;;Sun Hat",
        [[0, 1]],
    ),
    "groups that are categories": (
        "id,title,ItemGroupId\n1,Green Tea,7\n2,Rye Bread,7\n3,Fig Jam,7\n4,Fig Jam,7\n5,Soap,8\n6,Mop,8",
        [],
    ),
    "parents that are placeholders": ("id,title,parent_id\n1,Sun Hat,0\n2,Sun Hat,0", []),
    "offers of one product": ("offer_id,product_id,title\n1,9,Sun Hat\n2,9,Sun Hat", []),
}


@pytest.mark.parametrize("shop", TITLED)
def test_each_shops_titled_variants(read, shop):
    text, expected = TITLED[shop]
    assert siblings(read(text)) == expected


def test_a_parent_stays_with_its_variants_and_a_child_with_its_product(read):
    rows = read("sku,name,parent_sku\nP,Sun Hat,\nA,Sun Hat S,P\nB,,P\nQ,Tea Mug,\nR,,Q")
    kept = families_of(rows).whole(np.array([False, True, False, False, True]))
    assert kept.tolist() == [True, True, True, False, False]


@pytest.mark.parametrize("text", ["id,title,ean\n,,1\na,Tea,2", "id,title,ean\na,Tea,1\n,Jam,2"])
def test_other_blank_ids_are_still_errors(read, text):
    with pytest.raises(InputError, match="has no id"):
        read(text)
