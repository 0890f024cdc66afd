"""Searching one segment of an index for a block of queries."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, islice, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simcluster import options
from simcluster.arrays import Array
from simcluster.catalogue import Catalogue, Segment
from simcluster.matching.features.pairs import Corpus, sketch
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.matching.ranking import ranking, scores
from simcluster.matching.ranking.best_rows import BestRows, best_rows
from simcluster.matching.ranking.columns import revised, with_rows
from simcluster.matching.ranking.ranking import Living, Paired, Round
from simcluster.matching.ranking.relevance import Queries, weigh_queries
from simcluster.options import Method
from simcluster.search import postings
from simcluster.search.sparse import nearest_by_terms
from simcluster.tables.rows import Rows
from simcluster.text.cleaning import clean

if TYPE_CHECKING:
    from simcluster.matching.evidence.columns.queries import Asked as ColumnsAsked

_EFFORT_BESIDE_POSTINGS = 0.2  # the postings find the close titles, so FAISS need only add the likely rest
_FIRST = -2.0

# A hit: minus its score (which may pass 1, to order equals), its segment and row, its id and title,
# and its relation with the reason. It is a plain tuple, because a named one takes longer to make.
Found = tuple[float, int, int, str, str, tuple[str, str]]
# The hits that a round settles for each query, and whether a later round may find more.
_Settled = tuple[list[list[Found]], Array]


class Asked(NamedTuple):
    """Texts in the form that the hybrid method searches with."""

    queries: Queries
    vectors: Array
    places: Array  # of each text among all that the job was given
    as_typed: Corpus | None = None  # if the texts are corrections

    @classmethod
    def read(cls, catalogues: Sequence[Catalogue], texts: list[str], places: Array) -> "Asked":
        """Words are counted in all the segments, so that added rows rank as they will after a refit."""
        base = catalogues[0]
        reading, vectors = base.read_others(texts)
        counted, holders = base.fitted.word_counts, reading.tokens["titles"].astype(np.int32)
        for added in catalogues:
            if added.corpus.postings is not counted:
                holders += postings.count_terms(added.corpus.postings, reading.tokens["stem"].copy())
        titles = base.corpus.reading
        mean_length = max(len(titles.tokens), 1) / max(titles.size, 1)
        corpus = Corpus(reading, sketch(vectors), counted)
        return cls(weigh_queries(corpus, holders, len(counted.sizes), mean_length), vectors, places)


class Searcher:
    """Searches one segment's live rows, or those of them that have the wanted values."""

    def __init__(
        self, number: int, segment: Segment, where: Mapping[str, str], offers: bool, rows: Rows | None
    ) -> None:
        """`rows` are those of the queries, if their other columns count."""
        self.number, self.offers, (self.catalogue, self.alive) = number, offers, segment
        self.evidence = None if rows is None else self.catalogue.columns.ask(rows, offers=offers)
        self.allowed: Array | None = None  # for each title, whether it may be found; None for all
        self._index: postings.Postings | None = None
        for column, value in where.items():
            wanted = value.strip().casefold()
            agrees = np.array(
                [cell.strip().casefold() == wanted for cell in self.catalogue.rows.column(column)], bool
            )
            self.alive = agrees if self.alive is None else self.alive & agrees
        if where:
            distinct = self.catalogue.distinct
            self.allowed = np.bincount(distinct.of_row[self.alive], minlength=len(distinct.offsets) - 1) > 0

    def lives(self, row: int) -> bool:
        return self.alive is None or bool(self.alive[row])

    def hit(self, row: int, reason: str) -> Found:
        """A row that is certainly what was asked for."""
        rows = self.catalogue.rows
        return _FIRST, self.number, row, rows.ids.at(row), rows.titles.at(row), ("same", reason)

    def search(self, asked: Asked, k: int, least: float) -> list[list[Found]]:
        """Each query's best `k` rows. It stops early once the scores fall below `least`."""
        return self._in_rounds(partial(self._hybrid_round, asked), len(asked.places), k, least)

    def search_by_cosine(self, texts: list[str], method: Method, k: int, least: float) -> list[list[Found]]:
        if len(self.catalogue.rows) == 0:
            return [[] for _ in texts]
        if method == "tfidf":
            vectors = self.catalogue.tfidf.transform(clean(texts, self.catalogue.settings.cleaning))
        else:
            vectors = self.catalogue.read_others(texts)[1]
        return self._in_rounds(partial(self._cosine_round, vectors, method), len(texts), k, least)

    def _in_rounds(
        self, search: Callable[[Array, Round, int], _Settled], queries: int, k: int, least: float
    ) -> list[list[Found]]:
        askers = np.arange(queries, dtype=np.int32)
        if len(self.catalogue.rows) == 0:
            return [[] for _ in askers]
        listed, more = search(askers, Round.number(0), k)
        for number in count(1):
            short = [at for at, hits in enumerate(listed) if len(hits) < k and more[at]]
            if not (short := [at for at in short if not listed[at] or -listed[at][-1][0] >= least]):
                break
            deeper, more[short] = search(askers[short], Round.number(number), k)
            for at, hits in zip(short, deeper, strict=True):
                listed[at] += islice(_after(listed[at], hits), k - len(listed[at]))
        return listed

    def _cosine_round(self, vectors: Any, method: Method, askers: Array, round: Round, k: int) -> _Settled:
        if method == "tfidf":
            titles, cosines = nearest_by_terms(
                vectors[askers], self.catalogue.tfidf_by_term, round.hits, self.allowed
            )
        else:
            # The same lists are probed in every round, so a later one finds nothing nearer.
            titles, cosines = self.catalogue.dense.search(
                vectors[askers], round.hits, self.allowed, depth=options.HITS
            )
        listed = titles >= 0
        cosines = np.where(cosines > 1 - TOLERANCE, 1, np.maximum(cosines, 0))[listed].astype(np.float32)
        lists, titles = listed.nonzero()[0].astype(np.int32), titles[listed].astype(np.int32)
        best = best_rows(lists, titles, cosines, self._living, len(askers), min(k, round.hits))
        kinds = np.where(cosines >= options.THRESHOLDS[method], scores.SAME, scores.SIMILAR)
        return self._lists(best, _named(kinds[best.pairs])), listed[:, -1] | (best.counts == round.hits)

    @property
    def _living(self) -> Living:
        _, rows, offsets = self.catalogue.distinct
        return Living(rows, offsets, self.alive)

    def _postings(self) -> postings.Postings:
        if self.allowed is None:
            return self.catalogue.corpus.postings
        if self._index is None:
            everyone, blocks = np.arange(len(self.allowed), dtype=np.int32), self.allowed.astype(np.int32) - 1
            self._index = postings.build(self.catalogue.corpus.reading, everyone, blocks)
        return self._index

    def _hybrid_round(self, asked: Asked, askers: Array, round: Round, k: int) -> _Settled:
        queries, corpus, living = asked.queries, self.catalogue.corpus, self._living
        listed, more = ranking.by_words(queries, askers, corpus, self._postings(), living, round)
        if len(weak := ranking.weak_ones(listed, round)):
            near, _ = self.catalogue.dense.search(
                asked.vectors[askers[weak]], round.judged, self.allowed, effort=_EFFORT_BESIDE_POSTINGS
            )
            more[weak] |= near[:, -1] >= 0
            ranking.add_by_meaning(queries, askers, corpus, listed, weak, living.only(near.astype(np.int32)))
        best, kinds = self._score(asked, askers, Paired.of(listed), round, min(k, round.hits))
        return self._lists(best, kinds), more | (best.counts == round.hits)

    def _score(
        self, asked: Asked, askers: Array, paired: Paired, round: Round, k: int
    ) -> tuple[BestRows, Iterable[tuple[str, str]]]:
        """Judge the pairs by their titles and then by their columns, and keep each query's best rows."""
        corpus, living, evidence = self.catalogue.corpus, self._living, self._evidence_about(asked)
        if evidence:
            paired, rows = with_rows(paired, askers, evidence, living, self.catalogue.distinct.of_row, round)
        queries, titles = askers[paired.lists], paired.titles
        wordings = [asked.queries.corpus, *([asked.as_typed] if asked.as_typed else [])]
        judged = [scores.judge(each, corpus, queries, titles, offers=self.offers) for each in wordings]
        if evidence:
            findings, reasons = evidence.assess(queries.astype(np.int64), rows, judged[0].certainty)
            judged = [revised(each, findings) for each in judged]
        final, kinds = scores.score(asked.queries, corpus, queries, titles, paired.relevance, judged[0])
        if asked.as_typed:
            final, kinds = scores.as_guesses(final, kinds, judged[1])
        if not evidence:
            best = best_rows(paired.lists, titles, final, living, len(askers), k)
            return best, _named(kinds[best.pairs])
        final[findings.verdicts > 0] += scores.BY_VERDICT
        each_alone = Living(rows.astype(np.int32), np.arange(len(rows) + 1), None)
        best = best_rows(
            paired.lists, np.arange(len(rows), dtype=np.int32), final, each_alone, len(askers), k
        )
        named = zip(_named(kinds[best.pairs]), best.pairs.tolist(), strict=True)
        return best, [(kind, "; ".join(filter(None, (own, reasons[at])))) for (kind, own), at in named]

    def _evidence_about(self, asked: Asked) -> "ColumnsAsked | None":
        return self.evidence and replace(self.evidence, queries=self.evidence.queries.take(asked.places))

    def _lists(self, best: BestRows, kinds: Iterable[tuple[str, str]]) -> list[list[Found]]:
        rows = self.catalogue.rows
        ids, titles = rows.ids.take(best.rows), rows.titles.take(best.rows)
        hits = zip(best.distances.tolist(), repeat(self.number), best.rows.tolist(), ids, titles, kinds)
        return [list(islice(hits, each)) for each in best.counts.tolist()]


def _named(kinds: Array) -> Iterable[tuple[str, str]]:
    return map(scores.KINDS.__getitem__, kinds.tolist())


def _after(earlier: list[Found], hits: list[Found]) -> Iterator[Found]:
    """A later round's new hits. None may score more than those that are settled."""
    settled, bound = {hit[2] for hit in earlier}, earlier[-1][0] if earlier else _FIRST
    return ((max(hit[0], bound), *hit[1:]) for hit in hits if hit[2] not in settled)
