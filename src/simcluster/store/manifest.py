"""The file that marks a folder as an index and gives its format."""

import json
import os
from pathlib import Path

from simcluster.errors import StoreError
from simcluster.store import journal
from simcluster.store.faults import DamageError, damaged, unreadable
from simcluster.store.files import sync

NAME = "manifest.json"
FORMAT = 2

_KIND = "simcluster index"
_MAX_BYTES = 1024


def _read(folder: Path) -> dict[str, object]:
    """The manifest, or nothing if it is missing or is not ours."""
    try:
        with (folder / NAME).open("rb") as file:
            manifest = json.loads(file.read(_MAX_BYTES))
    except (OSError, ValueError, RecursionError) as error:
        if isinstance(fault := unreadable(folder / NAME, folder, error), DamageError):
            return {}
        raise fault from error
    return manifest if isinstance(manifest, dict) and manifest.get("kind") == _KIND else {}


def is_index(path: Path) -> bool:
    """Whether simcluster wrote this folder, be it sound or damaged."""
    # Unlike those of Path, these tests raise no error for a name that is too long or out of reach.
    if not os.path.isdir(path):  # noqa: PTH112
        return False
    return bool(_read(path)) or (os.path.isfile(path / journal.NAME) and any(path.glob("arrays-*/lease")))  # noqa: PTH113


def check(folder: Path) -> int:
    """The index's format. Anything but an index that this version reads is refused."""
    version = _read(folder).get("format")
    if not is_index(folder):
        fault = "is not an index" if folder.exists() else "does not exist"
        raise StoreError(f"{folder} {fault}. Make an index with: simcluster build-index TABLE")
    if type(version) is not int or version < 1:
        raise damaged(folder, f"{NAME} gives no format")
    if version > FORMAT:
        raise StoreError(
            f"The index {folder} has format {version}, and this simcluster reads format {FORMAT}. "
            "Upgrade simcluster."
        )
    return version


def write(folder: Path) -> None:
    """Give the folder this format, in one step. An older simcluster then refuses to read it."""
    if _read(folder).get("format") == FORMAT:
        return
    draft = folder / f"{NAME}.new"
    draft.write_text(json.dumps({"kind": _KIND, "format": FORMAT}) + "\n")
    sync(draft)
    draft.replace(folder / NAME)
    sync(folder)
