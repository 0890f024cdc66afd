"""Searching."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from pydantic_core import to_json

from simcluster.service import limits, schemas
from simcluster.service.routes.shared import Abandonable, PathId, Reader
from simcluster.service.searches import hits_by_query
from simcluster.tables.ties import Ties

if TYPE_CHECKING:
    from simcluster.jobs.hits import Hit

quick_router = APIRouter(tags=["Search"])  # watching for a client that leaves would cost more than a search
router = APIRouter(tags=["Search"], route_class=Abandonable)


def _listed(hits: Iterable[Hit]) -> list[dict[str, Any]]:
    listed = []
    for hit in hits:
        fields: dict[str, Any] = {
            "id": hit.id,
            "title": hit.title,
            "score": hit.score,
            "relation": hit.relation,
        }
        if hit.reason:
            fields["reason"] = hit.reason
        if hit.read_as:
            fields["read_as"] = hit.read_as
        if hit.columns is not None:
            fields["columns"] = hit.columns
        listed.append(fields)
    return listed


_SEARCH_PARAMETERS = [
    {"name": name, "in": "query", "required": "default" not in schema, "schema": schema}
    for name, schema in schemas.Search.model_json_schema()["properties"].items()
]


@quick_router.get("/search", response_model=schemas.Hits, openapi_extra={"parameters": _SEARCH_PARAMETERS})
async def search(request: Request) -> Response:
    """The items nearest to a text. `relation` is `same`, `variant` or `similar`."""
    given = parse_qsl(request.scope["query_string"].decode(errors="replace"), keep_blank_values=True)
    try:  # FastAPI's own reading of parameters would double this route's overhead
        how = vars(schemas.Search.model_validate(dict(given)))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    hits = await request.app.state.served.searches.search(how.pop("q"), how)
    return Response(to_json({"hits": _listed(hits)}), media_type="application/json")


@router.post("/search", response_model=schemas.BatchHits)
async def search_many(served: Reader, asked: schemas.BatchSearch) -> Response:
    """Search for many texts at once."""

    def answer() -> bytes:
        found = hits_by_query(served.index, asked.queries, asked.model_dump(exclude={"queries"}))
        return to_json({"results": [{"hits": _listed(hits)} for hits in found]})

    return Response(await served.batch(answer), media_type="application/json")


@router.get("/duplicates/{id:id}", response_model=schemas.Hits, response_model_exclude_unset=True)
def duplicates(served: Reader, id: PathId, offers: bool | None = None) -> dict[str, Any]:
    """The items that are the same product as this one. Decisions overrule the scorer."""
    snapshot = served.folder.snapshot()
    hits = served.index.query(
        item=id, k=limits.MAX_HITS, offers=served.way().offers if offers is None else offers
    )
    ties = Ties(snapshot.holding)
    tied = sorted(ties.of(id).members - {id})
    decided = [
        {"id": other, "title": title, "score": 1.0, "relation": "same"}
        for other, title in zip(tied, snapshot.items.titles(tied), strict=True)
    ]
    scored = (
        hit for hit in hits if hit.relation == "same" and hit.id not in tied and not ties.apart(id, hit.id)
    )
    return {"hits": decided + _listed(scored)}


@router.post("/diversify")
async def diversify(served: Reader, asked: schemas.Ranked) -> schemas.Diversified:
    """Your own ranked titles without their near-duplicates. The best ranked of each stays."""
    result = await served.batch(partial(served.index.diversify, **dict(asked)))
    return schemas.Diversified(
        kept=result.kept,
        titles=result.titles,
        diversity_before=result.diversity_before,
        diversity_after=result.diversity_after,
    )
