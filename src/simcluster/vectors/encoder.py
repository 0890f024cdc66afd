"""Turning texts into vectors."""

from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array, owners
from simcluster.options import Settings
from simcluster.text.tokens import Tokens
from simcluster.vectors.starter import starter_table
from simcluster.vectors.words import WordTable, keys_of


class Encoder(NamedTuple):
    table: WordTable

    def encode(self, tokens: Tokens) -> Array:
        """Unit float32 rows; zeros for a text with no known word."""
        rows = self.table.lookup.find(keys_of(tokens.words))
        words = self.table.vectors[rows].astype(np.float32) * (rows >= 0)[:, None]
        sums = np.zeros((tokens.size, words.shape[1]), np.float32)
        np.add.at(sums, owners(tokens.offsets), words[tokens.ids])
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)

    def to_keyed_vectors(self) -> Any:
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.table.vectors.shape[1])
        keyed.add_vectors(self.table.words.to_list(), self.table.vectors)
        return keyed


def fit_encoder(tokens: Tokens, settings: Settings) -> Encoder:
    return Encoder(starter_table())


def describe_source(settings: Settings) -> str:
    return settings.vectors
