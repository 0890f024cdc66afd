"""Undoing what a spreadsheet does to the ids of a CSV file of verdicts: 00048 becomes 48, or 5.06E+12."""

import re
from collections import defaultdict
from collections.abc import Sequence

from simcluster.tables.pairs import Judged, Seen
from simcluster.tables.rows import Rows

_NUMBER = re.compile(r"[0-9]+|[0-9](?:[.,][0-9]+)?E\+[0-9]{2}")


def with_whole_ids(judged: Sequence[Judged], left: Rows, right: Rows) -> list[Judged]:
    lefts = _mended([each.left for each in judged], left)
    rights = _mended([each.right for each in judged], right)
    return [Judged(lefts.get(one, one), rights.get(other, other), same) for one, other, same in judged]


def _mended(seen: list[Seen], rows: Rows) -> dict[Seen, Seen]:
    """An unknown id is mended only if just one row has its title and a number that would be shown so."""
    numbers = {each for each in seen if each.title and _NUMBER.fullmatch(each.id)}
    if not numbers or rows.id_column is None:
        return {}
    ids, wanted = rows.ids.to_list(), {each.title for each in numbers}
    known, holders = set(ids), defaultdict[str | None, list[str]](list)
    for id, title in zip(ids, rows.titles.to_list(), strict=True):
        if title in wanted and id.isdecimal():
            holders[title].append(id)
    fitting = {
        each: [id for id in holders[each.title] if _is_shown_as(id, each.id)]
        for each in numbers
        if each.id not in known
    }
    return {each: each._replace(id=found[0]) for each, found in fitting.items() if len(found) == 1}


def _is_shown_as(id: str, shown: str) -> bool:
    digits, rounded, _ = shown.partition("E")
    if not rounded:
        return id.lstrip("0") == shown.lstrip("0")
    return f"{float(id):.{len(digits[2:])}E}" == shown.replace(",", ".")
