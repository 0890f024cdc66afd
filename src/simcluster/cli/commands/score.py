from pathlib import Path
from typing import Annotated

from typer import Argument

from simcluster import options
from simcluster.cli.commands.match import summarise
from simcluster.cli.inputs import open_catalog, open_right, warn_of_unused
from simcluster.cli.outputs import check_outputs, deliver
from simcluster.cli.shared import Building, MethodOption, Output, Reading, RightTable, Strict, Threshold


def score(
    left: Annotated[Path, Argument(metavar="LEFT", help="A table or an index, which holds each left_id.")],
    right: Annotated[Path, Argument(metavar="RIGHT", help="A table or an index, which holds each right_id.")],
    pairs: Annotated[Path, Argument(metavar="PAIRS", help="A table with the columns left_id and right_id.")],
    *,
    strict: Strict = False,
    method: MethodOption = options.METHOD,
    threshold: Threshold = None,
    output: Output = None,
    reading: Reading,
    right_table: RightTable,
    building: Building,
) -> None:
    """Judge given pairs of rows, to check links that you already have.

    Example: `simcluster score ours.csv theirs.csv links.csv -o checked.csv`
    """
    check_outputs([left, right, pairs, building.brands], output)
    warn_of_unused(building, method)
    scored = open_catalog(left, reading, building).score(
        **open_right(right, reading, right_table),
        pairs=pairs,
        method=method,
        strict=strict,
        threshold=threshold,
    )
    deliver(scored, output, lambda: summarise(scored))
