"""People's verdicts on pairs of items."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, StrictBool

from simcluster.service import limits, schemas
from simcluster.service.routes.shared import Reader, Writer
from simcluster.service.workbench import verdicts
from simcluster.service.workbench.finding import Finder
from simcluster.store import records

router = APIRouter(tags=["Verdicts"])


class Decision(schemas.Body):
    left_id: schemas.Id
    right_id: schemas.Id
    same: StrictBool


class SeenDecision(Decision):
    left_title: str = Field(description="As the person saw it")
    right_title: str


class Revision(schemas.Body):
    give: list[SeenDecision] = Field([], max_length=limits.MAX_MEMBERS, fail_fast=True)
    withdraw: list[SeenDecision] = Field([], max_length=limits.MAX_MEMBERS, fail_fast=True)


class Revised(BaseModel):
    undo: Revision = Field(description="Post this to take the change back")


class Refusal(schemas.Problem):
    blocking: list[SeenDecision] = Field([], description="Withdrawing all these would clear the way")
    involved: list[SeenDecision] = Field([], description="The other verdicts in the contradiction")


class DecisionFilter(schemas.Filter):
    state: Literal["all", "same", "different", "stale"] = "all"
    sort: Literal["oldest", "newest"] = "oldest"
    group: schemas.Id | None = Field(None, description="Only those that name a row of this item's group")


class KeptDecision(BaseModel):
    left_id: str
    right_id: str
    left_title: str
    right_title: str
    same: bool
    stale: bool = Field(description="Not applied, because an item has changed or is gone")
    left_title_now: str | None = Field(description="Null if the item is gone")
    right_title_now: str | None


@router.get("/decisions")
async def list_decisions(
    served: Reader, asked: Annotated[DecisionFilter, Query()]
) -> schemas.Page[KeptDecision]:
    """The kept verdicts, with the titles that they were given on."""
    groups = await served.groups() if asked.group else None

    def page() -> schemas.Page[KeptDecision]:
        snapshot = served.folder.snapshot()
        stale, listed = set(snapshot.stale), list(snapshot.decisions.values())
        states = {each: "stale" if each in stale else "same" if each.same else "different" for each in listed}
        listed = [each for each in listed if asked.state in ("all", states[each])]
        if groups and asked.group:
            members = set(groups.rows.ids.take(groups.members(groups.group[[groups.row_of(asked.group)]])[0]))
            listed = [each for each in listed if not members.isdisjoint(each.pair)]
        if q := asked.q.strip():
            found = Finder([f"{each.left_title} {each.right_title}" for each in listed]).holding(q)
            listed = [each for each, holds in zip(listed, found, strict=True) if holds or q in each.pair]
        shown = (listed[::-1] if asked.sort == "newest" else listed)[asked.span]
        titles = snapshot.items.titles([id for each in shown for id in each.pair])
        results = [
            KeptDecision(**each._asdict(), stale=each in stale, left_title_now=left, right_title_now=right)
            for each, left, right in zip(shown, titles[::2], titles[1::2], strict=True)
        ]
        return schemas.Page(total=len(listed), results=results)

    return await served.quick(page)


@router.post("/decisions", status_code=204)
def decide(served: Writer, decision: Decision) -> None:
    """Keep a verdict on two items, in place of any earlier one. One that contradicts others is refused."""
    served.index.decide([(decision.left_id, decision.right_id, decision.same)])


@router.delete("/decisions", status_code=204)
def undecide(served: Writer, left_id: schemas.Id, right_id: schemas.Id) -> None:
    """Take back the verdict on two items."""
    served.index.undecide(left_id, right_id)


@router.patch("/decisions", response_model=Revised, responses={409: {"model": Refusal}})
def revise(served: Writer, revision: Revision) -> JSONResponse:
    """Withdraw and give verdicts, all or none. It never replaces a verdict that it does not name, and it is
    refused if an item or a verdict is no longer what the person saw.
    """
    give, withdraw = (
        [records.Decision(**dict(each)) for each in part] for part in (revision.give, revision.withdraw)
    )
    try:
        undo = served.folder.write(
            lambda snapshot: verdicts.revise(snapshot, verdicts.Revision(give, withdraw))
        )
    except verdicts.ContradictionError as error:
        return JSONResponse(
            {"detail": str(error)} | _listed(blocking=error.blocking, involved=error.involved), 409
        )
    return JSONResponse({"undo": _listed(give=undo.give, withdraw=undo.withdraw)})


def _listed(**parts: Sequence[records.Decision]) -> dict[str, object]:
    return {name: [each._asdict() for each in part] for name, part in parts.items()}
