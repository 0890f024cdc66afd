"""How a CSV file is written. A shop imports a file back only in the style in which it exported it."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pyarrow as pa


class Style(NamedTuple):
    delimiter: str = ","
    guarded: bool = True  # a cell that a spreadsheet would run as a formula has an apostrophe before it

    def noted_on(self, table: "pa.Table") -> "pa.Table":
        return table.replace_schema_metadata({"delimiter": self.delimiter, "guarded": "1" * self.guarded})


PLAIN = Style()


def split_style(table: "pa.Table") -> tuple["pa.Table", Style]:
    """The table without its note, and the style that was noted. An index must not store the note."""
    noted = table.schema.metadata or {}
    if b"guarded" not in noted:
        return table, PLAIN
    return table.replace_schema_metadata(), Style(noted[b"delimiter"].decode(), bool(noted[b"guarded"]))
