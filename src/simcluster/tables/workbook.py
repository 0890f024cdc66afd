"""Excel workbooks."""

import io
import logging
import re
import zipfile
import zlib
from collections.abc import Collection
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from simcluster.errors import InputError
from simcluster.tables import limits, names
from simcluster.tables.layout import SAMPLE_ROWS, assemble, find_layout
from simcluster.tables.typed import cell_text

log = logging.getLogger("simcluster")

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')


def read_workbook(data: bytes, name: str, asked: str | None, expected: Collection[str]) -> pa.Table:
    """The sheet asked for, or the first visible sheet with a well-known header, or else the longest."""
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{name} is not a readable workbook ({error}). Save it again as .xlsx, without a password."
        ) from error
    samples = {
        title: [list(map(_shown, row)) for row in sheet.to_python(nrows=SAMPLE_ROWS)]
        for title, sheet in sheets.items()
        if sheet.height
    }
    if not samples:
        return pa.Table.from_arrays([])
    layouts = {title: find_layout(rows, expected) for title, rows in samples.items()}
    with_header = [title for title in samples if layouts[title].known_names and len(samples[title]) > 1]
    title = with_header[0] if with_header else max(samples, key=lambda title: sheets[title].height)
    if asked is not None:
        if asked not in samples:
            raise InputError(f"{name} has no sheet {asked!r}. Its sheets are: {names.listed(list(samples))}.")
        title = asked
    elif len(samples) > 1:
        log.info("Reading the sheet %r of %s, and not its other %d.", title, name, len(samples) - 1)
    body = sheets[title].to_python()[layouts[title].body :]
    columns = [[_shown(row[at]) for row in body] for at in range(len(samples[title][0]))]
    return assemble(samples[title], layouts[title], columns, name)


def _shown(value: Any) -> str:
    """Excel shows 15 digits, so that 0.1 + 0.2 reads 0.3."""
    return cell_text(float(f"{value:.15g}") if isinstance(value, float) and value % 1 else value)


def _check_unpacked_size(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_size(sum(part.file_size for part in archive.infolist()), name, len(data))
        for part in archive.namelist():
            # A sheet is held as a full grid, 32 bytes a cell, so one far-off cell can fill the memory.
            if "worksheets/" in part and (last := _LAST_CELL.search(archive.open(part).read(4096))):
                width = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1]))
                corner = (last[1] + last[2]).decode()
                limits.check_size(32 * width * int(last[2]), f"{name}, with cells as far as {corner},")
