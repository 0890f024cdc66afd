"""Finding the titles that are worth scoring against queries.

A search goes in rounds. Each has a fixed effort and settles a fixed number of hits, and a later round only
adds to them. So the first hits are the same however many are asked for.
"""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel
from simcluster.matching.features.pairs import Corpus
from simcluster.matching.ranking.relevance import BY_MEANING_ALONE, Queries, Shortlist, shortlist
from simcluster.search import postings
from simcluster.search.postings import Effort, Postings

_HITS, _SPARE = 12, 6  # of the first round
# Beyond the shortlist, for a specific query and for any other.
_LIGHT, _THOROUGH = Effort(8, 750), Effort(100, 8000)


class Round(NamedTuple):
    hits: int  # how many are settled once it is over
    judged: int  # how many titles the pair scorer sees
    growth: int  # of the effort, against the first round's

    @classmethod
    def number(cls, number: int) -> "Round":
        hits, growth = _HITS * 4**number, 2**number
        return cls(hits, hits + _SPARE * growth, growth)

    def effort(self, first: Effort) -> Effort:
        return Effort(self.judged + first.titles * self.growth, first.postings * self.growth + 4 * self.hits)


class Living(NamedTuple):
    """Title `t` is held by the rows `rows[offsets[t] : offsets[t + 1]]`, in order."""

    rows: Array
    offsets: Array
    alive: Array | None  # for each row; None if all are

    def only(self, found: Array) -> Array:
        """The titles, with -1 in place of those whose rows are all gone."""
        if self.alive is not None:
            _drop_dead(found.reshape(-1), self.rows, self.offsets, self.alive)
        return found


class Paired(NamedTuple):
    """One entry for each pair of a query and a title."""

    lists: Array  # int32: the query's place among those that this round searches for
    titles: Array  # int32
    relevance: Array  # float32

    @classmethod
    def of(cls, listed: Shortlist) -> "Paired":
        filled = listed.titles >= 0
        return cls(filled.nonzero()[0].astype(np.int32), listed.titles[filled], listed.relevance[filled])


def by_words(
    queries: Queries, askers: Array, corpus: Corpus, index: Postings, living: Living, round: Round
) -> tuple[Shortlist, Array]:
    """Each asker's best titles among those that share its words, and whether there may be more."""

    def search(some: Array, effort: Effort) -> tuple[Shortlist, Array]:
        first = np.zeros(len(some), np.int32)
        found = postings.search(index, queries.corpus.reading, some, first, first, round.effort(effort))
        more = found[:, round.hits] >= 0
        return shortlist(queries, some, corpus, living.only(found), round.judged), more

    specific = queries.specific[askers]
    if (count := np.count_nonzero(specific)) in (0, len(askers)):
        return search(askers, _LIGHT if count else _THOROUGH)
    (one, one_more), (other, other_more) = (
        search(askers[specific], _LIGHT),
        search(askers[~specific], _THOROUGH),
    )
    order = (~specific).argsort(kind="stable").argsort()
    titles, relevance, more = (
        np.concatenate(parts)[order] for parts in zip((*one, one_more), (*other, other_more), strict=True)
    )
    return Shortlist(titles, relevance), more


def weak_ones(listed: Shortlist, round: Round) -> Array:
    """The rows of a shortlist that a title without any shared word could improve."""
    return (listed.relevance[:, round.hits - 1] < BY_MEANING_ALONE).nonzero()[0]


def add_by_meaning(
    queries: Queries, askers: Array, corpus: Corpus, listed: Shortlist, weak: Array, near: Array
) -> None:
    """Let the titles `near` the weak queries compete for their shortlists."""
    found = np.hstack([listed.titles[weak], near], dtype=np.int32)
    listed.titles[weak], listed.relevance[weak] = shortlist(
        queries, askers[weak], corpus, found, listed.titles.shape[1]
    )


@kernel
def _drop_dead(titles: Array, rows: Array, offsets: Array, alive: Array) -> None:
    for at in range(len(titles)):
        title, titles[at] = titles[at], -1
        for row in rows[offsets[max(title, 0)] : offsets[title + 1]]:
            if alive[row]:
                titles[at] = title
                break
