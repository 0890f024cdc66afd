"""What several routes need."""

from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from starlette.convertors import PathConvertor, register_url_convertor

from simcluster import options
from simcluster.arrays import Array
from simcluster.service.schemas import Member
from simcluster.service.served import Served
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
PathId = Annotated[str, Path(max_length=options.MAX_SERVED_CHARACTERS, description="May hold slashes")]


def members_of(rows: Rows, chosen: Array, scores: Array) -> list[Member]:
    listed = zip(rows.ids.take(chosen), rows.titles.take(chosen), scores[chosen].tolist(), strict=True)
    return [Member(id=id, title=title, score=round(score, 4)) for id, title, score in listed]
