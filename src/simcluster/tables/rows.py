"""A catalogue's rows: every cell as text, plus each row's id and title."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from simcluster.arrays import Array, Strings
from simcluster.tables import names
from simcluster.tables.style import PLAIN, Style

if TYPE_CHECKING:
    import pyarrow as pa
    from pandas import DataFrame


@dataclass
class Rows:
    ids: Strings
    titles: Strings  # the text columns, joined by a space
    text_columns: tuple[str, ...]
    id_column: str | None  # None: the ids are row numbers, from 1
    load_table: Callable[[], "pa.Table"]  # a query needs only ids and titles, and so never imports Arrow
    source: "DataFrame | None" = field(default=None, repr=False)  # the frame that holds just these rows
    style: Style = PLAIN  # of the CSV file that holds just these rows

    @classmethod
    def of(
        cls,
        table: "pa.Table",
        text_columns: Sequence[str],
        id_column: str | None,
        ids: Strings | Sequence[str] | None = None,
        source: "DataFrame | None" = None,
    ) -> "Rows":
        """`ids` take the place of the id column or of the row numbers."""
        import pyarrow.compute as pc

        from simcluster.tables import arrow

        if ids is None and id_column is None:
            ids = arrow.to_arrow(np.arange(1, table.num_rows + 1)).cast(arrow.TEXT)
        texts = [table[column] for column in text_columns]
        titles = texts[0] if len(texts) == 1 else pc.utf8_trim(arrow.joined(texts, " "), " ")
        id_strings = arrow.to_strings(table[id_column] if ids is None else ids)
        loader = partial(_loaded, table)  # unlike a lambda, it can be pickled
        return cls(id_strings, arrow.to_strings(titles), tuple(text_columns), id_column, loader, source)

    @classmethod
    def of_titles(cls, ids: Strings, titles: Strings) -> "Rows":
        """Rows whose only column is the title."""
        return cls(ids, titles, ("title",), None, partial(_table_of_titles, titles))

    @cached_property
    def table(self) -> "pa.Table":
        """Every column of the input, as `large_string` without nulls."""
        return self.load_table()

    def column(self, name: str) -> list[str]:
        """A column's cells. The name's case and spacing need not match."""
        return self.table[names.resolve(name, self.table.column_names)].to_pylist()

    def take(self, chosen: Array) -> "Rows":
        """These rows, with their ids."""
        from simcluster.tables.arrow import to_arrow

        table = self.table.take(to_arrow(chosen.astype(np.int64)))
        ids, titles = (Strings.of(strings.take(chosen)) for strings in (self.ids, self.titles))
        return Rows(ids, titles, self.text_columns, self.id_column, partial(_loaded, table))

    def __getstate__(self) -> dict[str, Any]:
        """A stored index's table is loaded first, as its file may be gone by the time it is wanted."""
        return vars(self) | {"load_table": partial(_loaded, self.table), "table": self.table}

    def __len__(self) -> int:
        return self.ids.size


def _table_of_titles(titles: Strings) -> "pa.Table":
    from simcluster.tables.arrow import table_of

    return table_of(["title"], [titles])


def _loaded(table: "pa.Table") -> "pa.Table":
    return table
