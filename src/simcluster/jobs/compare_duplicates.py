"""The hybrid method against the two cosines, at finding duplicates in the same rows."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simcluster import progress
from simcluster.arrays import Array
from simcluster.catalogue import Catalogue
from simcluster.errors import InputError
from simcluster.jobs.judging import choose_judge, choose_threshold
from simcluster.jobs.nodes import codes_of, compare_pooled
from simcluster.jobs.other_columns import evidence_in
from simcluster.jobs.result import Listing, Result
from simcluster.matching.evidence.decisions import rows_named
from simcluster.matching.graph import number_rows
from simcluster.matching.grouping.groups import Grouping, group
from simcluster.options import Method
from simcluster.store.following import follow
from simcluster.tables.pairs import Judged
from simcluster.tables.write import Columns

_THRESHOLDS: dict[Method, tuple[float, ...]] = {
    "hybrid": (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
    "glove": (0.8, 0.85, 0.9, 0.93, 0.96, 0.98, 0.99, 0.995, 1.0),
    "tfidf": (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0),
}
_SHOWN = 10
_FEW_LABELS = 100


@dataclass(repr=False)
class DuplicateComparison(Result):
    """One row a method. `curves` and `errors` need the truth, and are empty without it."""

    summary: Columns
    curves: Result  # precision, recall and F1 by threshold
    errors: Result  # each method's worst false merges and misses
    disagreements: Result  # pairs that only one method groups
    notes: list[str]

    def columns(self) -> Columns:
        return self.summary

    def report(self, path: str | PathLike[str]) -> None:
        from simcluster.report.pages import write_duplicate_comparison_report

        write_duplicate_comparison_report(self, Path(path))


class _Way(NamedTuple):
    """One way to run `dedupe`."""

    method: Method
    offers: bool
    source: str | None
    flag: str = ""  # what sets it apart from the plain run of its method

    @property
    def name(self) -> str:
        return f"{self.method} {self.flag}".strip()

    def options(self, threshold: float) -> str:
        mode = f" --source {self.source!r}" if self.source else " --offers" * self.offers
        flag = " --titles-only" * (self.flag == "--titles-only")
        return f"--method {self.method} --threshold {threshold:g}{mode}{flag}"


class _Run(NamedTuple):
    way: _Way
    threshold: float
    groups: dict[float, Array]  # by threshold, each row's group
    grouping: Grouping  # at the default threshold
    seconds: float
    notes: list[str]


class _Truth(NamedTuple):
    """Pairs of rows to look for errors in, and each row's product if the truth covers every pair."""

    left: Array
    right: Array
    same: Array
    products: Array | None

    def figures(self, groups: Array) -> tuple[float, float, float]:
        """Precision, recall and F1 over pairs."""
        if self.products is None:
            together = groups[self.left] == groups[self.right]
            right, found, true = (together & self.same).sum(), together.sum(), self.same.sum()
        else:
            known = self.products >= 0
            groups, products = groups[known], self.products[known]
            right, found, true = map(_count_pairs, (number_rows(groups, products)[0], groups, products))
        return right / found if found else 1.0, right / true, 2 * right / (found + true)


def compare_duplicates(
    catalogue: Catalogue,
    *,
    truth: str | None = None,
    labels: Sequence[Judged] | None = None,
    offers: bool = False,
    source: str | None = None,
) -> DuplicateComparison:
    if not catalogue.tokens.words:
        raise InputError("No row has any text, so there is nothing to compare. Check the text column.")
    known = _read_truth(catalogue, truth, labels)
    run_of = partial(_run, catalogue, truth=truth, sweep=known is not None)
    hybrid = run_of(_Way("hybrid", offers or source is not None, source))
    ways = [hybrid.way._replace(flag="--titles-only")] if hybrid.grouping.comparison.evidence else []
    if not hybrid.way.offers and hybrid.grouping.comparison.judge.notes():  # the titles look like offers
        ways.append(hybrid.way._replace(offers=True, flag="--offers"))
    ways += [hybrid.way._replace(method=method) for method in _THRESHOLDS if method != "hybrid"]
    runs = [hybrid, *map(run_of, ways)]
    summary: list[dict[str, Any]] = [
        {"method": run.way.name, "threshold": run.threshold, "pairs": _count_pairs(run.groups[run.threshold])}
        for run in runs
    ]
    curves, errors, notes = [], [], []
    for row, run in zip(summary, runs, strict=True):
        if known is not None:
            figures = {threshold: known.figures(groups) for threshold, groups in run.groups.items()}
            curves += [(run.way.name, threshold, *each) for threshold, each in figures.items()]
            # A tie goes to the default, and then to the stricter one: a false merge is worse than a miss.
            best = max(
                figures, key=lambda threshold: (figures[threshold][2], threshold == run.threshold, threshold)
            )
            row |= dict(zip(("precision", "recall", "f1"), figures[run.threshold], strict=True))
            row |= {"best_threshold": best, "best_f1": figures[best][2]}
            errors += _worst_errors(catalogue, run, known)
        row["seconds"] = round(run.seconds, 2)
    if known is None:
        notes.append("To see which method does best, give --truth or --labels.")
    else:
        run, row = max(zip(runs, summary, strict=True), key=lambda each: each[1]["best_f1"])
        notes.append(f"Recommended: {run.way.options(row['best_threshold'])} (F1 {row['best_f1']:.2f}).")
        if labels is not None and len(labels) < _FEW_LABELS:
            notes.append(f"{len(labels)} labels are few, so the figures and the recommendation are rough.")
    if runs[1].way.flag == "--titles-only":
        notes.append(_what_columns_add(*summary[:2]))
    notes += hybrid.notes
    pair = ("left_id", "right_id", "left_title", "right_title", "score")
    return DuplicateComparison(
        _table(list(summary[0]), [tuple(row.values()) for row in summary]),
        Listing(_table(("method", "threshold", "precision", "recall", "f1"), curves)),
        Listing(_table(("method", "error", *pair), errors)),
        Listing(
            _table(
                ("found_only_by", *pair), [row for run in runs for row in _found_alone(catalogue, run, runs)]
            )
        ),
        notes,
    )


