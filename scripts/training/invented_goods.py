"""Invented offers of everyday goods, which have no model codes.

The public training sets are electronics and software. These teach the scorer about flavours, sizes, dropped
brands, shared boilerplate, abbreviations and titles that a till cut short. Each market has its own language,
length of title and amount of mess, so that the scorer must read those from the table.
"""

import random
import tomllib
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from .languages import ENGLISH, choices, invent_name, translate

GOODS = tomllib.loads((Path(__file__).parent / "goods.toml").read_text())


class _Product(NamedTuple):
    brand: str
    series: str
    quality: str
    variety: str
    kind: str
    boilerplate: str  # what the maker says of the whole line
    size: str
    aisle: str


def invent_goods(lines: int, seed: int) -> pd.DataFrame:
    """Columns title, shop and truth. Each shop has its own habits of writing."""
    rng = random.Random(seed)
    language, mess = rng.choice([ENGLISH, seed + 1]), rng.choice([0.15, 0.4, 0.7, 1, 1.5, 2])
    wordiness, shops = rng.choice([0, 0, 2, 4, 6]), rng.choice([2, 3, 3, 5, 8])
    aisles = rng.sample(list(GOODS), rng.choice([2, 4, len(GOODS)]))
    brands = [(invent_name(rng), rng.choice(aisles)) for _ in range(lines // rng.choice([2, 4, 8]))]
    products = sorted({each for _ in range(lines) for each in _line(rng, *rng.choice(brands), wordiness)})
    kept = rng.choice([0.3, 0.6, 1])  # a table may hold only some of a line
    products = [product for product in products if rng.random() < kept]
    order = rng.choice([[0, 1, 2, 3, 4], [0, 1, 2, 3, 4], [0, 3, 1, 2, 4], [0, 2, 3, 4, 1], [0, 3, 4, 2, 1]])
    habits, stocked = [_habits(rng, mess) for _ in range(shops)], rng.choice([0.3, 0.7, 1, 2, 3])
    offers = []
    for truth, product in enumerate(products):
        share = stocked * rng.choice([0.2, 0.5, 0.8])
        for shop in [shop for shop in range(shops) if rng.random() < share] or [rng.randrange(shops)]:
            offers.append((_write(rng, product, habits[shop], order, language), str(shop), str(truth)))
    return pd.DataFrame(offers, columns=["title", "shop", "truth"])


def _line(rng: random.Random, brand: str, name: str, wordiness: int) -> list[_Product]:
    """Siblings. The plain one has no variety, so that a single extra word can mean another product."""
    aisle = GOODS[name]
    kinds = rng.sample(choices(aisle["kinds"]), rng.choice([1, 1, 1, 2]))
    series = invent_name(rng) if rng.random() < 0.3 else ""
    listed = choices(aisle["varieties"])
    varieties = rng.sample(listed, rng.choice([1, 1, 2, 3, 5]))
    if rng.random() < 0.3:  # shades, vintages and scents have names of their own
        varieties = [invent_name(rng) for _ in varieties]
    varieties += [f"{varieties[0]} {rng.choice(listed)}"] * (rng.random() < 0.15) + [""] * (
        rng.random() < 0.3
    )
    sizes = rng.sample(choices(aisle["sizes"]), rng.choice([1, 1, 1, 2, 3]))
    qualities = ["", *rng.sample(choices(aisle["qualities"]), rng.choice([0, 0, 1]))]
    return [
        _Product(brand, series, quality, variety, kind, _boilerplate(aisle, kind, wordiness), size, name)
        for kind in kinds
        for quality in qualities
        for variety in varieties
        for size in sizes
        if rng.random() < 0.8
    ]


def _boilerplate(aisle: dict[str, str], kind: str, wordiness: int) -> str:
    rng = random.Random(kind)
    words = [*choices(aisle["patter"]), *invent_name(rng).split(), *invent_name(rng).split()]
    return " ".join(rng.sample(words, rng.randint(wordiness // 2, wordiness)))


def _habits(rng: random.Random, mess: float) -> dict[str, float]:
    habits = {
        name: mess * rng.choice([0.02, 0.15, 0.4]) for name in ("no brand", "patter", "own word", "no series")
    }
    habits |= {name: mess**0.5 * rng.choice([0.02, 0.2, 0.8]) for name in ("no size", "reorder", "terse")}
    return habits | {
        "omit": mess * rng.choice([0, 0.03, 0.12]),
        "aside": mess * rng.choice([0, 0.1, 0.4]),
        "inflect": mess * rng.choice([0, 0.05, 0.2]),
        "abbreviate": mess * rng.choice([0, 0, 0.03, 0.2]),
        "width": rng.choice([20, 24, 30, 40, 199, 199, 199]) if mess > 0.5 else 199,
    }


def _write(
    rng: random.Random, product: _Product, habits: dict[str, float], order: list[int], language: int
) -> str:
    def sometimes(habit: str) -> bool:
        return rng.random() < habits[habit]

    patter = choices(GOODS[product.aisle]["patter"])
    described = [word for word in product.boilerplate.split() if not sometimes("terse")]
    described += [rng.choice(patter) for _ in range(2) if sometimes("patter")]
    if sometimes("aside"):  # something true of this product that few shops mention
        aside = random.Random(f"{product.brand} {product.kind} {rng.randrange(3)}")
        described.append(
            aside.choice([invent_name(aside), aside.choice(choices(GOODS[product.aisle]["kinds"]))])
        )
    kind = product.kind
    if sometimes("own word") and rng.random() < 0.5:
        kind = rng.choice([kind.split()[-1], translate(kind, language + 100) if language else kind, ""])
    parts = [product.quality, product.variety, kind, " ".join(described)]
    parts = [
        product.series * (not sometimes("no series") or rng.random() < 0.6),
        *(translate(part, language) for part in parts),
    ]
    parts = [parts[at] for at in order]
    if sometimes("reorder"):
        rng.shuffle(parts)
    elif sometimes("reorder"):
        parts.insert(rng.randrange(len(parts)), parts.pop(order.index(2)))  # only the variety moves
    size = "" if sometimes("no size") else rng.choice([product.size, product.size.replace(" ", "")])
    brand = "" if sometimes("no brand") else product.brand
    words = " ".join(rng.choice([[brand, *parts, size]] * 5 + [[*parts, size, brand]])).split()
    words = [word for word in words if not sometimes("omit")]
    for at, word in enumerate(words):
        if word.isalpha() and sometimes("abbreviate"):
            words[at] = word[: rng.choice([3, 4, 5])]
        elif language and word.isalpha() and len(word) > 5 and word not in brand and sometimes("inflect"):
            words[at] = word[:-1] + rng.choice(["y", "owa", "ich", "em"])
    return " ".join(words)[: int(habits["width"])] or product.kind
