import numpy as np

from simcluster.arrays import Strings
from simcluster.jobs.result import Listing
from simcluster.tables.read import read_table


def test_every_kind_of_column_reaches_the_frame():
    columns = {"a": Strings.of(["007", ""]), "b": read_table(["NA", "x"])["title"], "c": np.array([1, 2])}
    assert Listing(columns).to_frame().to_dict("list") == {"a": ["007", ""], "b": ["NA", "x"], "c": [1, 2]}


def test_displays_show_the_first_rows_as_text():
    listing = Listing({"title": ["<img src=x>\x1b[2J"] * 25}, ["<b>note</b>"])
    assert repr(listing).splitlines()[:3] == [
        "Listing: 25 rows, the first 10 shown",
        "title",
        "<img src=x>\ufffd[2J",
    ]
    assert listing._repr_html_().count("&lt;img src=x&gt;") == 10
    assert "&lt;b&gt;note" in listing._repr_html_()
