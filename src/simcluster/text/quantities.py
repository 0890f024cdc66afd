"""Reading a number and its unit as one token, whose stem is the same in every unit."""

from typing import Any

import numpy as np

from simcluster.kernels import as_int, step
from simcluster.text.hashing import START, among, mix, stem_of, stems_of
from simcluster.text.tokens import BREAK, HYPHEN, NOTHING, SLASH, SPACE
from simcluster.text.vocabulary import (
    COUNT,
    EDITION,
    ENGLISH,
    FRACTION,
    IMPERIAL,
    LABELLED_SIZE,
    LENGTH,
    MASS,
    NUMBER,
    PERCENTAGE,
    PLURAL,
    QUANTITY,
    SILENT,
    VOLUME,
    WORD,
)

_TIMES, _FLUID, _IN, _S = map(stem_of, ["x", "fl", "in", "s"])
_SIZE_LABELS, _PACKS, _CONTAINERS = stems_of("size_labels"), stems_of("packs"), stems_of("containers")
_OF, _PER = stems_of("of"), stems_of("per")


@step
def read_quantities(title: Any) -> None:
    """Find "500ml", "1 1/2 lb", "12 fl oz", "6 x 330ml", "330ml x 6", "pack of 6", "size 10", "Dozen"."""
    for at in range(len(title)):
        # A number word counts only before a unit that is spelt out too: not in "Three M" or "Two in One".
        spelt = title[at].role == EDITION and at + 1 < len(title) and title[at + 1].length > 2
        spelt = spelt and title[at + 1].dimension > 0
        spelt |= title[at].role == EDITION and at > 1 and among(_OF, title[at - 1].stem)  # "Set of Two"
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
        elif value < 10_000 and not _is_glued(title, end):
            _read_count(title, at, value)
    _join_compounds(title)
    last = len(title) - 1
    if last > 0 and title[last].role < NUMBER and title[last].dimension == COUNT and title[last].value > 1:
        _make_quantity(title, last, last, last + 1, np.float64(title[last].value), as_int(COUNT))


@step
def _read_count(title: Any, at: int, value: float) -> None:
    """Read a number that has no unit by the words around it."""
    before, earlier = title[max(at - 1, 0)], title[max(at - 2, 0)]
    after, later = title[min(at + 1, len(title) - 1)], title[min(at + 2, len(title) - 1)]
    after_contents = earlier.role == SILENT and MASS <= earlier.dimension <= VOLUME
    first, stop, dimension = at, at + 1, COUNT
    if among(_SIZE_LABELS, before.stem):
        first, dimension = at - 1, LABELLED_SIZE
    elif value % 1 != 0:
        return
    elif (before.stem == _TIMES or before.dimension == COUNT) and before.role == WORD and after_contents:
        first = at - 1  # "330ml x 6", "330ml Pack 6"
    elif among(_OF, before.stem) and earlier.role < NUMBER and _is_pack(earlier):
        first = at - 2  # "Box of 6"
    elif at == 0 and after.stem == _TIMES and later.role == WORD and later.gap == SPACE and later.length > 2:
        stop = at + 2  # "2 x Smoke Alarm"
    elif after.gap == SLASH and _is_pack(after):
        stop = at + 2  # "12/case"
    elif among(_PER, after.stem) and _is_pack(later):
        stop = at + 3  # "12 per case"
    elif not (
        among(_CONTAINERS, after.stem) and after.gap == SPACE and _is_counted(after) and 1 < value < 100
    ):
        return  # In "24 Cans" the word stays, as cans are not bottles.
    _make_quantity(title, at, first, stop, value, dimension)


@step
def _is_pack(token: Any) -> bool:
    return token.dimension == COUNT or among(_PACKS, token.stem)


@step
def _is_counted(container: Any) -> bool:
    """The list holds only the plurals of other languages, but an English plural has its singular's stem."""
    return container.flags & (PLURAL | ENGLISH) != ENGLISH


@step
def _join_compounds(title: Any) -> None:
    """Make one quantity of a large unit and a small one: "7 ft 6 in", "1 lb 8 oz", "1 m 50 cm"."""
    for at in range(len(title) - 3):
        large, small = title[at], title[at + 2]
        if large.role != QUANTITY or small.role != QUANTITY or large.dimension != small.dimension:
            continue
        parts = np.rint(title[at + 1].value / max(title[at + 3].value, 1e-9))  # small units in a large one
        usual = (parts == 12 and large.dimension == LENGTH) or (parts == 16 and large.dimension == MASS)
        metric = parts == (100 if large.dimension == LENGTH else 1000) and large.dimension <= LENGTH
        # Foil of "10 m 30 cm" has a length and a width, and scales of "2 kg 1 g" a range and a step.
        unit = title[at + 1].value
        usual |= (
            metric
            and large.value % max(unit, 1e-9) == 0
            and large.value < 5 * unit
            and 20 * small.value >= unit
        )
        if usual and small.value < title[at + 1].value * 0.99 and small.gap != BREAK and small.gap != SLASH:
            value = np.float64(large.value) + small.value
            _make_quantity(title, at, at, at + 4, value, as_int(large.dimension))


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
