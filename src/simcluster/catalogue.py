"""A fixed set of rows and everything that is derived from them, each stage on first use."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from simcluster.arrays import Array, Strings, offsets_of, stable_order
from simcluster.options import Settings
from simcluster.parallel import map_blocks
from simcluster.search.english import read_texts, read_tokens
from simcluster.tables.id_lookup import IdLookup
from simcluster.tables.rows import Rows
from simcluster.text.cleaning import changes_texts, clean, clean_keeping_sizes
from simcluster.text.tokens import Tokens, tokenize
from simcluster.vectors.encoder import Encoder, fit_encoder
from simcluster.vectors.pretrained import Pretrained

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from simcluster.matching.evidence.columns import IndexColumns
    from simcluster.matching.features.pairs import Corpus
    from simcluster.search.dense import DenseIndex
    from simcluster.search.postings import Postings
    from simcluster.search.spelling import Lexicon
    from simcluster.text.reading import Reading
    from simcluster.vectors.tfidf import Tfidf

T = TypeVar("T")

_WORTH_A_THREAD = 2000  # rows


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


class Fitted(NamedTuple):
    """What has been learnt from a catalogue's titles. Any other text can be read with it."""

    encoder: Encoder
    word_counts: "Postings"


@dataclass
class Catalogue:
    """Stages after `distinct` have one entry for each distinct title, not for each row."""

    rows: Rows
    settings: Settings
    # The word vectors that a fit starts from. Catalogues share them, so that their file is needed only once.
    pretrained: Pretrained = field(default_factory=Pretrained)
    # Another catalogue's fit, to use in place of its own, as rows that were added to an index do.
    borrowed: Fitted | None = None

    @stage
    def fitted(self) -> Fitted:
        return self.borrowed or Fitted(self.encoder, self.corpus.postings)

    @stage
    def id_lookup(self) -> IdLookup:
        return IdLookup.of(self.rows.ids)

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
        if self._cleans:
            return tokenize(self.cleaned)
        from simcluster.tables import arrow

        return tokenize(arrow.to_strings(arrow.take(self.rows.titles.to_arrow(), self.distinct.first_rows)))

    @stage
    def lexicon(self) -> "Lexicon":
        """The titles' words as they are spelt, for correcting a query's typos."""
        from simcluster.search.spelling import Lexicon

        cleaning = self.settings.cleaning
        return Lexicon.of(
            tokenize(clean_keeping_sizes(self.titles, cleaning)) if cleaning.stem else self.tokens
        )

    @stage
    def encoder(self) -> Encoder:
        if self.borrowed:
            return self.borrowed.encoder
        return fit_encoder(self.tokens, self.settings, self.pretrained)

    @stage
    def vectors(self) -> Array:
        """Unit float32 title vectors; zeros for a title with no known word."""
        return self.encoder.encode(self.tokens)

    @stage
    def sketches(self) -> Array:
        """`vectors` as int8. Those take four times the memory, so they are not kept just for this."""
        from simcluster.matching.features.pairs import sketch

        return sketch(self.vectors if "vectors" in vars(self) else self.encoder.encode(self.tokens))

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
        """The titles' words, sizes and codes. Only `corpus.reading` also says how rare each one is."""
        return self._read_own()

    @stage
    def counted(self) -> "tuple[Reading, Postings]":
        """The part of `corpus` that needs no vectors: a reading with rarities, and its postings."""
        from simcluster.search import postings

        reading = self._read_own()
        own = postings.build(
            reading, np.arange(reading.size, dtype=np.int32), np.zeros(reading.size, np.int32)
        )
        postings.weigh(
            reading, self.borrowed.word_counts if self.borrowed else own, included=not self.borrowed
        )
        return reading, own

    @stage
    def corpus(self) -> "Corpus":
        """What the pair scorer knows of each title."""
        from simcluster.matching.features.pairs import Corpus

        if self.rows.titles.size >= _WORTH_A_THREAD and not self.borrowed:
            self.compute("sketches", "counted")  # the fit is NumPy, which leaves Python free to read
        reading, postings = self.counted
        return Corpus(reading, self.sketches, postings)

    @stage
    def columns(self) -> "IndexColumns":
        """The other columns, as evidence about queries."""
        from simcluster.matching.evidence.columns import IndexColumns

        return IndexColumns(self)

    def compute(self, *stages: str) -> None:
        """Compute stages side by side. They may share none but `tokens`."""
        # Importing SciPy and looking for BLAS come first: they can deadlock with another thread's imports.
        import scipy.sparse  # noqa: F401

        from simcluster.vectors.blas import find_blas

        find_blas()
        _ = self.tokens, self.pretrained.load(self.settings.vectors)  # Ctrl-C can stop a download only here
        map_blocks(lambda at, _: getattr(self, stages[at]), len(stages), 1)

    def tokens_as_written(self, titles: Array) -> Tokens:
        """The tokens of some distinct titles, without cleaning."""
        if "tokens" in vars(self) and not self._cleans:
            return self.tokens.take(titles)
        return tokenize(self.rows.titles.take(self.distinct.first_rows[titles]))

    def with_titles(self, ids: Strings, titles: Strings, *, refit: bool = True) -> "Catalogue":
        """A catalogue of other titles, with the same settings. Without `refit` it borrows this one's fit."""
        rows = Rows.of_titles(ids, titles)
        return Catalogue(rows, self.settings, self.pretrained, None if refit else self.fitted)

    def read_others(self, texts: list[str]) -> "tuple[Reading, Array]":
        """Read texts from outside, such as queries, as the titles were read. Also gives their vectors."""
        from simcluster.search import postings

        tokens = tokenize(clean(texts, self.settings.cleaning))
        reading = self._read_cleaned(texts) if self._cleans else read_tokens(tokens)
        postings.weigh(reading, self.fitted.word_counts, included=False)
        return reading, self.fitted.encoder.encode(tokens)

    @property
    def _cleans(self) -> bool:
        return changes_texts(self.settings.cleaning)

    def _read_own(self) -> "Reading":
        return self._read_cleaned(self.titles) if self._cleans else read_tokens(self.tokens)

    def _read_cleaned(self, texts: list[str]) -> "Reading":
        return read_texts(clean_keeping_sizes(texts, self.settings.cleaning))

    def __getstate__(self) -> dict[str, Any]:
        """The stages are left out, and are computed again when they are needed."""
        return {each.name: getattr(self, each.name) for each in fields(self)}


class Segment(NamedTuple):
    """A part of a live index."""

    catalogue: Catalogue
    alive: Array | None  # for each row; None if all are
