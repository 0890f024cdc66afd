"""Changing verdicts while other people do. A change is kept only if it rests on what the person saw."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from simcluster.errors import InputError
from simcluster.service.workbench.shortlist import rows_with_ids
from simcluster.store import edits
from simcluster.store.meaning import same_meaning
from simcluster.store.records import Decision, Edit
from simcluster.store.snapshot import Snapshot
from simcluster.tables.ties import Ties, Verdict

_EXPLAINED = 5  # contradictions whose whole chain of verdicts is listed


class OutdatedError(InputError):
    """An item or a verdict has changed since the person saw it."""


class ContradictionError(InputError):
    """Kept verdicts stand in the way. Taking back those that are `blocking` would clear it."""

    def __init__(self, blocking: list[Decision], involved: list[Decision]) -> None:
        super().__init__(
            "That contradicts earlier verdicts. Take back one of them, or keep things as they are."
        )
        self.blocking, self.involved = blocking, involved


class Revision(NamedTuple):
    give: Sequence[Decision]
    withdraw: Sequence[Decision]


def revise(snapshot: Snapshot, asked: Revision) -> tuple[Edit, Revision]:
    """The edit, and the revision that undoes it. Giving a verdict that is there already changes nothing,
    so undoing it leaves the other person's verdict alone.
    """
    give = [_in_order(each) for each in asked.give]
    check_seen(snapshot, [side for each in give for side in _sides(each)])
    _refuse_variant_rows(snapshot, give)
    withdrawn = _to_withdraw(snapshot, [_in_order(each) for each in asked.withdraw])
    withdrawal = Edit(decisions=[each._replace(same=None) for each in withdrawn])
    rest = snapshot.after(withdrawal)
    holding = rest.holding
    known = set(holding)
    new = list({_verdict(each): each for each in give if _verdict(each) not in known}.values())
    verdicts = list(map(_verdict, new))
    _refuse_contradictions(rest, holding, verdicts)
    edit, _ = edits.decide(rest, verdicts)
    stale = set(snapshot.stale)
    undo = Revision(give=[each for each in withdrawn if each not in stale], withdraw=new)
    return edit._replace(decisions=[*withdrawal.decisions, *edit.decisions]), undo


def check_seen(snapshot: Snapshot, seen: Sequence[tuple[str, str]]) -> None:
    """Refuse (id, title) pairs of which an item is gone, or now has a title with another meaning."""
    titles = snapshot.items.titles([id for id, _ in seen])
    alike = same_meaning([title for _, title in seen], titles)
    for (_, old), new, is_alike in zip(seen, titles, alike, strict=True):
        if new is None:
            raise OutdatedError(f"Nothing was saved, because “{old[:200]}” has been deleted.")
        if not is_alike:
            raise OutdatedError(f"Nothing was saved, because “{old[:200]}” is now called “{new[:200]}”.")


def _refuse_variant_rows(snapshot: Snapshot, give: list[Decision]) -> None:
    untitled = [id for each in give for id, title in _sides(each) if not title.strip()]
    for id, row in rows_with_ids(snapshot.items, untitled).items() if untitled else ():
        if (head := snapshot.catalogue.columns.heads[row]) != row:
            product = snapshot.catalogue.rows.ids.at(head)
            raise InputError(f"The row {id!r} is a variant of {product!r}, and goes with it. Judge that row.")


def _to_withdraw(snapshot: Snapshot, asked: list[Decision]) -> list[Decision]:
    kept = {each.pair: snapshot.decisions[each.pair] for each in asked if each.pair in snapshot.decisions}
    if any(each.pair in kept and kept[each.pair].same != each.same for each in asked):
        raise OutdatedError("Nothing was taken back, because someone has given another verdict since.")
    return list(kept.values())


def _refuse_contradictions(snapshot: Snapshot, holding: list[Verdict], new: list[Verdict]) -> None:
    ties = Ties[str]()
    if not all(ties.add(*verdict) for verdict in new):
        raise InputError("These verdicts contradict each other.")
    if blocking := [verdict[:2] for verdict in holding if not ties.add(*verdict)]:
        chains = islice(_contradictions([*new, *holding]), _EXPLAINED)
        involved = {verdict for chain in chains for verdict in chain}
        others = [each[:2] for each in holding if each in involved and each[:2] not in blocking]
        raise ContradictionError(
            *([snapshot.decisions[pair] for pair in pairs] for pairs in (blocking, others))
        )


def _contradictions(verdicts: list[Verdict]) -> Iterator[list[Verdict]]:
    """Each "different" verdict whose items are tied, with the shortest chain that ties them."""
    sames = [verdict for verdict in verdicts if verdict[2]]
    ties, neighbours = Ties(sames), defaultdict(list)
    for left, right, _ in sames:
        neighbours[left].append(right)
        neighbours[right].append(left)
    for start, end, same in verdicts:
        if not same and ties.of(start) is ties.of(end):
            came_from, queue = {start: start}, [start]
            for item in queue:
                further = [other for other in neighbours[item] if other not in came_from]
                came_from.update(dict.fromkeys(further, item))
                queue += further
            chain, item = [(start, end, False)], end
            while item != start:
                chain.append((min(item, came_from[item]), max(item, came_from[item]), True))
                item = came_from[item]
            yield chain


def _sides(decision: Decision) -> list[tuple[str, str]]:
    return [(decision.left_id, decision.left_title), (decision.right_id, decision.right_title)]


def _in_order(decision: Decision) -> Decision:
    (left_id, left_title), (right_id, right_title) = sorted(_sides(decision))
    return Decision(left_id, right_id, left_title, right_title, decision.same)


def _verdict(decision: Decision) -> Verdict:
    return decision.left_id, decision.right_id, bool(decision.same)
