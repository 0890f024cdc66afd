"""Duplicate groups, doubtful pairs and a person's decisions on them."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import numpy as np
from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from simcluster import options
from simcluster.index import Index
from simcluster.service import schemas
from simcluster.service.routes.shared import Reader, Writer, members_of
from simcluster.service.served import Served
from simcluster.text.differences import mark_differences

if TYPE_CHECKING:
    from simcluster.jobs.duplicates import Duplicates
    from simcluster.jobs.pairs import Pair, Pairs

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
    scratch = TemporaryDirectory()
    path = Path(scratch.name) / "cleaned.csv"
    await served.job(lambda: cleaned.write(path))
    return FileResponse(path, filename=path.name, background=BackgroundTask(scratch.cleanup))


def _doubtful(index: Index, how: schemas.Grouping) -> tuple[Index, float, Pairs, list[frozenset[str]]]:
    """Found without the decisions, so that giving a verdict does not start the search anew."""
    found = index.dedupe(offers=how.offers, source=how.source)
    pairs, ids = found.doubtful(), found.rows.ids
    named = zip(ids.take(pairs.left), ids.take(pairs.right), strict=True)
    return index, found.threshold, pairs, list(map(frozenset, named))


def _for_review(index: Index, pair: Pair, threshold: float) -> schemas.DoubtfulPair:
    def side(id: str, title: str, other: str) -> schemas.Side:
        columns = dict(index.get(id).columns)
        return schemas.Side(id=id, title=title, pieces=mark_differences(title, other), columns=columns)

    return schemas.DoubtfulPair(
        left=side(pair.left_id, pair.left_title, pair.right_title),
        right=side(pair.right_id, pair.right_title, pair.left_title),
        score=pair.score or 0,
        threshold=threshold,
        relation=pair.relation,
        reason=pair.reason,
    )


@router.get("/review")
async def list_doubtful(served: Reader, asked: Asked) -> schemas.Page[schemas.DoubtfulPair]:
    """The pairs that nobody has decided, least certain first."""

    def page() -> schemas.Page[schemas.DoubtfulPair]:
        index, threshold, pairs, ids = served.kept(
            "doubtful", (asked.offers, asked.source), partial(_doubtful, how=asked)
        )
        decided = {frozenset(verdict[:2]) for verdict in served.folder.snapshot().sort_decisions()[0]}
        undecided = np.flatnonzero([pair not in decided for pair in ids])
        results = [_for_review(index, pair, threshold) for pair in pairs[undecided[asked.span]]]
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
