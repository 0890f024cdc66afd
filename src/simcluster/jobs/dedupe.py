"""Grouping the rows that are one product."""

from collections.abc import Sequence
from pathlib import Path

from simcluster import options
from simcluster.catalogue import Catalogue
from simcluster.errors import InputError
from simcluster.jobs.duplicates import Duplicates
from simcluster.jobs.judging import choose_judge, choose_threshold
from simcluster.jobs.keeping import Keeper
from simcluster.jobs.nodes import blocks_of, codes_of, compare_pooled
from simcluster.jobs.other_columns import evidence_in
from simcluster.jobs.representatives import preferences
from simcluster.matching.evidence.columns import attribute_notes
from simcluster.matching.evidence.decisions import Decisions
from simcluster.matching.grouping.groups import group
from simcluster.options import Level, Method
from simcluster.tables import names
from simcluster.tables.ties import Verdict


def dedupe(
    catalogue: Catalogue,
    *,
    method: Method = options.METHOD,
    offers: bool = False,
    source: str | None = None,
    level: Level = options.LEVEL,
    within: str | Sequence[str] | None = None,
    threshold: float | None = None,
    decisions: Sequence[Verdict] = (),
    prefer: str | None = None,
    scheduler: str | None = None,
    workdir: Path | None = None,
) -> Duplicates:
    options.check_choice("level", level, Level)
    offers = offers or source is not None
    threshold, rows = choose_threshold(threshold, method, offers=offers), catalogue.rows
    if offers and level == "variant":
        raise InputError(
            "--level variant is for one catalogue. Merge the offers first, then run it on the result."
        )
    within = names.as_list(within)
    blocks = blocks_of([rows.column(column) for column in within], len(rows))
    sources = None if source is None else codes_of(rows.column(source))
    preferred = None if prefer is None else preferences(rows, prefer)
    decided = Decisions.of(rows.ids, decisions)

    judge = choose_judge(
        catalogue, method, offers=offers, variants=level == "variant", scheduler=scheduler, workdir=workdir
    )
    evidence, found = evidence_in(
        catalogue, [rows], method, offers=offers, variants=level == "variant", reserved=[source]
    )
    comparison, notes = compare_pooled(
        catalogue, judge, blocks=blocks, sources=sources, evidence=evidence, decisions=decided
    )
    grouping = group(comparison, comparison.graph(threshold), threshold)
    notes = [*found, *notes, *comparison.notes, *judge.notes()]
    if method == "hybrid":
        notes += attribute_notes(catalogue, grouping.earliest_rows(), [source, *within])
    options_count = method == "hybrid" and level == "same" and not catalogue.settings.titles_only
    by_source = sources is not None and bool((sources >= 0).any())
    keeper = Keeper(catalogue, by_source, options_count)
    duplicates = Duplicates(catalogue, keeper, grouping, threshold, preferred, notes)
    notes += duplicates.notes_on_variants()
    return duplicates
