"""The doubtful pairs that are still open, and who is looking at which."""

import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.graph import pair_keys
from simcluster.service.workbench.groups import Groups
from simcluster.service.workbench.shortlist import rows_with_ids

IdPair = tuple[str, str]

HOLD_SECONDS = 180  # the page asks again well before a pair is given to someone else
_MOST_REVIEWERS = 1_000


class Questions(NamedTuple):
    """The most useful first."""

    places: Array  # among the fit's doubtful pairs
    left: Array  # present rows
    right: Array

    def take(self, chosen: Array | slice) -> "Questions":
        return Questions(*(column[chosen] for column in self))


def open_questions(groups: Groups) -> Questions:
    """The fit's doubtful pairs, without those that a change has settled or outdated."""
    pairs, unchanged = groups.fit.doubtful, np.flatnonzero(groups.was >= 0)
    row_now = np.full(len(groups.fit.found.rows), -1)
    row_now[groups.was[unchanged]] = unchanged
    asked = Questions(np.arange(len(pairs)), row_now[pairs.left], row_now[pairs.right])
    asked = places, left, right = asked.take((asked.left >= 0) & (asked.right >= 0))
    fitted, group = groups.fit.found.group, groups.group
    joined = (group[left] == group[right]) & (fitted[pairs.left[places]] != fitted[pairs.right[places]])
    different = np.array([each[:2] for each in groups.verdicts if not each[2]], int).reshape(-1, 2)
    parted = np.isin(pair_keys(group[left], group[right]), pair_keys(*group[different].T))
    return asked.take(~joined & ~parted & (groups.tie[left] != groups.tie[right]))


class Turn(NamedTuple):
    question: Questions  # one, or none
    open: int
    skipped: int
    with_others: int


class Reviewers:
    """Each reviewer holds one pair. Nobody else is asked about its two groups meanwhile."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[IdPair, float]] = {}
        self._lock = threading.Lock()

    def next(self, groups: Groups, reviewer: str, skipped: Sequence[IdPair], hold: IdPair | None) -> Turn:
        """The reviewer's own pair if it is still open, or else the first that is free."""
        asked = open_questions(groups)
        keys = pair_keys(asked.left, asked.right)
        is_skipped = np.isin(keys, pair_keys(*_rows_of(groups, skipped)))
        with self._lock:
            now = time.monotonic()
            held = {name: each for name, each in list(self._held.items())[-_MOST_REVIEWERS:] if each[1] > now}
            earlier = held.pop(reviewer, None)
            own = [hold] if hold else [earlier[0]] if earlier else []
            theirs = pair_keys(*groups.group[_rows_of(groups, [pair for pair, _ in held.values()])])
            taken = (
                np.isin(pair_keys(groups.group[asked.left], groups.group[asked.right]), theirs) & ~is_skipped
            )
            free = np.flatnonzero(~is_skipped & ~taken)
            is_own = np.isin(keys[free], pair_keys(*_rows_of(groups, own)))
            question = asked.take((free[is_own] if is_own.any() else free)[:1])
            ids = groups.rows.ids
            given = list(zip(ids.take(question.left), ids.take(question.right), strict=True))
            if hold or given:
                held[reviewer] = hold or given[0], now + HOLD_SECONDS
            self._held = held
        return Turn(question, len(keys), int(is_skipped.sum()), int(taken.sum()))


def _rows_of(groups: Groups, pairs: Sequence[IdPair]) -> Array:
    """The left rows above the right ones, for the pairs whose items are both there."""
    rows = rows_with_ids(groups.snapshot.items, [id for pair in pairs for id in pair])
    known = [(rows[left], rows[right]) for left, right in pairs if left in rows and right in rows]
    return np.array(known, int).reshape(-1, 2).T
