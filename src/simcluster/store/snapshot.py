"""One whole state of an index, as a reader sees it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from simcluster.store.items import Items
from simcluster.store.records import Decision, Edit, Verdict


class Snapshot(NamedTuple):
    items: Items
    decisions: Mapping[tuple[str, str], Decision] = MappingProxyType({})
    last_number: int = 0

    def after(self, edit: Edit) -> "Snapshot":
        """A part that the edit leaves alone stays the same object, and so keeps what it has cached."""
        decisions = self.decisions
        if edit.decisions:
            latest = {**decisions, **{(each.left_id, each.right_id): each for each in edit.decisions}}
            decisions = {pair: each for pair, each in latest.items() if each.same is not None}
        return Snapshot(self.items.after(edit.changes), decisions, max(self.last_number, edit.last_number))

    def sort_decisions(self) -> tuple[list[Verdict], list[Decision]]:
        """The verdicts that hold, and the stale decisions: those whose titles have changed or are gone."""
        holding, stale = [], []
        titles = self.items.titles([id for pair in self.decisions for id in pair])
        for each, left, right in zip(self.decisions.values(), titles[::2], titles[1::2], strict=True):
            if (left, right) == (each.left_title, each.right_title):
                holding.append((each.left_id, each.right_id, bool(each.same)))
            else:
                stale.append(each)
        return holding, stale
