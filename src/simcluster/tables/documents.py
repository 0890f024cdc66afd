"""A folder of text files or mails, read as a table."""

import logging
import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from simcluster import progress
from simcluster.errors import InputError
from simcluster.tables import arrow, limits
from simcluster.tables.contents import to_utf8

log = logging.getLogger("simcluster")

# Mailboxes number their files, as in "1042" and "0001.7c53336b".
_DOCUMENT_SUFFIX = re.compile(r"|\.(?:txt|text|md|rst|eml|html?|\d*|[\da-f]{8,})")


def read_documents(folder: Path, encoding: str | None) -> pa.Table:
    """One row for each text file at any depth, with its path inside the folder as the id."""
    if any(folder.glob("manifest.json")) or folder.suffix == ".simidx":
        raise InputError(f"{folder} is an index, and a table is needed here.")
    inside = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = [path for path in inside if not any(part.startswith(".") for part in path.parts)]
    paths = [path for path in visible if _DOCUMENT_SUFFIX.fullmatch(path.suffix.lower())]
    if not paths:
        raise InputError(f"The folder {folder} holds no text files (.txt, .md, .eml, .html) and is no index.")
    if len(paths) < len(visible):
        log.info(
            "Skipped %d of the files in %s, which are not text files.", len(visible) - len(paths), folder
        )
    limits.check_size(sum((folder / path).stat().st_size for path in paths), str(folder))
    texts = [
        _document(folder / path, encoding) for path in progress.track(paths, "Reading files", len(paths))
    ]
    return arrow.table_of(["id", "text"], [[path.as_posix() for path in paths], texts])


def _document(path: Path, encoding: str | None) -> str:
    data = path.read_bytes()
    if path.suffix.lower() != ".eml":
        return to_utf8(data, str(path), encoding).decode().strip()
    from email import message_from_bytes, policy

    message = message_from_bytes(data, policy=policy.default)
    body: Any = message.get_body(("plain", "html"))
    try:
        content = body.get_content() if body else ""
    except LookupError:  # the mail names a character set that does not exist
        content = to_utf8(body.get_payload(decode=True), str(path), encoding).decode()
    return f"{message.get('subject', '')}\n{content}".strip()
