"""The final score of a hit. The pair scorer says how it relates to the query, and that sets its band."""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import as_int, kernel, step
from simcluster.matching.features.pairs import Corpus, measure
from simcluster.matching.features.table import Overall
from simcluster.matching.model.scorer import VARIANT, shipped
from simcluster.matching.ranking.relevance import Queries
from simcluster.text.vocabulary import COLOUR, GARMENT_SIZE, QUANTITY

# Each kind of hit has a relation and a reason.
KINDS = (
    ("similar", ""),
    ("same", ""),
    ("variant", "another size or pack"),
    ("variant", "another colour"),
    ("variant", "the same but for an unstated size"),
    ("variant", "the same but for an unstated colour"),
)
SIMILAR, SAME, _OTHER_SIZE, _OTHER_COLOUR, _UNSTATED_SIZE, _UNSTATED_COLOUR = range(len(KINDS))
# The least score of each relation. Only identical titles get 1.
_LEAST_VARIANT, _LEAST_SAME = 0.8, 0.9
LEAST_GUESSED = 0.79  # from here to the variants lies what would be the same if a correction were right
# These order the hits that score 1: one with the query's very letters, and before it one with its barcode.
_AS_WRITTEN, BY_VERDICT = 2e-6, 5e-6
# What the pair scorer adds to the score of a whole title. Of a few loose words it knows nothing.
_SCORER, _ALIGNED = 0.5, 0.3


class Judged(NamedTuple):
    """What the pair scorer says of each pair of a query and a title."""

    as_offers: Array  # float32: the chance that two shops mean one product
    certainty: Array  # float32: that chance, in the mode that was asked for
    conflicts: Array  # bool
    variants: Array  # bool
    other_sizes: Array  # bool
    cosines: Array  # float32: of the weighted words, with typos and other spacing lined up


def judge(queries: Corpus, corpus: Corpus, askers: Array, titles: Array, *, offers: bool) -> Judged:
    """The only place where search calls the pair scorer."""
    features, scorer = measure(queries, corpus, askers, titles, offers=True), shipped()
    judged = scorer.judge(features, offers=offers)
    return Judged(
        judged.scores if offers else scorer.pair_trees.predict(features),
        judged.scores,
        judged.conflicts,
        judged.relations == VARIANT,
        features[:, Overall.OTHER_SIZE] > 0,
        features[:, Overall.COSINE].copy(),
    )


def score(
    queries: Queries, corpus: Corpus, askers: Array, titles: Array, relevance: Array, judged: Judged
) -> tuple[Array, Array]:
    """Each pair's score, and its place in `KINDS`."""
    scores, kinds = np.empty(len(askers), np.float32), np.empty(len(askers), np.uint8)
    sides = queries.corpus.reading, corpus.reading, askers, titles
    _score(*sides, queries.wholeness, relevance, judged, scores, kinds)
    return scores, kinds


def as_guesses(scores: Array, kinds: Array, as_typed: Judged) -> tuple[Array, Array]:
    """The hits of a corrected query. The correction may be wrong, so a relation must also hold as typed."""
    holds = np.where(kinds == SAME, as_typed.certainty >= 0.5, as_typed.variants) | (kinds == SIMILAR)
    # Hits whose relation does not hold become similar. They keep their order, above the other similar hits.
    height = (scores - _LEAST_VARIANT) / (1 - _LEAST_VARIANT)
    guessed = LEAST_GUESSED + 0.9 * (_LEAST_VARIANT - LEAST_GUESSED) * height + (scores > 1) * _AS_WRITTEN
    lowered = np.where(holds, scores - (kinds == SAME) * (scores - _LEAST_SAME) / 100, guessed)
    return lowered.astype(np.float32), kinds * holds


@kernel
def _score(
    queries: Any, reading: Any, askers: Array, titles: Array, wholeness: Array, relevance: Array, judged: Any,
    scores: Array, kinds: Array,
) -> None:  # fmt: skip
    for pair in range(len(askers)):
        whole, certainty = wholeness[askers[pair]], judged.certainty[pair]
        likeness = whole * (_SCORER * judged.as_offers[pair] + _ALIGNED * judged.cosines[pair])
        likeness = min(likeness + (1 - whole * (_SCORER + _ALIGNED)) * relevance[pair], 0.999)
        if certainty >= 0.5:
            within = 1.0 if certainty == 1 else (certainty + likeness) / 2
            scores[pair], kinds[pair] = _LEAST_SAME + (1 - _LEAST_SAME) * within, SAME
            if (
                certainty == 1
                and queries.summaries[askers[pair]].length == reading.summaries[titles[pair]].length
            ):
                scores[pair] += _AS_WRITTEN
        elif judged.variants[pair]:
            scores[pair] = _LEAST_VARIANT + (_LEAST_SAME - _LEAST_VARIANT) * likeness
            one, other = _stated(queries, askers[pair]), _stated(reading, titles[pair])
            kinds[pair] = _kind_of_variant(one, other, judged.other_sizes[pair])
        else:
            scores[pair], kinds[pair] = LEAST_GUESSED * likeness, SIMILAR


@step
def _stated(reading: Any, title: int) -> tuple[int, Any]:
    """A bit for each kind of size that a title states, and a hash of its colours; 0 for none."""
    sizes, colours = 0, np.uint64(0)
    for token in reading.tokens[reading.offsets[title] : reading.offsets[title + 1]]:
        if token.role == QUANTITY:
            sizes |= 1 << as_int(token.dimension)
        sizes |= as_int(token.role == GARMENT_SIZE)
        colours += token.stem if token.role == COLOUR else np.uint64(0)
    return sizes, colours


@step
def _kind_of_variant(one: tuple[int, Any], other: tuple[int, Any], sizes_differ: bool) -> int:
    (sizes, colours), (other_sizes, other_colours) = one, other
    if sizes_differ or (sizes & ~other_sizes and other_sizes & ~sizes):
        return _OTHER_SIZE
    if colours != other_colours and colours and other_colours:
        return _OTHER_COLOUR
    return _UNSTATED_COLOUR if sizes == other_sizes and colours != other_colours else _UNSTATED_SIZE
