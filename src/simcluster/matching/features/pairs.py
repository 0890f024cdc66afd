"""Measuring pairs of titles: one row of numbers for each pair, in the order of `columns`."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import kernel, prefetch
from simcluster.matching.align.alignment import Alignment, align
from simcluster.matching.features.differences import count_differences
from simcluster.matching.features.overlap import measure_overlap
from simcluster.matching.features.table import OFFERS_WIDTH, STRICT_WIDTH, Overall, Shared
from simcluster.matching.rules.table import is_soft
from simcluster.parallel import map_blocks
from simcluster.search.postings import Postings, count_holders
from simcluster.text.reading import Reading

# A word is implied by a title's two rarest words if it goes with this share of the titles that hold the
# rarest, and of those that hold both.
_WITH_RAREST, _WITH_BOTH = 0.45, 0.7
LARGE_CATALOGUE = 300  # titles; fewer do not show which words are rare


class Corpus(NamedTuple):
    """Titles that can be measured against each other."""

    reading: Reading
    sketches: Array  # the title vectors as int8, a quarter of the memory to fetch for each pair
    postings: Postings  # of the catalogue, whose use of words is evidence too


def sketch(vectors: Array) -> Array:
    sketches = np.empty(vectors.shape, np.int8)

    def round_block(start: int, stop: int) -> None:
        sketches[start:stop] = np.rint(vectors[start:stop] * 127)

    map_blocks(round_block, len(vectors), 4096)
    return sketches


def measure(left: Corpus, right: Corpus, lefts: Array, rights: Array, *, offers: bool) -> Array:
    """The features of titles `lefts[i]` and `rights[i]` (int32). `right` is a whole catalogue."""
    return measure_aligned(left, right, align(left.reading, right.reading, lefts, rights), offers=offers)


def measure_aligned(left: Corpus, right: Corpus, alignment: Alignment, *, offers: bool) -> Array:
    features = np.zeros((len(alignment.left), OFFERS_WIDTH if offers else STRICT_WIDTH), np.float32)
    doubts = count_differences(left.reading, right.reading, alignment, features)
    if len(asked := doubts[:, 2].nonzero()[0]):
        implied = asked[_is_implied(count_holders(right.postings, right.reading, doubts[asked]))]
        features[implied, Overall.IMPLIED], features[implied, Overall.EXTRA_WORDS] = 1, 0
        features[implied[is_soft(features[implied, Overall.CONFLICT])], Overall.CONFLICT] = (
            0  # the word was its cause
        )
    _cosines(left.sketches, right.sketches, alignment.left, alignment.right, features)
    if offers:
        measure_overlap(left.reading, right.reading, alignment, features)
        # `right` may be only the rows added to an index, whose words are weighed by the whole of it.
        features[:, Shared.CATALOGUE] = min(len(left.postings.sizes), LARGE_CATALOGUE)
    return features


def _is_implied(holders: Array) -> Array:
    # The pair's own two titles are no evidence. Two others without the word are assumed in their place,
    # so that a few titles do not suffice.
    holders[:, 1] += np.array([1, -1], np.int32)
    with_rarest, with_both = holders.sum(axis=1), holders[:, 1]
    return (with_rarest[:, 1] >= _WITH_RAREST * with_rarest.sum(axis=1)) & (
        with_both[:, 1] >= _WITH_BOTH * with_both.sum(axis=1)
    )


@kernel
def _cosines(left: Array, right: Array, lefts: Array, rights: Array, features: Array) -> None:
    for pair in range(len(lefts)):
        prefetch(right, rights[min(pair + 8, len(lefts) - 1)] * right.shape[1])
        a, b = left[lefts[pair]], right[rights[pair]]
        product, a_length, b_length = 0, 0, 0
        for at in range(len(a)):
            product += a[at] * b[at]
            a_length += a[at] * a[at]
            b_length += b[at] * b[at]
        row, lengths = features[pair], np.sqrt(a_length * b_length)
        row[Overall.GLOVE] = (
            product / lengths if lengths else row[Overall.COSINE]
        )  # the best guess without a vector
