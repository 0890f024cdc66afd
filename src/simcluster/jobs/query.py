"""The nearest items to some texts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np

from simcluster import options
from simcluster.arrays import Array
from simcluster.catalogue import Catalogue, Segment
from simcluster.jobs.result import Result
from simcluster.matching.features.pairs import Corpus, sketch
from simcluster.matching.grouping.linkage import TOLERANCE
from simcluster.matching.model.scorer import RELATIONS, SAME
from simcluster.matching.ranking.best_rows import best_rows
from simcluster.matching.ranking.ranking import Ranked, rank_by_words, rank_more
from simcluster.options import Method
from simcluster.parallel import map_blocks
from simcluster.search import postings
from simcluster.search.sparse import nearest_by_terms
from simcluster.tables.write import Columns
from simcluster.text.cleaning import clean

_BLOCK_HITS = 5000
_EFFORT_BESIDE_POSTINGS = 0.2  # the postings find the close titles, so FAISS need only add the likely rest
_DIVERSE_DEPTH = 5  # times k hits are fetched, to have k left without the near-duplicates


class Hit(NamedTuple):
    query_id: str
    rank: int
    id: str
    title: str
    score: float
    relation: str
    method: str


@dataclass(repr=False)
class Hits(Result):
    """Iterating gives `Hit`s: each query's, best first."""

    hits: list[Hit]
    baseline: bool
    notes: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, position: int) -> Hit:
        return self.hits[position]

    def columns(self) -> Columns:
        names = Hit._fields if self.baseline else Hit._fields[:-1]
        columns: Columns = {name: [hit[at] for hit in self.hits] for at, name in enumerate(names)}
        return columns | {"rank": np.array(columns["rank"], int), "score": np.array(columns["score"], float)}


# A hit sorts best first, then by its place in the index: minus its score, segment, row, id, title, relation.
_Found = tuple[float, int, int, str, str, str]


def query(
    segments: Sequence[Segment],
    texts: list[str],
    query_ids: list[str],
    *,
    k: int = options.HITS,
    method: Method = options.METHOD,
    threshold: float | None = None,
    offers: bool = False,
    baseline: bool = False,
    diverse: bool = False,
    where: Mapping[str, str] | None = None,
    exclude: str | None = None,
) -> Hits:
    """`exclude` is an id that is never a hit. The TF-IDF method needs the catalogue as one segment."""
    options.check_choice("method", method, Method)
    options.check_threshold(threshold)
    k = options.whole_number("k", k, 1, options.MAX_HITS)
    depth = k * (_DIVERSE_DEPTH if diverse else 1) + (exclude is not None)
    searchers = [_Searcher(number, segment, where or {}) for number, segment in enumerate(segments)]
    methods: tuple[Method, ...] = ("glove", "tfidf") if baseline else (method,)
    found = {each: _search(searchers, texts, each, depth, offers, threshold or 0.0) for each in methods}

    result = Hits([], baseline)
    for position, query_id in enumerate(query_ids):
        for each in methods:
            listed = [hit for hit in found[each][position] if hit[3] != exclude]
            if diverse:
                listed = _diversify(
                    segments[0].catalogue, listed, k, each, offers, result.notes if len(texts) == 1 else []
                )
            result.hits += [
                Hit._make((query_id, place, id, title, -distance, relation, each))
                for place, (distance, _, _, id, title, relation) in enumerate(listed[:k], 1)
            ]
    if unanswered := sum(
        not any(found[each][position] for each in methods) for position in range(len(texts))
    ):
        result.notes.append(
            "Nothing was found" + f" for {unanswered:,} of {len(texts):,} queries" * (len(texts) > 1) + "."
        )
    return result


