"""Scoring a catalogue's titles against queries."""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel
from simcluster.matching.features.pairs import Corpus, measure
from simcluster.matching.features.table import Pair
from simcluster.matching.model.scorer import SAME, judge_pair, shipped
from simcluster.search import postings
from simcluster.search.postings import Postings

_POSTINGS_READ = 800
_SPARE_CANDIDATES = 12
# The scorer knows when two titles are one product. For a loose query none is, and likeness decides.
_SCORER, _WORDS, _MEANING = 0.5, 0.35, 0.15


class Ranked(NamedTuple):
    """One entry for each pair of a query and a title."""

    queries: Array  # int32
    titles: Array  # int32
    scores: Array  # float32
    relations: Array  # uint8: places in `RELATIONS`


def rank_by_words(
    queries: Corpus, corpus: Corpus, index: Postings, k: int, *, offers: bool
) -> tuple[Ranked, Array, Array]:
    """Score what `index` finds. Also gives the queries that have few good hits, and what was found."""
    everyone = np.arange(queries.reading.size, dtype=np.int32)
    first = np.zeros(len(everyone), np.int32)
    effort = postings.Effort(k + _SPARE_CANDIDATES, _POSTINGS_READ + 2 * k)
    by_words = postings.search(index, queries.reading, everyone, first, first, effort)
    # A title without a shared word scores `_MEANING` at most, so it can help only where few score more.
    strong = np.zeros(len(everyone), np.int32)
    ranked = _score(queries, corpus, everyone, by_words, offers, strong)
    return ranked, everyone[strong < k], by_words


def rank_more(
    queries: Corpus,
    corpus: Corpus,
    ranked: Ranked,
    weak: Array,
    by_words: Array,
    found: Array,
    *,
    offers: bool,
) -> Ranked:
    """Add the titles that were `found` by meaning for the `weak` queries."""
    found = found.astype(np.int32)
    rows = (corpus.reading.size + 1) * np.arange(len(weak))[:, None]  # keeps each query's titles apart
    found[np.isin(found + rows, by_words[weak] + rows, assume_unique=True)] = -1  # only -1 repeats
    more = _score(queries, corpus, weak, found, offers, np.zeros(len(by_words), np.int32))
    return Ranked(*map(np.concatenate, zip(ranked, more, strict=True)))


def _score(
    queries: Corpus, corpus: Corpus, searchers: Array, found: Array, offers: bool, strong: Array
) -> Ranked:
    listed = found >= 0
    asked, titles = searchers[listed.nonzero()[0]], found[listed]
    evidence, scorer = measure(queries, corpus, asked, titles, offers=True), shipped()
    ranked = Ranked(asked, titles, scorer.pair_trees.predict(evidence), np.empty(len(asked), np.uint8))
    _blend(scorer.strict_weights, evidence, offers, ranked, strong)
    return ranked


@kernel
def _blend(weights: Array, evidence: Array, offers: bool, ranked: Any, strong: Array) -> None:
    """Turn the pair trees' scores into the final ones, and count each query's strong hits."""
    for pair in range(len(evidence)):
        row, as_offers = evidence[pair], np.float64(ranked.scores[pair])
        score = _SCORER * as_offers + _WORDS * row[Pair.COSINE] + _MEANING * max(row[Pair.GLOVE], 0)
        certainty, _, _, relation = judge_pair(weights, row, as_offers, offers, False)
        if certainty >= 0.5:
            score, relation = score + (1 - score) * certainty, SAME
        ranked.scores[pair], ranked.relations[pair] = min(score, 1), relation
        strong[ranked.queries[pair]] += score > _MEANING
