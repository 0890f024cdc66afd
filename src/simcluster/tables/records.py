"""Finding the rows in nested data, as JSON and XML hold it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from simcluster.tables import headers, names
from simcluster.tables.choice import Candidate, choose, has_titles, label_points
from simcluster.tables.columns import Claim, claim_of

_TOP = "top"  # the label of the outermost list, or of the document itself as one row
_SAMPLE = 200
_MAX_DEPTH = 8


def find_records(values: list[Any], name: str, asked: str | None, expected: Collection[str]) -> list[Any]:
    """The rows among a file's outermost values: objects, or bare titles."""
    found = dict(_lists(values, ""))
    candidates = [Candidate(label, _header(records), len(records)) for label, records in found.items()]
    if len(values) == 1 and len(found) > 1 and not _is_one_product(candidates):
        del candidates[0]  # an envelope, whose "name" or "message" is no product's title
    listed = [each.label for each in candidates if each.size > 1 and label_points(each.label) > 0]
    candidates = [  # an object on the way to the rows, such as a feed's <channel>, is no table
        each
        for each in candidates
        if each.size > 1 or not any(label.startswith(f"{each.label}/") for label in listed)
    ]
    return found[choose(candidates, "list", name, asked if len(found) > 1 else None, expected).label]


def _is_one_product(candidates: list[Candidate]) -> bool:
    """Whether a document is one product, whose lists are its variants or images."""
    top, *inner = candidates
    claim = min(map(claim_of, top.header), default=Claim.NONE)
    is_sure = claim == Claim.TITLE or (has_titles(top.header) and bool(headers.id_columns(list(top.header))))

    def is_part(each: Candidate) -> bool:
        points = label_points(each.label)
        return points < 0 or (points == 0 and is_sure and not has_titles(each.header))

    return (is_sure or claim == Claim.NAME) and all(map(is_part, inner))


def _header(records: list[Any]) -> list[str]:
    """The keys of plain cells. A list of bare texts has none."""
    sample = (record for record in records[:_SAMPLE] if isinstance(record, dict))
    keys = (key for record in sample for key, cell in record.items() if not isinstance(cell, dict | list))
    return list(dict.fromkeys(keys))


def _lists(records: list[Any], label: str) -> Iterator[tuple[str, list[Any]]]:
    """These records and each list inside them, by label. Lists under one key in several records are one."""
    records = _unwrapped(records) if len(records) > 1 else records
    yield label or _TOP, records
    if label.count("/") >= _MAX_DEPTH:
        return
    sample = [record for record in records[:_SAMPLE] if isinstance(record, dict)]
    keys = dict.fromkeys(
        key for each in sample for key, cell in each.items() if isinstance(cell, dict | list)
    )
    if (
        label_points(label) > 0
        and has_titles(_header(records))
        and (len(records) > 1 or label_points(label) > 1)
    ):
        return
    if len(records) > 1 and has_titles(_header(records)):
        # What lies inside titled rows is their detail, unless each is a category with a list of products.
        keys = {key: None for key in keys if label_points(key) > 1 and all(key in each for each in sample)}
    for key in keys:
        cells = (record.get(key) for record in records if isinstance(record, dict))
        inner = list(chain.from_iterable(map(_as_records, cells)))
        if not inner and label_points(key) > 0 and not headers.id_columns(_header(records)):
            yield f"{label}/{key}".lstrip("/"), []
        elif inner and (isinstance(inner[0], dict) or (label_points(key) > 0 or headers.names_text(key))):
            found = _lists(inner, f"{label}/{key}".lstrip("/"))
            # A lone object without a title, such as "meta" or "data", only leads to the rows.
            yield from (each for each in found if _may_be_table(*each))


def _may_be_table(label: str, records: list[Any]) -> bool:
    if len(records) != 1 or not isinstance(records[0], dict):
        return True
    return has_titles(_header(records))


def _as_records(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return as_rows(value) or [value]
    return value if isinstance(value, list) else []


def as_rows(value: dict[str, Any]) -> list[Any] | None:
    """The rows of an object that is a whole table: by column, by id, or in one of pandas' forms."""
    cells = list(value.values())
    if isinstance(header := value.get("columns"), list) and isinstance(body := value.get("data"), list):
        is_split = all(isinstance(name, str) for name in header) and all(
            isinstance(row, list) for row in body
        )
        if is_split and all(len(row) == len(header) for row in body):
            return [dict(zip(names.distinct(header), row, strict=True)) for row in body]
    if len(cells) > 1 and all(_is_plain(cell, list) and len(cell) == len(cells[0]) for cell in cells):
        return [dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True)]
    if not cells or not all(isinstance(cell, dict) for cell in cells):
        return None
    inner_keys = dict.fromkeys(chain.from_iterable(cells))
    are_titled = len(cells) > 2 and all(has_titles(_header([cell])) for cell in cells[:_SAMPLE])
    if are_titled or not any(map(headers.is_known, list(value)[:_SAMPLE])):
        is_table = len(cells) > 1 or has_titles(_header(cells))
        return [{"id": key} | cell for key, cell in value.items()] if is_table else None
    if all(_is_plain(cell, dict) for cell in cells) and not any(
        map(headers.is_known, list(inner_keys)[:_SAMPLE])
    ):
        return [{column: cell.get(row) for column, cell in value.items()} for row in inner_keys]
    return None


def _is_plain(value: Any, kind: type[Any]) -> bool:
    """Whether this is a list or an object whose first value is no object."""
    values = value.values() if isinstance(value, dict) else value
    return isinstance(value, kind) and not isinstance(next(iter(values), None), dict)


def _unwrapped(records: list[Any]) -> list[Any]:
    """Rows that keep their cells one level down, as in {"id": 1, "fields": {"title": ...}}, made flat."""
    if not all(isinstance(record, dict) for record in records) or has_titles(_header(records)):
        return records
    inner: dict[str, list[Any]] = defaultdict(list)
    for record in records[:_SAMPLE]:
        for key, cell in record.items():
            if isinstance(cell, dict):
                inner[key].append(cell)
    holders = [key for key, cells in inner.items() if has_titles(_header(cells))]
    if not holders:
        return records
    holder = max(holders, key=lambda key: (label_points(key), len(_header(inner[key]))))
    return [_lifted(record, holder) for record in records]


def _lifted(record: dict[str, Any], holder: str) -> dict[str, Any]:
    if not isinstance(inner := record.get(holder), dict):
        return record
    outer = {key: cell for key, cell in record.items() if key != holder}
    return outer | {f"{holder}_{key}" if key in outer else key: cell for key, cell in inner.items()}
