"""Finding each left row's product in a second table."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from simcluster import options
from simcluster.arrays import Array, places_in_runs
from simcluster.catalogue import Catalogue
from simcluster.errors import InputError
from simcluster.jobs.judging import choose_judge, choose_threshold
from simcluster.jobs.nodes import compare_tables
from simcluster.jobs.other_columns import evidence_in
from simcluster.jobs.pairs import Pairs, Sides, describe_remaining
from simcluster.jobs.shortlist import in_doubt, shortlist, still_open
from simcluster.jobs.spreadsheet_ids import with_whole_ids
from simcluster.jobs.two_tables import blocks_across, pool, sides_of
from simcluster.matching.comparison import Comparison
from simcluster.matching.evidence.decisions import Decisions
from simcluster.matching.graph import Edges
from simcluster.matching.grouping.partners import choose_partners, left_and_right
from simcluster.matching.grouping.questions import Remaining
from simcluster.options import Method, RolePairs
from simcluster.parallel import side_by_side
from simcluster.store.following import follow_across
from simcluster.tables.families import families_of
from simcluster.tables.pairs import Judged
from simcluster.tables.rows import Rows

MAX_RANKS = 100

log = logging.getLogger("simcluster")


@dataclass(repr=False, eq=False)
class Matches(Pairs):
    """The result of `match`: each left row with its partner, or with none."""

    threshold: float = field(kw_only=True)
    _edges: Edges = field(kw_only=True)
    _partners: Array = field(kw_only=True)  # of each left row, or -1
    _refused: Array = field(kw_only=True)  # the left rows of which a person said "none of these"

    def doubtful(self) -> Pairs:
        """The left rows that a person should look at, the most useful first, each with its candidates."""
        partners = self._partners
        left, right, scores = in_doubt(self.comparison, self._edges, self.threshold, partners, self._refused)
        notes = [
            f"Left rows in doubt: {len(np.unique(left)):,}.",
            describe_remaining(self.remaining, "matches"),
        ]
        return Pairs(self.sides, self.comparison, left, right, scores, partners[left] == right, notes)

    @cached_property
    def remaining(self) -> Remaining:
        """About how many matches are wrong and how many are missed, going by the scores."""
        edges = still_open(self.comparison, self._edges.take(~self._edges.conflicts))
        unmatched = np.setdiff1d((self._partners < 0).nonzero()[0], self._refused)
        best = edges.best_scores(len(self.comparison.rows))[self.comparison.node_of_row[unmatched]]
        return Remaining(round(float(np.nansum(1 - self.scores[self.accepted]))), round(float(best.sum())))


def match(
    left: Catalogue,
    right: Rows,
    *,
    method: Method = options.METHOD,
    one_to_one: bool = False,
    strict: bool = False,
    threshold: float | None = None,
    within: str | Sequence[str] | None = None,
    k: int | None = None,
    decisions: Sequence[Judged] = (),
    right_roles: RolePairs = (),
    scheduler: str | None = None,
    workdir: Path | None = None,
    refit: bool = True,
) -> Matches:
    """Without `refit`, the right rows are read with the left catalogue's word vectors and word counts."""
    threshold, count = choose_threshold(threshold, method, offers=not strict), len(left.rows)
    k = None if k is None else options.whole_number("k", k, 1, MAX_RANKS)
    sides = sides_of(left, right, right_roles)
    blocks = blocks_across(sides.left, sides.right, within)
    followed = follow_across(with_whole_ids(decisions, sides.left, sides.right), sides.left, sides.right)
    if decisions and not followed.verdicts:
        log.warning("No verdict fits these tables. Check the order of the two tables, and their id columns.")
    decided, refused = _decided(sides, followed.verdicts)
    both = pool(left, sides, refit=refit)
    judge = choose_judge(both, method, offers=not strict, scheduler=scheduler, workdir=workdir)
    compare = partial(compare_tables, both, judge, count, one_to_one=one_to_one, blocks=blocks)

    def compare_with_columns() -> tuple[Comparison, list[str]]:
        evidence, notes = evidence_in(both, sides[:2], method, offers=not strict, right_roles=right_roles)
        return compare(evidence=evidence, decisions=decided), notes

    # The search is mostly kernels, which leave Python free to read the columns.
    _, compared = side_by_side(
        lambda: judge.search_ahead(compare().title_nodes, threshold), compare_with_columns
    )
    comparison, notes = compared
    edges = comparison.graph(threshold).edges
    # A left row that a person has settled gets the partner that they chose, or none.
    settled = comparison.node_of_row[np.append(refused, decided.left[decided.same])]
    allowed = ~np.isin(left_and_right(comparison, edges)[0], settled)
    allowed |= comparison.decided.verdicts_on(edges.left, edges.right) > 0
    partners, scores = choose_partners(comparison, edges.take(allowed), threshold, one_to_one=one_to_one)

    lefts, rights, scores = np.arange(count), partners[:count], scores[:count]
    notes = [f"Left rows with a match: {(rights >= 0).sum():,} of {count:,}.", *followed.notes, *notes]
    notes += comparison.notes
    wordless = judge.classes()[both.distinct.of_row] < 0
    notes += _untitled(sides.left, wordless[:count], "Left") + _untitled(
        sides.right, wordless[count:], "Right"
    )
    if outbid := len(np.unique(decided.left[decided.same & (rights[decided.left] < 0)])):
        notes.append(
            f"{outbid:,} of the left rows have no match, though a verdict gave them one: "
            "another verdict took the same right row, and --one-to-one uses it once."
        )
    ranks = np.ones(count, np.int64)
    if k is not None:
        lefts, rights, scores, ranks = _with_runners_up(shortlist(comparison, edges, k), rights, scores, k)
    if one_to_one:
        spare = np.setdiff1d(np.arange(count, len(partners)), partners[:count])
        lefts, rights = np.append(lefts, np.full(len(spare), -1)), np.append(rights, spare)
        scores = np.append(scores, np.full(len(spare), np.nan, np.float32))
        ranks = np.append(ranks, np.ones(len(spare), np.int64))
    return Matches(
        *(sides, comparison, lefts, rights, scores, ranks == 1, notes),
        extra={} if k is None else {"rank": ranks},
        threshold=threshold,
        _edges=edges,
        _partners=partners[:count],
        _refused=refused,
    )


