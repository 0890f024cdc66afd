from dataclasses import replace as changed
from pathlib import Path
from typing import Annotated, Any

from simcluster.cli.inputs import index_table, is_index, parse_roles
from simcluster.cli.messages import log
from simcluster.cli.shared import (
    Building,
    Reading,
    Table,
    option,
)
from simcluster.errors import InputError, StoreError
from simcluster.options import NO_COLUMN, overruled, spell
from simcluster.tables.wording import counted


def build_index(
    table: Table,
    *,
    output: Annotated[
        Path | None,
        option(
            "-o", "--output", value="INDEX", help="The folder. Default: products.csv gives products.simidx."
        ),
    ] = None,
    replace: Annotated[
        bool, option("--replace", help="Discard rows that were added to or removed from an index there.")
    ] = False,
    reading: Reading,
    building: Building,
) -> None:
    """Index a table, for quick queries, for updates and for serving.

    A rebuild keeps the index's columns of titles and ids, and its roles, unless you name others.

    Example: `simcluster build-index products.csv`
    """
    folder = output or _beside(table)
    if str(folder) == "-":
        raise InputError("An index is a folder, which cannot go to standard output. Give -o a name.")
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir()) and not is_index(folder)):
        raise InputError(f"{folder} exists and is not an index, so it is left alone. Choose another name.")
    given = _with_earlier_columns(folder, table, reading, building)
    index = index_table(*given)
    index.save(folder, replace=replace)
    log.info("Indexed %s in %s.", counted(len(index), "item"), folder)


def _with_earlier_columns(
    folder: Path, table: Path, reading: Reading, building: Building
) -> tuple[Any, Reading, Building]:
    """The table and the options, with the columns that the index in `folder` uses and the table still has."""
    from simcluster.index import Index
    from simcluster.store.folder import Folder
    from simcluster.tables.names import key
    from simcluster.tables.read import read_table

    if not is_index(folder) or is_index(table):
        return table, reading, building
    try:
        earlier = Index(Folder(folder, refresh=False))  # its arrays are about to be replaced
    except StoreError:  # there is none yet, or saving will say what is wrong with it
        return table, reading, building
    text, id, roles = earlier.text_columns, earlier.id_column, earlier.settings.roles
    if reading.text and reading.id and not roles:
        return table, reading, building
    expected = [*(reading.text or text), *filter(None, [reading.id or id])]
    cells = read_table(
        table, encoding=reading.encoding, delimiter=reading.delimiter, sheet=reading.sheet, expected=expected
    )
    # A column that is now named for another use cannot keep its old one.
    free = {NO_COLUMN, *map(key, cells.column_names)}
    free -= {key(column) for column in [*(reading.text or ()), reading.id or ""]} - {NO_COLUMN}
    kept: dict[str, Any] = {}
    if not reading.text and free.issuperset(map(key, text)):
        kept["text"], reading = text, changed(reading, text=list(text))
    id_was_named = id in earlier.settings.reserved  # one that was found is found again
    if not reading.id and (id_was_named and key(id) in free if id else earlier.columns == cells.column_names):
        kept["id"], reading = id or NO_COLUMN, changed(reading, id=id or NO_COLUMN)
    given = parse_roles("--role", building.roles)
    roles = tuple(pair for pair in overruled(roles, given) if pair not in given and key(pair[1]) in free)
    if roles and not building.titles_only:
        kept["roles"] = roles
        building = changed(building, roles=[*map("=".join, roles), *(building.roles or ())])
    if kept:
        log.info("Keeping what %s was built with: %s.", folder, ", ".join(map(spell, kept, kept.values())))
    return cells if str(table) == "-" else table, reading, building  # standard input can be read only once


def _beside(table: Path) -> Path:
    if str(table) == "-":
        raise InputError("Standard input has no name to give the index. Add -o INDEX.")
    named = table if table.name not in ("", "..") else table.resolve()
    return (named.with_suffix("") if named.suffix.lower() == ".gz" else named).with_suffix(".simidx")
