"""What the classifier sees of a title: its terms, and a vector of its meaning."""

from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, offsets_of, owners, stable_order
from simcluster.text.tokens import BREAK, Tokens
from simcluster.text.vocabulary import singular
from simcluster.vectors.average import average
from simcluster.vectors.encoder import Encoder
from simcluster.vectors.geometry import unit
from simcluster.vectors.starter import concreteness
from simcluster.vectors.words import keys_of

DIMENSION_STEP = 4  # a vector's length is a multiple of this

# The weight of each kind of term, where a word has 1.
_PAIR, _HEAD, _FIRST, _END = 0.9, 0.7, 0.4, 0.45
_END_LETTERS = 4  # a word's start and end also stand for its other forms and its compounds
_HEAD_REPEATS = 3  # in the title's vectors
_PRETRAINED = 2.5  # against the fitted vector's 1
_PREPOSITIONS = frozenset(["by", "for", "from", "in", "of", "w", "with"])
_UNSPACED = "\u0e00"  # from this script on, one character can be a word
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Features(NamedTuple):
    """Title `t` has the terms `terms[offsets[t] : offsets[t + 1]]`."""

    offsets: Array
    terms: Array  # uint64 hashes
    weights: Array  # float32, beside `terms`
    vectors: Array  # float32, a row for each title: the fitted vector, then the pretrained one


def features_of(tokens: Tokens, encoder: Encoder) -> Features:
    """No title's features depend on the other titles."""
    titles, heads = owners(tokens.offsets), _heads(tokens)
    stems = list(map(singular, tokens.words))
    words = keys_of(stems)[tokens.ids]
    firsts = tokens.offsets[:-1][np.diff(tokens.offsets) > 0]
    seconds = np.flatnonzero(titles[1:] == titles[:-1]) + 1
    long = np.flatnonzero(np.array([len(word) > _END_LETTERS for word in tokens.words], bool)[tokens.ids])
    kinds = [
        (np.arange(len(words)), words, 1.0),
        (seconds, words[seconds - 1] * _MIX + words[seconds], _PAIR),
        (heads, words[heads], _HEAD),
        (firsts, words[firsts], _FIRST),
        (long, keys_of([stem[:_END_LETTERS] for stem in stems])[tokens.ids[long]], _END),
        (long, keys_of([stem[-_END_LETTERS:] for stem in stems])[tokens.ids[long]], _END),
    ]
    holders = np.concatenate([titles[places] for places, _, _ in kinds])
    terms = np.concatenate([keys + np.uint64(kind) for kind, (_, keys, _) in enumerate(kinds)])
    weights = np.concatenate([np.full(len(keys), weight, np.float32) for _, keys, weight in kinds])
    order, offsets = stable_order(holders), offsets_of(np.bincount(holders, minlength=tokens.size))
    return Features(offsets, terms[order], weights[order], _vectors(tokens, heads, encoder))


def _heads(tokens: Tokens) -> Array:
    """The place of each title's last word before any preposition or comma. It mostly names the thing."""
    titles = owners(tokens.offsets)
    is_word = np.array(
        [word.isalpha() and (len(word) > 2 or word >= _UNSPACED) for word in tokens.words], bool
    )
    is_preposition = np.array([word in _PREPOSITIONS for word in tokens.words], bool)
    clauses = (is_preposition[tokens.ids] | (tokens.gaps == BREAK)).cumsum()
    opening = np.flatnonzero((clauses == clauses[tokens.offsets[titles]]) & is_word[tokens.ids])
    return opening[np.diff(titles[opening], append=-1) != 0]


def _vectors(tokens: Tokens, heads: Array, encoder: Encoder) -> Array:
    """Pretrained vectors know what a small catalogue cannot teach. They count by the words they know."""
    repeats = np.ones(len(tokens.ids), np.int64)
    repeats[heads] = _HEAD_REPEATS
    stressed = tokens._replace(ids=tokens.ids.repeat(repeats), offsets=offsets_of(repeats)[tokens.offsets])
    keys = keys_of(tokens.words)
    rows = encoder.pretrained.lookup.find(keys)
    words = unit(encoder.pretrained.take(rows)) * (concreteness(keys)[:, None] + 0.5).astype(np.float32)
    known = np.diff(offsets_of((rows >= 0)[stressed.ids])[stressed.offsets])
    share = (_PRETRAINED * known / np.maximum(np.diff(stressed.offsets), 1)).astype(np.float32)
    fitted, pretrained = encoder.encode(stressed), share[:, None] * average(stressed, words)
    padding = -(fitted.shape[1] + pretrained.shape[1]) % DIMENSION_STEP
    return np.hstack([fitted, pretrained, np.zeros((tokens.size, padding), np.float32)])
