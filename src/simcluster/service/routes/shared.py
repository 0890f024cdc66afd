"""What several routes need."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Path, Request, Response
from fastapi.routing import APIRoute
from starlette.convertors import PathConvertor, register_url_convertor

from simcluster.arrays import Array
from simcluster.service import limits
from simcluster.service.schemas import Member
from simcluster.service.served import Served
from simcluster.tables.arrow import to_arrow
from simcluster.tables.rows import Rows


class _IdConvertor(PathConvertor):
    # The plain "path" stops at a line break, and so would read the id "a\n" as "a".
    regex = "(?s:.+)"


register_url_convertor("id", _IdConvertor())


async def _served(request: Request) -> Served:
    return request.app.state.served


async def _writable(request: Request) -> Served:
    served = await _served(request)
    if served.read_only:
        raise HTTPException(403, "This service is read-only.")
    return served


Reader = Annotated[Served, Depends(_served)]
Writer = Annotated[Served, Depends(_writable)]
PathId = Annotated[str, Path(max_length=limits.MAX_CHARACTERS, description="May hold slashes")]


class Abandonable(APIRoute):
    """A route that gives up when its client has left, so that the work it has queued never begins."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def until_abandoned(request: Request) -> Response:
            await request.body()  # after the body, the only message that can come is the disconnection
            handling, leaving = (
                asyncio.ensure_future(handle(request)),
                asyncio.ensure_future(request.receive()),
            )
            try:
                await asyncio.wait([handling, leaving], return_when=asyncio.FIRST_COMPLETED)
                return handling.result() if handling.done() else Response(status_code=499)
            finally:
                handling.cancel()
                leaving.cancel()

        return until_abandoned


def members_of(rows: Rows, chosen: Array, scores: Array) -> list[Member]:
    cells = rows.table.take(to_arrow(chosen)).to_pylist()
    listed = zip(rows.ids.take(chosen), rows.titles.take(chosen), cells, scores[chosen].tolist(), strict=True)
    return [
        Member(id=id, title=title, columns=columns, score=round(score, 4))
        for id, title, columns, score in listed
    ]
