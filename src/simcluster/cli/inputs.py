"""From a CATALOG argument and its options to an `Index`."""

import re
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from simcluster.cli.messages import log
from simcluster.cli.process import choose_allocator_for
from simcluster.cli.shared import Building, Reading, RightTable
from simcluster.errors import InputError
from simcluster.options import (
    NO_COLUMN,
    Baseline,
    Cleaning,
    Droppable,
    Method,
    RolePairs,
    check_choice,
    role_pairs,
    spell,
)

if TYPE_CHECKING:
    from simcluster.index import Index


def is_index(path: Path) -> bool:
    from simcluster.store import manifest

    return manifest.is_index(path) or (path.suffix == ".simidx" and not path.is_file())


def open_index(path: Path, **choices: Any) -> "Index":
    from simcluster.index import Index

    if path.is_file():
        raise InputError(f"{path} is a file, and this needs an index. Run: simcluster build-index {path}")
    return Index.open(path, **choices)


def open_catalog(path: Path, reading: Reading, building: Building) -> "Index":
    """Open an index, which must agree with every option that was given, or index a table in memory."""
    if not is_index(path):
        choose_allocator_for(path)
        return index_table(path, reading, building)
    asked = _given(building)
    # These two change nothing that is stored, so they may differ from run to run.
    index = open_index(path, roles=asked.pop("roles", None), titles_only=asked.pop("titles_only", None))
    _check_columns(index, path, reading)
    built = index.settings.flattened()
    if building.brands and built["brands"] and not Path(building.brands).is_file():
        del asked["brands"]  # the column has changed with every row that was added
    for name, value in asked.items():
        if not _agrees(name, value, built[name]):
            raise _contradiction(path, name, value, built[name])
    return index


def open_right(path: Path, reading: Reading, own: RightTable) -> dict[str, Any]:
    """The arguments that give `match` or `score` its right table."""
    reading = replace(
        reading,
        text=own.right_text or reading.text,
        id=own.right_id or reading.id,
        sheet=own.right_sheet or reading.sheet,
    )
    right = open_catalog(path, reading, Building()) if is_index(path) else path
    return {"right": right, "right_roles": parse_roles("--right-role", own.right_role), **vars(reading)}


def warn_of_unused(building: Building, method: Method) -> None:
    given = [field.name for field in fields(Baseline) if getattr(building, field.name) is not None]
    if given and method != "tfidf":
        log.warning("--%s has no effect without --method tfidf.", given[0].replace("_", "-"))
    if building.roles and (building.titles_only or method != "hybrid"):
        log.warning("--role has no effect here, where only the titles are read.")


def index_table(source: Any, reading: Reading, building: Building) -> "Index":
    from simcluster.index import Index

    given = _given(building)
    if building.brands and not Path(building.brands).is_file():
        from simcluster.tables.read import read_rows

        source = read_rows(source, **vars(reading))
        given["brands"] = _distinct(source.column(building.brands))

    def take(kind: Any) -> Any:
        return kind(**{field.name: given.pop(field.name) for field in fields(kind) if field.name in given})

    cleaning, baseline = take(Cleaning), take(Baseline)
    return Index.build(source, **vars(reading), **given, cleaning=cleaning, baseline=baseline)


def _given(building: Building) -> dict[str, Any]:
    """The options that were given, as the library's settings hold them."""
    given = {name: value for name, value in vars(building).items() if value is not None}
    if building.roles:
        given["roles"] = parse_roles("--role", building.roles)
    if building.drop:
        kinds = [kind.strip() for kinds in building.drop for kind in kinds.split(",")]
        for kind in kinds:
            check_choice("--drop", kind, Droppable)
        given["drop"] = tuple(kind for kind in get_args(Droppable) if kind in kinds)
    if building.brands and Path(building.brands).is_file():
        from simcluster.tables.read import read_table

        given["brands"] = _distinct(read_table(building.brands, expected=["brand"]).column(0).to_pylist())
    if building.ngrams is not None:
        if not (lengths := re.fullmatch(r"(\d{1,2})(?:[-,: ](\d{1,2}))?", building.ngrams)):
            raise InputError(
                f"--ngrams takes a length or a range, such as 2 or 1-4, not {building.ngrams!r}."
            )
        given["ngrams"] = (int(lengths[1]), int(lengths[2] or lengths[1]))
    return given


def parse_roles(flag: str, given: list[str] | None) -> RolePairs:
    pairs = []
    for each in given or ():
        role, _, column = each.partition("=")
        if not column:
            raise InputError(f"{flag} takes ROLE=COLUMN, such as barcode=EAN, not {each!r}.")
        pairs.append((role.strip().lower(), column))
    return role_pairs(pairs)


def _distinct(brands: list[str]) -> tuple[str, ...]:
    return tuple(sorted({brand.strip() for brand in brands} - {""}))


def _agrees(name: str, asked: Any, built: Any) -> bool:
    if name == "vectors":
        return asked == built or Path(asked).resolve() == Path(built).resolve()
    return set(asked) == set(built) if name in ("drop", "brands") else asked == built


def _check_columns(index: "Index", path: Path, reading: Reading) -> None:
    from simcluster.tables.names import key

    if reading.text and list(map(key, reading.text)) != list(map(key, index.text_columns)):
        raise _contradiction(path, "text", tuple(reading.text), index.text_columns)
    if reading.id and key(reading.id) != key(index.id_column or NO_COLUMN):
        raise _contradiction(path, "id", reading.id, index.id_column or NO_COLUMN)


def _contradiction(path: Path, name: str, asked: Any, built: Any) -> InputError:
    return InputError(
        f"{path} was built with {spell(name, built)}, which {spell(name, asked)} contradicts. "
        "Leave the option out, or build the index again with it."
    )
