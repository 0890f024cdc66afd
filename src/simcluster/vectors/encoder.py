"""Turning texts into vectors: the average of their words' vectors."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simcluster import progress
from simcluster.arrays import Array, Strings
from simcluster.errors import InputError
from simcluster.options import Settings
from simcluster.text.cleaning import stop_words
from simcluster.text.tokens import Tokens
from simcluster.vectors import spelling
from simcluster.vectors.average import average
from simcluster.vectors.geometry import Projection, squared_lengths
from simcluster.vectors.pretrained import BUILT_IN, Pretrained
from simcluster.vectors.words import Lookup, WordTable, keys_of

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

log = logging.getLogger("simcluster")

_NO_PROJECTION = Projection(np.zeros((0, 0), np.float32), np.zeros(0, np.float32))


class Encoder(NamedTuple):
    """All that encoding needs, as arrays that can be stored and mapped."""

    words: Strings  # the catalogue's, commonest first
    table: WordTable  # of those words; after a fit, a vector's length is its word's weight
    spellings: Lookup  # from a common word less any one letter to its row
    pretrained: WordTable
    projection: Projection  # from the pretrained space to the fitted one; empty without a fit

    def encode(self, tokens: Tokens) -> Array:
        """Unit float32 rows; zeros for a text with no known word. No row depends on the others."""
        return average(tokens, self._word_vectors(tokens.words))

    def _word_vectors(self, words: list[str]) -> Array:
        """Each word's vector: the catalogue's, else the pretrained one, else a guess from its spelling."""
        keys = keys_of(words)
        rows = self.table.lookup.find(keys)
        if rows.min(initial=0) >= 0:
            return self.table.vectors.take(rows, axis=0)
        vectors = self.table.take(rows)
        general = np.where(rows < 0, self.pretrained.lookup.find(keys), -1)
        if not self.projection.offset.size:
            return vectors + self.pretrained.take(general)
        if new := [at for at in (general >= 0).nonzero()[0].tolist() if words[at] not in stop_words()]:
            vectors[new] = self.projection.apply(self.pretrained.vectors[general[new]])
        unknown = (np.maximum(rows, general) < 0).nonzero()[0].tolist()
        if misspelt := [at for at in unknown if spelling.can_guess(words[at])]:
            vectors[misspelt] = spelling.guess([words[at] for at in misspelt], self.table, self.spellings)
        return vectors

    def to_keyed_vectors(self) -> "KeyedVectors":
        """The catalogue's words. A title's vector is along `get_mean_vector(words, pre_normalize=False)`."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.table.vectors.shape[1])
        if self.words.size:
            keyed.add_vectors(self.words.to_list(), self.table.vectors)
        return keyed


def fit_encoder(tokens: Tokens, settings: Settings, start: Pretrained | None = None) -> Encoder:
    """An encoder for a catalogue's distinct titles."""
    if settings.vectors == "none" and not settings.fit:
        raise InputError("With --vectors none and --no-fit there are no word vectors. Leave one of them out.")
    pretrained = (start or Pretrained()).load(settings.vectors)
    keys = keys_of(tokens.words)
    if settings.vectors not in BUILT_IN:
        _warn_if_unrelated(pretrained, tokens.words, keys, settings)
    if settings.fit and tokens.words:
        from simcluster.vectors.fit import fit_vectors

        with progress.stage("Fitting word vectors"):
            vectors, projection = fit_vectors(tokens, keys, pretrained, settings.seed)
    else:
        vectors, projection = pretrained.take(pretrained.lookup.find(keys)), _NO_PROJECTION
    order = (-np.bincount(tokens.ids, minlength=len(keys))).argsort(kind="stable")
    order = order[squared_lengths(vectors)[order] > 0]
    words = [tokens.words[at] for at in order.tolist()]
    table = WordTable(Lookup.of(keys[order]), vectors[order])
    spellings = spelling.index_spellings(words if settings.fit else [])
    return Encoder(Strings.of(words), table, spellings, pretrained, projection)


def _warn_if_unrelated(table: WordTable, words: list[str], keys: Array, settings: Settings) -> None:
    spelt = np.fromiter(map(str.isalpha, words), bool, len(words))  # any table may hold numbers and signs
    if spelt.any() and table.lookup.find(keys[spelt]).max() < 0:
        log.warning(
            "The word vectors %s hold no word of these titles, so %s. Check their language, and that they "
            "list plain words ('tea', not '/c/en/tea').",
            describe_source(settings),
            "only the titles themselves are learnt from" if settings.fit else "no title has a vector",
        )


def describe_source(settings: Settings) -> str:
    """Where the word vectors start from, in a few words."""
    names = {"starter": "starter table", "none": "the catalogue alone"}
    return names.get(settings.vectors, Path(settings.vectors).name)
