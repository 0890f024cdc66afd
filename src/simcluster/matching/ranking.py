"""Scoring a catalogue's titles against queries."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.matching.columns import Pair
from simcluster.matching.evidence import Corpus, measure
from simcluster.matching.scorer import conflicts, settle, shipped
from simcluster.search import postings
from simcluster.search.postings import Postings

_POSTINGS_READ = 800
_SPARE_CANDIDATES = 12
# The scorer knows when two titles are one product. For a loose query none is, and likeness decides.
_SCORER, _WORDS, _MEANING = 0.5, 0.35, 0.15


class Ranked(NamedTuple):
    """One entry for each pair of a query and a title."""

    queries: Array
    titles: Array
    scores: Array
    relations: Array  # places in `RELATIONS`


def rank(
    queries: Corpus,
    corpus: Corpus,
    index: Postings,
    by_meaning: Callable[[Array], Array],
    k: int,
    *,
    offers: bool,
) -> Ranked:
    """Score what `index` finds for each query. `by_meaning` gives rows of titles, or -1, for some queries."""
    everyone = np.arange(queries.reading.size, dtype=np.int32)
    first = np.zeros(len(everyone), np.int32)
    effort = postings.Effort(k + _SPARE_CANDIDATES, _POSTINGS_READ + 2 * k)
    by_words = postings.search(index, queries.reading, everyone, first, first, effort)
    ranked = _score(queries, corpus, everyone, by_words, offers)
    # A title without a shared word scores `_MEANING` at most, so it can help only where few score more.
    weak = everyone[np.bincount(ranked.queries, ranked.scores > _MEANING, len(everyone)) < k]
    if not len(weak):
        return ranked
    found = by_meaning(weak).astype(np.int32)
    rows = corpus.reading.size * np.arange(len(weak))[:, None]  # keeps each query's titles apart
    found[np.isin(found + rows, (by_words[weak] + rows)[by_words[weak] >= 0])] = -1
    more = _score(queries, corpus, weak, found, offers)
    return Ranked(*map(np.concatenate, zip(ranked, more, strict=True)))


def _score(queries: Corpus, corpus: Corpus, searchers: Array, found: Array, offers: bool) -> Ranked:
    listed = found >= 0
    asked, titles = searchers[listed.nonzero()[0]], found[listed]
    evidence, scorer = measure(queries, corpus, asked, titles, offers=True), shipped()
    as_offers, strictly = scorer.pair_trees.predict(evidence), scorer.strict(evidence)
    meaning = np.maximum(evidence[:, Pair.GLOVE], 0)
    scores = _SCORER * as_offers + _WORDS * evidence[:, Pair.COSINE] + _MEANING * meaning
    likeliest = np.maximum(as_offers, strictly) if offers else strictly
    certainty = settle(likeliest, evidence[:, Pair.IDENTICAL] > 0, conflicts(evidence, offers=offers))
    same = certainty >= 0.5
    scores = np.minimum(scores + (1 - scores) * (certainty * same), 1)
    return Ranked(asked, titles, scores, scorer.relations(evidence, same))
