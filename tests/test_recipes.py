"""Runs the code blocks of the recipes and of two guides as they are written, and checks what they say."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

DOCS = Path(__file__).parents[1] / "docs"
RECIPES = dict(
    section.split("\n", 1) for section in (DOCS / "recipes.md").read_text("utf-8").split("\n## ")[1:]
)


def blocks(text):
    return re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)


def read(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


@pytest.fixture
def follow(examples, tmp_path, monkeypatch):
    """Run the blocks of a recipe, or of a whole page, in an empty folder, and give what they print."""
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    runners = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
    return lambda name: [
        subprocess.check_output([*runners[language], code], text=True)
        for language, code in blocks(RECIPES.get(name) or (DOCS / name).read_text("utf-8"))
    ]


def test_shop_export(follow):
    follow("Clean a shop export and import it back")
    export = read("examples/shop_export.csv")
    kept = export[~export.Handle.isin(["apron-linen", "oak-board-copy"])]
    assert read("clean.csv").equals(kept.reset_index(drop=True))
    assert dict(read("ids.csv").iloc[:, :2].to_numpy()) == {
        "AP2-S": "AP-S",
        "AP2-M": "AP-M",
        "OB-40B": "OB-40",
    }


def test_price_list(follow):
    follow("Match a price list, review it, and run next week's")
    first, later = (read(name).set_index("left_id") for name in ("matches.csv", "next.csv"))
    assert first.loc["7002", ["right_id", "left_Cost", "right_price"]].tolist() == ["H106", "20.75", "35.00"]
    assert first.right_id["7008"] == ""
    assert "7004" in pd.read_excel("review.xlsx", dtype=str, engine="calamine").left_id.tolist()
    assert later.right_id.sort_index().tolist() == ["H101", "H106", "H114", "H121", "H109", "", "", "H118"]


def test_category_tree(follow):
    follow("Sort new products into your category tree")
    leaves = [label.partition(" > ")[2] for label in read("sorted.csv").label]
    assert leaves == ["Knives", "Towels", "Pans", "Kettles", "Mugs"]


def test_the_guide_to_matching(follow):
    assert follow("match.md")[-1] == "H114 same\n"
    ranked = read("ranked.csv")
    assert ranked.right_id[ranked["rank"] == "1"].tolist() == read("matches.csv").right_id.tolist()
    assert read("reviewed.csv").right_id[3:7].tolist() == ["H114", "H121", "H109", ""]
    checked = read("checked.csv")
    assert (checked.relation == "same").tolist() == [True, False, False]
    assert checked.reason[2] == "unknown left_id"


def test_the_guide_to_python(examples):
    program = "".join(code for _, code in blocks((DOCS / "python.md").read_text("utf-8")))
    program += "print(len(set(labels)))"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=examples.parent) == b"18\n"


def test_apparel(follow):
    *_, comparison = follow("Cluster an apparel catalogue")
    assert sorted(pd.read_csv("kinds.csv").label) == ["jacket", "pants", "shirt", "shorts", "socks"]
    assert pd.read_csv("new.csv").cluster_label.tolist() == ["jacket", "socks"]
    assert "48 rows in 5 clusters" in Path("apparel.html").read_text("utf-8")
    assert "GloVe fit,starter table,5,1.0" in comparison


def test_offers(follow):
    follow("Group products across shops")
    offers, cheapest = pd.read_csv("offers.csv"), pd.read_csv("cheapest.csv")
    assert offers.group_id[:5].tolist() == ["O1", "O1", "O1", "O4", "O4"]
    assert len(cheapest) == 10
    assert sorted(cheapest.price) == sorted(offers.groupby("group_id").price.min())


def test_recommendations(follow):
    _, kept = follow("Diversify recommendations")
    assert pd.read_csv("hits.csv").title.str.contains("Peaches").tolist() == [
        True,
        False,
        False,
        False,
        False,
    ]
    assert [kept.count(fruit) for fruit in ("Peach", "Pear", "apple", "Apricot", "Mandarin")] == [1] * 5


def test_mailbox(follow):
    follow("Find the topics in a mailbox")
    topics = pd.read_csv("topics.csv")
    assert topics["size"].tolist() == [6, 6, 6]
    assert [topics.label.str.contains(word).sum() for word in ("password", "parcel", "invoice")] == [1, 1, 1]
