import re
from collections.abc import Callable
from itertools import groupby, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from simcluster import options
from simcluster.cli import screen
from simcluster.cli.inputs import open_catalog, warn_of_unused
from simcluster.cli.messages import log
from simcluster.cli.outputs import check_outputs, deliver
from simcluster.cli.shared import (
    Building,
    Catalog,
    MethodOption,
    Offers,
    Output,
    Reading,
    option,
)
from simcluster.errors import InputError

if TYPE_CHECKING:
    from simcluster.jobs.hits import Hit, Hits

_SHOWN_QUERIES = 10
_FILE_NAME = re.compile(r"\S+\.(csv|tsv|txt|jsonl?|parquet|xlsx)")


def query(
    catalog: Catalog,
    texts: Annotated[list[str] | None, Argument(metavar="TEXT", help="Each is one query.")] = None,
    *,
    item: Annotated[str | None, option(value="ID", help="Find the neighbours of this item.")] = None,
    table: Annotated[
        Path | None,
        option("--from", value="TABLE", help="Each row is a query. --text and --id then name its columns."),
    ] = None,
    k: Annotated[int, option("-k", value="N", help="Hits for each query.")] = options.HITS,
    method: MethodOption = options.METHOD,
    threshold: Annotated[float | None, option(value="X", help="Leave out hits that score less.")] = None,
    offers: Offers = False,
    baseline: Annotated[
        bool, option("--baseline", help="Show GloVe's and TF-IDF's hits side by side.")
    ] = False,
    diverse: Annotated[bool, option("--diverse", help="Leave out near-duplicates of better hits.")] = False,
    where: Annotated[
        list[str] | None, option(value="COLUMN=VALUE", help="Only items with this value. Repeatable.")
    ] = None,
    show: Annotated[
        list[str] | None,
        option(value="COLUMN", help="Add this column of each item, or all for every one. Repeatable."),
    ] = None,
    output: Output = None,
    reading: Reading,
    building: Building,
) -> None:
    """Find the items nearest to some texts, to an item, or to each row of a table.

    Example: `simcluster query products.csv "grape juice" -k 5`
    """
    if bool(texts) + (item is not None) + (table is not None) != 1:
        raise InputError("Give one of these: the texts to search for, --item ID or --from TABLE.")
    if texts and len(texts) == 1 and _FILE_NAME.fullmatch(texts[0]):
        log.warning("Searching for the text %r. To search for that file's rows, use --from.", texts[0])
    conditions = _conditions(where or [])
    check_outputs([catalog, table, building.brands], output)
    warn_of_unused(building, "tfidf" if baseline else method)
    index = open_catalog(catalog, Reading() if table else reading, building)
    hits = index.query(
        table or texts or None,
        item=item,
        k=k,
        method=method,
        threshold=threshold,
        offers=offers,
        baseline=baseline,
        diverse=diverse,
        where=conditions,
        columns=show == ["all"] or show or False,
        **vars(reading if table else Reading()),
    )

    def title_of(query_id: str) -> str:
        if item is not None:
            return f"Like {item}: {index.get(item).title}"
        return texts[int(query_id) - 1] if texts else f"Query {query_id}"

    deliver(hits, output, lambda: _summarise(hits, title_of))


def _conditions(where: list[str]) -> dict[str, str]:
    conditions: dict[str, str] = {}
    for condition in where:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where takes COLUMN=VALUE, such as category=juice, not {condition!r}.")
        if conditions.setdefault(column, value) != value:
            raise InputError(f"--where gives {column!r} two values, and no item has both. Give one.")
    return conditions


def _summarise(hits: "Hits", title_of: Callable[[str], str]) -> None:
    lists = [(query_id, list(own)) for query_id, own in groupby(hits, lambda hit: hit.query_id)]
    for number, (query_id, own) in enumerate(lists[:_SHOWN_QUERIES], 1):
        header, rows = _side_by_side(own) if hits.baseline else _ranked(own)
        hidden = len(lists) - number if number == _SHOWN_QUERIES else 0
        read_as = f", read as {own[0].read_as}" if own[0].read_as else ""
        screen.show_rows(header, rows, title=title_of(query_id) + read_as, hidden=hidden)


def _ranked(hits: list["Hit"]) -> tuple[list[str], list[tuple[Any, ...]]]:
    reason = ["reason"] * any(hit.reason for hit in hits)
    rows = [
        (
            hit.rank,
            hit.id,
            hit.title,
            hit.score,
            hit.relation,
            *[hit.reason] * len(reason),
            *(hit.columns or {}).values(),
        )
        for hit in hits
    ]
    return ["rank", "id", "title", "score", "relation", *reason, *(hits[0].columns or ())], rows


def _side_by_side(hits: list["Hit"]) -> tuple[list[str], list[tuple[Any, ...]]]:
    sides = ([(hit.title, hit.score) for hit in hits if hit.method == name] for name in ("glove", "tfidf"))
    pairs = zip_longest(*sides, fillvalue=("", None))
    rows = [(rank, *glove, *tfidf) for rank, (glove, tfidf) in enumerate(pairs, 1)]
    return ["rank", "GloVe", "score", "TF-IDF", "score"], rows
