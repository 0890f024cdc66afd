"""A fixed set of rows and everything that is derived from them, each stage on first use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from simcluster.arrays import Array, Strings, offsets_of, stable_order
from simcluster.options import Settings
from simcluster.tables.rows import Rows
from simcluster.text.cleaning import clean, clean_keeping_sizes
from simcluster.text.tokens import Tokens, tokenize
from simcluster.vectors.encoder import Encoder, fit_encoder
from simcluster.vectors.starter import is_english

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from simcluster.matching.features.pairs import Corpus
    from simcluster.search.dense import DenseIndex
    from simcluster.text.reading import Reading
    from simcluster.vectors.tfidf import Tfidf

T = TypeVar("T")


class stage(Generic[T]):  # noqa: N801
    """`cached_property` without its lock, which in Python 3.11 makes all instances wait for one."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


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
    # Holds the pretrained table, so that a stored index can be refitted when their file is gone.
    earlier: Encoder | None = None

    @stage
    def distinct(self) -> Distinct:
        """Titles are numbered shortest first, then by text, so that no result depends on row order."""
        import pyarrow as pa
        import pyarrow.compute as pc

        coded = self.rows.titles.to_arrow().dictionary_encode()
        titles = pa.Table.from_arrays(
            [pc.binary_length(coded.dictionary), coded.dictionary], ["length", "text"]
        )
        order: Array = np.from_dlpack(
            pc.sort_indices(titles, [("length", "ascending"), ("text", "ascending")])
        )
        position = np.empty(len(order), np.int32)
        position[order] = np.arange(len(order))
        codes: Array = np.from_dlpack(coded.indices)
        of_row = position[codes]
        return Distinct(of_row, stable_order(of_row), offsets_of(np.bincount(of_row)))

    @stage
    def titles(self) -> list[str]:
        """The distinct titles, as written."""
        return self.rows.titles.take(self.distinct.first_rows)

    @stage
    def cleaned(self) -> list[str]:
        return clean(self.titles, self.settings.cleaning)

    @stage
    def tokens(self) -> Tokens:
        return tokenize(self.cleaned)

    @stage
    def encoder(self) -> Encoder:
        return self.parent.encoder if self.parent else fit_encoder(self.tokens, self.settings, self.earlier)

    @stage
    def vectors(self) -> Array:
        """Unit float32 title vectors; zeros for a title with no known word."""
        return self.encoder.encode(self.tokens)

    @stage
    def dense(self) -> "DenseIndex":
        from simcluster.search.dense import DenseIndex

        return DenseIndex.build(self.vectors, self.settings.seed)

    @stage
    def tfidf(self) -> "Tfidf":
        from simcluster.vectors.tfidf import Tfidf

        return Tfidf.fit(self.cleaned, self.settings)

    @stage
    def tfidf_by_term(self) -> "csr_matrix":
        return self.tfidf.matrix.T.tocsr()

    @stage
    def reading(self) -> "Reading":
        """The titles as the pair scorer reads them. `corpus` fills in how rare each token is."""
        return self._read(self.titles, self.tokens if self.cleaned is self.titles else None)

    @stage
    def corpus(self) -> "Corpus":
        """What the pair scorer knows of each title."""
        from simcluster.matching.features.pairs import Corpus, sketch
        from simcluster.search import postings

        reading = self.reading
        own = postings.build(
            reading, np.arange(reading.size, dtype=np.int32), np.zeros(reading.size, np.int32)
        )
        postings.weigh(reading, self.parent.corpus.postings if self.parent else own, included=not self.parent)
        return Corpus(reading, sketch(self.vectors), own)

    def with_titles(self, ids: Strings, titles: Strings) -> "Catalogue":
        """A catalogue of other titles, with the same settings and the same word vectors to start from."""
        earlier = self.earlier or vars(self).get("encoder")
        return Catalogue(
            replace(self.rows, ids=ids, titles=titles, source=None), self.settings, earlier=earlier
        )

    def read_others(self, texts: list[str]) -> "tuple[Reading, Array]":
        """Read texts from outside, such as queries, as the titles were read. Also gives their vectors."""
        from simcluster.search import postings

        cleaned = clean(texts, self.settings.cleaning)
        tokens = tokenize(cleaned)
        reading = self._read(texts, tokens if cleaned is texts else None)
        postings.weigh(reading, (self.parent or self).corpus.postings, included=False)
        return reading, self.encoder.encode(tokens)

    def _read(self, texts: list[str], tokens: Tokens | None) -> "Reading":
        from simcluster.text.reading import read

        tokens = tokens or tokenize(clean_keeping_sizes(texts, self.settings.cleaning))
        return read(tokens, is_english(tokens.words))


class Segment(NamedTuple):
    """A part of a live index."""

    catalogue: Catalogue
    alive: Array | None  # for each row; None if all are
