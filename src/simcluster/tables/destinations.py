"""Where a file may be written: never over an input, and whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from simcluster.errors import InputError

_STANDARD_INPUT = Path("-")
_inputs: WeakValueDictionary[Path, Any] = WeakValueDictionary()


def protect_input(path: Path, holder: object) -> None:
    """Refuse to write over `path` for as long as `holder`, which was read from it, is in use."""
    _inputs[path if path == _STANDARD_INPUT else path.resolve()] = holder


def is_input(file: os.stat_result, inputs: Sequence[Path]) -> bool:
    """Whether a file is an input, under any name. "-" stands for the file behind standard input."""
    for source in inputs:
        with suppress(OSError, ValueError):  # it is gone, or standard input is no file
            if os.path.samestat(
                file, os.fstat(sys.stdin.fileno()) if source == _STANDARD_INPUT else source.stat()
            ):
                return True
    return False


def check_destination(path: Path, suffixes: Sequence[str] = (), inputs: Sequence[Path] = ()) -> None:
    """Refuse a path that cannot be written, has none of the `suffixes`, or would change an input."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {' or '.join(suffixes)}.")
    target = path.resolve()
    if target.exists() and is_input(target.stat(), [*inputs, *_inputs]):
        raise InputError(f"{path} is an input, and is never written over. Choose another name.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a file. Choose another name.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another place.")


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which takes the place of `path` if the block ends well."""
    check_destination(Path(path))
    target = Path(path).resolve()
    temporary = target.with_name(f".simcluster-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        temporary.touch()
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        temporary.unlink(missing_ok=True)
