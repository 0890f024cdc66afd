"""Summaries for a terminal. Users' text reaches it only as `Text`, never as markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from simcluster.cli.messages import end_progress, harmless
from simcluster.tables.wording import shorten

if TYPE_CHECKING:
    from simcluster.jobs.result import Result

ROWS = 20

_CELL_LENGTH = 120
_COLOURS = {"same": "green", "variant": "yellow", "similar": "dim"}


def show(
    result: "Result", columns: Sequence[str] = (), *, title: str = "", most: int = ROWS, more: str = ""
) -> None:
    """The first rows of a result, in all its columns or in some."""
    from simcluster.tables.write import rows_of

    every = result.columns()
    chosen = {name: every[name] for name in columns or every}
    show_rows(list(chosen), rows_of(chosen, 0, most), title=title, hidden=len(result) - most, more=more)


def show_rows(
    header: Sequence[str], rows: Iterable[Sequence[Any]], *, title: str = "", hidden: int = 0, more: str = ""
) -> None:
    """An empty row draws a gap. `hidden` counts what is left out, and the option `more` gives it."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    values = list(rows)
    texts = [[_text(value) for value in row] for row in values]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, name in enumerate(header):
        is_number = any(isinstance(row[at], int | float) for row in values if row)
        is_short = all(cell_len(row[at]) <= 14 for row in texts if row)  # only long texts are wrapped
        justify: Any = "right" if is_number else "left"
        table.add_column(Text(_text(name)), justify=justify, no_wrap=is_short, overflow="fold")
    colours: list[Mapping[str, str]] = [_COLOURS if name == "relation" else {} for name in header]
    for row in texts:
        table.add_row(*(Text(cell, styles.get(cell, "")) for cell, styles in zip(row, colours, strict=False)))
    end_progress()
    console = Console()
    console.print()
    if title:
        console.print(Text(_text(title), "bold"))
    if values:
        console.print(table)
    if hidden > 0:
        console.print(Text(f"… and {hidden:,} more. To get them, add {more or '-o FILE'}.", "dim"))
    console.print()


def _text(value: Any) -> str:
    from simcluster.tables.write import text_of

    return f"{value:.3f}" if isinstance(value, float) else harmless(shorten(text_of(value), _CELL_LENGTH))