def _untitled(rows: Rows, wordless: Array, side: str) -> list[str]:
    """A note on the rows without text. A product's own variant and image rows are not counted."""
    if wordless.any():
        wordless = wordless & families_of(rows).is_head
    if not wordless.any():
        return []
    first = rows.ids.at(int(wordless.argmax()))[:60]
    return [f"{side} rows without a title: {wordless.sum():,}. The first has the id {first!r}."]


def _decided(sides: Sides, verdicts: Sequence[tuple[int, int, bool]]) -> tuple[Decisions, Array]:
    """The verdicts on pairs, and the left rows that are to have no match. "Same" outranks "none"."""
    given = set(verdicts)
    if both_ways := sorted(
        (left, right) for left, right, same in given if same and (left, right, 0) in given
    ):
        left, right = both_ways[0]
        raise InputError(
            f"The decisions call {sides.left.ids.at(left)!r} and {sides.right.ids.at(right)!r} both the same "
            f"and different ({len(both_ways):,} such in all). Remove one verdict of each."
        )
    lefts, rights, answers = np.array(sorted(given), np.int32).reshape(-1, 3).T
    on_pair, same = rights >= 0, answers > 0
    # A verdict is on two rows, and not on their repeats. So each judged row is kept apart from those.
    judged = np.union1d(lefts, rights[on_pair] + sides.offset)
    keys = np.full(sides.offset + len(sides.right), -1)
    keys[judged] = np.arange(len(judged))
    decided = Decisions(lefts[on_pair], rights[on_pair] + sides.offset, same[on_pair], keys)
    return decided, np.setdiff1d(lefts[~on_pair], lefts[on_pair & same])


def _with_runners_up(
    candidates: tuple[Array, Array, Array], partners: Array, scores: Array, k: int
) -> tuple[Array, Array, Array, Array]:
    """Left rows, right rows, scores and ranks. Rank 1 is the answer, also where that is "no match"."""
    others = candidates[1] != partners[candidates[0]]
    answers = np.arange(len(partners)), partners, scores
    lefts, rights, scores = (
        np.append(first, rest[others]) for first, rest in zip(answers, candidates, strict=True)
    )
    order = lefts.argsort(kind="stable")
    ranks = places_in_runs(lefts[order]) + 1
    order = order[ranks <= k]
    return lefts[order], rights[order], scores[order], ranks[ranks <= k]
