"""Invented offers of tools and appliances, from many shops. Wording differs freely, and codes decide.

Some lines have names in place of codes. Parts and bundles are sold under the name of their product.
"""

import random
import re
import string
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from .languages import ENGLISH, choices, invent_name, invent_word, translate

DEVICES = tomllib.loads((Path(__file__).parent / "devices.toml").read_text())
_MOST_OFFERS = 4000  # roughly
_COLOURS = ["black", "white", "silver", "grey", "red", "blue"]
_EDITIONS = ["pro", "plus", "max", "mini", "lite", "ultra", "ii", "iii", "s", "x"]
_SHOP_TALK = (
    "free delivery, new, 2 year warranty, in stock, uk model, boxed, genuine, latest model, best seller"
)


class _Device(NamedTuple):
    kind: dict[str, Any]
    brand: str
    series: str
    model: str  # what tells it from its siblings: a code, or a name and a size
    number: str  # the maker's, which only some shops give
    specs: list[str]
    colour: str
    part: str = ""
    bundled: bool = False  # whether the part comes with the device, or is sold without it


def invent_devices(lines: int, seed: int) -> pd.DataFrame:
    """Columns title, shop and truth."""
    rng = random.Random(seed)
    kinds = rng.sample(DEVICES["kinds"], rng.choice([2, 5, len(DEVICES["kinds"])]))
    brands = [(invent_name(rng), rng.sample(kinds, 2)) for _ in range(lines // rng.choice([6, 15, 30]) + 1)]
    named, with_parts = rng.choice([0, 0.3, 0.8]), rng.choice([0, 0.1, 0.3])
    words = [invent_name(rng).split()[0] for _ in range(1000)]
    narrow = seed % 3 == 0
    if narrow:  # a few brands use the same few words for their lines, so that no word is rare
        brands, words, named = (
            [(brand, kinds[:2]) for brand, _ in brands[:1] * 3 + brands[1:4]],
            words[:8],
            0.9,
        )
    made = (_line(rng, *rng.choice(brands), words, rng.random() < named) for _ in range(lines))
    devices = list({(each.brand, each.series, each.model): each for line in made for each in line}.values())
    devices += [each for device in devices if rng.random() < with_parts for each in _parts(rng, device)]
    languages = rng.choice([[ENGLISH], [ENGLISH], [seed + 1], [ENGLISH, ENGLISH, *range(seed + 1, seed + 6)]])
    shops, popularity = rng.choice([(4, 1), (12, 1), (30, 1), (12, 3), (30, 2), (60, 5), (200, 14)])
    shops, popularity = rng.choice([(60, 5), (200, 14)]) if narrow else (shops, popularity)
    mess = rng.choice([0.4, 1, 1, 1.5])
    habits = [_habits(rng, mess) | {"language": rng.choice(languages)} for _ in range(shops)]
    devices = devices[: _MOST_OFFERS // (4 * popularity)]
    offers = []
    for truth, device in enumerate(devices):
        count = int(rng.paretovariate(1.1) * rng.choice([1, 1, 2, 3]) * (1 if device.part else popularity))
        for shop in rng.sample(range(shops), min(shops, count)):
            offers.append((_write(rng, device, habits[shop]), str(shop), str(truth)))
    return pd.DataFrame(offers, columns=["title", "shop", "truth"])


def _letters(rng: random.Random, most: int, least: int = 0) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(least, most)))


def _line(
    rng: random.Random, brand: str, kinds: list[dict[str, Any]], words: list[str], named: bool
) -> list[_Device]:
    """Siblings differ in their code or name, or else in an edition or a size."""
    kind, series = rng.choice(kinds), rng.choice(words) * (named or rng.random() < 0.5)
    prefix, ending, name = _letters(rng, 4, 1), _letters(rng, 3), rng.choice(words)
    number, article = rng.randrange(1, 10 ** rng.choice([2, 3, 4, 5])), rng.randrange(10**3, 10**6)
    values = [choices(spec) for spec in kind["specs"]]
    specs, devices = [rng.choice(each) for each in values], {}
    for sibling in range(rng.choice([1, 2, 3, 5])):
        specs = [
            rng.choice(each) if rng.random() < 0.3 else spec for spec, each in zip(specs, values, strict=True)
        ]
        change = rng.random() if sibling else 1
        if change < 0.4:
            number, specs[0] = number + rng.choice([1, 2, 5, 10, 100]), rng.choice(values[0])
        elif change < 0.55:
            prefix = prefix[: rng.randrange(len(prefix) + 1)] + _letters(rng, 2, 1)
        elif change < 0.65 and not named:
            ending += _letters(rng, 1, 1)
        elif change < 0.8:
            ending, name = _letters(rng, 3, 1), rng.choice([*words, ""])
        edition = f" {rng.choice(_EDITIONS)}" * (0.8 <= change < 1)
        model = f"{name}{edition} {specs[0]}" if named else f"{prefix}{number}{ending}{edition}"
        own_number = f"{prefix}{article + sibling * rng.choice([1, 10])}-{rng.randrange(100):02}{ending}"
        devices[model] = _Device(kind, brand, series, model, own_number, specs[named:], rng.choice(_COLOURS))
    return list(devices.values())


def _parts(rng: random.Random, device: _Device) -> list[_Device]:
    parts = rng.sample(choices(device.kind["parts"]) * 3 + choices(DEVICES["parts"]), 2)
    return [
        device._replace(
            part=part, bundled=rng.random() < 0.2, number=f"{_letters(rng, 3)}{rng.randrange(10**6)}"
        )
        for part in sorted(set(parts))
    ]


def _habits(rng: random.Random, mess: float) -> dict[str, Any]:
    habits = {name: rng.choice([0.1, 0.5, 0.9]) for name in ("series", "specs", "colour", "number")}
    odd = ("spaced", "region", "stock number", "no brand", "foreign", "talk", "twice")
    return habits | {
        **{name: mess * rng.choice([0, 0, 0.1, 0.6]) for name in odd},
        "omit": mess * rng.choice([0, 0, 0.03, 0.1]),
        "patter": mess * rng.choice([0, 0.1, 0.3, 0.5]),
        "no model": mess * rng.choice([0, 0, 0, 0.05, 0.1, 0.5]),
        "signature": f"| {invent_name(rng)} {invent_word(rng)}" * (rng.random() < 0.15 * mess),
    }


def _write(rng: random.Random, device: _Device, habits: dict[str, Any]) -> str:
    def sometimes(habit: str) -> bool:
        return rng.random() < habits[habit]

    code, _, rest = device.model.partition(" ")
    named = not any(map(str.isdigit, code))
    code += rng.choice(["uk", "gb", "eu", "/01", device.colour[0]]) * (sometimes("region") and not named)
    if sometimes("spaced"):
        code = rng.choice(" -").join(re.findall(r"\d+|\D+", code))
    names, only_part = choices(device.kind["names"]), bool(device.part) and not device.bundled
    kind = rng.choice(names if sometimes("foreign") else names[:3]) * (
        rng.random() < (0.4 if only_part else 0.9)
    )
    details = [
        *(spec for spec in device.specs if sometimes("specs")),
        *(patter for patter in choices(device.kind["patter"]) if sometimes("patter")),
        *(invent_name(rng) for _ in range(2) if sometimes("foreign")),
    ] * (not only_part)
    rng.shuffle(details)
    details.insert(rng.choice([len(details), rng.randint(0, len(details))]), kind)
    details = [
        translate(each, habits["language"]) for each in (*details, device.colour * sometimes("colour"))
    ]
    if device.part or not sometimes("no model"):
        details.insert(rng.choice([0, 0, 0, len(details)]), f"{code} {rest}")
    words = [
        device.brand * (not sometimes("no brand")),
        device.series * (sometimes("series") or (named and rng.random() < 0.7)),
        *details,
    ]
    if device.part:
        part, link = (
            translate(each, habits["language"]) for each in (device.part, "with" if device.bundled else "for")
        )
        before = only_part and rng.random() < 0.35
        words = [part, link, *words] if before else [*words, link * device.bundled, part]
    words += [
        device.number * (sometimes("number") and (named or rng.random() < 0.3)),
        translate(rng.choice(choices(_SHOP_TALK)), habits["language"]) * sometimes("talk"),
        str(rng.randrange(10**5, 10**8)) * sometimes("stock number"),
        " ".join(words[: rng.randint(1, 4)]) * (sometimes("twice") and rng.random() < 0.5),
        habits["signature"],
    ]
    return " ".join(word for word in " ".join(words).split() if not sometimes("omit")) or names[0]
