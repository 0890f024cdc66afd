"""Features from the words in which two offers differ: what they mean, and how this catalogue uses them."""

from typing import Any

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import as_int, kernel, step
from simcluster.matching.align.alignment import Alignment, Title, align, sides
from simcluster.matching.align.likeness import EQUAL, LACKED
from simcluster.matching.features.pairs import Corpus
from simcluster.matching.features.table import LACKS_LESS, LACKS_MORE, Lacked, Meaning
from simcluster.matching.features.words import SCALE, Words
from simcluster.parallel import map_blocks
from simcluster.text.nouns import ACCESSORY, FOODSTUFF
from simcluster.text.vocabulary import HEAD, SILENT

_BLOCK = 5000
_LEAST_COUNTED = 0.05  # a pair that scores less says nothing of how partners are worded
# Until its own pairs say otherwise, a word is as steady as all words of its role, and they as `_USUAL`.
_USUAL, _PAIRS_FOR_ROLE, _PAIRS_FOR_WORD = 0.7, 50, 1.5
_UNKNOWN = -1.0  # in place of a cosine, where a word has no vector
_MOST_COMPARED = 24  # tokens of a title whose vectors are compared


def measure_lacked(
    corpus: Corpus, words: Words, lefts: Array, rights: Array, scores: Array, features: Array
) -> Array:
    """Fill in the `Meaning` and `Lacked` columns of each pair of titles, and return each word's steadiness.

    A pair counts as an example of two partners by its score.
    """
    weights, features[:, LACKS_LESS:] = scores * (scores >= _LEAST_COUNTED), 0
    reading = corpus.reading
    alignments = map_blocks(
        lambda start, stop: align(reading, reading, lefts[start:stop], rights[start:stop]), len(lefts), _BLOCK
    )
    counts = np.zeros((len(words.examples), 2), np.float32)
    for number, alignment in enumerate(alignments):
        _count_kept(reading, words.of_token, alignment, weights[number * _BLOCK :], counts)
    roles = reading.tokens["role"][words.examples]
    held, kept = (np.bincount(roles, column) for column in counts.T)
    usual = (kept + _USUAL * _PAIRS_FOR_ROLE) / (held + _PAIRS_FOR_ROLE)
    counts += _PAIRS_FOR_WORD * np.column_stack([np.ones(len(roles)), usual[roles]]).astype(np.float32)

    def measure_block(start: int, stop: int) -> None:
        _measure(
            reading,
            corpus.sketches,
            words,
            counts,
            alignments[start // _BLOCK],
            weights[start:stop],
            features[start:stop],
        )

    map_blocks(measure_block, len(lefts), _BLOCK)
    return counts[:, 1] / counts[:, 0] * (roles < SILENT)


@kernel
def _count_kept(reading: Any, of_token: Array, alignment: Any, weights: Array, counts: Array) -> None:
    """For each word, add up the pairs in which a title holds it, and those in which its partner does too."""
    for side in range(2 * len(alignment.left)):
        pair = side // 2
        weight = weights[pair]
        first = reading.offsets[alignment.right[pair] if side % 2 else alignment.left[pair]]
        marks = alignment.marks[alignment.offsets[side] : alignment.offsets[side + 1]]
        for at in range(len(marks) if weight else 0):
            counts[of_token[first + at], 0] += weight
            counts[of_token[first + at], 1] += weight * (marks[at] != LACKED)


@step
def _cosine(one: Array, other: Array) -> float:
    product = np.int32(0)
    for at in range(len(one)):
        product = np.int32(product + np.int32(one[at]) * np.int32(other[at]))
    return product / SCALE**2


@step
def _measure_steadiness(one: Title, ids: Array, counts: Array, weight: float, row: Array) -> None:
    shared, whole, unsurprised = 0.0, 1e-6, 1.0
    for at in range(len(one.tokens)):
        token, lacked = one.tokens[at], one.marks[at] == LACKED
        if token.role >= SILENT:
            continue
        # The pair is no evidence about itself. A shared word was counted from both of its titles.
        own = weight if lacked else 2 * weight
        steady = max(counts[ids[at], 1] - own * (not lacked), 0.0) / max(counts[ids[at], 0] - own, 1.0)
        steady = min(steady, 0.98)
        whole += steady * token.weight
        if lacked:
            row[Lacked.STEADY] += steady * token.weight
            row[Lacked.STEADIEST] = max(row[Lacked.STEADIEST], steady)
            unsurprised *= 1 - steady
        else:
            shared += steady * token.weight
    row[Lacked.STEADY_COVERED], row[Lacked.SURPRISE] = shared / whole, -np.log(unsurprised + 1e-30)


@step
def _measure_meaning(
    one: Title, ids: Array, other: Title, other_ids: Array, sketch: Array, words: Any, pair: Array, row: Array
) -> int:
    """Returns the vectors' row of the title's head word."""
    head, row[Lacked.LEAST_EXPECTED], row[Lacked.HEAD_FOUND] = 0, 1.0, 1.0
    for at in range(min(len(one.tokens), _MOST_COMPARED)):
        token, own = one.tokens[at], words.rows[ids[at]]
        head = as_int(own) if token.flags & HEAD else head
        if one.marks[at] != LACKED or own == 0:
            continue
        row[Lacked.LEAST_EXPECTED] = min(row[Lacked.LEAST_EXPECTED], _cosine(words.fitted[own], sketch))
        row[Lacked.NOUNS] += token.kind >= FOODSTUFF
        row[Lacked.ACCESSORIES] += token.kind == ACCESSORY
        is_english, nearest = words.concrete[own] > 0, 0.0
        for there in range(min(len(other.tokens), _MOST_COMPARED)):
            theirs = words.rows[other_ids[there]]
            swapped = other.marks[there] == LACKED and theirs > 0
            if swapped and own < theirs:
                in_use = _cosine(words.fitted[own], words.fitted[theirs])
                pair[Meaning.SWAP_IN_USE] = max(pair[Meaning.SWAP_IN_USE], in_use)
            if is_english and words.concrete[theirs] > 0:
                alike = _cosine(words.english[own], words.english[theirs])
                nearest = max(nearest, alike)
                pair[Meaning.SWAP_IN_MEANING] = max(pair[Meaning.SWAP_IN_MEANING], alike if swapped else -1)
        if is_english:
            row[Lacked.UNEXPLAINED] += token.weight * (1 - nearest)
            row[Lacked.THINGS] += words.concrete[own] * token.weight
            row[Lacked.HEAD_FOUND] = nearest if token.flags & HEAD else row[Lacked.HEAD_FOUND]
            if at + 1 < len(one.tokens) and one.tokens[at + 1].flags & HEAD and one.marks[at + 1] >= EQUAL:
                row[Lacked.BEFORE_HEAD] = words.concrete[own]
    return head


@kernel
def _measure(
    reading: Any,
    sketches: Array,
    words: Any,
    counts: Array,
    alignment: Alignment,
    weights: Array,
    features: Array,
) -> None:
    for pair in range(len(features)):
        (one, other), row = sides(reading, reading, alignment, pair), features[pair]
        title, other_title = alignment.left[pair], alignment.right[pair]
        row[Meaning.SWAP_IN_USE] = row[Meaning.SWAP_IN_MEANING] = _UNKNOWN
        head, other_head = 0, 0
        for first in (LACKS_LESS, LACKS_MORE):
            ids, other_ids = (
                words.of_token[reading.offsets[title] :],
                words.of_token[reading.offsets[other_title] :],
            )
            _measure_steadiness(one, ids, counts, weights[pair], row[first:])
            found = _measure_meaning(
                one, ids, other, other_ids, sketches[other_title], words, row, row[first:]
            )
            one, other, title, other_title, head, other_head = other, one, other_title, title, found, head
        both_english = words.concrete[head] > 0 and words.concrete[other_head] > 0
        row[Meaning.HEADS] = _cosine(words.english[head], words.english[other_head]) if both_english else 1.0
        if row[LACKS_LESS + Lacked.STEADY] > row[LACKS_MORE + Lacked.STEADY]:
            for at in range(LACKS_MORE - LACKS_LESS):
                row[LACKS_LESS + at], row[LACKS_MORE + at] = row[LACKS_MORE + at], row[LACKS_LESS + at]
