"""Pairs whose titles leave no doubt. They show how far a table's columns can be trusted."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.base import log_odds
from simcluster.matching.evidence.columns.sheet import Pairs, Sheet, joined, pairs_between
from simcluster.matching.features.pairs import Corpus
from simcluster.matching.graph import ends_of, pair_keys
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.search import postings
from simcluster.vectors.encoder import Encoder

FEW = 20  # fewer pairs say too little about a column

_SEARCHERS = 1500
_EFFORT = postings.Effort(8, 400)
_CLEAR, _SUREST_TITLES = 1.5, 3.0  # log odds
_ENOUGH = 200  # clear pairs; of many more, the surer half is used
_BY_CHANCE = 4000
# How often a column disagrees on clear pairs, as a share of how often it does on random ones, and the trust
# that it then gets. The fall is slow at first, because some of the clear pairs are false.
_DISAGREEMENT, _TRUST = [0.05, 0.1, 0.35, 0.75], [1, 0.9, 0.8, 0]


@dataclass
class Sample:
    sheet: Sheet
    corpus: Corpus
    encoder: Encoder
    # For each kind that has been checked so far, what it adds to the log odds of pairs of rows.
    witnesses: list[Callable[[Array, Array, Array], Array]] = field(default_factory=list)
    _testimony: list[Array] = field(default_factory=list)  # of the witnesses that have been heard

    @cached_property
    def _scored(self) -> tuple[Array, Array, Array]:
        sheet, titles = self.sheet, self.sheet.title_of_row
        rows = np.argsort(titles, kind="stable")
        rows = rows[self.corpus.reading.summaries["form"][titles[rows]] != 0]
        asking = rows[sheet.table_of_row[rows] == 0]
        asked = rows[sheet.table_of_row[rows] == len(sheet.tables) - 1]
        asking = asking[:: len(asking) // _SEARCHERS + 1]
        own = titles[asking].astype(np.int32)
        found = postings.search(
            self.corpus.postings, self.corpus.reading, own, np.zeros_like(own), own, _EFFORT
        )
        others = np.where(found == own[:, None], -1, found).ravel()
        pairs = [
            pairs_between(asking, own, asked, titles[asked], most=2),
            pairs_between(asking.repeat(found.shape[1]), others, asked, titles[asked], most=1),
        ]
        left, right = ends_of(np.unique(pair_keys(*joined(pairs))))
        return (
            left,
            right,
            Hybrid(self.corpus, self.encoder, sheet.offers).score(titles[left], titles[right])[0],
        )

    @property
    def clear(self) -> Pairs:
        """Pairs that are one product by their titles, and by the columns that have been checked."""
        left, right, scores = self._scored
        odds = log_odds(scores).clip(max=_SUREST_TITLES)
        self._testimony += [witness(left, right, odds) for witness in self.witnesses[len(self._testimony) :]]
        total = odds + sum(self._testimony)
        clear = (total >= _CLEAR).nonzero()[0]
        # A title that is clearly one with many others may only be vague, so such pairs come last.
        partners = np.bincount(np.concatenate([left[clear], right[clear]]))
        doubt = np.log(partners[left[clear]] * partners[right[clear]]) - total[clear]
        best = clear[doubt.argsort(kind="stable")[: max(len(clear) // 2, _ENOUGH)]]
        return left[best], right[best]

    @cached_property
    def random(self) -> Pairs:
        sheet, generator = self.sheet, np.random.default_rng(0)
        rows = np.argsort(sheet.title_of_row, kind="stable")
        left, right = (
            generator.choice(rows[sheet.table_of_row[rows] == table], _BY_CHANCE)
            for table in (0, len(sheet.tables) - 1)
        )
        return joined([(left, right)])


def reliability(clear: Array, random: Array, few: int = FEW) -> float:
    """From 0 for noise to 1, given whether a column disagrees on each clear pair and on each random one."""
    if len(clear) < few or not clear.any():
        return 1.0
    at_worst = clear.mean() + clear.std() / np.sqrt(len(clear))
    return float(np.interp(at_worst / max(random.sum() / max(len(random), 1), 1e-3), _DISAGREEMENT, _TRUST))
