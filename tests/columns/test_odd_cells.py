"""Any text may stand in any column."""

from hypothesis import given, settings
from hypothesis import strategies as st

from simcluster import Index

HEADERS = ["ean", "mpn", "brand", "size", "colour", "price", "description", "category"]
ROLES = dict(
    zip(
        ["barcode", "code", "brand", "price", "description", "category"],
        [*HEADERS[:3], *HEADERS[5:]],
        strict=True,
    )
)
ODD = [
    *(
        "",
        " ",
        "0",
        "-",
        "x",
        "N/A",
        "4006381333931",
        "4006381333931;96385074",
        "080442957X",
        "9" * 30,
        "٤٠٠٦٣٨١٣",
    ),
    *(
        "HX-700",
        "0 g",
        "1e999",
        "1.5 l",
        "6 x",
        "no",
        "<b>Red</b>",
        "&amp;",
        "<!--",
        "-->",
        "Ærø Ltd.",
        "索尼 5升",
        "🍋",
    ),
    *("a\nb", "\xa0", "é" * 400, "10 €"),
]
CELLS = st.lists(st.sampled_from(ODD), min_size=len(HEADERS), max_size=len(HEADERS))
ROWS = st.lists(
    st.tuples(st.sampled_from(["Cola", "Cola 1.5 l", "Sonvia HX-700", "", "the"]), CELLS),
    min_size=1,
    max_size=6,
)


@settings(max_examples=25)
@given(left=ROWS, right=ROWS, kept=st.integers(0, len(HEADERS)), forced=st.booleans())
def test_a_row_always_matches_its_own_copy(table, left, right, kept, forced):
    own = ("Fernhill Oak Board", [""] * len(HEADERS))
    path = table(",".join(["title", *HEADERS]), *((title, *cells) for title, cells in [own, own, *left]))
    other = table(
        ",".join(["title", *HEADERS[kept:]]), *((title, *cells[kept:]) for title, cells in [own, *right])
    )
    index = Index.build(
        path, text="title", fit=False, roles=ROLES | {"option": ["size", "colour"]} if forced else None
    )
    for options in ({}, {"offers": True}, {"level": "variant"}):
        assert index.dedupe(**options).pairs()[0][:2] == ("1", "2")
    for strict in (False, True):
        assert index.match(other, text="title", strict=strict)[0][:2] == ("1", "1")
    assert index.query(other, text="title", k=1).columns()["title"][0] == own[0]
