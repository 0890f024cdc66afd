"""How much each word counts in a title's average: most where it says what kind of thing the title is."""

import numpy as np

from simcluster.arrays import Array, owners
from simcluster.text.cleaning import stop_words
from simcluster.text.tokens import Tokens
from simcluster.text.vocabulary import units
from simcluster.vectors.cooccurrence import Pairs
from simcluster.vectors.geometry import squared_lengths
from simcluster.vectors.starter import concreteness
from simcluster.vectors.words import Lookup, keys_of

STOP_WEIGHT = 0.05
SIZE_WEIGHT = 0.25
FREQUENCY_POWER = 0.25
CONCRETENESS_POWER = 0.5
SPECIFICITY_POWER = 0.8
HEAD_POWER = 0.5
COHERENCE_POWER = 0.75
# Added to each weight, whose mean is 1. Without it, search could not tell green tea from black.
FLOOR = 0.6
# A word's own statistics are blended with this many occurrences of an ordinary word.
PRIOR_COUNT = 3
_ORDINARY = 0.2
_PREPOSITIONS = ["by", "for", "from", "in", "of", "on", "to", "w", "with", "without"]


def content_weights(tokens: Tokens, keys: Array) -> Array:
    """1 for most words. Stop words say next to nothing about a kind of thing, and sizes little.

    A number is a size as often as a unit follows it. Otherwise it may be a model, which says a lot.
    """
    is_number = np.fromiter((word[0].isdecimal() for word in tokens.words), bool, len(keys))
    is_unit = _among(keys, list(units()))
    before_unit = np.bincount(tokens.ids[:-1][is_unit[tokens.ids[1:]]], minlength=len(keys))
    is_size = is_unit + is_number * before_unit / np.bincount(tokens.ids)
    weights = np.where(_among(keys, list(stop_words())), STOP_WEIGHT, 1 - (1 - SIZE_WEIGHT) * is_size)
    return weights.astype(np.float32)


def initial_weights(sample: Tokens, keys: Array, counts: Array, common: Array, pairs: Pairs) -> Array:
    """Further weights that need no vectors. `pairs` are those of the `common` words."""
    specificity = _by_specificity(pairs)
    weights = _by_kind(keys, counts) * _by_position(sample, keys)
    weights[common] *= specificity / np.median(specificity)
    return weights.astype(np.float32)


def final_weights(
    initial: Array, content: Array, counts: Array, sums: Array, spread: float, trust: float
) -> Array:
    """Add what the title vectors show, and even the weights out: more so where the catalogue is small."""
    weights = (initial * _by_coherence(sums, counts, spread)) ** ((1 + trust) / 2)
    return (weights / np.average(weights, weights=counts * content) + FLOOR * content).astype(np.float32)


def _among(keys: Array, words: list[str]) -> Array:
    return Lookup.of(keys_of(words)).find(keys) >= 0


def _by_kind(keys: Array, counts: Array) -> Array:
    """Things count more than qualities, and common words a little more than rare ones."""
    return (concreteness(keys) + 0.2) ** CONCRETENESS_POWER * counts**FREQUENCY_POWER


def _by_specificity(pairs: Pairs) -> Array:
    """How far a word's neighbours are from everyone's (KL divergence). "Organic" goes with anything."""
    divergence = pairs.sum_by_word(pairs.counts * pairs.mutual_information()) / np.maximum(pairs.totals, 1)
    divergence[pairs.totals == 0] = np.median(divergence)
    return (np.maximum(divergence, 0) + 0.1) ** SPECIFICITY_POWER


def _by_position(sample: Tokens, keys: Array) -> Array:
    """How often a word is the head noun, the last before any preposition: "bar" in "Mint Bar with Nuts".

    That holds only where titles end in a kind of thing. There are fewer kinds than brands and qualities, so
    it shows as last words that vary less than first words. Elsewhere every word gets 1.
    """
    words, ids, offsets = sample.words, sample.ids, sample.offsets
    texts = owners(offsets)
    prepositions = _among(keys, _PREPOSITIONS)[ids].cumsum()
    is_word = np.fromiter((len(word) > 2 and word.isalpha() for word in words), bool, len(words))
    phrase = np.flatnonzero((prepositions == prepositions[offsets[texts]]) & is_word[ids])
    last = phrase[np.diff(texts[phrase], append=-1) != 0]
    if _entropy(ids[last]) >= _entropy(ids[offsets[texts[last]]]):
        return np.ones(len(words))
    as_head, in_all = np.bincount(ids[last], minlength=len(words)), np.bincount(ids, minlength=len(words))
    return ((as_head + _ORDINARY * PRIOR_COUNT) / (in_all + PRIOR_COUNT) + 0.1) ** HEAD_POWER


def _entropy(ids: Array) -> float:
    shares = np.unique(ids, return_counts=True)[1] / len(ids)
    return float(-shares @ np.log(shares))


def _by_coherence(sums: Array, counts: Array, spread: float) -> Array:
    """The mean similarity of two titles that hold a word, from the sum of their centred vectors.

    `spread` is the mean squared length of those vectors.
    """
    products = np.maximum(squared_lengths(sums) - counts * spread, 0)
    similarity = (products + _ORDINARY * PRIOR_COUNT) / (counts * (counts - 1.0) + PRIOR_COUNT)
    return (similarity + 0.003) ** COHERENCE_POWER
