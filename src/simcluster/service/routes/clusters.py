"""Clusters, by page. They stay as they are when the items change, until someone asks for new ones."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from simcluster.arrays import Array
from simcluster.jobs.excerpts import examples_among, excerpts_of
from simcluster.service import limits, schemas
from simcluster.service.routes.shared import Abandonable, Reader, Writer, members_of
from simcluster.service.served import Served
from simcluster.service.workbench.clusterings import Clustering
from simcluster.service.workbench.shortlist import rows_with_ids

router = APIRouter(tags=["Clusters"], route_class=Abandonable)

Count = Annotated[int, Field(ge=1, le=limits.MAX_CLUSTERS)]


class ClusterFilter(schemas.Filter):
    k: Count | None = Field(None, description="Without it: the clustering that the index keeps")


class NewClustering(schemas.Body):
    k: Count | None = Field(None, description="Chosen from the data if left out")


class Cluster(BaseModel):
    cluster: int
    label: str
    size: int
    matches: int = Field(description="How many of its items `q` finds")
    examples: list[str]


class Clusters(schemas.Page[Cluster]):
    unclustered: int = Field(description="Items without text, or without a known word. They are cluster -1")


Asked = Annotated[ClusterFilter, Query()]


def _found(served: Served, clustering: Clustering, q: str) -> Array:
    """Which rows the filter lets through."""
    if not q.strip():
        return np.ones(len(clustering.labels), bool)
    found = served.finder(clustering.items).holding(q)
    found[list(rows_with_ids(clustering.items, [q, q.strip()]).values())] = True
    return found


def _examples(clustering: Clustering, rows: Array) -> list[str]:
    catalogue = clustering.items.whole
    titled = rows[catalogue.columns.heads[rows] == rows]
    return list(dict.fromkeys(excerpts_of(catalogue, examples_among(titled))))


@router.get("/clusters")
async def list_clusters(served: Reader, asked: Asked) -> Clusters:
    """The clusters, largest first. With `q`, those that hold such items, the most first."""
    clustering = await served.clustering(asked.k)

    def page() -> Clusters:
        labels, count = clustering.labels + 1, len(clustering.names) + 1
        found = _found(served, clustering, asked.q)
        sizes, matches = (np.bincount(each, minlength=count) for each in (labels, labels[found]))
        numbers = np.argsort(-matches[1:], kind="stable")[: np.count_nonzero(matches[1:])]
        results = [
            Cluster(
                cluster=number,
                label=clustering.names[number],
                size=sizes[number + 1],
                matches=matches[number + 1],
                examples=_examples(clustering, clustering.rows(number, found)),
            )
            for number in numbers[asked.span].tolist()
        ]
        return Clusters(total=len(numbers), results=results, unclustered=matches[0])

    return await served.quick(page)


@router.post("/clusters", status_code=204)
async def cluster_anew(served: Writer, asked: NewClustering) -> None:
    """Cluster the present items. This replaces the index's saved clustering, which `assign` also uses."""
    await served.cluster_anew(asked.k)


class Members(schemas.Page[schemas.Member]):
    label: str


@router.get("/clusters/{cluster}")
async def list_members(served: Reader, cluster: int, asked: Asked) -> Members:
    """A cluster's items, the most typical first. `score` is the cosine with the cluster's centre."""
    clustering = await served.clustering(asked.k)
    if not -1 <= cluster < len(clustering.names):
        raise HTTPException(404, f"The clusters are numbered from 0 to {len(clustering.names) - 1}.")

    def page() -> Members:
        rows = clustering.rows(cluster, _found(served, clustering, asked.q))
        results = members_of(clustering.items.whole.rows, rows[asked.span], clustering.scores)
        return Members(total=len(rows), results=results, label=[*clustering.names, "No cluster"][cluster])

    return await served.quick(page)
