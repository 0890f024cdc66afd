"""Clusters, by page. They are computed on first request, and again after the items change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import numpy as np
from fastapi import APIRouter, HTTPException, Query

from simcluster.service import schemas
from simcluster.service.routes.shared import Reader, members_of
from simcluster.service.served import Served

if TYPE_CHECKING:
    from simcluster.jobs.cluster import Clusters

router = APIRouter(tags=["Clusters"])

Asked = Annotated[schemas.ClusterPaging, Query()]


def _clusters(served: Served, k: int | None) -> Clusters:
    return served.kept("clusters", k, lambda index: index.cluster(k or "auto"))


@router.get("/clusters")
async def list_clusters(served: Reader, asked: Asked) -> schemas.Page[schemas.Cluster]:
    """The clusters, largest first."""

    def page() -> schemas.Page[schemas.Cluster]:
        clusters = _clusters(served, asked.k)
        results = [
            schemas.Cluster(
                cluster=number, label=label, size=size, examples=clusters.excerpts(clusters.examples(number))
            )
            for number, (label, size) in list(
                enumerate(zip(clusters.names, clusters.sizes.tolist(), strict=True))
            )[asked.span]
        ]
        return schemas.Page(total=len(clusters.names), results=results)

    return await served.job(page)


@router.get("/clusters/{cluster}")
async def list_members(served: Reader, cluster: int, asked: Asked) -> schemas.Page[schemas.Member]:
    """A cluster's items, the most typical first. `score` is the cosine with the cluster's centre."""

    def page() -> schemas.Page[schemas.Member]:
        clusters = _clusters(served, asked.k)
        if not 0 <= cluster < len(clusters.names):
            raise HTTPException(404, f"The clusters are numbered from 0 to {len(clusters.names) - 1}.")
        catalogue, members = clusters.catalogue, np.flatnonzero(clusters.labels == cluster)
        scores = clusters.per_title(clusters.closeness, 0)[catalogue.distinct.of_row]
        shown = members[np.argsort(-scores[members], kind="stable")][asked.span]
        return schemas.Page(total=len(members), results=members_of(catalogue.rows, shown, scores))

    return await served.job(page)
