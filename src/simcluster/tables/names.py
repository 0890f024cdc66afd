"""The names of columns, and the ids of child rows."""

import re
from collections.abc import Collection, Sequence

from simcluster.errors import InputError


def key(name: str) -> str:
    """The same for "Product Name", "product_name" and "productName"."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def resolve(name: str, columns: Sequence[str]) -> str:
    """The column that a user means by `name`, whatever its case and spacing."""
    if not isinstance(name, str):
        raise InputError(f"A column's name must be text, not {name!r}. The columns are: {listed(columns)}.")
    if name in columns:
        return name
    alike = [column for column in columns if key(column) == key(name)]
    if len(alike) != 1:
        raise InputError(f"There is no column {name!r}. The columns are: {listed(columns)}.")
    return alike[0]


def as_list(given: str | Sequence[str] | None) -> list[str]:
    """The columns of an argument that takes one name, several or none."""
    return [given] if isinstance(given, str) else list(given or ())


def listed(columns: Sequence[str]) -> str:
    return ", ".join(repr(column[:60]) for column in columns[:40]) + (", ..." if len(columns) > 40 else "")


def distinct(header: Sequence[str]) -> list[str]:
    """A name of its own for each column, including those with a blank or a repeated one."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


def unused(name: str, prefix: str, taken: Collection[str]) -> str:
    """The name, with as many prefixes as it needs to differ from the `taken` ones in more than case."""
    while name.casefold() in map(str.casefold, taken):
        name = prefix + name
    return name


def child_id(head_id: str, number: int) -> str:
    """The id of an untitled row that has none of its own: "A-103~2" is the second row of A-103."""
    return f"{head_id}~{number}"


def head_id(id: str) -> str | None:
    """The id from which `child_id` made this one, if it did."""
    head, _, number = id.rpartition("~")
    return head if head and number.isdecimal() else None
