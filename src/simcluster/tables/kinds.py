"""Telling what a file is from its first bytes, for those that are no table, and opening zip files."""

import io
import re
import zipfile
import zlib
from pathlib import PurePosixPath

from simcluster.errors import InputError
from simcluster.tables import limits, names

_UNPACK = "Unpack it, and give the table inside."
_EXPORT = "Export the products as CSV or .xlsx."
_RESAVE = "Open it in a spreadsheet, and save it as .xlsx or CSV."
_HTML = rb"(?is:(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body|meta|style|table)[\s>])"
_NO_TABLES = [
    (rb"(?s:.{257})ustar[\0 ]", "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
    (rb"Rar!\x1a", "a RAR archive", _UNPACK),
    (rb"BZh\d1AY", "packed with bzip2", _UNPACK),
    (rb"\xfd7zXZ", "packed with xz", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "packed with Zstandard", _UNPACK),
    (rb"\x1f\x8b", "packed with gzip twice", _UNPACK),
    (rb"%PDF-", "a PDF document", _EXPORT),
    (rb"\{\\rtf", "an RTF document", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF(?s:....)WEBP", "a picture", _EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb"\0\x01\0\0Standard (?:Jet|ACE)", "an Access database", _EXPORT),
    (
        rb"-- (?:MySQL|MariaDB|phpMyAdmin SQL) [dD]ump|--\r?\n-- PostgreSQL database dump",
        "an SQL dump",
        _EXPORT,
    ),
    (rb"ARROW1\0", "an Arrow (Feather) file", "Save it as Parquet."),
    (rb"\x80[\x04\x05]\x95", "a Python pickle", "Save it as Parquet."),
    (rb"\x93NUMPY", "a NumPy array", _EXPORT),
    (rb"MIME-Version:(?s:.*)multipart/related", "a web archive (MHTML)", _RESAVE),
    (rb"\s*<(?s:.*)<(?:\w+:)?Workbook\s[^>]*office:spreadsheet", "an Excel 2003 XML workbook", _RESAVE),
    (rb"\s*<(?s:.*)<office:document\s", "a flat OpenDocument file", _RESAVE),
    (
        rb"\s*" + _HTML,
        "an HTML page",
        "If it shows a table, open it in a spreadsheet and save it as .xlsx or CSV.",
    ),
]
_OFFICE_PARTS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "an Apple Numbers or Pages document",
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE_SUFFIX = re.compile(r"\.(?:csv|tsv|tab|json|jsonl|ndjson|xml|rss|atom|parquet|xls[xmb]?|ods)", re.I)


def refuse_other_kinds(data: bytes, name: str) -> None:
    for signature, kind, advice in _NO_TABLES:
        if re.match(signature, data[:2048]):
            raise InputError(f"{name} is {kind}, not a table. {advice}")


def unzip(data: bytes, name: str) -> tuple[bytes, str] | None:
    """The one table in a zip file, and its name. None for a workbook, which is a zip file too."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_size(sum(part.file_size for part in archive.infolist()), name, len(data))
            parts = archive.namelist()
            if kind := next((_OFFICE_PARTS[part] for part in parts if part in _OFFICE_PARTS), None):
                raise InputError(f"{name} is {kind}, not a table. {_EXPORT}")
            if _WORKBOOK_PARTS.intersection(parts):
                return None
            member = _only_table(parts, name)
            return archive.read(member), member
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{name} is not a readable workbook or zip file ({str(error)[:100]}). "
            "Save it again, without a password."
        ) from error


def _only_table(parts: list[str], name: str) -> str:
    files = [part for part in parts if not re.search(r"/$|(?:^|/)(?:\.|__MACOSX/)", part)]
    tables = [file for file in files if _TABLE_SUFFIX.fullmatch(PurePosixPath(file).suffix)]
    tables = tables or [file for file in files if file.lower().endswith(".txt")] or files
    if len(tables) != 1:
        held = f"{len(tables)} files ({names.listed(tables)})" if tables else "nothing"
        raise InputError(f"{name} is a zip file that holds {held}. Unpack it, and give one table.")
    return tables[0]
