"""From a catalogue's tables to their evidence. A table without such columns loads none of it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from simcluster.arrays import Array, offsets_of
from simcluster.matching.evidence.base import Evidence
from simcluster.options import NO_COLUMN, RolePairs, Settings, overruled
from simcluster.tables import arrow, names
from simcluster.tables.families import families_of
from simcluster.tables.roles import Roles, find_roles, unused_attributes
from simcluster.tables.rows import Rows

if TYPE_CHECKING:
    from simcluster.catalogue import Catalogue


def column_evidence(
    catalogue: "Catalogue",
    tables: Sequence[Rows],
    *,
    offers: bool,
    variants: bool = False,
    reserved: Sequence[str | None] = (),
    right_roles: RolePairs = (),
) -> tuple[list[Evidence], list[str]]:
    """The evidence in the columns of one table or of two, and notes for the user.

    `catalogue` holds the titles of the `tables`, end to end. A `reserved` column gets no role unaided.
    """
    settings, reserved = catalogue.settings, [*catalogue.settings.reserved, *reserved]
    if settings.titles_only or not all(map(len, tables)):
        return [], []
    roles = [find_roles(tables[0], settings.roles, reserved, id_may_be_barcode=len(tables) > 1)]
    roles += [roles_beside(settings, rows, right_roles, reserved) for rows in tables[1:]]
    families = [families_of(rows) for rows in tables]
    if not any(each.columns for each in roles) and (len(tables) > 1 or families[0].parent.max() < 0):
        return [], []

    from simcluster.matching.evidence.columns.combined import ColumnEvidence, kinds_in
    from simcluster.matching.evidence.columns.sample import Sample
    from simcluster.matching.evidence.columns.sheet import Sheet

    starts = offsets_of(np.array([len(rows) for rows in tables]))
    sheet = Sheet(
        tables,
        roles,
        catalogue.corpus.reading,
        catalogue.distinct.of_row,
        np.concatenate([own.product + start for own, start in zip(families, starts, strict=False)]),
        np.concatenate(
            [np.where(own.parent < 0, -1, 2 * own.parent + at) for at, own in enumerate(families)]
        ),
        offers=offers,
        variants=variants,
    )
    kinds, sample = kinds_in(sheet), Sample(sheet, catalogue.corpus, catalogue.encoder)
    for kind in kinds:
        kind.calibrate(sample)
        sample.witnesses.append(kind.testify)
    notes = describe_roles(roles, ["left", "right"]) + [note for kind in kinds for note in kind.notes]
    return [ColumnEvidence(sheet, kinds)] if kinds else [], notes


def roles_beside(settings: Settings, rows: Rows, chosen: RolePairs, reserved: Sequence[str | None]) -> Roles:
    """The roles of a second table. It follows the first one's choices wherever it has the same columns."""
    shared = roles_within(settings.roles, rows)
    return find_roles(rows, overruled(shared, tuple(chosen)), reserved, id_may_be_barcode=True)


def roles_within(roles: RolePairs, rows: Rows) -> RolePairs:
    """Those of the roles that name a column of these rows, or that are switched off."""
    known = {NO_COLUMN, *map(names.key, rows.table.column_names)}
    return tuple((role, column) for role, column in roles if names.key(column) in known)


def describe_roles(roles: Sequence[Roles], sides: Sequence[str]) -> list[str]:
    listed = [each.describe() for each in roles]
    if not any(listed):
        return []
    if len(set(listed)) > 1:
        listed = [f"({side}) {text or 'none'}" for side, text in zip(sides, listed, strict=True)]
    return [
        f"Columns in use: {' '.join(dict.fromkeys(listed))}. Change one with --role, or add --titles-only."
    ]


def attribute_notes(
    catalogue: "Catalogue", group_of_row: Array, reserved: Sequence[str | None] = ()
) -> list[str]:
    """A note that names the columns without a role in which merged rows differ, if they may be attributes."""
    rows, settings = catalogue.rows, catalogue.settings
    if settings.titles_only:
        return []
    reserved = [*settings.reserved, *reserved]
    found = find_roles(rows, (), reserved).columns.values() if settings.roles else ()
    reserved += [column for columns in found for column in columns]  # the user has switched these off
    columns = unused_attributes(rows, find_roles(rows, settings.roles, reserved), reserved)
    merged = (np.bincount(group_of_row)[group_of_row] > 1).nonzero()[0] if columns else group_of_row[:0]
    differing = [
        name for name in columns if len(merged) and _differs(rows, name, merged, group_of_row[merged])
    ]
    if not differing:
        return []
    return [
        f"Some merged rows differ in {names.listed(differing)}. "
        f"If that tells products apart, add --role {f'option={differing[0]}'!r}."
    ]


def _differs(rows: Rows, column: str, merged: Array, groups: Array) -> bool:
    import pyarrow.compute as pc

    cells = pc.utf8_lower(
        pc.utf8_trim_whitespace(arrow.to_arrow(rows.table[column].take(arrow.to_arrow(merged))))
    )
    filled = ~arrow.is_blank(cells)
    values: Array = np.from_dlpack(cells.dictionary_encode().indices)[filled]
    some_value = np.zeros(groups.max() + 1, values.dtype)
    some_value[groups[filled]] = values
    return bool((some_value[groups[filled]] != values).any())
