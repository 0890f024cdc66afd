"""Duplicate groups, the choices that shape them, and the cleaned catalogue."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from simcluster.arrays import Array
from simcluster.jobs.duplicates import Duplicates
from simcluster.jobs.result import Result
from simcluster.matching.graph import first_of_each
from simcluster.service import limits, schemas
from simcluster.service.routes.shared import Abandonable, PathId, Reader, Writer, members_of
from simcluster.service.served import Served
from simcluster.service.workbench import choices, shortlist
from simcluster.service.workbench.groups import Groups, Order
from simcluster.tables.write import write_table
from simcluster.text.differences import mark_differences

router = APIRouter(tags=["Duplicates"], route_class=Abandonable)

Suffix = Literal["csv", "xlsx"]
_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_FILE: dict[int | str, dict[str, object]] = {200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}}
_NEARBY_HITS = 60


class Grouping(BaseModel):
    """Without either, the index's own way of grouping is used."""

    offers: bool | None = Field(None, description="Group as offers from many shops, for this request")
    source: schemas.Text | None = Field(None, description="The shop's column, for this request")

    @property
    def way(self) -> choices.Way | None:
        return choices.Way.asked_for(self.offers, self.source)


class OneGroup(Grouping):
    members: int = Field(limits.PAGE_SIZE, ge=1, le=limits.MAX_MEMBERS, description="The most to list")


class GroupFilter(Grouping, schemas.Filter):
    sort: Order = "oldest"
    members: int = Field(limits.PAGE_SIZE, ge=1, le=limits.PAGE_SIZE, description="The most to list of each")
    singles: bool = Field(False, description="Also list the rows that have no duplicate, last")
    near: schemas.Id | None = Field(None, description="List the other groups that are most like this item")


class Download(Grouping):
    original_columns: bool = Field(False, description="Leave out the columns that dedupe adds")


class Seen(schemas.Body):
    title: str = Field(description="As the person saw it")


class GroupMember(schemas.Member):
    pieces: list[tuple[str, bool]] = Field(description="The title in pieces, true where the kept one differs")


class Group(BaseModel):
    group_id: str
    size: int
    lowest_score: float
    confirmed: bool = Field(description="Verdicts tie all its rows together")
    chosen: bool = Field(description="A person chose the row to keep")
    verdicts: int = Field(description="How many name one of its rows")
    members: list[GroupMember] = Field(description="The row to keep, those that `q` finds, the least certain")


class GroupPage(schemas.Page[Group]):
    settled: bool = Field(description="False while a refit that may change other groups is still to come")
    version: str = Field(description="Changes whenever a group does")


def _marked(members: list[schemas.Member]) -> list[GroupMember]:
    """The kept row is marked against the row after it."""
    others = [*members[1:2], *members[:1] * len(members)]
    return [
        GroupMember(**dict(member), pieces=mark_differences(member.title, other.title))
        for member, other in zip(members, others, strict=False)
    ]


def describe_groups(groups: Groups, leaders: Array, most: int, first: Array | None = None) -> list[Group]:
    ends = groups.group[np.array([each[:2] for each in groups.verdicts], int).reshape(-1, 2)]
    return [
        Group(
            group_id=id,
            size=len(rows),
            lowest_score=round(float(groups.scores[rows].min()), 4),
            confirmed=len(rows) > 1 and groups.certainty[leader] > 1,
            chosen=groups.chosen[rows[0]] > 0,
            verdicts=(ends == leader).any(axis=1).sum(),
            members=_marked(members_of(groups.rows, rows[:most], groups.scores)),
        )
        for id, leader, rows in zip(
            groups.rows.ids.take(leaders), leaders, groups.members(leaders, first), strict=True
        )
    ]


