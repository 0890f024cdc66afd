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

from simcluster import options
from simcluster.service import schemas
from simcluster.service.routes.shared import PathId, Reader
from simcluster.service.searches import hits_by_query

if TYPE_CHECKING:
    from simcluster.jobs.query import Hit

router = APIRouter(tags=["Search"])


def _listed(hits: Iterable[Hit]) -> list[dict[str, Any]]:
    return [{"id": hit.id, "title": hit.title, "score": hit.score, "relation": hit.relation} for hit in hits]


_SEARCH_PARAMETERS = [
    {"name": name, "in": "query", "required": "default" not in schema, "schema": schema}
    for name, schema in schemas.Search.model_json_schema()["properties"].items()
]


@router.get("/search", response_model=schemas.Hits, openapi_extra={"parameters": _SEARCH_PARAMETERS})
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


@router.get("/duplicates/{id:id}", response_model=schemas.Hits)
def duplicates(served: Reader, id: PathId, offers: bool = False) -> dict[str, Any]:
    """The items that are the same product as this one. Decisions on it overrule the scorer."""
    snapshot = served.folder.snapshot()
    hits = served.index.query(item=id, k=options.MAX_SERVED_HITS, offers=offers)
    verdicts = {
        right if left == id else left: same
        for left, right, same in snapshot.sort_decisions()[0]
        if id in (left, right)
    }
    decided = [
        {"id": other, "title": snapshot.items.title(other), "score": 1.0, "relation": "same"}
        for other, same in verdicts.items()
        if same
    ]
    return {
        "hits": decided + _listed(hit for hit in hits if hit.relation == "same" and hit.id not in verdicts)
    }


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
