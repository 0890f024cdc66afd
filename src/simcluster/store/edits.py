"""Turning a request to write into an edit, checked against the state that it will be applied to."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeVar

from simcluster.errors import InputError
from simcluster.store.following import follow
from simcluster.store.items import Items
from simcluster.store.records import Added, Change, Decision, Edit, Item
from simcluster.store.snapshot import Snapshot
from simcluster.tables import limits, names
from simcluster.tables.pairs import Judged, Seen, only_pairs
from simcluster.tables.ties import Verdict

T = TypeVar("T")
Plan = Callable[[Snapshot], tuple[Edit, T]]  # the edit, and what to tell the caller

log = logging.getLogger("simcluster")

MAX_ADDED_COLUMNS = 256  # adding rows cannot widen an index past this


class Incoming(NamedTuple):
    """A row to add, under the index's column names."""

    id: str | None  # None: it needs a fresh one
    title: str | None
    columns: Mapping[str, str]


def upsert(snapshot: Snapshot, rows: Sequence[Item | Incoming]) -> tuple[Edit, Added]:
    items, last_number = snapshot.items, snapshot.last_number
    given = [row.id for row in rows if row.id is not None]
    _check_ids(given)
    known, blank = items.cells(given), dict.fromkeys(items.columns, "")
    width = len(set(blank).union(*(row.columns for row in rows)))
    if width > max(len(blank), MAX_ADDED_COLUMNS):
        raise InputError(f"That would make {width:,} columns. The limit is {MAX_ADDED_COLUMNS}.")
    text_columns = items.base.rows.text_columns
    fresh = _fresh_ids(items, last_number)
    changes, added = [], Added([], [], [])
    for id, title, cells in rows:
        if id is None:
            id, last_number = next(fresh)
        if id not in known and title is None and not any(name in cells for name in text_columns):
            raise InputError(f"The new item {id!r} needs a title. In a table, name its column with --text.")
        old = blank | known.get(id, {})
        change = _merge(items, id, title, cells, old)
        if id in known and _filled(change.cells) == _filled(old):
            added.unchanged.append(id)
        else:
            (added.updated if id in known else added.new).append(id)
            changes.append(change)
    return Edit(changes, last_number=last_number), added


def _filled(cells: dict[str, str] | None) -> dict[str, str]:
    return {name: cell for name, cell in (cells or {}).items() if cell}


def _merge(items: Items, id: str, title: str | None, given: Mapping[str, str], old: dict[str, str]) -> Change:
    text_columns, id_column = items.base.rows.text_columns, items.base.rows.id_column
    cells = old | dict(given)
    if title is not None and len(text_columns) == 1:
        cells[text_columns[0]] = title
    # An untitled child row's id is made up, and its cell stays as the user wrote it.
    is_child = names.head_id(id) is not None and not any(cells[name].strip() for name in text_columns)
    if id_column and id_column not in text_columns and not is_child:
        cells[id_column] = id
    for name, cell in cells.items():
        _check_text(name, "A column's name")
        _check_text(cell, f"The column {name!r} of item {id!r}")
    joined = cells[text_columns[0]]
    if len(text_columns) > 1:
        joined = " ".join(cells[name] for name in text_columns).strip(" ")
    if title is not None and title != joined:
        raise InputError(
            f"Titles in this index are made of the columns {', '.join(text_columns)}. "
            f"Give those for item {id!r}, and no title."
        )
    return Change(id, joined, cells)


def _check_text(text: object, what: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{what} must be text, not {text!r}.")
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        raise InputError(f"{what} holds half a Unicode character: {text[:60]!r}.") from error
    if size > limits.MAX_CELL_BYTES:
        raise InputError(f"{what} has {size:,} bytes. The limit is {limits.MAX_CELL_BYTES:,}.")


def _check_ids(ids: list[str]) -> None:
    seen = set()
    for id in ids:
        _check_text(id, "An id")
        if not id or id in seen:
            raise InputError(f"The id {id!r} is given twice." if id else "An id cannot be empty.")
        seen.add(id)


def _fresh_ids(items: Items, last_number: int) -> Iterator[tuple[str, int]]:
    """Unused ids with their numbers. A removed row's number is not given out again."""
    # Beside a user's own ids, a bare number could be taken by one of their later rows.
    prefix = "new-" if items.base.rows.id_column else ""
    for start in count(last_number + 1, 1024):
        numbers = range(start, start + 1024)
        ids = [f"{prefix}{number}" for number in numbers]
        yield from (
            (id, number)
            for id, number, title in zip(ids, numbers, items.titles(ids), strict=True)
            if title is None
        )


def remove(snapshot: Snapshot, ids: Sequence[str]) -> tuple[Edit, int]:
    distinct = list(dict.fromkeys(ids))
    snapshot.items.known_titles(distinct)
    return Edit([Change(id, "", None) for id in distinct]), len(distinct)


def keep(snapshot: Snapshot, values: Mapping[str, Any]) -> tuple[Edit, None]:
    """Keep small JSON values by key. None deletes one."""
    return Edit(values=json.loads(json.dumps(dict(values)))), None  # as a folder would give them back


def decide(snapshot: Snapshot, verdicts: Sequence[Verdict | Judged]) -> tuple[Edit, int]:
    from simcluster.matching.evidence.decisions import check

    ordered = list(dict.fromkeys(map(_in_order, _followed(snapshot, verdicts))))
    if selves := [left for left, right, _ in ordered if left == right]:
        raise InputError(f"A decision needs two items, but one names {selves[0]!r} twice.")
    titles = snapshot.items.known_titles([id for verdict in ordered for id in verdict[:2]])
    check(_overrule(snapshot.holding, ordered))
    decisions = [
        Decision(left, right, left_title, right_title, same)
        for (left, right, same), left_title, right_title in zip(
            ordered, titles[::2], titles[1::2], strict=True
        )
    ]
    return Edit(decisions=decisions), len(decisions)


def undecide(snapshot: Snapshot, left_id: str, right_id: str) -> tuple[Edit, None]:
    decision = snapshot.decisions.get(_in_order((left_id, right_id, False))[:2])
    return Edit(decisions=[decision._replace(same=None)] if decision else []), None


def _followed(snapshot: Snapshot, given: Sequence[Verdict | Judged]) -> list[Verdict]:
    judged = [
        each if isinstance(each, Judged) else Judged(Seen(each[0]), Seen(each[1]), each[2]) for each in given
    ]
    judged = only_pairs(judged)
    if all(left.title is None and right.title is None for left, right, _ in judged):
        return [(left.id, right.id, same) for left, right, same in judged]
    return follow(judged, snapshot.catalogue.rows)


def verdicts_in_force(snapshot: Snapshot, given: Sequence[Verdict | Judged]) -> list[Verdict]:
    """The kept verdicts that still hold, overruled by those given. Stale ones are reported."""
    if stale := snapshot.stale:
        log.warning(
            "Kept decisions that are not applied, because an item has changed or is gone, or other "
            "decisions overrule them: %s (%s%s).",
            f"{len(stale):,}",
            "; ".join(f"{each.left_id} and {each.right_id}" for each in stale[:5]),
            "; ..." * (len(stale) > 5),
        )
    return _overrule(snapshot.holding, _followed(snapshot, given))


def _in_order(verdict: Verdict) -> Verdict:
    left, right, same = verdict
    return min(left, right), max(left, right), same


def _overrule(kept: list[Verdict], given: Sequence[Verdict]) -> list[Verdict]:
    judged = {_in_order(verdict)[:2] for verdict in given}
    return [*(verdict for verdict in kept if verdict[:2] not in judged), *given]
