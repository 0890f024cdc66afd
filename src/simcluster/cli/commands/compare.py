from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from simcluster import options
from simcluster.cli import screen
from simcluster.cli.inputs import open_catalog
from simcluster.cli.outputs import check_outputs, deliver, write_report
from simcluster.cli.shared import (
    Building,
    Catalog,
    Offers,
    Output,
    Reading,
    Report,
    Source,
    option,
)

if TYPE_CHECKING:
    from simcluster.jobs.result import Result

_SHOWN_DIFFERENCES = 8
_SHOWN_OF_A_KIND = 2
_MORE = "--report FILE.html"


def compare(
    catalog: Catalog,
    *,
    task: Annotated[options.Task, option(value="TASK", help="clusters or duplicates.")] = options.TASK,
    k: Annotated[
        int | None,
        option("-k", value="N", help="How many clusters. Default: as many as --truth has, or else auto."),
    ] = None,
    truth: Annotated[
        str | None, option(value="COLUMN", help="Each row's right category, or its right product.")
    ] = None,
    labels: Annotated[
        Path | None, option(value="FILE", help="Judged pairs, for duplicates: left_id, right_id, same.")
    ] = None,
    offers: Offers = False,
    source: Source = None,
    output: Output = None,
    report: Report = None,
    reading: Reading,
    building: Building,
) -> None:
    """Run GloVe and TF-IDF on the same rows, and show where they differ and which does better.

    With --task duplicates and a truth or labels, the output is precision, recall and F1 by threshold.

    Example: `simcluster compare products.csv --truth category`
    """
    from simcluster.jobs.result import Listing

    check_outputs([catalog, labels, building.brands], output, report=report)
    index = open_catalog(catalog, reading, building)
    comparison = index.compare(k, task=task, truth=truth, labels=labels, offers=offers, source=source)
    write_report(comparison, report)
    curves = getattr(comparison, "curves", None)
    table = Listing(curves.columns(), comparison.notes) if curves else comparison
    summarise = _summarise_clusters if task == "clusters" else _summarise_duplicates
    deliver(table, output, lambda: summarise(comparison))


def _summarise_clusters(comparison: Any) -> None:
    _show_figures(comparison)
    if differences := comparison.disagreements:
        columns = [name for name in differences.columns() if name != "id"]
        screen.show(differences, columns, title="Where they differ most", most=_SHOWN_DIFFERENCES, more=_MORE)


def _summarise_duplicates(comparison: Any) -> None:
    if comparison.curves:
        screen.show(comparison.curves, title="By threshold", most=len(comparison.curves))
    _show_figures(comparison)
    if comparison.errors:
        _show_pairs(comparison.errors, ["method", "error"], "The worst errors")
    elif comparison.disagreements:
        _show_pairs(comparison.disagreements, ["found_only_by"], "Pairs that only one method finds")


def _show_figures(comparison: "Result") -> None:
    from simcluster.tables.write import values_of

    # There are few methods and many figures, so each method gets a column.
    header, *figures = (
        [name, *values_of(cells, 0, len(comparison))] for name, cells in comparison.columns().items()
    )
    screen.show_rows(["", *header[1:]], figures)


def _show_pairs(pairs: "Result", kind: list[str], title: str) -> None:
    """The first pairs of each kind, which the columns in `kind` name."""
    from simcluster.tables.write import rows_of

    header = [*kind, "left_title", "right_title", "score"]
    every = rows_of({name: pairs.columns()[name] for name in header}, 0, len(pairs))
    kinds = groupby(every, lambda row: row[: len(kind)])
    rows = [row for _, alike in kinds for row in islice(alike, _SHOWN_OF_A_KIND)]
    screen.show_rows(header, rows, title=title, hidden=len(pairs) - len(rows), more=_MORE)
