from simcluster.cli import screen
from simcluster.cli.inputs import open_index
from simcluster.cli.outputs import check_outputs, deliver
from simcluster.cli.shared import IndexFolder, Output, Reading, Table


def assign(index: IndexFolder, table: Table, *, output: Output = None, reading: Reading) -> None:
    """Put a table's rows into the clusters that cluster --save kept. The index is not changed.

    Example: `simcluster assign products.simidx new.csv -o assigned.csv`
    """
    check_outputs([index, table], output)
    assigned = open_index(index).assign(table, **vars(reading))
    deliver(assigned, output, lambda: screen.show(assigned))
