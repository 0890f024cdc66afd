"""Reading a number and its unit as one token, whose stem is the same in every unit."""

from typing import Any

import numpy as np

from simcluster.kernels import as_int, step
from simcluster.text.hashing import SIZE, START, mix, stem_of
from simcluster.text.tokens import BREAK, HYPHEN, NOTHING, SLASH
from simcluster.text.vocabulary import (
    COUNT,
    EDITION,
    FRACTION,
    IMPERIAL,
    LABELLED_SIZE,
    MASS,
    NUMBER,
    PERCENTAGE,
    QUANTITY,
    SILENT,
    VOLUME,
)

_TIMES, _FLUID, _IN, _OF, _S = map(stem_of, ["x", "fl", "in", "of", "s"])


@step
def read_quantities(title: Any) -> None:
    """Find "500ml", "1 1/2 lb", "12 fl oz", "6 x 330ml", "330ml x 6", "pack of 6", "size 10", "Dozen"."""
    for at in range(len(title)):
        # A number word counts only before a unit that is spelt out too: not in "Three M" or "Two in One".
        spelt = title[at].role == EDITION and at + 1 < len(title) and title[at + 1].length > 2
        spelt = spelt and title[at + 1].dimension > 0
        if not (title[at].role == NUMBER or spelt) or title[at].value <= 0 or _is_glued(title, at):
            continue
        value, end = _read_number(title, at)
        unit = end + (end + 1 < len(title) and title[end].stem == _FLUID)
        before, earlier = title[max(at - 1, 0)], title[max(at - 2, 0)]
        if _is_unit(title, at, unit):
            _make_quantity(title, at, at, unit + 1, value * title[unit].value, as_int(title[unit].dimension))
            if before.stem == _TIMES and earlier.role == NUMBER and title[at].dimension <= VOLUME:
                _make_quantity(title, at - 2, at - 2, at, np.float64(earlier.value), as_int(COUNT))
        elif end > at + 1:
            _make_quantity(title, at, at, end, value, as_int(FRACTION))
        elif at > 0 and value < 10_000 and not _is_glued(title, end):
            contents = earlier.role == SILENT and MASS <= earlier.dimension <= VOLUME
            if before.stem == SIZE:
                _make_quantity(title, at, at - 1, end, value, as_int(LABELLED_SIZE))
            elif before.stem == _TIMES and contents:
                _make_quantity(title, at, at - 1, end, value, as_int(COUNT))
            elif before.stem == _OF and earlier.dimension == COUNT and earlier.role < NUMBER:
                _make_quantity(title, at, at - 2, end, value, as_int(COUNT))
    last = len(title) - 1
    if last > 0 and title[last].role < NUMBER and title[last].dimension == COUNT and title[last].value > 1:
        _make_quantity(title, last, last, last + 1, np.float64(title[last].value), as_int(COUNT))


@step
def _read_number(title: Any, at: int) -> tuple[float, int]:
    """The value of "3", "3/4" or "1 3/4", and the token after it."""
    top = (
        at + 1 if at + 2 < len(title) and title[at + 1].role == NUMBER and title[at + 1].gap != SLASH else at
    )
    if top + 1 < len(title) and title[top + 1].gap == SLASH and title[top + 1].role == NUMBER:
        above, below = np.float64(title[top].value), title[top + 1].value
        if above < below <= 16 and (below == 3 or (below % 2 == 0 and above % 2 == 1)):
            return above / below + (title[at].value if top > at else 0.0), top + 2
    return np.float64(title[at].value), at + 1


@step
def _is_unit(title: Any, number: int, at: int) -> bool:
    if at == len(title) or title[at].dimension == 0 or title[at].gap == BREAK or _is_glued(title, at + 1):
        return False
    if at + 1 < len(title):
        following = title[at + 1]
        if title[at].stem == _IN and following.role == NUMBER:  # "2 in 1"
            return False
        if following.gap == SLASH and following.stem == _S:  # "6Gb/s" is a speed
            return False
    in_code = title[number].gap == HYPHEN and title[number - 1].role < NUMBER and title[number - 1].length < 5
    return not (in_code and title[at].length == 1 and title[at].dimension != PERCENTAGE)  # "CLI-8M"


@step
def _is_glued(title: Any, at: int) -> bool:
    """Whether token `at` touches the one before it, other than across the "x" of "6x330ml"."""
    return (
        0 < at < len(title)
        and title[at].gap == NOTHING
        and title[at].stem != _TIMES
        and title[at - 1].stem != _TIMES
    )


@step
def _make_quantity(title: Any, at: int, first: int, stop: int, value: float, dimension: int) -> None:
    """Let the number at `at` stand for tokens `first` to `stop`."""
    for part in range(first, stop):
        title[part].role = SILENT
    token = title[at]
    token.role, token.value, token.dimension = QUANTITY, value, dimension
    token.flags |= title[stop - 1].flags & IMPERIAL
    token.stem = mix(mix(START, dimension), np.uint64(as_int(np.rint(np.log(value + 1e-12) * 2e5))))
