from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from simcluster.cli import screen
from simcluster.cli.inputs import is_index, open_catalog
from simcluster.cli.outputs import check_outputs, deliver
from simcluster.cli.shared import Building, Catalog, Output, Reading, option

if TYPE_CHECKING:
    from simcluster.jobs.classify import Classified


def classify(
    catalog: Catalog,
    table: Annotated[
        Path | None,
        Argument(
            metavar="TABLE",
            help="The new rows. Without it: the catalogue's rows that lack a label or look misfiled.",
        ),
    ] = None,
    *,
    label: Annotated[str, option("--label", value="COLUMN", help="The catalogue's column of categories.")],
    output: Output = None,
    reading: Reading,
    building: Building,
) -> None:
    """Put a table's rows into the categories that a catalogue already has.

    Example: `simcluster classify products.csv new.csv --label aisle -o sorted.csv`
    """
    check_outputs([catalog, table, building.brands], output)
    # An index knows its own columns, so the reading options are then the table's alone.
    index = open_catalog(catalog, Reading() if table and is_index(catalog) else reading, building)
    classified = index.classify(table, label=label, **vars(reading if table else Reading()))
    deliver(classified, output, lambda: _summarise(classified, None if table else label))


def _summarise(classified: "Classified", label: str | None) -> None:
    """A catalogue's own rows also show the `label` that they have now."""
    shown = range(min(len(classified), screen.ROWS))
    columns = {"id": classified.rows.ids.take(shown), "title": classified.rows.titles.take(shown)}
    if label:
        columns["filed under"] = classified.rows.column(label)
    rows = [
        (*own, each.label, each.confidence, each.second_label)
        for *own, each in zip(*columns.values(), classified.predictions, strict=False)
    ]
    header = [*columns, "label", "confidence", "second label"]
    screen.show_rows(header, rows, hidden=len(classified) - len(rows))
