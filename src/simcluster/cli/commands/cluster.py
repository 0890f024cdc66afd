from pathlib import Path
from typing import Annotated, get_args

from simcluster import options
from simcluster.cli import screen
from simcluster.cli.inputs import is_index, open_catalog, warn_of_unused
from simcluster.cli.messages import log
from simcluster.cli.outputs import check_outputs, deliver, write, write_report
from simcluster.cli.shared import (
    Building,
    Catalog,
    Output,
    Reading,
    Report,
    option,
)
from simcluster.errors import InputError
from simcluster.tables.wording import counted

_SHOWN_CLUSTERS = 40


def cluster(
    catalog: Catalog,
    *,
    k: Annotated[
        str, option("-k", value="N", help="How many clusters. auto tries several and picks.")
    ] = "auto",
    algorithm: Annotated[
        options.Algorithm, option(value="NAME", help=f"One of {', '.join(get_args(options.Algorithm))}.")
    ] = options.ALGORITHM,
    method: Annotated[
        options.Method, option(value="NAME", help="The title vectors: glove or tfidf.")
    ] = options.CLUSTER_METHOD,
    threshold: Annotated[
        float | None, option(value="X", help="The least cosine of neighbours, for dbscan and categories.")
    ] = None,
    save: Annotated[bool, option("--save", help="Keep the clusters in the index, for assign.")] = False,
    output: Output = None,
    summary: Annotated[
        Path | None, option(value="FILE", help="Also write each cluster's label, size, terms and examples.")
    ] = None,
    report: Report = None,
    reading: Reading,
    building: Building,
) -> None:
    """Sort the rows into labelled clusters.

    Example: `simcluster cluster products.csv -k 20 --report clusters.html`
    """
    if k != "auto" and not (k.isdecimal() and len(k) < 20):
        raise InputError(f"-k takes a whole number or auto, not {k!r}.")
    if save and not is_index(catalog):
        raise InputError(f"--save needs an index to save in. Run: simcluster build-index {catalog}")
    check_outputs([catalog, building.brands], output, summary, report=report)
    warn_of_unused(building, method)
    clusters = open_catalog(catalog, reading, building).cluster(
        "auto" if k == "auto" else int(k), algorithm=algorithm, method=method, threshold=threshold, save=save
    )
    if summary:
        write(clusters.summary, summary)
    write_report(clusters, report)
    columns = ["cluster", "size", "label", "examples"]
    deliver(
        clusters,
        output,
        lambda: screen.show(clusters.summary, columns, most=_SHOWN_CLUSTERS, more="--summary FILE"),
    )
    saved = f", which {catalog} now keeps" if save else ""
    log.info(
        "Sorted %s into %s%s.", counted(len(clusters), "row"), counted(len(clusters.sizes), "cluster"), saved
    )