def _select(served: Served, groups: Groups, asked: GroupFilter) -> tuple[Array, Array | None]:
    """The groups to list, in order, and which rows the filter found."""
    items, found = groups.snapshot.items, None
    least = 1 if asked.singles else 2
    if asked.q.strip():
        found = served.finder(items).holding(asked.q)
        named = list(shortlist.rows_with_ids(items, [asked.q, asked.q.strip()]).values())
        leaders = np.append(groups.group[named], groups.in_order(np.unique(groups.group[found]), asked.sort))
        found[named] = True
    elif asked.near:
        title = items.title(asked.near)
        leaders = groups.group[shortlist.rows_near(served.index, items, [title], _NEARBY_HITS, offers=True)]
    else:
        leaders = groups.in_order(np.flatnonzero(groups.sizes >= least), asked.sort)
    leaders = leaders[np.sort(first_of_each(leaders))]
    if asked.near:
        leaders = leaders[leaders != groups.group[groups.row_of(asked.near)]]
    return leaders[groups.sizes[leaders] >= least], found


@router.get("/groups")
async def list_groups(served: Reader, asked: Annotated[GroupFilter, Query()]) -> GroupPage:
    """The groups of two or more duplicates. Decisions are followed. The group of the id `q` comes first."""
    groups = await served.groups(asked.way)

    def page() -> GroupPage:
        leaders, found = _select(served, groups, asked)
        results = describe_groups(groups, leaders[asked.span], asked.members, found)
        return GroupPage(total=len(leaders), results=results, settled=groups.settled, version=groups.version)

    return await served.quick(page)


@router.get("/groups/{id:id}")
async def get_group(served: Reader, id: PathId, asked: Annotated[OneGroup, Query()]) -> Group:
    """The group that holds an item, even if the item is alone in it."""
    groups = await served.groups(asked.way)

    def describe() -> Group:
        row = groups.row_of(id)
        return describe_groups(
            groups, groups.group[[row]], asked.members, np.arange(len(groups.group)) == row
        )[0]

    return await served.quick(describe)


@router.put("/grouping", status_code=204)
def set_grouping(served: Writer, way: schemas.Way) -> None:
    """Set the index's way of grouping, for everyone."""
    served.folder.write(lambda snapshot: choices.store_way(snapshot, choices.Way(way.offers, way.source)))


@router.put("/kept/{id:id}", status_code=204)
def keep(served: Writer, id: PathId, seen: Seen) -> None:
    """Keep this row of its group. Among several such rows of one group, the latest choice stands."""
    served.folder.write(lambda snapshot: choices.choose_to_keep(snapshot, id, seen.title))


@router.delete("/kept/{id:id}", status_code=204)
def unkeep(served: Writer, id: PathId) -> None:
    """Take back the choice of this row."""
    served.folder.write(lambda snapshot: choices.forget_choice(snapshot, id))


def _duplicates(groups: Groups) -> Duplicates:
    return groups.fit.found.keeping(np.unique(groups.kept[groups.chosen > 0]))


def _file(result: Result, name: str, suffix: Suffix) -> Response:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"{name}.{suffix}")
        write_table(result.columns(), path, for_excel=True, style=result.style)
        headers = {"content-disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES[suffix], headers=headers)


@router.get("/cleaned.{suffix}", response_class=Response, responses=_FILE)
async def download_cleaned(served: Reader, suffix: Suffix, asked: Annotated[Download, Query()]) -> Response:
    """The catalogue with one row for each group. It waits for a refit that has seen every change."""
    groups = await served.groups(asked.way, settled=True)
    return await served.batch(
        lambda: _file(
            _duplicates(groups).keep_one(original_columns=asked.original_columns), "cleaned", suffix
        )
    )


@router.get("/dropped.{suffix}", response_class=Response, responses=_FILE)
async def download_dropped(served: Reader, suffix: Suffix, asked: Annotated[Grouping, Query()]) -> Response:
    """Each row that the cleaned catalogue drops, with the row that is kept in its place."""
    groups = await served.groups(asked.way, settled=True)
    return await served.batch(lambda: _file(_duplicates(groups).id_map(), "dropped", suffix))
