from pathlib import Path
from typing import Annotated

from simcluster.cli.inputs import index_table, is_index
from simcluster.cli.messages import counted, log
from simcluster.cli.shared import (
    Building,
    Reading,
    Table,
    option,
)
from simcluster.errors import InputError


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

    Example: `simcluster build-index products.csv`
    """
    folder = output or _beside(table)
    if str(folder) == "-":
        raise InputError("An index is a folder, which cannot go to standard output. Give -o a name.")
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir()) and not is_index(folder)):
        raise InputError(f"{folder} exists and is not an index, so it is left alone. Choose another name.")
    index = index_table(table, reading, building)
    index.save(folder, replace=replace)
    log.info("Indexed %s in %s.", counted(len(index), "item"), folder)


def _beside(table: Path) -> Path:
    if str(table) == "-":
        raise InputError("Standard input has no name to give the index. Add -o INDEX.")
    named = table if table.name not in ("", "..") else table.resolve()
    return (named.with_suffix("") if named.suffix.lower() == ".gz" else named).with_suffix(".simidx")
