"""The doubtful pairs, and how far the review has come."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from simcluster.service import limits, schemas
from simcluster.service.routes.groups import Group, Grouping, describe_groups
from simcluster.service.routes.shared import Abandonable, Reader, members_of
from simcluster.service.workbench.groups import Groups
from simcluster.service.workbench.questions import Questions, open_questions
from simcluster.text.differences import mark_differences

router = APIRouter(tags=["Review"], route_class=Abandonable)

_SHOWN_MEMBERS = 6

IdPair = tuple[schemas.Id, schemas.Id]


class ReviewPaging(Grouping, schemas.Paging):
    pass


class Reviewer(schemas.Body):
    reviewer: str = Field(max_length=100, description="Any name that no other reviewer uses")
    skipped: list[IdPair] = Field([], max_length=limits.MAX_MEMBERS, description="Pairs not to ask again")
    hold: IdPair | None = Field(None, description="The pair that the reviewer is looking at")


class Side(schemas.StoredItem):
    pieces: list[tuple[str, bool]] = Field(description="The title in pieces, true where the other differs")


class DoubtfulPair(BaseModel):
    left: Side
    right: Side
    score: float
    threshold: float
    relation: str = Field(description="`same` if the two are in one group now")
    reason: str


class Turn(BaseModel):
    pair: DoubtfulPair | None
    groups: list[Group] = Field(description="The pair's group, or its two groups")
    open: int = Field(description="Doubtful pairs that nobody has decided")
    skipped: int = Field(description="Those of them that this reviewer has skipped")
    with_others: int = Field(description="Those that wait for another reviewer's answer")


class Progress(BaseModel):
    grouping: schemas.Way
    settled: bool = Field(description="False while a refit is still to come")
    version: str = Field(description="Changes whenever a group does")
    rows: int
    groups: int
    kept_rows: int
    same: int
    different: int
    stale: int = Field(description="Verdicts that are not applied. `GET /decisions?state=stale` lists them")
    merges_made: int | None = Field(description="By the verdicts and what they taught; null until known")
    merges_undone: int | None
    wrong_merges: float = Field(description="An estimate of how many are left")
    misses: float = Field(description="An estimate of how many are left")
    notes: list[str]


def _describe(groups: Groups, asked: Questions) -> list[DoubtfulPair]:
    def side(member: schemas.Member, other: schemas.Member) -> Side:
        pieces = mark_differences(member.title, other.title)
        return Side(id=member.id, title=member.title, columns=member.columns, pieces=pieces)

    lefts, rights = (members_of(groups.rows, rows, groups.scores) for rows in (asked.left, asked.right))
    together = groups.group[asked.left] == groups.group[asked.right]
    return [
        DoubtfulPair(
            left=side(left, right),
            right=side(right, left),
            score=pair.score or 0,
            threshold=groups.fit.found.threshold,
            relation="same" if merged else "similar" if pair.relation == "same" else pair.relation,
            reason=pair.reason,
        )
        for pair, left, right, merged in zip(
            groups.fit.doubtful[asked.places], lefts, rights, together, strict=True
        )
    ]


@router.get("/review")
async def list_doubtful(
    served: Reader, asked: Annotated[ReviewPaging, Query()]
) -> schemas.Page[DoubtfulPair]:
    """The pairs that nobody has decided, the most useful first."""
    groups = await served.groups(asked.way)
    if not groups.has_all_items:  # only a refit finds the doubtful pairs of new items
        groups = await served.groups(asked.way, settled=True)

    def page() -> schemas.Page[DoubtfulPair]:
        questions = open_questions(groups)
        return schemas.Page(
            total=len(questions.places), results=_describe(groups, questions.take(asked.span))
        )

    return await served.quick(page)


@router.post("/review/next")
async def next_doubtful(served: Reader, asked: Reviewer) -> Turn:
    """The most useful pair that no other reviewer has. It is this reviewer's for three minutes."""

    def turn(groups: Groups) -> Turn:
        question, open, skipped, with_others = served.reviewers.next(
            groups, asked.reviewer, asked.skipped, asked.hold
        )
        rows = np.append(question.left, question.right)
        leaders = np.array(list(dict.fromkeys(groups.group[rows].tolist())), int)
        return Turn(
            pair=next(iter(_describe(groups, question)), None),
            groups=describe_groups(
                groups, leaders, _SHOWN_MEMBERS, np.isin(np.arange(len(groups.group)), rows)
            ),
            open=open,
            skipped=skipped,
            with_others=with_others,
        )

    groups = await served.groups()
    found = await served.quick(lambda: turn(groups))
    if found.open or groups.settled:
        return found
    settled = await served.groups(settled=True)  # a refit may have new doubts
    return await served.quick(lambda: turn(settled))


@router.get("/progress")
async def progress(served: Reader) -> Progress:
    """How many rows the cleaned catalogue has, and what the verdicts have changed."""
    groups = await served.groups()

    def count() -> Progress:
        effect, found = served.grouper(groups.way).effect(groups), groups.fit.found
        same = sum(verdict[2] for verdict in groups.verdicts)
        return Progress(
            grouping=schemas.Way(**groups.way._asdict()),
            settled=groups.settled and effect is not None,
            version=groups.version,
            rows=len(groups.group),
            groups=(groups.sizes > 1).sum(),
            kept_rows=groups.kept_rows,
            same=same,
            different=len(groups.verdicts) - same,
            stale=len(groups.snapshot.stale),
            merges_made=effect.merges_made if effect else None,
            merges_undone=effect.merges_undone if effect else None,
            wrong_merges=found.remaining.wrong_merges,
            misses=found.remaining.misses,
            notes=found.notes,
        )

    return await served.quick(count)
