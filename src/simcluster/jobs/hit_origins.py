"""Where the cells of hits come from, so that `to_frame` can give them the types of a DataFrame."""

from simcluster.jobs.hits import Hits
from simcluster.jobs.result import Origin
from simcluster.store.items import Items
from simcluster.tables.rows import Rows


def with_origins(hits: Hits, items: Items, queries: Rows | None) -> Hits:
    rows = items.base.rows
    origins = {"id": Origin(rows, "id")} | (
        {} if queries is None else {"query_id": Origin(queries, "query_id")}
    )
    if hits.carried and not items.pending:  # after a change, the DataFrame may hold old cells
        headers = list(hits.columns())[-len(hits.carried) :]
        origins |= {
            header: Origin(rows, "id", name) for header, name in zip(headers, hits.carried, strict=True)
        }
    return hits.with_origins(columns=origins)
