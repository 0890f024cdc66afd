"""One whole state of an index, as a reader sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from simcluster.catalogue import Catalogue, stage
from simcluster.store.items import Items
from simcluster.store.meaning import same_meaning
from simcluster.store.records import Decision, Edit
from simcluster.tables.ties import Ties, Verdict


@dataclass(frozen=True, eq=False)
class Snapshot:
    items: Items
    last_number: int = 0
    decisions: Mapping[tuple[str, str], Decision] = field(default_factory=dict)  # by pair, oldest first
    # Remembered so that saving over an earlier copy takes them back there too.
    withdrawn: Mapping[tuple[str, str], Decision] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)  # None for a deleted one

    @property
    def catalogue(self) -> Catalogue:
        """The present rows."""
        return self.items.whole

    def after(self, edit: Edit) -> "Snapshot":
        """A part that the edit leaves alone stays the same object, and so keeps what it has cached."""
        decisions, withdrawn = self.decisions, self.withdrawn
        if edit.decisions:
            latest = {**withdrawn, **decisions}
            for each in edit.decisions:
                latest.pop(each.pair, None)
                latest[each.pair] = each
            decisions = {pair: each for pair, each in latest.items() if each.same is not None}
            withdrawn = {pair: each for pair, each in latest.items() if each.same is None}
        return Snapshot(
            self.items.after(edit.changes),
            max(self.last_number, edit.last_number),
            decisions,
            withdrawn,
            {**self.values, **edit.values} if edit.values else self.values,
        )

    @stage
    def holding(self) -> list[Verdict]:
        """The verdicts that are not stale, oldest first. They never contradict each other."""
        stale = set(self.stale)
        return [(*each.pair, bool(each.same)) for each in self.decisions.values() if each not in stale]

    @stage
    def stale(self) -> list[Decision]:
        """The decisions of which a row is gone or has changed its meaning, and those that others overrule."""
        decisions = list(self.decisions.values())
        seen = [title for each in decisions for title in (each.left_title, each.right_title)]
        same = same_meaning(seen, self.items.titles([id for pair in self.decisions for id in pair]))
        fitting = [each for at, each in enumerate(decisions) if same[2 * at] and same[2 * at + 1]]
        applied = set(fitting) - _overruled(fitting)
        return [each for each in decisions if each not in applied]


def _overruled(decisions: list[Decision]) -> set[Decision]:
    """The oldest "same" decisions that would join two rows which were judged different.

    A new verdict is refused if it contradicts others, but a stale one can come back when its row does.
    "Different" wins then, because a false merge is worse than a missed one.
    """
    ties = Ties((*each.pair, False) for each in decisions if not each.same)
    return {each for each in reversed(decisions) if each.same and not ties.add(*each.pair, True)}
