"""Finding the rows that a person judged, in a table that may have changed since.

An id from a column names one row for good, so only its title is checked. A row number does not, so the
row is looked for by its title, and among rows with one title by its other cells.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, Strings
from simcluster.errors import InputError
from simcluster.search.english import read_texts
from simcluster.store.meaning import same_meaning
from simcluster.tables.pairs import Judged, Seen, only_pairs
from simcluster.tables.rows import Rows
from simcluster.tables.ties import Verdict

GONE, UNCLEAR = -1, -2
_NAMED = 3  # rows that a message lists
_NUMBER = re.compile(r"([0-9]+)(?:[.,]([0-9]+))?")
# What a spreadsheet makes of a barcode (5.01E+12), or of a size such as 10-12 (a date). Its value is lost.
_MANGLED = re.compile(r"[\d.,]+E\+\d+|\d\d?-[^\W\d]{3}|\d+[-/.]\d+[-/.]\d+[ T\d:]*")


class Across(NamedTuple):
    """Verdicts on the rows of two tables."""

    verdicts: list[tuple[int, int, bool]]  # a row of each table; (row, -1, False): it has no partner
    notes: list[str]


def follow(judged: Sequence[Judged], rows: Rows) -> list[Verdict]:
    """The verdicts under the ids that their rows have now, or an error if a row cannot be found."""
    judged = only_pairs(judged)
    titled = [seen for each in judged for seen in (each.left, each.right) if seen.title is not None]
    places = locate(titled, rows, by_id=rows.id_column is not None)
    for left, right, _ in judged:
        if left.id != right.id and places.get(left, GONE) == places.get(right, GONE) >= 0:
            places[left] = UNCLEAR  # of two rows with one title, one is gone
    if lost := [seen for seen, place in places.items() if place < 0]:
        raise InputError(
            f"The verdicts do not fit this table. {_describe(lost, places)} "
            "Delete the lines that name such a row, or judge them again."
        )
    ids = dict(zip(places, rows.ids.take(list(places.values())), strict=True))
    return [(ids.get(left, left.id), ids.get(right, right.id), same) for left, right, same in judged]


def follow_across(judged: Sequence[Judged], left: Rows, right: Rows) -> Across:
    """The verdicts whose rows are still in the two tables. An empty right id says "none of these"."""
    lefts = locate([each.left for each in judged], left, by_id=left.id_column is not None)
    rights = locate(
        [each.right for each in judged if each.right.id], right, by_id=right.id_column is not None
    )
    verdicts = [
        (lefts[one], rights[other], same) if other.id else (lefts[one], -1, False)
        for one, other, same in judged
        if lefts[one] >= 0 and (not other.id or rights[other] >= 0)
    ]
    if len(verdicts) == len(judged):
        return Across(verdicts, [])
    places = {seen: place for side in (lefts, rights) for seen, place in side.items() if place < 0}
    note = f"Verdicts that are not applied: {len(judged) - len(verdicts):,} of {len(judged):,}."
    return Across(verdicts, [f"{note} {_describe(list(places), places)}"])


def _describe(lost: list[Seen], places: dict[Seen, int]) -> str:
    sentences = []
    for fate, words in (GONE, "Gone or changed"), (UNCLEAR, "Not told apart from rows with the same title"):
        if rows := [seen for seen in lost if places[seen] == fate]:
            named = [f"{seen.id} ({seen.title[:60]!r})" if seen.title else seen.id for seen in rows[:_NAMED]]
            more = f" and {len(rows) - _NAMED:,} more" if len(rows) > _NAMED else ""
            sentences.append(f"{words}: {', '.join(named)}{more}.")
    return " ".join(sentences)


def locate(wanted: Sequence[Seen], rows: Rows, *, by_id: bool, share: bool = True) -> dict[Seen, int]:
    """The row that each was, or GONE, or UNCLEAR.

    With `share`, two may lead to one row, as in a file that holds the verdicts of several weeks.
    """
    wanted = list(dict.fromkeys(wanted))
    with_id = _holders(rows.ids, [seen.id for seen in wanted])
    own = {seen: with_id[seen.id][0] if seen.id in with_id else GONE for seen in wanted}
    titled = [seen for seen in wanted if seen.title is not None]
    if not by_id:
        return own | _by_title(titled, rows, own, share)
    present = [seen for seen in titled if own[seen] >= 0]
    kept = same_meaning(
        [seen.title or "" for seen in present], rows.titles.take([own[seen] for seen in present])
    )
    return own | {seen: GONE for seen, same in zip(present, kept, strict=True) if not same}


def _by_title(wanted: list[Seen], rows: Rows, own: dict[Seen, int], share: bool) -> dict[Seen, int]:
    if not wanted:
        return {}
    holders = _holders_of_titles(rows, [seen.title or "" for seen in wanted])
    cells = _Cells(rows, sorted({row for each in holders.values() for row in each}))
    closest = {seen: cells.closest(seen, holders.get(seen.title or "", [])) for seen in wanted}
    if all(own[seen] in closest[seen].rows for seen in wanted):
        return own  # nothing has moved
    places, taken = {}, set()
    # Those whose cells agree best choose first. The sort is stable, so equal rows keep their order.
    for seen in sorted(wanted, key=lambda seen: closest[seen].differences):
        tied = closest[seen].rows
        free = [row for row in tied if row not in taken] or (tied if share else [])
        if not free or not cells.alike(tied):
            places[seen] = UNCLEAR if free else GONE
        else:
            places[seen] = own[seen] if own[seen] in free else free[0]
            taken.add(places[seen])
    return places


def _holders(strings: Strings, wanted: list[str]) -> dict[str, list[int]]:
    """The positions of those wanted strings that are there."""
    import pyarrow.compute as pc

    holders = defaultdict(list)
    if wanted and strings.size:
        found = pc.indices_nonzero(pc.is_in(strings.to_arrow(), Strings.of(wanted).to_arrow())).to_pylist()
        for position, string in zip(found, strings.take(found), strict=True):
            holders[string].append(position)
    return dict(holders)


def _holders_of_titles(rows: Rows, titles: list[str]) -> dict[str, list[int]]:
    """The rows with each title as it is written, or else with its meaning."""
    holders = _holders(rows.titles, titles)
    if missing := [title for title in dict.fromkeys(titles) if title not in holders]:
        forms = read_texts([*missing, *rows.titles.to_list()]).summaries["form"]
        asked, present = forms[: len(missing)], forms[len(missing) :]
        with_form = defaultdict(list)
        for row in np.flatnonzero(np.isin(present, asked) & (present != 0)).tolist():
            with_form[present[row]].append(row)
        holders |= {title: with_form[form] for title, form in zip(missing, asked, strict=True)}
    return holders


class _Closest(NamedTuple):
    rows: list[int]
    differences: int


class _Cells:
    """The cells, other than titles, of some rows of a table."""

    def __init__(self, rows: Rows, chosen: list[int]) -> None:
        self._rows = rows
        self._chosen = np.array(chosen, np.int64)
        table = rows.take(self._chosen).table
        self._columns: dict[str, Array] = {
            name: np.array([_plain(cell) for cell in table[name].to_pylist()], object)
            for name in table.column_names
            if name not in rows.text_columns
        }

    def closest(self, seen: Seen, candidates: list[int]) -> _Closest:
        """The candidates that differ in the fewest cells from what was seen, and are no other product."""
        places = self._chosen.searchsorted(candidates)
        differences, possible = np.zeros(len(places), int), np.ones(len(places), bool)
        for name, cell in seen.cells:
            if name in self._columns and not _MANGLED.fullmatch(cell):
                present, before = self._columns[name][places], _plain(cell)
                differs = present != before
                differences += differs
                if before and differs.any() and name in self._identifying:
                    possible &= ~differs | (present == "")
        if not possible.any():
            return _Closest([], 0)
        fewest = int(differences[possible].min())
        return _Closest(self._chosen[places[possible & (differences == fewest)]].tolist(), fewest)

    @cached_property
    def _identifying(self) -> set[str]:
        """The columns in which another value means another product. A price or a stock count may change."""
        from simcluster.tables.roles import find_roles

        roles = find_roles(self._rows).as_dict()
        return {name for role in ("barcode", "code", "brand", "option") for name in roles.get(role, [])}

    def alike(self, rows: list[int]) -> bool:
        places = self._chosen.searchsorted(rows)
        return all((column[places] == column[places[0]]).all() for column in self._columns.values())


def _plain(cell: str) -> str:
    """Without what a spreadsheet changes unasked: case, spaces, and a number's leading or trailing zeros."""
    cell = "".join(cell.casefold().split())
    if number := _NUMBER.fullmatch(cell):
        return f"{number[1].lstrip('0')}.{(number[2] or '').rstrip('0')}"
    return cell
