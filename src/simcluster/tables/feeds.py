"""XML: RSS and Atom feeds, and any other list of like elements."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

import pyarrow as pa

from simcluster.errors import InputError
from simcluster.tables import typed
from simcluster.tables.records import find_records


def read_xml(text: str, name: str, asked: str | None, expected: Collection[str]) -> pa.Table:
    body = text.lstrip()
    try:
        _refuse_entities(body, name)
        root = ElementTree.fromstring(body)
        document = _value(root)
        if not isinstance(document, dict):
            raise InputError(
                f"{name} is XML without a list of products. Export a product feed or a CSV file."
            )
        records = find_records([document], name, asked, expected)
        return typed.from_records(
            [dict(_flat(row)) if isinstance(row, dict) else row for row in records], name
        )
    except ElementTree.ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(body))
        raise InputError(
            f"Line {line:,} of {name} is not valid XML: {expat.ErrorString(error.code)}. "
            "Mend that line or export the file again."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} nests XML elements too deeply. Export one flat element a row.") from error


def _refuse_entities(text: str, name: str) -> None:
    """An entity can stand for a huge text or for another file. All are declared before the first element."""

    def refuse(entity: str, *_: object) -> None:
        raise InputError(f"{name} declares the XML entity {entity!r}, which is not read. Export it without.")

    def stop(*_: object) -> None:
        raise StopIteration

    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.StartElementHandler = refuse, stop
    with suppress(StopIteration, expat.ExpatError):  # the full reading reports faults
        parser.Parse(text, True)


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _value(element: ElementTree.Element) -> Any:
    """An element as JSON would hold it: a text, or an object in which a repeated child is a list."""
    fields: dict[str, Any] = {_local(key): value for key, value in element.items()}
    if _is_text(element):
        text = "".join(element.itertext()).strip()
        return fields | {"": text} if fields and text else fields or text
    children: dict[tuple[str, str], list[Any]] = {}
    for child in element:
        label = child.get("name") if _is_named_field(child) else None
        value = _value(child)
        if label:
            value = {key: cell for key, cell in value.items() if key != "name"}
            value = value[""] if list(value) == [""] else value
        children.setdefault((child.tag, label or _local(child.tag)), []).append(value)
    for (_, key), values in children.items():
        while key in fields:  # <g:id> beside Atom's own <id>
            key += "_2"
        fields[key] = values if len(values) > 1 else values[0]
    return fields


def _is_text(element: ElementTree.Element) -> bool:
    """Whether it holds only text, which may have markup, as in <title>Oak <b>Board</b></title>."""
    return not len(element) or bool((element.text or "").strip()) or bool((element[0].tail or "").strip())


def _is_named_field(element: ElementTree.Element) -> bool:
    """As in <param name="Colour">Red</param>."""
    return not len(element) and bool((element.text or "").strip()) and "id" not in element.attrib


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        column = "_".join(filter(None, [prefix, key])) or "text"
        if isinstance(value, dict):
            yield from _flat(value, column)
        else:
            yield column, value
