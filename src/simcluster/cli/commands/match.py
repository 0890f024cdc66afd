from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from simcluster import options
from simcluster.cli import screen
from simcluster.cli.inputs import is_index, open_catalog, warn_of_unused
from simcluster.cli.outputs import check_outputs, deliver
from simcluster.cli.shared import (
    Building,
    MethodOption,
    Output,
    Reading,
    Scheduler,
    Threshold,
    Workdir,
    option,
)

if TYPE_CHECKING:
    from simcluster.jobs.pairs import Pairs


def match(
    left: Annotated[Path, Argument(metavar="LEFT", help="A table or an index, whose rows want a match.")],
    right: Annotated[Path, Argument(metavar="RIGHT", help="A table or an index, in which to look.")],
    *,
    one_to_one: Annotated[bool, option("--one-to-one", help="Use each right row at most once.")] = False,
    strict: Annotated[
        bool, option("--strict", help="The tables are worded alike, so an extra word means another product.")
    ] = False,
    method: MethodOption = options.METHOD,
    threshold: Threshold = None,
    right_text: Annotated[
        list[str] | None, option(value="COLUMN", help="The right table's titles, if not those of --text.")
    ] = None,
    right_id: Annotated[
        str | None, option(value="COLUMN", help="The right table's ids, if not those of --id.")
    ] = None,
    output: Output = None,
    reading: Reading,
    building: Building,
    scheduler: Scheduler = None,
    workdir: Workdir = None,
) -> None:
    """Find the best right row for each left row, or say that there is none.

    Example: `simcluster match ours.csv theirs.xlsx --one-to-one -o matches.csv`
    """
    check_outputs([left, right, building.brands], output)
    warn_of_unused(building, method)
    right_reading = replace(reading, text=right_text or reading.text, id=right_id or reading.id)
    pairs = open_catalog(left, reading, building).match(
        open_catalog(right, right_reading, Building()) if is_index(right) else right,
        method=method,
        one_to_one=one_to_one,
        strict=strict,
        threshold=threshold,
        scheduler=scheduler,
        workdir=workdir,
        **vars(right_reading),
    )
    deliver(pairs, output, lambda: _summarise(pairs))


def _summarise(pairs: "Pairs") -> None:
    rows = [
        (pair.left_title, pair.right_title, pair.score, pair.reason) for pair in islice(pairs, screen.ROWS)
    ]
    screen.show_rows(["left", "right", "score", "reason"], rows, hidden=len(pairs) - len(rows))
