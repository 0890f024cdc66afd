"""Running the blocks of a search on a Dask cluster.

The search is saved as arrays on shared storage. A task carries that path and a range of rows, and saves
its result beside it, so a lost worker costs one task and an interrupted run resumes.
"""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from simcluster import parallel, progress
from simcluster.arrays import Array, load_arrays, save_arrays
from simcluster.errors import InputError, StoreError, needs_extra
from simcluster.matching.candidates.join import BLOCK, Found, Join, search_block

with needs_extra("distributed"):
    from distributed import Client, KilledWorker, as_completed

log = logging.getLogger("simcluster")

_CONNECT_SECONDS = 10


@dataclass
class DaskRunner:
    scheduler: str
    workdir: Path

    def __post_init__(self) -> None:
        self._connect().close()  # a wrong address should fail before the work, not after it

    def __call__(self, join: Join) -> list[Found]:
        folder = self.workdir.resolve() / _fingerprint(join)
        blocks = parallel.blocks(len(join.nodes.titles), BLOCK)
        try:
            _publish(join, folder / "join")
            missing = [block for block in blocks if not _part(folder, block).exists()]
            if len(missing) < len(blocks):
                log.info(f"Resuming: {len(blocks) - len(missing):,} of {len(blocks):,} blocks are done.")
            with self._connect() as client:
                if not client.scheduler_info()["workers"]:
                    log.warning(f"The scheduler at {self.scheduler} has no workers yet. Waiting for them.")
                tasks = client.map(_run_block, missing, folder=str(folder), pure=False)
                for task in progress.track(
                    as_completed(tasks, loop=client.loop), "Comparing titles on the cluster", len(tasks)
                ):
                    task.result()
            found = [load_arrays(Found, _part(folder, block) / "arrays", mapped=False) for block in blocks]
        except (OSError, KilledWorker) as error:
            raise StoreError(
                f"The run in {folder} failed: {error}. Every worker must be able to read and write that "
                "path (see --workdir). Finished blocks are kept for the next try."
            ) from error
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            self.workdir.rmdir()
        return found

    def _connect(self) -> Client:
        try:
            return Client(self.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {self.scheduler}: {error}") from error


def _run_block(block: tuple[int, int], folder: str) -> None:
    join = load_arrays(Join, Path(folder) / "join" / "arrays")
    _publish(search_block(join, *block), _part(Path(folder), block))


def _part(folder: Path, block: tuple[int, int]) -> Path:
    return folder / "{}-{}".format(*block)


def _publish(arrays: Any, folder: Path) -> None:
    """Make `folder` appear whole. If a twin of this task was quicker, its equal result stands."""
    if folder.exists():
        return
    draft = folder.with_name(f".{folder.name}-{os.urandom(6).hex()}")
    draft.mkdir(parents=True)
    save_arrays(arrays, draft / "arrays")
    try:
        draft.rename(folder)
    except OSError:
        if not folder.exists():
            raise


def _fingerprint(join: Join) -> str:
    """A name that only the same input, options and version lead to."""
    digest = hashlib.sha256(version("simcluster").encode())
    for array in _arrays_of(join):
        digest.update(np.ascontiguousarray(array).view(np.uint8).data)
    return digest.hexdigest()[:24]


def _arrays_of(value: Any) -> Iterator[Array]:
    if isinstance(value, np.ndarray):
        yield value
    else:
        for field in value:
            yield from _arrays_of(field)
