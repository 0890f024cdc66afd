from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from simcluster import options
from simcluster.cli import screen
from simcluster.cli.inputs import open_catalog, open_right, warn_of_unused
from simcluster.cli.outputs import check_outputs, check_questions, deliver, write_with_notes
from simcluster.cli.shared import (
    Building,
    MethodOption,
    Output,
    Reading,
    RightTable,
    Scheduler,
    Strict,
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
    k: Annotated[
        int | None,
        option("-k", value="N", help="Up to N rows for each left row: its answer, then the runners-up."),
    ] = None,
    within: Annotated[
        list[str] | None,
        option(
            value="COLUMN",
            help="Compare only rows that agree on it. Repeatable. If its names differ, give LEFT=RIGHT.",
        ),
    ] = None,
    strict: Strict = False,
    method: MethodOption = options.METHOD,
    threshold: Threshold = None,
    output: Output = None,
    doubtful: Annotated[
        Path | None,
        option(
            value="FILE",
            help="Also write the doubtful rows with their candidates. Put 1, 0 or none in `same`, "
            "and pass it to --decisions.",
        ),
    ] = None,
    decisions: Annotated[
        list[Path] | None,
        option(value="FILE", help="Verdicts that always win, also on later lists. Repeatable."),
    ] = None,
    reading: Reading,
    right_table: RightTable,
    building: Building,
    scheduler: Scheduler = None,
    workdir: Workdir = None,
) -> None:
    """Find the best right row for each left row, or say that there is none.

    Example: `simcluster match ours.csv theirs.xlsx --one-to-one -o matches.csv`
    """
    check_outputs([left, right, *(decisions or ()), building.brands], output, doubtful)
    check_questions(doubtful)
    warn_of_unused(building, method)
    matches = open_catalog(left, reading, building).match(
        **open_right(right, reading, right_table),
        method=method,
        one_to_one=one_to_one,
        strict=strict,
        threshold=threshold,
        within=within,
        k=k,
        decisions=decisions,
        scheduler=scheduler,
        workdir=workdir,
    )
    if doubtful:
        write_with_notes(matches.doubtful().questionnaire(), doubtful)
    deliver(matches, output, lambda: summarise(matches))


def summarise(pairs: "Pairs") -> None:
    rows = [
        (pair.left_title, pair.right_title, pair.score, pair.relation, pair.reason)
        for pair in islice(pairs, screen.ROWS)
    ]
    screen.show_rows(["left", "right", "score", "relation", "reason"], rows, hidden=len(pairs) - len(rows))
