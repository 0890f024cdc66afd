"""Ranking rows rather than titles, for queries that come with barcodes, part numbers and the like."""

from typing import TYPE_CHECKING

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.base import Findings
from simcluster.matching.graph import number_rows
from simcluster.matching.ranking.best_rows import best_rows
from simcluster.matching.ranking.ranking import Living, Paired, Round
from simcluster.matching.ranking.scores import Judged

if TYPE_CHECKING:
    from simcluster.matching.evidence.columns.queries import Asked

_ROWS_PER_TITLE = 4  # on average; rows with one title may differ in their columns


def with_rows(
    paired: Paired, askers: Array, evidence: "Asked", living: Living, title_of_row: Array, round: Round
) -> tuple[Paired, Array]:
    """A pair for each row of the listed titles and each row that a code leads to, and those rows."""
    held = best_rows(*paired, living, len(askers), _ROWS_PER_TITLE * round.judged)
    queries, partners = evidence.partners()
    wanted = np.isin(queries, askers) & (True if living.alive is None else living.alive[partners])
    lists = np.append(paired.lists[held.pairs], askers.searchsorted(queries[wanted]))
    rows = np.append(held.rows, partners[wanted])
    relevance = np.append(paired.relevance[held.pairs], np.zeros(wanted.sum(), np.float32))
    _, once = number_rows(lists, rows)
    return Paired(lists[once].astype(np.int32), title_of_row[rows[once]], relevance[once]), rows[once]


def revised(judged: Judged, findings: Findings) -> Judged:
    """The titles' judgement, changed by the columns. Rows that they rule out are still alike."""
    certainty, conflicts = findings.revise(judged.certainty, judged.conflicts)
    in_favour = findings._replace(verdicts=findings.verdicts.clip(0))
    as_offers, _ = in_favour.revise(judged.as_offers, np.zeros_like(conflicts))
    return judged._replace(as_offers=as_offers, certainty=certainty, conflicts=conflicts)
