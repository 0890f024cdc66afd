"""The catalogue that an index was last fitted to, in memory or mapped from a folder of arrays."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from simcluster import progress
from simcluster.arrays import Strings, save_arrays
from simcluster.catalogue import Catalogue, Distinct, stage
from simcluster.options import Baseline, Cleaning, Settings
from simcluster.store.faults import reading_from
from simcluster.store.files import Draft, Sealed
from simcluster.store.fingerprint import fingerprint
from simcluster.tables.id_lookup import IdLookup
from simcluster.tables.rows import Rows
from simcluster.vectors.encoder import Encoder
from simcluster.vectors.pretrained import BUILT_IN, Pretrained
from simcluster.vectors.words import WordTable

if TYPE_CHECKING:
    import pyarrow as pa

    from simcluster.matching.features.pairs import Corpus
    from simcluster.search.dense import DenseIndex
    from simcluster.search.spelling import Lexicon
    from simcluster.text.reading import Reading

_TABLE = "table.arrow"


def prepare(catalogue: Catalogue) -> None:
    """Compute or check every stage that is stored, two at a time where neither needs the other."""
    if isinstance(catalogue, StoredCatalogue):
        catalogue.files.check(fully=True)
        return
    catalogue.compute("dense", "counted", "id_lookup", "lexicon")
    _ = catalogue.corpus


@dataclass
class StoredCatalogue(Catalogue):
    """Each stage is checked and mapped on first use."""

    files: Sealed = field(kw_only=True)

    @stage
    def id_lookup(self) -> IdLookup:
        return self.files.load(IdLookup, "id_lookup")

    @stage
    def distinct(self) -> Distinct:
        return self.files.load(Distinct, "distinct")

    @stage
    def lexicon(self) -> Lexicon:
        from simcluster.search.spelling import Lexicon

        return self.files.load(Lexicon, "lexicon")

    @stage
    def encoder(self) -> Encoder:
        return self.files.load(Encoder, "encoder")

    @stage
    def reading(self) -> Reading:
        return self.corpus.reading

    @stage
    def corpus(self) -> Corpus:
        from simcluster.matching.features.pairs import Corpus

        return self.files.load(Corpus, "corpus")

    @stage
    def dense(self) -> DenseIndex:
        from simcluster.search.dense import DenseIndex

        with reading_from(self.files.path.parent):
            return DenseIndex.open(self.files.check("dense").parent)

    def __reduce__(self) -> tuple[Any, ...]:
        return Catalogue, (self.rows, self.settings, self.pretrained)


def open_base(files: Sealed) -> Catalogue:
    """The stored rows. Arrays that other code derived are left aside, and are made again on first use."""
    about = files.about
    ids, titles = (files.load(Strings, name) for name in ("ids", "titles"))
    rows = Rows(ids, titles, tuple(about["text_columns"]), about["id_column"], partial(_load_table, files))
    settings = settings_of(**about["settings"])
    own_vectors = settings.vectors not in BUILT_IN
    pretrained = Pretrained(files.load(WordTable, "encoder.pretrained") if own_vectors else None)
    if about.get("fingerprint") == fingerprint():
        return StoredCatalogue(rows, settings, pretrained, files=files)
    return Catalogue(rows, settings, pretrained)


def _load_table(files: Sealed) -> pa.Table:
    import pyarrow as pa

    with reading_from(files.path.parent):
        return pa.ipc.open_file(pa.py_buffer(np.memmap(files.check(_TABLE), mode="r"))).read_all()


def write_base(draft: Draft, base: Catalogue) -> None:
    """Store the rows, and every stage that a query needs."""
    import pyarrow as pa

    rows = base.rows
    with progress.stage("Writing the index"):
        for name in "ids", "titles":
            save_arrays(getattr(rows, name), draft.path / name)
        for name in "id_lookup", "distinct", "lexicon", "encoder", "corpus":
            save_arrays(getattr(base, name), draft.path / name)
        base.dense.save(draft.path)
        with (draft.path / _TABLE).open("wb") as file, pa.ipc.new_file(file, rows.table.schema) as writer:
            writer.write_table(rows.table.combine_chunks())
        draft.seal(
            text_columns=rows.text_columns,
            id_column=rows.id_column,
            settings=asdict(base.settings),
            fingerprint=fingerprint(),
        )


def settings_of(cleaning: dict[str, Any], baseline: dict[str, Any], **plain: Any) -> Settings:
    """Stored settings. Those that an earlier format lacks take their defaults."""
    return Settings(
        **_frozen(plain), cleaning=Cleaning(**_frozen(cleaning)), baseline=Baseline(**_frozen(baseline))
    )


def _frozen(value: Any) -> Any:
    """JSON has turned every tuple into a list."""
    if isinstance(value, dict):
        return {name: _frozen(part) for name, part in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