def _read_truth(catalogue: Catalogue, truth: str | None, labels: Sequence[Judged] | None) -> _Truth | None:
    if truth is not None and labels is not None:
        raise InputError("Give --truth or --labels, not both.")
    if labels is not None:
        pairs = follow(labels, catalogue.rows)
        known = _Truth(
            *rows_named(catalogue.rows.ids, pairs), np.array([label[2] for label in pairs], bool), None
        )
    elif truth is not None:
        products = codes_of(catalogue.rows.column(truth))
        left, right = _with_first(products)
        known = _Truth(left, right, np.ones(len(left), bool), products)
    else:
        return None
    if not known.same.any():
        raise InputError("The truth holds no two rows that are the same, so there is nothing to find.")
    return known


def _what_columns_add(whole: dict[str, Any], titles: dict[str, Any]) -> str:
    if "f1" in whole:
        return f"F1 is {whole['f1']:.2f} with the other columns, and {titles['f1']:.2f} on titles alone."
    return f"Pairs found: {whole['pairs']:,} with the other columns, and {titles['pairs']:,} on titles alone."


def _run(catalogue: Catalogue, way: _Way, *, truth: str | None, sweep: bool) -> _Run:
    method, offers, source, flag = way
    sources = None if source is None else codes_of(catalogue.rows.column(source))
    # From the titles on, so that no method's time is flattered by what another has computed.
    settings = (
        replace(catalogue.settings, titles_only=True) if flag == "--titles-only" else catalogue.settings
    )
    catalogue = Catalogue(catalogue.rows, settings, catalogue.pretrained)
    started, default = time.perf_counter(), choose_threshold(None, method, offers=offers)
    judge = choose_judge(catalogue, method, offers=offers)
    evidence, notes = evidence_in(
        catalogue, [catalogue.rows], method, offers=offers, reserved=[truth, source]
    )
    comparison, _ = compare_pooled(catalogue, judge, sources=sources, evidence=evidence)
    grouping = group(comparison, comparison.graph(default), default)
    seconds, groups = time.perf_counter() - started, {}
    if sweep:
        thresholds = _THRESHOLDS[method]
        graph = comparison.graph(min(thresholds))
        groups = {
            each: group(comparison, graph, each).earliest_rows()
            for each in progress.track(thresholds, f"Trying thresholds for {way.name}", len(thresholds))
        }
    groups[default] = grouping.earliest_rows()
    return _Run(way, default, dict(sorted(groups.items())), grouping, seconds, notes + judge.notes())


def _worst_errors(catalogue: Catalogue, run: _Run, known: _Truth) -> list[tuple[Any, ...]]:
    groups = run.groups[run.threshold]
    together = groups[known.left] == groups[known.right]
    if known.products is None:
        merged = known.left[together & ~known.same], known.right[together & ~known.same]
    else:
        left, right = _with_first(np.where(known.products >= 0, groups, -1))
        wrong = known.products[left] != known.products[right]
        merged = left[wrong], right[wrong]
    missed = known.left[known.same & ~together], known.right[known.same & ~together]
    return [
        *((run.way.name, "false merge", *row) for row in _shown(catalogue, run, *merged, highest=True)),
        *((run.way.name, "miss", *row) for row in _shown(catalogue, run, *missed, highest=False)),
    ]


def _found_alone(catalogue: Catalogue, run: _Run, runs: list[_Run]) -> list[tuple[Any, ...]]:
    left, right = _with_first(run.groups[run.threshold])
    others = [other.groups[other.threshold] for other in runs if other is not run and not other.way.flag]
    alone = np.all([groups[left] != groups[right] for groups in others], axis=0)
    return [(run.way.name, *row) for row in _shown(catalogue, run, left[alone], right[alone], highest=True)]


def _shown(
    catalogue: Catalogue, run: _Run, left: Array, right: Array, *, highest: bool
) -> list[tuple[Any, ...]]:
    scores = run.grouping.scores(left, right)
    chosen = (-scores if highest else scores).argsort(kind="stable")[:_SHOWN]
    cells = [
        column.take(rows[chosen])
        for column in (catalogue.rows.ids, catalogue.rows.titles)
        for rows in (left, right)
    ]
    return list(zip(*cells, scores[chosen].tolist(), strict=True))


def _with_first(groups: Array) -> tuple[Array, Array]:
    """Each row that is not the first of its group, after that first row. Group -1 is left out."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    later = ((first[inverse] != np.arange(len(groups))) & (groups >= 0)).nonzero()[0]
    return first[inverse][later], later


def _count_pairs(groups: Array) -> int:
    sizes = np.bincount(groups)
    return int((sizes * (sizes - 1) // 2).sum())


def _table(names: Sequence[str], rows: list[tuple[Any, ...]]) -> Columns:
    columns = {name: [row[at] for row in rows] for at, name in enumerate(names)}
    return {
        name: cells if not cells or isinstance(cells[0], str) else np.array(cells)
        for name, cells in columns.items()
    }
