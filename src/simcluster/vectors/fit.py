"""Fitting word vectors to a catalogue.

GloVe fits the common words of a sample, which bounds its cost. Then every word, however rare, moves toward
the titles that hold it.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simcluster.arrays import Array, owners
from simcluster.text.tokens import Tokens
from simcluster.vectors import weights
from simcluster.vectors.average import average
from simcluster.vectors.blas import one_blas_thread
from simcluster.vectors.cooccurrence import MAX_WORDS, Pairs, count_pairs
from simcluster.vectors.geometry import Projection, unit
from simcluster.vectors.glove import fit_glove
from simcluster.vectors.start import DIMENSIONS, centred, start_vectors
from simcluster.vectors.words import WordTable

SAMPLE_TOKENS = 300_000
# With this many titles, a catalogue's own statistics are half trusted.
HALF_TRUSTED_TITLES = 10
# The share of a word's vector that comes from its titles.
SMOOTHING = 0.65
# The length of the direction of its own that a word without a pretrained vector gets.
SIGNATURE = 0.5
# 0.5 would give every axis the same variance. It takes many titles to measure them all.
WHITENING, HALF_WHITENED_TITLES = 0.35, 1000
# The start's own projection counts as this many words in the regression that replaces it.
RIDGE = 1


class Fitted(NamedTuple):
    vectors: Array  # (words, DIMENSIONS); a vector's length is its word's weight
    projection: Projection  # places other pretrained words among them


@one_blas_thread()
def fit_vectors(tokens: Tokens, keys: Array, pretrained: WordTable, seed: int) -> Fitted:
    """Fit a vector to each of the tokens' words, of which there is at least one. `keys` are theirs."""
    incidence = _incidence(tokens)
    counts = np.bincount(incidence.indices)
    trust = tokens.size / (tokens.size + HALF_TRUSTED_TITLES)
    rows = pretrained.lookup.find(keys)
    known = rows >= 0
    general = unit(pretrained.vectors[rows[known]].astype(np.float32))

    sample = _sample(tokens)
    common, pairs = _common_pairs(sample)
    content = weights.content_weights(tokens, keys)
    weight = content * weights.initial_weights(sample, keys, counts, common, pairs)
    start = start_vectors(
        pretrained.vectors, rows[common], pairs, counts[common], weight[common], trust, seed
    )

    vectors = _signatures(keys, seed)
    vectors[known] = unit(general @ start.projection)
    vectors[common] = unit(fit_glove(pairs, start.vectors).vectors) + vectors[common] * ~known[common, None]

    sums, spread = _title_sums(incidence, average(tokens, vectors * weight[:, None]), counts, trust)
    weight = weights.final_weights(weight, content, counts, sums, spread, trust)
    vectors = centred(_blend(vectors, sums, SMOOTHING * np.where(known, trust, 1)), counts * weight, trust)
    whitening = _whitening(vectors[common], (counts * weight**2)[common], tokens.size)
    vectors = unit(vectors @ whitening)
    projection = _regress(general, vectors[known], start.projection @ whitening, np.median(weight))
    vectors *= (weight * _has_evidence(incidence, known | (counts > 1)))[:, None]
    return Fitted(vectors, projection)


def _incidence(tokens: Tokens) -> csr_array:
    """Ones where a text holds a word."""
    ones, shape = np.ones(len(tokens.ids), np.float32), (tokens.size, len(tokens.words))
    matrix = csr_array((ones, tokens.ids.copy(), tokens.offsets.astype(np.int32)), shape)
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def _sample(tokens: Tokens) -> Tokens:
    """Evenly spaced texts with about SAMPLE_TOKENS tokens in all."""
    texts = np.flatnonzero(np.diff(tokens.offsets))
    count = min(len(texts), 1 + len(texts) * SAMPLE_TOKENS // len(tokens.ids))
    return tokens.take(texts[np.arange(count) * len(texts) // count])


def _common_pairs(sample: Tokens) -> tuple[Array, Pairs]:
    """The commonest words, and their co-occurrences, in which a word's number is its rank."""
    counts = np.bincount(sample.ids)
    common = (-counts).argsort(kind="stable")[: min(MAX_WORDS, np.count_nonzero(counts))]
    rank_of = np.full(len(counts), -1, np.int32)
    rank_of[common] = np.arange(len(common))
    ranks = rank_of[sample.ids]
    return common, count_pairs(ranks[ranks >= 0], owners(sample.offsets)[ranks >= 0], len(common))


def _signatures(keys: Array, seed: int) -> Array:
    """A random vector for each word, from the 64 bits of its scrambled key.

    Without it, two model numbers that occur in the same company would be one word.
    """
    mixed = keys + np.uint64(seed % 2**64)
    for _ in range(2):
        mixed = (mixed ^ mixed >> 32) * np.uint64(0xD6E8FEB86659FD93)
    bits = np.unpackbits((mixed ^ mixed >> 32).view(np.uint8)).reshape(-1, DIMENSIONS)
    size = np.float32(SIGNATURE / DIMENSIONS**0.5)
    return np.where(bits, size, -size)


def _title_sums(incidence: csr_array, titles: Array, counts: Array, trust: float) -> tuple[Array, float]:
    """For each word, the sum of its titles' centred vectors; and the mean squared length of those."""
    mean = trust * titles.mean(axis=0)
    sums = incidence.T @ titles
    sums -= np.outer(counts.astype(np.float32), mean)
    return sums, 1 - mean @ mean


def _blend(vectors: Array, others: Array, shares: Array) -> Array:
    """Unit vectors, each with its share of the other's direction. Both arrays are overwritten."""
    shares = shares.astype(np.float32)[:, None]
    vectors *= 1 - shares
    vectors += np.multiply(unit(others, out=others), shares, out=others)
    return unit(vectors, out=vectors)


def _whitening(vectors: Array, importance: Array, titles: int) -> Array:
    """A map that shrinks the strongest axes, so that a few large themes do not hide the small ones."""
    variances, axes = np.linalg.eigh((vectors.T * importance.astype(np.float32)) @ vectors)
    power = WHITENING * titles / (titles + HALF_WHITENED_TITLES)
    return (axes * (variances / (variances.mean() + 1e-30) + 0.2) ** -power) @ axes.T


def _has_evidence(incidence: csr_array, grounded: Array) -> Array:
    """Whether a word is grounded or shares a title with one that is. Otherwise its vector is arbitrary."""
    return incidence.T @ (incidence @ grounded.astype(np.float32)) > 0


def _regress(sources: Array, targets: Array, prior: Array, weight: Array) -> Projection:
    """The map from sources to targets, by ridge regression toward a prior map, for words of one weight."""
    source_mean, target_mean = (vectors.sum(axis=0) / (len(vectors) + 1) for vectors in (sources, targets))
    sources = sources - source_mean
    gram = sources.T @ sources + RIDGE * np.eye(sources.shape[1], dtype=np.float32)
    matrix = np.linalg.solve(gram, sources.T @ (targets - target_mean) + RIDGE * prior)
    return Projection(np.ascontiguousarray(weight * matrix.T), weight * (target_mean - source_mean @ matrix))
