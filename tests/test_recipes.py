"""Runs the code blocks of docs/recipes.md as they are written, and checks what the page says of them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

PAGE = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text("utf-8")
RECIPES = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])


@pytest.fixture
def follow(examples, tmp_path, monkeypatch):
    """Run a recipe's blocks in an empty folder, and give what they print."""
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    runners = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
    return lambda heading: [
        subprocess.check_output([*runners[language], code], text=True)
        for language, code in re.findall(r"```(\w+)\n(.*?)```", RECIPES[heading], re.DOTALL)
    ]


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
