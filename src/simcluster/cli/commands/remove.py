from typing import Annotated

from typer import Argument

from simcluster.cli.inputs import open_index
from simcluster.cli.messages import log
from simcluster.cli.shared import IndexFolder
from simcluster.tables.wording import counted


def remove(
    index: IndexFolder, ids: Annotated[list[str], Argument(metavar="ID", help="The items' ids.")]
) -> None:
    """Remove items from an index. If any id is unknown, nothing is removed.

    Example: `simcluster remove products.simidx g017 g018`
    """
    opened = open_index(index)
    removed = opened.remove(ids)
    log.info("Removed %s. %s holds %s.", counted(removed, "item"), index, counted(len(opened), "item"))