def _search(
    searchers: "list[_Searcher]", texts: list[str], method: Method, k: int, offers: bool, least: float
) -> list[list[_Found]]:
    def search_block(start: int, stop: int) -> list[list[_Found]]:
        asked = _Queries(searchers[0].catalogue, texts[start:stop], method, offers)
        by_segment = [searcher.search(asked, k, least) for searcher in searchers]
        if len(by_segment) == 1:
            return by_segment[0]
        return [sorted(chain(*each))[:k] for each in zip(*by_segment, strict=True)]

    size = max(1, _BLOCK_HITS // k)
    if len(texts) > size:
        search_block(0, 1)  # builds what an in-memory index still lacks, once rather than on each thread
    return [hits for block in map_blocks(search_block, len(texts), size, "Searching") for hits in block]


class _Queries:
    """Texts in the form that a method searches with."""

    def __init__(self, catalogue: Catalogue, texts: list[str], method: Method, offers: bool) -> None:
        self.method, self.offers, self.count = method, offers, len(texts)
        if method == "tfidf":
            self.terms = catalogue.tfidf.transform(clean(texts, catalogue.settings.cleaning))
        else:
            reading, self.vectors = catalogue.read_others(texts)
            self.corpus = Corpus(
                reading, sketch(self.vectors), (catalogue.parent or catalogue).corpus.postings
            )


class _Searcher:
    """Searches one segment's live rows, or those of them that have the wanted values."""

    def __init__(self, number: int, segment: Segment, where: Mapping[str, str]) -> None:
        self.number, (self.catalogue, self.alive) = number, segment
        self.titles: Array | None = None  # which may be found; None for all
        self.index: postings.Postings | None = None
        for column, value in where.items():
            wanted = value.strip().casefold()
            agrees = np.array(
                [cell.strip().casefold() == wanted for cell in self.catalogue.rows.column(column)], bool
            )
            self.alive = agrees if self.alive is None else self.alive & agrees
        if where:
            self._narrow()

    def search(self, asked: _Queries, k: int, least: float) -> list[list[_Found]]:
        rows = self.catalogue.rows
        if len(rows) == 0:
            return [[] for _ in range(asked.count)]
        _, holders, offsets = self.catalogue.distinct
        best = best_rows(
            self._rank(asked, k), holders, offsets, self.alive, asked.count, k, least - TOLERANCE
        )
        if best.crowded_out and self.titles is None:  # rare, and narrowing reads every row
            self._narrow()
            return self.search(asked, k, least)
        hits = zip(
            best.distances.tolist(),
            repeat(self.number),
            best.rows.tolist(),
            rows.ids.take(best.rows),
            rows.titles.take(best.rows),
            map(RELATIONS.__getitem__, best.relations.tolist()),
        )
        return [list(islice(hits, count)) for count in best.counts.tolist()]

    def _narrow(self) -> None:
        distinct = self.catalogue.distinct
        self.titles = np.bincount(distinct.of_row[self.alive], minlength=len(distinct.offsets) - 1) > 0
        everyone = np.arange(len(self.titles), dtype=np.int32)
        self.index = postings.build(self.catalogue.corpus.reading, everyone, self.titles.astype(np.int32) - 1)

    def _rank(self, asked: _Queries, k: int) -> Ranked:
        catalogue = self.catalogue
        with_spares = k if self.alive is None else 2 * k

        if asked.method == "hybrid":
            index = catalogue.corpus.postings if self.index is None else self.index
            corpus, offers = catalogue.corpus, asked.offers
            ranked, weak, by_words = rank_by_words(asked.corpus, corpus, index, with_spares, offers=offers)
            if not len(weak):
                return ranked
            found, _ = catalogue.dense.search(
                asked.vectors[weak], with_spares, self.titles, effort=_EFFORT_BESIDE_POSTINGS
            )
            return rank_more(asked.corpus, corpus, ranked, weak, by_words, found, offers=offers)
        if asked.method == "tfidf":
            titles, scores = nearest_by_terms(asked.terms, catalogue.tfidf_by_term, k, self.titles)
        else:
            titles, scores = catalogue.dense.search(asked.vectors, with_spares, self.titles)
        listed = titles >= 0
        scores = np.where(scores > 1 - TOLERANCE, 1, np.maximum(scores, 0))[listed]
        relations = (scores >= options.THRESHOLDS[asked.method]) * SAME
        columns = listed.nonzero()[0], titles[listed], scores, relations
        return Ranked(*map(np.ndarray.astype, columns, (np.int32, np.int32, np.float32, np.uint8)))


def _diversify(
    catalogue: Catalogue,
    listed: list[_Found],
    k: int,
    method: Method,
    offers: bool,
    notes: list[str],
) -> list[_Found]:
    from simcluster.jobs.diversify import diversify, diversity_of

    titles = [hit[4] for hit in listed]
    level = options.DIVERSE_LEVEL if method == "hybrid" and not offers else options.LEVEL
    left = diversify(catalogue, titles, level=level, method=method, offers=offers)
    before, after = diversity_of(catalogue, titles[:k]), diversity_of(catalogue, left.titles[:k])
    notes.append(
        f"Without near-duplicates, the diversity of the {method} hits went from {before:.2f} to {after:.2f}."
    )
    return [listed[position] for position in left.kept]
