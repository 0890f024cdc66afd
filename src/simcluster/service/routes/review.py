"""Duplicate groups, doubtful pairs and a person's decisions on them."""

from __future__ import annotations

import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Annotated

import numpy as np
from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from simcluster import options
from simcluster.service import schemas
from simcluster.service.routes.shared import Reader, Writer, members_of
from simcluster.service.served import Served
from simcluster.store.records import Item
from simcluster.text.differences import mark_differences

if TYPE_CHECKING:
    from simcluster.jobs.dedupe import Duplicates

router = APIRouter(tags=["Duplicates"])

Asked = Annotated[schemas.GroupPaging, Query()]


def _groups(served: Served, how: schemas.Grouping) -> Duplicates:
    verdicts = tuple(served.folder.snapshot().sort_decisions()[0])
    return served.kept(
        "groups",
        (how.offers, how.source, verdicts),
        lambda index: index.dedupe(offers=how.offers, source=how.source, decisions=verdicts),
    )


@router.get("/groups")
async def list_groups(served: Reader, asked: Asked) -> schemas.Page[schemas.Group]:
    """The groups of two or more duplicates, oldest first. Decisions are followed."""

    def page() -> schemas.Page[schemas.Group]:
        found = _groups(served, asked)
        leaders = np.unique(found.group[found.group_size > 1])
        shown = leaders[asked.span]
        rows = np.flatnonzero(np.isin(found.group, shown))
        rows = rows[np.lexsort((~found.is_representative[rows], found.group[rows]))]
        groups = np.split(rows, np.searchsorted(found.group[rows], shown))[1:]
        results = [
            schemas.Group(
                group_id=id,
                size=len(group),
                members=members_of(found.rows, group[: options.PAGE_SIZE], found.score),
            )
            for id, group in zip(found.rows.ids.take(shown), groups, strict=True)
        ]
        return schemas.Page(total=len(leaders), results=results)

    return await served.job(page)


@router.get("/cleaned.csv", response_class=FileResponse, responses={200: {"content": {"text/csv": {}}}})
async def download_cleaned(served: Reader, asked: Annotated[schemas.Grouping, Query()]) -> FileResponse:
    """The catalogue with one row for each group. Decisions are followed."""
    cleaned = await served.job(lambda: _groups(served, asked).keep_one())
    path = Path(mkdtemp()) / "cleaned.csv"
    await served.job(lambda: cleaned.write(path))
    return FileResponse(path, filename=path.name, background=BackgroundTask(shutil.rmtree, path.parent))


def _side(item: Item, other: Item) -> schemas.Side:
    title = item.title or ""
    pieces = mark_differences(title, other.title or "")
    return schemas.Side(id=item.id, title=title, pieces=pieces, columns=dict(item.columns))


@router.get("/review")
async def list_doubtful(served: Reader, asked: Asked) -> schemas.Page[schemas.DoubtfulPair]:
    """The pairs that nobody has decided, least certain first."""

    def page() -> schemas.Page[schemas.DoubtfulPair]:
        # Found without the decisions, so that giving a verdict does not start the search anew.
        index, pairs = served.kept(
            "doubtful",
            (asked.offers, asked.source),
            lambda index: (index, list(index.dedupe(offers=asked.offers, source=asked.source).doubtful())),
        )
        decided = {frozenset(verdict[:2]) for verdict in served.folder.snapshot().sort_decisions()[0]}
        undecided = [pair for pair in pairs if frozenset((pair.left_id, pair.right_id)) not in decided]
        results = []
        for pair in undecided[asked.span]:
            left, right = index.get(pair.left_id), index.get(pair.right_id)
            results.append(
                schemas.DoubtfulPair(
                    left=_side(left, right),
                    right=_side(right, left),
                    score=pair.score,
                    relation=pair.relation,
                    reason=pair.reason,
                )
            )
        return schemas.Page(total=len(undecided), results=results)

    return await served.job(page)


@router.get("/decisions")
def list_decisions(
    served: Reader, asked: Annotated[schemas.Paging, Query()]
) -> schemas.Page[schemas.KeptDecision]:
    snapshot = served.folder.snapshot()
    stale, decisions = set(snapshot.sort_decisions()[1]), list(snapshot.decisions.values())
    results = [schemas.KeptDecision(**each._asdict(), stale=each in stale) for each in decisions[asked.span]]
    return schemas.Page(total=len(decisions), results=results)


@router.post("/decisions", status_code=204)
def decide(served: Writer, decision: schemas.Decision) -> None:
    """Keep a verdict on two items, in place of any earlier one. One that contradicts others is refused."""
    served.index.decide([(decision.left_id, decision.right_id, decision.same)])


@router.delete("/decisions", status_code=204)
def undecide(served: Writer, left_id: schemas.Id, right_id: schemas.Id) -> None:
    """Take back the verdict on two items."""
    served.index.undecide(left_id, right_id)
