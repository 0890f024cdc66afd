"""Running the blocks of a search on a Dask cluster.

The search is saved as arrays on shared storage. A task carries that path and a range of rows, and saves
its result beside it, so a lost worker costs one task and an interrupted run resumes.
"""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from simcluster import parallel, progress
from simcluster.arrays import Array, load_arrays, save_arrays
from simcluster.errors import InputError, StoreError, needs_extra
from simcluster.matching.candidates.join import BLOCK, Found, Join, search_block

with needs_extra("distributed"):
    import locket
    from distributed import Client, KilledWorker, as_completed
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError

log = logging.getLogger("simcluster")

_CONNECT_SECONDS = 10
_RETRIES = 3  # of a task that raised an error, as shared storage may for a moment
_RESUMES = "Finished blocks are kept, and the same command goes on from them."


@dataclass
class DaskRunner:
    scheduler: str
    workdir: Path

    def __post_init__(self) -> None:
        self._connect().close()  # a wrong address should fail before the work, not after it

    def __call__(self, join: Join) -> list[Found]:
        try:
            with _claimed(self.workdir.resolve(), _fingerprint(join)) as folder:
                found = self._run(join, folder)
                shutil.rmtree(folder, ignore_errors=True)
        except (OSError, KilledWorker) as error:
            raise StoreError(
                f"The run in {self.workdir} failed: {error}. Every worker must be able to read and write "
                f"that path (see --workdir). {_RESUMES}"
            ) from error
        with suppress(OSError):
            self.workdir.rmdir()
        return found

    def _run(self, join: Join, folder: Path) -> list[Found]:
        blocks = parallel.blocks(len(join.nodes.titles), BLOCK)
        _publish(join, folder / "join")
        missing = [block for block in blocks if not _part(folder, block).exists()]
        if len(missing) < len(blocks):
            log.info(f"Resuming: {len(blocks) - len(missing):,} of {len(blocks):,} blocks are done.")
        try:
            with self._connect() as client:
                if not client.scheduler_info()["workers"]:
                    log.warning(f"The scheduler at {self.scheduler} has no workers yet. Waiting for them.")
                tasks = client.map(_run_block, missing, folder=str(folder), pure=False, retries=_RETRIES)
                for task in progress.track(
                    as_completed(tasks, loop=client.loop), "Comparing titles on the cluster", len(tasks)
                ):
                    task.result()
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise StoreError(f"The Dask scheduler at {self.scheduler} was lost. {_RESUMES}") from error
        return [load_arrays(Found, _part(folder, block) / "arrays", mapped=False) for block in blocks]

    def _connect(self) -> Client:
        try:
            return Client(self.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {self.scheduler}: {error}") from error


@contextmanager
def _claimed(workdir: Path, name: str) -> Iterator[Path]:
    """A folder that no other run is using. The lock ends with its process, so a later run resumes there."""
    for number in count():
        folder = workdir / f"{name}.{number}"
        folder.mkdir(parents=True, exist_ok=True)
        lock = locket.lock_file(str(folder / "lock"), timeout=0)
        try:
            lock.acquire()
        except locket.LockError:
            continue
        try:
            yield folder
        finally:
            lock.release()
        return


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
