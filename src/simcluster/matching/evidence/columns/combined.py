"""The cues of all kinds of column, as one `Evidence`."""

from collections.abc import Callable, Sequence

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.base import Findings, log_odds
from simcluster.matching.evidence.columns.barcodes import Barcodes
from simcluster.matching.evidence.columns.blanks import Blanks
from simcluster.matching.evidence.columns.brands import Brands
from simcluster.matching.evidence.columns.categories import Categories
from simcluster.matching.evidence.columns.codes import Codes
from simcluster.matching.evidence.columns.described_sizes import DescribedSizes
from simcluster.matching.evidence.columns.descriptions import Descriptions
from simcluster.matching.evidence.columns.kind import Kind, Rank
from simcluster.matching.evidence.columns.options import Options
from simcluster.matching.evidence.columns.parents import Parents
from simcluster.matching.evidence.columns.prices import Prices
from simcluster.matching.evidence.columns.rivals import Rivals
from simcluster.matching.evidence.columns.sheet import Pairs, Sheet, joined
from simcluster.matching.graph import number_rows

_MOST_REPEATS = 10  # a title on more rows is not taken apart for mere details
_OBJECTION = -1.0  # log odds


def kinds_in(sheet: Sheet) -> list[Kind]:
    """The kinds that the sheet's roles allow. Some need only one table's column, and the other's titles."""
    in_all, in_any = len(sheet.tables), 1
    # Each kind with its role, how many tables must have that role, and whether the kind is wanted.
    needs: list[tuple[Callable[[Sheet], Kind], str, int, bool]] = [
        (Barcodes, "barcode", in_all, True),
        (Brands, "brand", in_any if sheet.offers else in_all, True),
        (Options, "option", in_any, True),
        (Descriptions, "description", in_any, sheet.offers),
        (DescribedSizes, "description", in_any, not sheet.variants),
        (Codes, "code", in_any if sheet.offers else in_all, True),
        (Prices, "price", in_all, True),
        (Categories, "category", in_all, True),
    ]
    kinds = [kind(sheet) for kind, role, least, wanted in needs if wanted and sheet.count_with(role) >= least]
    return [Parents(sheet), *kinds] if sheet.is_pooled and sheet.parents.max() >= 0 else kinds


class ColumnEvidence:
    def __init__(self, sheet: Sheet, kinds: Sequence[Kind]) -> None:
        self._kinds = [kind for kind in kinds if kind.trust[1:].any()]
        if not sheet.is_pooled:
            self._kinds.append(Rivals(sheet, self._kinds))
        elif not sheet.offers:
            self._kinds.append(Blanks(sheet, self._kinds))
        keys = [kind.keys for kind in self._kinds if kind.keys is not None]
        few = np.bincount(sheet.title_forms)[sheet.title_forms] <= _MOST_REPEATS
        keys += [np.where(few, kind.details, -1) for kind in self._kinds if kind.details is not None]
        self.keys = number_rows(np.zeros(len(sheet), np.int32), *keys)[0]
        telling = [kind.keys for kind in self._kinds if kind.identifies and kind.keys is not None]
        blank = np.full(len(sheet), -1)
        self.identities = np.where(np.max([blank, *telling], axis=0) < 0, -1, number_rows(blank, *telling)[0])
        self.products = np.max([blank, *(kind.products for kind in kinds)], axis=0)

    def propose(self, rows: Array) -> Pairs:
        return joined([kind.propose(rows) for kind in self._kinds])

    def assess(self, left: Array, right: Array, scores: Array) -> Findings:
        odds = log_odds(scores)
        added, against = np.zeros((2, len(left)), np.float32)
        same, apart = np.zeros((2, len(left)), np.int8)
        doubts, features = np.zeros(len(left), bool), [np.zeros((len(left), 0), bool)]
        for kind in self._kinds:
            cues = kind.compare(left, right)
            change, doubted = kind.weigh(cues, odds), np.array([cue.doubted for cue in kind.cues])
            added += change
            against += change.clip(max=0)
            verdicts = kind.verdicts[cues]
            same, apart = np.maximum(same, verdicts), np.maximum(apart, -verdicts)
            doubts |= (kind.trust[cues] > 0) & (scores >= doubted[cues, 0]) & (scores <= doubted[cues, 1])
            if not kind.is_label:
                features.append(cues[:, None] == np.arange(1, len(kind.cues)))
        same[(same == Rank.AGREEMENT) & (against <= _OBJECTION)] = 0
        # Where the columns contradict each other, a person should look.
        doubts |= (same >= Rank.BARCODE) & (same < Rank.PARENT) & (apart > 0)
        verdicts = np.sign(same - apart).astype(np.int8)
        return Findings(added, verdicts, doubts, np.hstack(features).astype(np.float32))

    def explain(self, left: Array, right: Array) -> list[str]:
        reasons = [[""] * len(left)]
        for kind in self._kinds:
            given = [cue.reason if trust else "" for cue, trust in zip(kind.cues, kind.trust, strict=True)]
            reasons.append([given[cue] for cue in kind.compare(left, right).tolist()])
        return ["; ".join(filter(None, parts)) for parts in zip(*reasons, strict=True)]
