"""Matching and classifying items that are not in the index. Nothing is stored."""

import numpy as np
from fastapi import APIRouter

from simcluster.errors import InputError
from simcluster.jobs.classify import classify
from simcluster.jobs.match import match
from simcluster.service import limits, schemas
from simcluster.service.routes.shared import Abandonable, Reader
from simcluster.service.workbench import shortlist
from simcluster.tables.arrow import table_of
from simcluster.tables.rows import Rows
from simcluster.tables.write import records_of

router = APIRouter(tags=["Match and classify"], route_class=Abandonable)

_CANDIDATES = 20  # for each item. The runners-up help to judge the best one.


def _as_rows(items: list[schemas.Incoming], ours: Rows) -> Rows:
    """An item without a title has one in the columns that the index's titles are made of."""
    ids = [item.id or str(place) for place, item in enumerate(items, 1)]
    titles = [
        item.title or " ".join(item.columns.get(name, "") for name in ours.text_columns).strip()
        for item in items
    ]
    named = dict.fromkeys(name for item in items for name in item.columns)
    others = [name for name in named if name not in ("id", "title")]
    if len(others) > limits.MAX_COLUMNS:
        raise InputError(f"The items have {len(others):,} columns. The limit is {limits.MAX_COLUMNS}.")
    cells = [[item.columns.get(name, "") for item in items] for name in others]
    return Rows.of(table_of(["id", "title", *others], [ids, titles, *cells]), ["title"], "id")


@router.post("/match")
async def match_items(served: Reader, asked: schemas.Match) -> schemas.Results:
    """Each item's product in the catalogue. The item is on the left, and `right_id` is null for no match."""

    def answer() -> schemas.Results:
        items = served.folder.snapshot().items
        left = _as_rows(asked.items, items.base.rows)
        near = shortlist.rows_near(
            served.index, items, left.titles.to_list(), _CANDIDATES, offers=not asked.strict
        )
        near = np.append(near, shortlist.rows_sharing_codes(items, left))
        right = items.whole.rows.take(shortlist.with_families(items, near))
        found = match(
            shortlist.read_like(items, left),
            right,
            strict=asked.strict,
            threshold=asked.threshold,
            right_roles=items.base.settings.roles,
            refit=False,
        )
        return schemas.Results(
            results=[row | {"right_id": row["right_id"] or None} for row in records_of(found.columns())]
        )

    return await served.batch(answer)


@router.post("/classify")
async def classify_items(served: Reader, asked: schemas.Classify) -> schemas.Results:
    """Put items into the catalogue's own categories. The first call for a column fits a classifier."""

    def answer() -> schemas.Results:
        base = served.folder.items.base
        label = asked.label or next(iter(served.index.roles.get("category", [])), None)
        if label is None:
            raise InputError('Name the column of categories, as in {"label": "aisle", "items": [...]}.')
        found = classify(served.folder.derived, _as_rows(asked.items, base.rows), label, base.settings)
        return schemas.Results(results=records_of(found.columns()))

    return await served.batch(answer)
