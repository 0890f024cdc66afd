"""Scoring a catalogue's titles against queries."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.columns import Pair
from simcluster.matching.evidence import Corpus, measure
from simcluster.matching.scorer import conflicts, settle, shipped
from simcluster.search import postings
from simcluster.search.postings import Postings

_POSTINGS_READ = 1200
_SPARE_CANDIDATES = 14
# The scorer knows when two titles are one product. For a loose query none is, and likeness decides.
_SCORER, _WORDS, _MEANING = 0.5, 0.35, 0.15


class Ranked(NamedTuple):
    """One entry for each pair of a query and a title."""

    queries: Array
    titles: Array
    scores: Array
    relations: list[str]


def rank(queries: Corpus, corpus: Corpus, index: Postings, by_meaning: Array, *, offers: bool) -> Ranked:
    """Score what `index` finds for each query, and its row of titles in `by_meaning` (-1 for none)."""
    count, k = by_meaning.shape
    first = np.zeros(count, np.int32)
    effort = postings.Effort(k + _SPARE_CANDIDATES, _POSTINGS_READ + 2 * k)
    by_words = postings.search(index, queries.reading, np.arange(count, dtype=np.int32), first, first, effort)
    found = np.concatenate([by_words, by_meaning], axis=1, dtype=np.int32)
    found.sort(axis=1)
    fresh = found >= 0
    fresh[:, 1:] &= found[:, 1:] != found[:, :-1]
    asked, titles = fresh.nonzero()[0].astype(np.int32), found[fresh]

    evidence, scorer = measure(queries, corpus, asked, titles, offers=True), shipped()
    as_offers, strictly = scorer.pair_trees.predict(evidence), scorer.strict(evidence)
    identical = evidence[:, Pair.IDENTICAL] > 0
    same = settle(
        np.maximum(as_offers, strictly) if offers else strictly, identical, conflicts(evidence, offers=offers)
    )
    blend = (
        _SCORER * as_offers
        + _WORDS * evidence[:, Pair.COSINE]
        + _MEANING * np.maximum(evidence[:, Pair.GLOVE], 0)
    )
    scores = np.where(same >= 0.5, blend + (1 - blend) * same, blend)
    return Ranked(asked, titles, np.minimum(scores, 1), scorer.relations(evidence, same >= 0.5))
