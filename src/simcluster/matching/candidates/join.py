"""Listing and scoring the likely pairs of nodes, in blocks that threads or Dask workers run."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array, distinct, owners
from simcluster.matching.features.carried import carry
from simcluster.matching.features.pairs import Corpus, measure
from simcluster.matching.graph import Edges, Nodes, ends_of, floors_of, merge_scored, pair_keys
from simcluster.matching.model.scorer import Scorer
from simcluster.parallel import map_blocks
from simcluster.search import postings
from simcluster.search.postings import Effort, Postings

BLOCK, PAIRS_IN_BLOCK = 2048, 10_000
_LEAST_STRICT, _LEAST_OFFERS, _LEAST_IN_LARGE_POOL = 0.05, 0.01, 0.03  # pairs that score less are forgotten
_LARGE_POOL = 200_000  # offers that search each other; past it, lists start short and grow where needed
_ALWAYS_KEPT = 3  # candidates of an offer. A weak pair may still win, when its rivals are all taken.

# A list in a large pool grows while its floor is this high, for at most so many nodes of a block.
_LONGER_LISTS = (
    (0.1, BLOCK, Effort(16, 500, least_share=0.15)),
    (0.12, BLOCK // 8, Effort(48, 1000, least_share=0.1)),
    (0.12, BLOCK // 64, Effort(160, 3000, least_share=0.1)),
)

_SETTINGS = np.dtype(
    [
        ("offers", "?"),
        ("variants", "?"),  # count as the same
        ("large_pool", "?"),
        ("searchers", "i8"),  # how many nodes search
        ("least_kept", "f8"),  # score
        ("always_kept", "i8"),  # of a node's first candidates, whatever their score
    ],
    align=True,
)


class Join(NamedTuple):
    """All that a block of the search needs. It is arrays alone, so other machines can map it from files."""

    corpus: Corpus
    nodes: Nodes
    postings: Postings  # of the nodes
    scorer: Scorer
    packed_settings: Array  # one record

    @property
    def settings(self) -> Any:
        return self.packed_settings.view(np.recarray)[0]


class Found(NamedTuple):
    """What a block of nodes found."""

    edges: Edges
    carried: Array  # for offers, the features that are read again in context
    floors: Array


Runner = Callable[[Join], list[Found]]


def plan(
    corpus: Corpus, nodes: Nodes, scorer: Scorer, threshold: float, *, offers: bool, variants: bool
) -> Join:
    reading, large = corpus.reading, offers and nodes.pooled and len(nodes.titles) > _LARGE_POOL
    least = min(_LEAST_IN_LARGE_POOL if large else _LEAST_OFFERS if offers else _LEAST_STRICT, threshold)
    index = postings.build(reading, nodes.titles, nodes.blocks)
    if offers:  # a shop may say much or little, so a title ranks by how much of itself is shared
        weights = np.bincount(owners(reading.offsets), reading.tokens["weight"] ** 2, reading.size)
        index = index._replace(sizes=(weights[nodes.titles] + 0.05).astype(np.float32))
    always_kept = _ALWAYS_KEPT * (offers and (not large or nodes.sources.max() >= 0))
    settings = np.zeros(1, _SETTINGS)
    settings[0] = offers, variants, large, np.count_nonzero(nodes.searched >= 0), least, always_kept
    return Join(corpus, nodes, index, scorer, settings)


def effort_for(searchers: int, offers: bool, large_pool: bool = False) -> Effort:
    """Small jobs can afford more. Duplicates in one catalogue share most terms, and so are found early."""
    if not offers:
        if searchers <= 5000:
            return Effort(24, 2000)
        return Effort(12, 400, least_share=0.3) if searchers <= 100_000 else Effort(10, 150, least_share=0.45)
    if large_pool:
        return Effort(8, 500, least_share=0.15)
    if searchers <= 20_000:
        return Effort(32, 2500)
    return Effort(20, 1500, least_share=0.1) if searchers <= 200_000 else Effort(12, 500, least_share=0.15)


def _may_be_same(summaries: Array, lefts: Array, rights: Array) -> Array:
    """Titles that differ in five words are not one product, unless only their spacing does."""
    left, right = summaries.take(lefts), summaries.take(rights)
    return (np.bitwise_count(left["words"] ^ right["words"]) < 5) | (left["length"] == right["length"])


def list_candidates(
    join: Join, searchers: Array, searched: Array, effort: Effort | None = None
) -> tuple[Array, Array]:
    """The candidates of some nodes in the blocks `searched`, best first, and which of them count."""
    nodes, titles, settings = join.nodes, join.nodes.titles[searchers], join.settings
    effort = effort or effort_for(settings.searchers, settings.offers, settings.large_pool)
    found = postings.search(join.postings, join.corpus.reading, titles, searched, searchers, effort)
    counted = (found >= 0) & (found != searchers[:, None])
    if not settings.offers:
        counted &= _may_be_same(join.corpus.reading.summaries, titles[:, None], nodes.titles[found])
    return found, counted


def search_block(join: Join, start: int, stop: int) -> Found:
    """Find and score the pairs of nodes `start` to `stop`, as a Dask worker does."""
    (found,) = _score_lists(join, start, *_list_block(join, start, stop), BLOCK)
    return _lengthen_lists(join, start, found)


def run_on_threads(join: Join) -> list[Found]:
    """All nodes are listed before any is scored, which spares the pairs that two blocks would share."""
    lists = map_blocks(partial(_list_block, join), len(join.nodes.titles), BLOCK, "Finding candidates")
    found, counted = map(np.concatenate, zip(*lists, strict=True))
    if not join.settings.large_pool:
        return _score_lists(join, 0, found, counted, PAIRS_IN_BLOCK * len(found) // (counted.sum() + 1) + 1)
    blocks = _score_lists(join, 0, found, counted, BLOCK)
    return map_blocks(
        lambda at, _: _lengthen_lists(join, at * BLOCK, blocks[at]), len(blocks), 1, "Comparing look-alikes"
    )


def _list_block(join: Join, start: int, stop: int) -> tuple[Array, Array]:
    return list_candidates(join, np.arange(start, stop, dtype=np.int32), join.nodes.searched[start:stop])


def _score_lists(join: Join, first: int, found: Array, counted: Array, block: int) -> list[Found]:
    """Score the candidates of the nodes from `first` on. Of two that list each other, the earlier does it."""
    scores = (found == np.arange(first, first + len(found))[:, None]).astype(np.float32)
    settings, unlisted = join.settings, found.shape[1]

    def score_block(start: int, stop: int) -> tuple[Edges, Array, slice]:
        rows, places = counted[start:stop].nonzero()
        rows += start
        others = found[rows, places] - first
        lists_back = found.take(others, axis=0, mode="clip") == (first + rows).astype(np.int32)[:, None]
        mutual = lists_back.any(axis=1) & (others >= 0) & (others < len(found))
        places_back = np.where(mutual, lists_back.argmax(axis=1), unlisted)
        own = ~mutual | (rows < others)
        rows, places, others, places_back = rows[own], places[own], others[own], places_back[own]
        edges, carried = score_pairs(join, pair_keys(first + rows, first + others))
        scores[rows, places], mutual = edges.scores, mutual[own]
        scores[others[mutual], places_back[mutual]] = edges.scores[mutual]
        kept = (edges.scores >= settings.least_kept) | (
            np.minimum(places, places_back) < settings.always_kept
        )
        return edges.take(kept), carried[kept], slice(start, stop)

    blocks = map_blocks(score_block, len(found), block, "Comparing titles")
    return [Found(edges, carried, floors_of(found[rows], scores[rows])) for edges, carried, rows in blocks]


def _lengthen_lists(join: Join, first: int, found: Found) -> Found:
    """Most pairs belong to the few titles that have dozens of look-alikes. Only those search further.

    The floors stay those of the first lists. The lower ones of longer lists would split large groups.
    """
    if not join.settings.large_pool:
        return found
    (edges, carried), floors = merge_scored([found[:2]]), found.floors.copy()
    rows, least_kept = np.arange(len(floors), dtype=np.int32), join.settings.least_kept
    for least, most, effort in _LONGER_LISTS:
        rows = rows[floors[rows] >= least]
        if not len(rows := rows[(-floors[rows]).argsort(kind="stable")[:most]]):
            break
        listed, counted = list_candidates(join, first + rows, join.nodes.searched[first + rows], effort)
        keys = pair_keys((first + rows).repeat(counted.sum(axis=1)), listed[counted])
        new, new_carried = score_pairs(join, distinct(keys[edges.find(keys) < 0]))
        kept = new.scores >= least_kept
        edges, carried = merge_scored([(edges, carried), (new.take(kept), new_carried[kept])])
        scores = (listed >= 0).astype(np.float32)
        scores[counted] = np.append(edges.scores, 0)[edges.find(keys)]
        floors[rows] = floors_of(listed, scores * (scores >= least_kept))
    return Found(edges, carried, found.floors)


def score_pairs(join: Join, keys: Array) -> tuple[Edges, Array]:
    """The pairs' edges, and their `Found.carried`."""
    offers, variants = bool(join.settings.offers), bool(join.settings.variants)
    (left, right), titles = ends_of(keys), join.nodes.titles
    features = measure(join.corpus, join.corpus, titles[left], titles[right], offers=offers)
    judged = join.scorer.judge(features, offers=offers, variants=variants)
    carried = (
        carry(features, judged.scores, judged.strictly) if offers else np.empty((len(keys), 0), np.float32)
    )
    return Edges(left, right, judged.scores, judged.conflicts), carried


def score_in_blocks(join: Join, keys: Array, label: str = "") -> list[tuple[Edges, Array]]:
    return map_blocks(
        lambda start, stop: score_pairs(join, keys[start:stop]), len(keys), PAIRS_IN_BLOCK, label
    )
