"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from typing import Any
from xml.etree import ElementTree

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from simcluster.errors import InputError
from simcluster.tables import limits
from simcluster.tables.choice import Candidate, choose
from simcluster.tables.layout import SAMPLE_ROWS, assemble, find_layout, is_totals
from simcluster.tables.typed import cell_text

_BYTES_PER_CELL = 32
_STATED_CORNER = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_CELL = rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>\s*'
_FILLED_CELL = re.compile(_CELL + rb"<(?:\w+:)?(?:v|is|f)\b")
_FORMULA_CELL = re.compile(
    _CELL + rb"<(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v\b[^>]*(?<!/)>([^<]*))?"
)


def read_workbook(data: bytes, name: str, asked: str | None, expected: Collection[str]) -> pa.Table:
    """The sheet that was asked for, or the visible one that plainly holds the products."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _check_grid_sizes(archive, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and (asked or sheet.visible == SheetVisibleEnum.Visible)
        }
        samples = {
            title: [list(map(_shown, row)) for row in sheet.to_python(nrows=SAMPLE_ROWS)]
            for title, sheet in sheets.items()
            if sheet.height
        }
        if not samples:
            return pa.Table.from_arrays([])
        layouts = {title: find_layout(rows, expected) for title, rows in samples.items()}
        candidates = [
            Candidate(
                title, samples[title][top] if has_header else (), sheets[title].height - top - has_header
            )
            for title, (top, has_header, _) in layouts.items()
        ]
        title = choose(candidates, "sheet", name, asked, expected).label
        uncalculated = list(_uncalculated(archive, title)) if archive else []
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise InputError(
            f"{name} is not a readable workbook ({error}). Save it again as .xlsx, without a password."
        ) from error
    layout, sheet = layouts[title], sheets[title]
    body = sheet.to_python()[layout.body :]
    columns = [[_shown(row[at]) for row in body] for at in range(len(samples[title][0]))]
    first_row, last_row = (sheet.start or (0, 0))[0] + layout.top + 1, (sheet.end or (0, 0))[0] + 1
    # A row of totals is skipped, so its sums are not needed.
    has_totals = bool(body) and is_totals([*(cells[-1] for cells in columns), "", "0"])
    totals_row = last_row if has_totals else None
    if needed := [f"{column}{row}" for column, row in uncalculated if first_row <= row != totals_row]:
        raise InputError(
            f"The cell {needed[0]} of the sheet {title!r} in {name} is a formula without a "
            "stored result. Open the workbook in a spreadsheet, let it calculate, and save it again."
        )
    return assemble(samples[title], layout, columns, name)


def _shown(value: Any) -> str:
    """Excel shows 15 digits, so that 0.1 + 0.2 reads 0.3."""
    return cell_text(float(f"{value:.15g}") if isinstance(value, float) and value % 1 else value)


def _check_grid_sizes(archive: zipfile.ZipFile, name: str) -> None:
    """A sheet is held as a full grid, so one far-off cell can fill the memory. Blank cells take no room."""
    for part in archive.namelist():
        if "worksheets/" not in part or not part.endswith(".xml"):
            continue
        stated = _STATED_CORNER.search(archive.open(part).read(4096))
        if stated and limits.fits(_grid_bytes(stated[1], int(stated[2]))):
            continue
        column, row = b"A", 1
        for cell in _FILLED_CELL.finditer(archive.read(part)):
            column, row = max(column, cell[1], key=_column_number), max(row, int(cell[2]))
        limits.check_size(_grid_bytes(column, row), f"{name}, with cells as far as {column.decode()}{row},")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _grid_bytes(column: bytes, row: int) -> int:
    return _BYTES_PER_CELL * _column_number(column) * row


def _uncalculated(archive: zipfile.ZipFile, title: str) -> Iterator[tuple[str, int]]:
    """The formulas of an .xlsx sheet that no spreadsheet has calculated yet, by column and row."""
    parts = archive.namelist()
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(parts):
        return
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{part}"))
        for part in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    entries = (sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == title)
    link_ids = {value for entry in entries for key, value in entry.items() if key.endswith("}id")}
    targets = tuple(link.get("Target", "").lstrip("/") for link in links if link.get("Id") in link_ids)
    xml = b"".join(archive.read(part) for part in parts if part.endswith(targets))
    formulas = list(_FORMULA_CELL.finditer(xml)) if b"</f>" in xml or b":f>" in xml else []
    # Some programs store 0 for every result, and ask the spreadsheet to calculate when it opens the file.
    asks = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    are_stand_ins = asks and all(cell[3] in (None, b"", b"0") for cell in formulas)
    for cell in formulas:
        is_empty_text = b't="str"' in cell[0] and not asks
        if (not cell[3] and not is_empty_text) or (are_stand_ins and cell[3]):
            yield cell[1].decode(), int(cell[2])
