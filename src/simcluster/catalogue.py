"""A fixed set of rows and everything that is derived from them, each stage on first use."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simcluster.arrays import Array, offsets_of
from simcluster.options import Settings
from simcluster.tables.rows import Rows
from simcluster.text.cleaning import clean
from simcluster.text.tokens import Tokens, tokenize
from simcluster.vectors.encoder import Encoder, fit_encoder

if TYPE_CHECKING:
    from simcluster.search.dense import DenseIndex
    from simcluster.vectors.tfidf import Tfidf


class Distinct(NamedTuple):
    """Rows grouped by title. Title `t` is held by `rows[offsets[t] : offsets[t + 1]]`, in row order."""

    of_row: Array  # int32
    rows: Array  # int32
    offsets: Array  # int64

    @property
    def first_rows(self) -> Array:
        return self.rows[self.offsets[:-1]]

    @property
    def counts(self) -> Array:
        return np.diff(self.offsets)


@dataclass
class Catalogue:
    """Stages after `distinct` have one entry for each distinct title, not for each row."""

    rows: Rows
    settings: Settings
    # Rows added since an index was built are read with that index's word vectors and word counts.
    parent: "Catalogue | None" = None

    @cached_property
    def distinct(self) -> Distinct:
        """Titles are numbered shortest first, then by text, so that no result depends on row order."""
        row_titles = self.rows.titles.to_list()
        titles = sorted(sorted(set(row_titles)), key=len)
        position = dict(zip(titles, range(len(titles)), strict=True))
        of_row = np.fromiter(map(position.__getitem__, row_titles), np.int32, len(row_titles))
        return Distinct(
            of_row, of_row.argsort(kind="stable").astype(np.int32), offsets_of(np.bincount(of_row))
        )

    @cached_property
    def titles(self) -> list[str]:
        """The distinct titles, as written."""
        return self.rows.titles.take(self.distinct.first_rows)

    @cached_property
    def cleaned(self) -> list[str]:
        return clean(self.titles, self.settings.cleaning)

    @cached_property
    def tokens(self) -> Tokens:
        return tokenize(self.cleaned)

    @cached_property
    def encoder(self) -> Encoder:
        return self.parent.encoder if self.parent else fit_encoder(self.tokens, self.settings)

    @cached_property
    def vectors(self) -> Array:
        """Unit float32 title vectors; zeros for a title with no known word."""
        return self.encoder.encode(self.tokens)

    @cached_property
    def dense(self) -> "DenseIndex":
        from simcluster.search.dense import DenseIndex

        return DenseIndex.build(self.vectors, self.settings.seed)

    @cached_property
    def tfidf(self) -> "Tfidf":
        from simcluster.vectors.tfidf import Tfidf

        return Tfidf.fit(self.cleaned, self.settings)
