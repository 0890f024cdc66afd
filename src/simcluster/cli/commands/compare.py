from pathlib import Path
from typing import Annotated, Any

from simcluster import options
from simcluster.cli import screen
from simcluster.cli.inputs import open_catalog
from simcluster.cli.outputs import check_outputs, deliver, note, write_report
from simcluster.cli.shared import (
    Building,
    Catalog,
    Offers,
    Output,
    Reading,
    Report,
    option,
)

_SHOWN_DIFFERENCES = 8


def compare(
    catalog: Catalog,
    *,
    task: Annotated[options.Task, option(value="TASK", help="clusters or duplicates.")] = options.TASK,
    k: Annotated[
        int | None,
        option("-k", value="N", help="How many clusters. Default: as the truth has, or a sweep's."),
    ] = None,
    truth: Annotated[
        str | None, option(value="COLUMN", help="Each row's right category, or its right product.")
    ] = None,
    labels: Annotated[
        Path | None, option(value="FILE", help="Judged pairs, for duplicates: left_id, right_id, same.")
    ] = None,
    offers: Offers = False,
    output: Output = None,
    report: Report = None,
    reading: Reading,
    building: Building,
) -> None:
    """Run GloVe and TF-IDF on the same rows, and show where they differ and which does better.

    With --task duplicates and a truth or labels, the output is precision, recall and F1 by threshold.

    Example: `simcluster compare products.csv --truth category`
    """
    check_outputs([catalog, labels, building.brands], output, report=report)
    index = open_catalog(catalog, reading, building)
    comparison = index.compare(k, task=task, truth=truth, labels=labels, offers=offers)
    write_report(comparison, report)
    curves: Any = getattr(comparison, "curves", None)
    deliver(curves or comparison, output, lambda: _summarise(comparison, curves))
    if curves:
        note(comparison.notes)


def _summarise(comparison: Any, curves: Any) -> None:
    from simcluster.tables.write import values_of

    if curves:
        screen.show(curves, title="By threshold", most=len(curves))
    # There are few methods and many figures, so each method gets a column.
    header, *figures = (
        [name, *values_of(cells, 0, len(comparison))] for name, cells in comparison.columns().items()
    )
    screen.show_rows(["", *header[1:]], figures)
    errors: Any = getattr(comparison, "errors", ())
    title, details = (
        ("The worst errors", errors) if len(errors) else ("Where they differ most", comparison.disagreements)
    )
    if len(details):
        columns = [name for name in details.columns() if not name.endswith("id")]
        screen.show(details, columns, title=title, most=_SHOWN_DIFFERENCES, more="--report FILE.html")
