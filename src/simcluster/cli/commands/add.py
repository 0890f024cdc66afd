from simcluster.cli.inputs import open_index
from simcluster.cli.messages import log
from simcluster.cli.shared import IndexFolder, Reading, Table
from simcluster.tables.wording import counted


def add(index: IndexFolder, table: Table, *, reading: Reading) -> None:
    """Add a table's rows to an index. A row whose id is known updates that item.

    With --text none, the titles stay as they are and only the other columns are updated.

    Example: `simcluster add products.simidx new.csv`
    """
    opened = open_index(index)
    new, updated, unchanged = map(len, opened.add(table, **vars(reading)))
    counts = f"{new:,} added, {updated:,} updated, {unchanged:,} unchanged"
    log.info("%s. %s holds %s.", counts, index, counted(len(opened), "item"))
