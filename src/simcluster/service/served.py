"""The index that is being served, and the results that are kept between requests."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from anyio import CapacityLimiter, to_thread

from simcluster.index import Index
from simcluster.service.compactor import Compactor
from simcluster.service.searches import Searches
from simcluster.store.folder import Folder
from simcluster.store.items import Items
from simcluster.store.memory import Memory

T = TypeVar("T")


class Served:
    def __init__(self, path: Path, read_only: bool) -> None:
        self.read_only = read_only
        self.compactor = Compactor(path)
        self.folder = Folder(path, when_due=self.compactor.start)
        self.index = Index(self.folder)
        self._kept: WeakKeyDictionary[Items, dict[str, tuple[Hashable, Any]]] = WeakKeyDictionary()
        # Each kind of work has its own threads, so that a long job never holds up a search.
        self.searches = Searches(self.folder)
        self._batches, self._jobs = CapacityLimiter(1), CapacityLimiter(1)

    def warm_up(self) -> None:
        """Check the files, and load the libraries, kernels and arrays that a search needs."""
        self.folder.check()
        titles = self.folder.snapshot().items.base.rows.titles
        self.searches.warm_by(["sample 500 ml", *titles.take(range(min(titles.size, 3)))], {})
        self.searches.warm_by(["sample"], {"method": "glove"})  # a hybrid search may not have needed FAISS

    async def batch(self, work: Callable[[], T]) -> T:
        return await to_thread.run_sync(work, limiter=self._batches)

    async def job(self, work: Callable[[], T]) -> T:
        """Run work on the whole catalogue, one at a time."""
        return await to_thread.run_sync(work, limiter=self._jobs)

    def kept(self, name: str, arguments: Hashable, compute: Callable[[Index], T]) -> T:
        """`compute` on the present items, without their decisions. Call it from a `job`.

        The last result of each name is kept until its arguments or the items change.
        """
        items = self.folder.snapshot().items
        kept = self._kept.setdefault(items, {})
        if name not in kept or kept[name][0] != arguments:
            kept[name] = arguments, compute(Index(Memory(items.whole)))
        return kept[name][1]
