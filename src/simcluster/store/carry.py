"""Carrying an index's decisions over to the rows that replace its own."""

from collections.abc import Sequence

from simcluster.store.following import locate
from simcluster.store.items import Items
from simcluster.store.records import Decision
from simcluster.store.snapshot import Snapshot
from simcluster.tables.pairs import Seen

# Marks the id of a row that was not found. Its number may be another row's now.
_LOST = "was-"


def carry(decisions: Sequence[Decision], old: Items | None, new: Snapshot) -> list[Decision]:
    """The decisions made on `old`, under the ids of `new`, and then those of `new`, which overrule them.

    `old` is None if its rows are damaged.
    """
    theirs = [*new.withdrawn.values(), *new.decisions.values()]
    known = {each._replace(same=None) for each in theirs}
    ours = [each for each in decisions if each._replace(same=None) not in known]
    rows = new.catalogue.rows
    if not ours or (rows.id_column and (old is None or old.base.rows.id_column == rows.id_column)):
        return [*ours, *theirs]
    sides = [((each.left_id, each.left_title), (each.right_id, each.right_title)) for each in ours]
    seen = _as_seen([side for both in sides for side in both], old)
    places = locate(list(seen.values()), rows, by_id=False, share=False)

    def moved(id: str, title: str) -> tuple[str, str]:
        place = places[seen[id, title]]
        return rows.ids.at(place) if place >= 0 else _LOST + id.removeprefix(_LOST), title

    followed = []
    for each, (one, other) in zip(ours, sides, strict=True):
        (left, left_title), (right, right_title) = sorted((moved(*one), moved(*other)))
        followed.append(Decision(left, right, left_title, right_title, each.same))
    return [*followed, *theirs]


def _as_seen(sides: list[tuple[str, str]], old: Items | None) -> dict[tuple[str, str], Seen]:
    """Each id and title, with the cells of its row if that still has the title."""
    ids = [id for id, _ in sides]
    cells, titles = (old.cells(ids), dict(zip(ids, old.titles(ids), strict=True))) if old else ({}, {})
    return {
        (id, title): Seen(id, title, tuple(cells[id].items()) if titles.get(id) == title else ())
        for id, title in sides
    }
