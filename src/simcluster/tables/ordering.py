"""Reading a column of numbers or times as values that can be ranked."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime

from simcluster.errors import InputError

_NUMBER = re.compile(r"[^\d-]{0,4}?(-?)[^\d-]{0,4}?(\d[\d.,'’\s]*+|(?<!\w)[.,]\d+)([eE][+-]?\d+)?\D{0,5}")
_WHOLE_AMOUNT = re.compile(r"(?<=\d)[.,](?:[-–]+|$)")  # as in "12,-"
_BESIDE_UNIT = re.compile(r"(?<=\d)e[+-]?\d+|[\d.,'’\s+–−-]")
# Thousands are in threes, or as in India's 1,23,456, and never follow a zero.
_WHOLE_PART = re.compile(r"\d*|[1-9]\d{0,2}(\D)(?:\d{3}\1)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3}")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MISSING = re.compile(r"(?i)|#?n/?a|nan|nat|null|none|[-–]|0000-00-00.*")


def values_of_cells(cells: set[str], column: str) -> dict[str, float]:
    """A value for each cell that has one. The whole column is read in one way, or refused."""
    stated = sorted(cell for cell in cells if not _MISSING.fullmatch(cell))
    values = _times(stated, column) if all(map(_ISO_DATE.match, stated)) else _numbers(stated, column)
    return dict(zip(stated, values, strict=True))


def _times(cells: Sequence[str], column: str) -> list[float]:
    times = [_time(cell, column) for cell in cells]
    zoned = [cell for cell, time in zip(cells, times, strict=True) if time.tzinfo]
    local = [cell for cell, time in zip(cells, times, strict=True) if not time.tzinfo and ":" in cell]
    if zoned and local:
        raise InputError(
            f"--prefer cannot compare {zoned[0]!r} with {local[0]!r} in the column {column!r}. "
            "Give every time its offset from UTC, or none."
        )
    return [time.replace(tzinfo=time.tzinfo or UTC).timestamp() for time in times]


def _time(cell: str, column: str) -> datetime:
    spelt = re.sub(r"\s+(?=[+-]\d)", "", re.sub(r"(?i)\s*(?:UTC|GMT|Z)$", "Z", cell))
    try:
        return datetime.fromisoformat(re.sub(r"(?<=[ T])(?=\d:)", "0", spelt))
    except ValueError as error:
        raise _unreadable(cell, column) from error


def _numbers(cells: Sequence[str], column: str) -> list[float]:
    readings = [[_number(cell, point) for cell in cells] for point in ".,"]
    whole = [[value for value in values if value is not None] for values in readings if None not in values]
    if not whole:
        best = min(readings, key=lambda values: values.count(None))
        raise _unreadable(cells[best.index(None)], column)
    if len(units := sorted({_BESIDE_UNIT.sub("", cell.casefold()) for cell in cells} - {""})) > 1:
        raise InputError(
            f"--prefer cannot compare {units[0]!r} with {units[1]!r} in the column {column!r}. "
            "Give its values one unit or currency."
        )
    if len(whole) == 1 or _order(whole[0]) == _order(whole[1]):
        return whole[0]
    # Only small amounts of money, such as the price of fuel, have three decimals.
    as_decimals, as_thousands = sorted(whole, key=lambda values: sum(map(abs, values)))
    plain = [value for value, other in zip(as_decimals, as_thousands, strict=True) if value == other]
    if _is_money(units) and max(plain, default=0) >= 10 and len(set("".join(cells)) & set(".,")) == 1:
        return as_thousands
    unclear = next(cell for cell, one, other in zip(cells, *whole, strict=True) if one != other)
    raise InputError(
        f"--prefer cannot tell whether {unclear!r} in the column {column!r} has decimals or thousands. "
        "Write the numbers without marks for thousands, or give one of them two or four decimals."
    )


def _order(values: list[float]) -> list[int]:
    ranks = {value: rank for rank, value in enumerate(sorted(set(values)))}
    return [ranks[value] for value in values]


def _is_money(units: Sequence[str]) -> bool:
    return any(unicodedata.category(letter) == "Sc" for unit in units for letter in unit)


def _number(cell: str, point: str) -> float | None:
    """The cell's value if `point` is the decimal mark, or None if it cannot be."""
    if not (found := _NUMBER.fullmatch(_WHOLE_AMOUNT.sub("", cell.replace("−", "-")))):
        return None
    whole, _, fraction = found[2].strip().partition(point)
    if not _WHOLE_PART.fullmatch(whole) or not re.fullmatch(r"\d*", fraction):
        return None
    digits = re.sub(r"\D", "", whole)
    return float(f"{found[1]}0{digits}.{fraction}{found[3] or ''}")


def _unreadable(cell: str, column: str) -> InputError:
    return InputError(
        "--prefer needs numbers that share one decimal mark, or dates such as 2024-12-31, "
        f"but the column {column!r} holds {cell!r}."
    )
