"""Pairs whose titles leave no doubt. They show how far a table's columns can be trusted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.evidence.columns.sheet import Pairs, Sheet, joined, pairs_between
from simcluster.matching.features.pairs import Corpus
from simcluster.matching.graph import ends_of, pair_keys
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.search import postings
from simcluster.vectors.encoder import Encoder

FEW = 20  # fewer pairs say too little about a column

_SEARCHERS = 1500
_EFFORT = postings.Effort(8, 400)
_CLEAR = 0.8
_BY_CHANCE = 4000
# A column that disagrees on clear pairs half as often as on random ones is noise. One that does so a
# twentieth as often is sound.
_NOISY, _SOUND = 0.5, 0.05


@dataclass
class Sample:
    sheet: Sheet
    corpus: Corpus
    encoder: Encoder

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

    @cached_property
    def clear(self) -> Pairs:
        """Pairs that are one product by their titles."""
        left, right, scores = self._scored
        return left[scores >= _CLEAR], right[scores >= _CLEAR]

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
    ratio = clear.mean() / max(random.sum() / max(len(random), 1), 1e-3)
    return float(np.clip(np.log(ratio / _NOISY) / np.log(_SOUND / _NOISY), 0, 1))
