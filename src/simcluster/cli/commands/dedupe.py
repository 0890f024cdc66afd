from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from simcluster import options
from simcluster.cli import screen
from simcluster.cli.inputs import is_index, open_catalog, warn_of_unused
from simcluster.cli.messages import log
from simcluster.cli.outputs import (
    check_outputs,
    check_questions,
    deliver,
    write,
    write_report,
    write_with_notes,
)
from simcluster.cli.shared import (
    Building,
    Catalog,
    MethodOption,
    Offers,
    Output,
    Reading,
    Report,
    Scheduler,
    Source,
    Threshold,
    Workdir,
    option,
)
from simcluster.tables.wording import counted

if TYPE_CHECKING:
    from simcluster.jobs.duplicates import Duplicates

_SHOWN_GROUPS = 10
_SHOWN_MEMBERS = 4


def dedupe(
    catalog: Catalog,
    *,
    offers: Offers = False,
    source: Source = None,
    level: Annotated[
        options.Level,
        option(
            value="LEVEL", help="same, or variant to group a product line across sizes, packs and colours."
        ),
    ] = options.LEVEL,
    within: Annotated[
        list[str] | None, option(value="COLUMN", help="Compare only rows that agree on it. Repeatable.")
    ] = None,
    method: MethodOption = options.METHOD,
    threshold: Threshold = None,
    decisions: Annotated[
        list[Path] | None,
        option(
            value="FILE",
            help="Verdicts that always win: left_id, right_id, same. An index keeps them. Repeatable.",
        ),
    ] = None,
    prefer: Annotated[
        str | None,
        option(value="COLUMN", help="Choose the row to keep by this column, as in price:min or stock:max."),
    ] = None,
    keep_one: Annotated[bool, option("--keep-one", help="Write only each group's representative.")] = False,
    original_columns: Annotated[
        bool,
        option("--original-columns", help="As --keep-one, but add no columns, so that a shop can import it."),
    ] = False,
    output: Output = None,
    id_map: Annotated[
        Path | None, option(value="FILE", help="Also write each dropped id beside the id that is kept.")
    ] = None,
    pairs: Annotated[Path | None, option(value="FILE", help="Also write each pair, with its reason.")] = None,
    doubtful: Annotated[
        Path | None,
        option(
            value="FILE", help="Also write the doubtful pairs. Fill in `same`, and pass it to --decisions."
        ),
    ] = None,
    report: Report = None,
    reading: Reading,
    building: Building,
    scheduler: Scheduler = None,
    workdir: Workdir = None,
) -> None:
    """Group the rows that are one product.

    Example: `simcluster dedupe products.csv --keep-one --prefer price:min -o clean.csv`
    """
    check_outputs(
        [catalog, *(decisions or ()), building.brands], output, id_map, pairs, doubtful, report=report
    )
    check_questions(doubtful)
    warn_of_unused(building, method)
    index = open_catalog(catalog, reading, building)
    if decisions and is_index(catalog):
        log.info("Kept %s in %s.", counted(index.decide(decisions), "decision"), catalog)
        decisions = None
    duplicates = index.dedupe(
        method=method,
        offers=offers,
        source=source,
        level=level,
        within=within,
        threshold=threshold,
        decisions=decisions,
        prefer=prefer,
        scheduler=scheduler,
        workdir=workdir,
    )
    if pairs:
        write_with_notes(duplicates.pairs(), pairs)
    if doubtful:
        write_with_notes(duplicates.doubtful().questionnaire(), doubtful)
    if id_map:
        write(duplicates.id_map(), id_map)
    write_report(duplicates, report)
    table = (
        duplicates.keep_one(original_columns=original_columns) if keep_one or original_columns else duplicates
    )
    deliver(table, output, lambda: _summarise(duplicates))
    groups = counted((duplicates.is_representative & (duplicates.group_size > 1)).sum(), "group")
    distinct = "1 is" if duplicates.distinct == 1 else f"{duplicates.distinct:,} are"
    among = counted(len(duplicates), "row")
    if duplicates.products < len(duplicates):
        among = f"{counted(duplicates.products, 'product')} ({among})"
    log.info("Found %s of duplicates in %s; %s distinct.", groups, among, distinct)


def _summarise(duplicates: "Duplicates") -> None:
    sizes, ids, titles = duplicates.group_size, duplicates.rows.ids, duplicates.rows.titles
    leaders = (duplicates.is_representative & (sizes > 1)).nonzero()[0]
    rows: list[tuple[Any, ...]] = []
    for leader in leaders[(-sizes[leaders]).argsort(kind="stable")][:_SHOWN_GROUPS]:
        members = (duplicates.representative == leader).nonzero()[0]
        others = members[members != leader]
        rows += [(), (ids.at(leader), titles.at(leader), "keep")]
        rows += [
            (ids.at(row), titles.at(row), float(duplicates.score[row])) for row in others[:_SHOWN_MEMBERS]
        ]
        if len(others) > _SHOWN_MEMBERS:
            rows.append(("", f"… and {len(others) - _SHOWN_MEMBERS:,} more", None))
    if rows:
        hidden = len(leaders) - _SHOWN_GROUPS
        screen.show_rows(["id", "title", "score"], rows[1:], title="The largest groups", hidden=hidden)
