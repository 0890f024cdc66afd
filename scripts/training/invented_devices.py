"""Invented offers of tools and appliances, from many shops. Wording differs freely, and codes decide."""

import random
import re
import string
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from .invented import invent_name

KINDS = tomllib.loads((Path(__file__).parent / "devices.toml").read_text())["kinds"]
_COLOURS = ["black", "white", "silver", "grey", "red", "blue"]
_EDITIONS = ["pro", "plus", "max", "mini", "lite", "ultra", "ii", "iii", "s", "x"]
_SHOP_TALK = (
    "free delivery, new, 2 year warranty, in stock, uk model, boxed, genuine, latest model, best seller"
)


class _Device(NamedTuple):
    kind: dict[str, Any]
    brand: str
    series: str
    code: str
    specs: list[str]
    colour: str


def invent_device_offers(lines: int, shops: int, seed: int) -> pd.DataFrame:
    """Columns title, shop and truth."""
    rng = random.Random(seed)
    brands = [(invent_name(rng), rng.sample(KINDS, 2)) for _ in range(lines // 25)]
    devices = [device for _ in range(lines) for device in _product_line(rng, *rng.choice(brands))]
    habits = [_habits(rng) for _ in range(shops)]
    offers = []
    for truth, device in enumerate(devices):
        for shop in rng.sample(
            range(shops), min(shops, int(rng.paretovariate(1.1) * rng.choice([1, 1, 2, 3])))
        ):
            offers.append((_write(rng, device, habits[shop]), str(shop), str(truth)))
    return pd.DataFrame(offers, columns=["title", "shop", "truth"])


def _letters(rng: random.Random, most: int, least: int = 0) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(least, most)))


def _product_line(rng: random.Random, brand: str, kinds: list[dict[str, Any]]) -> list[_Device]:
    """Siblings differ in their code, or else in an edition or a size."""
    kind, series = rng.choice(kinds), invent_name(rng) * (rng.random() < 0.5)
    prefix, ending, number = (
        _letters(rng, 4, 1),
        _letters(rng, 3),
        rng.randrange(1, 10 ** rng.choice([2, 3, 4, 5])),
    )
    choices = [spec.split(", ") for spec in kind["specs"]]
    specs, devices = [rng.choice(values) for values in choices], {}
    for sibling in range(rng.choice([1, 2, 3, 5])):
        specs = [
            rng.choice(values) if rng.random() < 0.3 else spec
            for spec, values in zip(specs, choices, strict=True)
        ]
        change = rng.random() if sibling else 1
        if change < 0.4:
            number += rng.choice([1, 2, 5, 10, 100])
        elif change < 0.55:
            prefix = prefix[: rng.randrange(len(prefix) + 1)] + _letters(rng, 2, 1)
        elif change < 0.8:
            ending = _letters(rng, 3, 1)
        code = f"{prefix}{number}{ending}" + f" {rng.choice(_EDITIONS)}" * (0.8 <= change < 1)
        devices[code] = _Device(kind, brand, series, code, specs, rng.choice(_COLOURS))
    return list(devices.values())


def _habits(rng: random.Random) -> dict[str, float]:
    habits = {name: rng.choice([0.1, 0.5, 0.9]) for name in ("series", "specs", "colour", "talk")}
    habits |= {
        name: rng.choice([0, 0, 0.1, 0.6]) for name in ("spaced", "region", "number", "no brand", "foreign")
    }
    return habits | {
        "patter": rng.choice([0, 0.1, 0.3, 0.5]),
        "no code": rng.choice([0, 0, 0, 0.05, 0.1, 0.8]),
    }


def _write(rng: random.Random, device: _Device, habits: dict[str, float]) -> str:
    def sometimes(habit: str) -> bool:
        return rng.random() < habits[habit]

    code, _, edition = device.code.partition(" ")
    code += rng.choice(["uk", "gb", "eu", "/01", device.colour[0]]) * sometimes("region")
    if sometimes("spaced"):
        code = rng.choice(" -").join(re.findall(r"\d+|\D+", code))
    names = device.kind["names"].split(", ")
    details = [
        rng.choice(names if sometimes("foreign") else names[:3]) * (rng.random() < 0.9),
        *(spec for spec in device.specs if sometimes("specs")),
        *(patter for patter in device.kind["patter"].split(", ") if sometimes("patter")),
        *(invent_name(rng) for _ in range(2) if sometimes("foreign")),
        device.colour * sometimes("colour"),
    ]
    rng.shuffle(details)
    if not sometimes("no code"):
        details.insert(rng.choice([0, 0, 0, len(details)]), f"{code} {edition}")
    talk = rng.choice(_SHOP_TALK.split(", ")) * sometimes("talk")
    number = str(rng.randrange(10**5, 10**8)) * sometimes("number")
    parts = [
        device.brand * (not sometimes("no brand")),
        device.series * sometimes("series"),
        *details,
        talk,
        number,
    ]
    return " ".join(" ".join(parts).split())
