"""A table of titles with five more columns, to time what judging whole rows adds to `dedupe`."""

import csv
import random
from pathlib import Path

_SIZES = ["100 g", "250 g", "500 g", "1 kg", "330 ml", "0.5 l", "1,5 L", "6 x 330 ml", "S", "M", "L", "XL"]
_FILLED = 0.7  # the share of cells that are not blank


def ean(number: int) -> str:
    digits = f"40{number:010d}"
    return digits + str(-sum(int(digit) * (1, 3)[at % 2] for at, digit in enumerate(digits)) % 10)


def _cells(title: str) -> list[str]:
    """Titles with the same words get the same cells, as true duplicates would."""
    words = title.casefold().split() or [""]
    product = random.Random(" ".join(sorted(words)))
    code = f"{''.join(product.choices('ABCDEFGHKLMNPRSTWX', k=2))}-{product.randrange(100, 100_000)}"
    price = f"{product.lognormvariate(2.5, 1):.2f}"
    return [ean(product.randrange(10**10)), code, words[0].title(), product.choice(_SIZES), price]


def with_columns(titles: Path, output: Path) -> Path:
    """Copy a table of ids and titles, and add a barcode, a part number, a brand, a size and a price."""
    blanks = random.Random(0)
    with titles.open(newline="") as source, output.open("w", newline="") as file:
        rows, writer = csv.reader(source), csv.writer(file)
        writer.writerow([*next(rows), "ean", "mpn", "brand", "size", "price"])
        for row in rows:
            writer.writerow([*row, *(cell * (blanks.random() < _FILLED) for cell in _cells(row[1]))])
    return output
