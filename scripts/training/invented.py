"""Invented offers of everyday goods, which have no model codes.

The public training sets are electronics and software. These teach the scorer about flavours, sizes,
dropped brands, abbreviations and titles that a till cut short.
"""

import random
import tomllib
from pathlib import Path

import pandas as pd

from simcluster.vectors.starter import dictionary

GOODS = tomllib.loads((Path(__file__).parent / "goods.toml").read_text())
_WORDS = sorted(word for word in dictionary() if word.isascii() and 4 <= len(word) <= 9)[::12]
_SYLLABLES = "ba bel bri ca cor da del fen fi gal ha jo ka lin lo ma mer na nor pa pel qui ro sa sol ta ul zo"


def invent_offers(lines: int, shops: int, seed: int) -> pd.DataFrame:
    """Columns title, shop and truth. Each shop has its own habits of writing."""
    rng = random.Random(seed)
    brands = [invent_name(rng) for _ in range(lines // 3)]
    products = sorted({product for _ in range(lines) for product in _product_line(rng, brands)})
    habits = [_habits(rng) for _ in range(shops)]
    offers = []
    for truth, product in enumerate(products):
        stocked = rng.choice([0.1, 0.2, 0.5, 0.8])
        chosen = [shop for shop in range(shops) if rng.random() < stocked] or [rng.randrange(shops)]
        offers += [(_write(rng, product, habits[shop]), str(shop), str(truth)) for shop in chosen]
    return pd.DataFrame(offers, columns=["title", "shop", "truth"])


def invent_name(rng: random.Random) -> str:
    """One or two rare words, made up or from the dictionary."""
    return " ".join(
        rng.choice(_WORDS)
        if rng.random() < 0.6
        else "".join(rng.sample(_SYLLABLES.split(), rng.choice([2, 3, 3])))
        for _ in range(rng.choice([1, 1, 2]))
    )


def _product_line(rng: random.Random, brands: list[str]) -> list[tuple[str, ...]]:
    """Siblings: (brand, series, quality, kind, variety, size, a word that changes nothing)."""
    aisle = rng.choice(list(GOODS.values()))
    brand, kind = rng.choice(brands), rng.choice(aisle["kinds"].split(", "))
    series = invent_name(rng) if rng.random() < 0.3 else ""
    varieties = rng.sample(aisle["varieties"].split(", "), rng.choice([1, 1, 2, 3, 5]))
    if rng.random() < 0.3:  # shades, vintages and titles have names of their own
        varieties = [invent_name(rng) for _ in varieties]
    sizes = rng.sample(aisle["sizes"].split(", "), rng.choice([1, 1, 1, 2, 3]))
    qualities = ["", *rng.sample(aisle["qualities"].split(", "), rng.choice([0, 0, 1]))]
    patter = random.Random(brand + kind).choice(aisle["patter"].split(", "))
    return [
        (brand, series, quality, kind, variety, size, patter)
        for quality in qualities
        for variety in varieties
        for size in sizes
        if rng.random() < 0.8
    ]


def _habits(rng: random.Random) -> dict[str, float]:
    habits = {name: rng.choice([0.05, 0.2, 0.5]) for name in ("no brand", "no size", "patter", "reorder")}
    return habits | {
        "abbreviate": rng.choice([0, 0.03, 0.2]),
        "width": rng.choice([22, 30, 40, 99, 99, 99, 99]),
    }


def _write(rng: random.Random, product: tuple[str, ...], habits: dict[str, float]) -> str:
    brand, series, quality, kind, variety, size, patter = product

    def sometimes(habit: str) -> bool:
        return rng.random() < habits[habit]

    parts = [series, quality, kind, variety, patter * sometimes("patter")]
    if sometimes("reorder"):
        rng.shuffle(parts)
    size = "" if sometimes("no size") else rng.choice([size, size.replace(" ", "")])
    brand = "" if sometimes("no brand") else brand
    words = " ".join(
        rng.choice([[brand, *parts, size], [brand, *parts, size], [*parts, size, brand]])
    ).split()
    words = [
        word[: rng.choice([3, 4, 5])] if word.isalpha() and sometimes("abbreviate") else word
        for word in words
    ]
    return " ".join(words)[: int(habits["width"])]
