"""Finding each left row's product in a second table."""

from pathlib import Path

import numpy as np

from simcluster import options
from simcluster.arrays import Strings, offsets_of
from simcluster.catalogue import Catalogue
from simcluster.jobs.judging import choose_judge, choose_threshold
from simcluster.jobs.nodes import compare_tables
from simcluster.jobs.pairs import Pairs
from simcluster.matching.grouping.partners import choose_partners
from simcluster.options import Method
from simcluster.tables.rows import Rows


def match(
    left: Catalogue,
    right: Rows,
    *,
    method: Method = options.METHOD,
    one_to_one: bool = False,
    strict: bool = False,
    threshold: float | None = None,
    scheduler: str | None = None,
    workdir: Path | None = None,
) -> Pairs:
    threshold, count = choose_threshold(threshold, method, offers=not strict), len(left.rows)
    both = pool(left, right)
    judge = choose_judge(both, method, offers=not strict, scheduler=scheduler, workdir=workdir)
    comparison = compare_tables(both, judge, count, one_to_one=one_to_one)
    edges = comparison.graph(threshold).edges
    partners, scores = choose_partners(comparison, edges, threshold, one_to_one=one_to_one)
    classes = judge.classes()[both.distinct.of_row]

    lefts, rights, scores = np.arange(count), partners[:count], scores[:count]
    notes = [f"Left rows with a match: {(rights >= 0).sum():,} of {count:,}."]
    if wordless := int((classes < 0).sum()):
        notes.append(f"{wordless:,} of the rows have no text.")
    if one_to_one:
        spare = np.setdiff1d(np.arange(count, len(classes)), rights)
        lefts, rights = np.append(lefts, np.full(len(spare), -1)), np.append(rights, spare)
        scores = np.append(scores, np.full(len(spare), np.nan, np.float32))
    return Pairs(both, comparison, lefts, rights, scores, np.ones(len(lefts), bool), notes=notes)


def pool(left: Catalogue, right: Rows) -> Catalogue:
    """Both tables as one catalogue, so that rarity and word vectors mean the same on each side."""
    return left.with_titles(_chain(left.rows.ids, right.ids), _chain(left.rows.titles, right.titles))


def _chain(one: Strings, other: Strings) -> Strings:
    lengths = np.concatenate([np.diff(one.offsets), np.diff(other.offsets)])
    data = [strings.data[strings.offsets[0] : strings.offsets[-1]] for strings in (one, other)]
    return Strings(np.concatenate(data), offsets_of(lengths))
