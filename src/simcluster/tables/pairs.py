"""A person's verdicts on pairs of rows: labels and decisions."""

import logging
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from simcluster.errors import InputError
from simcluster.tables import names

log = logging.getLogger("simcluster")

_COLUMNS = ("left_id", "right_id", "same")
_NONE = "none"
_VERDICTS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "same"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n", "different"), False
)


class Seen(NamedTuple):
    """A row as the person saw it."""

    id: str
    title: str | None = None  # None: only the id is known
    cells: tuple[tuple[str, str], ...] = ()  # other columns, each a name and a value


class Judged(NamedTuple):
    left: Seen
    right: Seen
    same: bool


def only_pairs(judged: Iterable[Judged]) -> list[Judged]:
    """Without "none of these", which only `match` has a use for."""
    return [each for each in judged if each.right.id or each.same]


def read_judged(source: Any) -> list[Judged]:
    """The verdicts in a table or in (left_id, right_id, same) triples. A pair without one yet is left out.

    The columns `left_NAME` and `right_NAME` say how each row looked.

    The verdict "none" says that the left row has no partner. It gives a `Judged` with an empty right id, and
    answers that row's open lines with "different".
    """
    from simcluster.tables.read import name_of

    if isinstance(source, str | os.PathLike) or hasattr(source, "columns"):
        lines = _read_lines(source)
    else:
        lines = [_line(row) for row in (source if isinstance(source, Iterable) else [source])]
    words = [line["same"].strip().lower() for line in lines]
    alone = {
        line["left_id"]: _seen(line, "left_")
        for line, word in zip(lines, words, strict=True)
        if word == _NONE
    }
    judged = []
    for number, (line, word) in enumerate(zip(lines, words, strict=True), 1):
        if line["left_id"] in alone and _VERDICTS.get(word) and line["right_id"]:
            raise InputError(
                f"Row {number:,} of {name_of(source)} gives {line['left_id']!r} a partner, but another row "
                "says that it has none. Remove one of the two verdicts."
            )
        if line["left_id"] in alone and word in ("", _NONE):
            word = "0"
        if word in _VERDICTS:
            judged.append(Judged(_seen(line, "left_"), _seen(line, "right_"), _VERDICTS[word]))
        elif word:
            raise InputError(
                f"In row {number:,} of {name_of(source)}, same must be 1 or 0, not {line['same']!r}. "
                f"That row pairs {line['left_id']!r} with {line['right_id']!r}."
            )
    if lines and not judged and isinstance(source, str | os.PathLike):
        log.warning("%s holds no verdict. Fill in its column `same`, and save it.", name_of(source))
    return [*judged, *(Judged(seen, Seen(""), False) for seen in alone.values())]


def _read_lines(source: Any) -> list[dict[str, str]]:
    from simcluster.tables.read import name_of, read_table

    table = read_table(source, expected=_COLUMNS)
    try:
        ours = {names.resolve(column, table.column_names): column for column in _COLUMNS}
    except InputError as error:
        raise InputError(f"{name_of(source)} needs left_id, right_id and same. {error}") from error
    for column in {"left_title", "right_title"} - set(table.column_names):
        ours |= {name: column for name in table.column_names if names.key(name) == names.key(column)}
    return table.rename_columns([ours.get(name, name) for name in table.column_names]).to_pylist()


def _line(row: Any) -> dict[str, str]:
    from simcluster.tables.typed import cell_text

    if isinstance(row, Mapping):
        if all(name in row for name in _COLUMNS):
            return {str(name): cell_text(cell) for name, cell in row.items()}
    elif isinstance(row, Collection) and not isinstance(row, str) and len(row) == len(_COLUMNS):
        return dict(zip(_COLUMNS, map(cell_text, row), strict=True))
    raise InputError(f"Give a list of pairs. A pair must be (left_id, right_id, same), not {row!r}.")


def _seen(line: dict[str, str], side: str) -> Seen:
    cells = {name.removeprefix(side): cell for name, cell in line.items() if name.startswith(side)}
    return Seen(cells.pop("id"), cells.pop("title", "") or None, tuple(cells.items()))
