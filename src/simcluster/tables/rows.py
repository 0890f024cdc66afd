"""A catalogue's rows: every cell as text, plus each row's id and title."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from simcluster.arrays import Strings

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass
class Rows:
    ids: Strings
    titles: Strings  # the text columns, joined by a space
    text_columns: tuple[str, ...]
    id_column: str | None  # None: the ids are row numbers, from 1
    load_table: Callable[[], "pa.Table"]  # a query needs only ids and titles, and so never imports Arrow

    @cached_property
    def table(self) -> "pa.Table":
        """Every column of the input, as `large_string` without nulls."""
        return self.load_table()

    def __len__(self) -> int:
        return self.ids.size
