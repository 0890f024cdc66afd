"""The index that is being served, and the results that are kept between requests."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

from simcluster.index import Index
from simcluster.service.compactor import Compactor
from simcluster.service.searches import Searches
from simcluster.service.workbench.choices import Way, store_way, stored_way
from simcluster.service.workbench.clusterings import Clustering, Clusterings
from simcluster.service.workbench.finding import Finder
from simcluster.service.workbench.grouper import Grouper
from simcluster.service.workbench.groups import Groups
from simcluster.service.workbench.questions import Reviewers
from simcluster.store.folder import Folder
from simcluster.store.items import Items

T = TypeVar("T")

_KEPT_WAYS = 3


class Served:
    def __init__(self, path: Path, read_only: bool, way: Way | None = None) -> None:
        """A `way` of grouping is stored in the index. A read-only service uses it without storing it."""
        self.read_only = read_only
        self.compactor = Compactor(path)
        self.folder = Folder(path, when_due=self.compactor.start)
        self.index = Index(self.folder)
        self.searches = Searches(self.folder)
        self.reviewers = Reviewers()
        self._clusterings = Clusterings(self.folder, read_only)
        self._groupers: dict[Way, Grouper] = {}
        self._finders: WeakKeyDictionary[Items, Finder] = WeakKeyDictionary()
        self._lock = threading.Lock()
        # Each kind of work has its own threads, so that a long job never holds up a short one. Work that has
        # begun cannot be stopped, so there are two of each: one request that is given up blocks nobody.
        self._threads = [ThreadPoolExecutor(2) for _ in range(4)]
        self._quick, self._batches, self._fitting, self._clustering = self._threads
        self._own_way = way.resolved(self.folder.snapshot()) if way and read_only else None
        if way and not read_only:
            self.folder.write(lambda snapshot: store_way(snapshot, way))

    def warm_up(self) -> None:
        """Check the files, and load the libraries, kernels and arrays that a search needs."""
        self.folder.check()
        titles = self.folder.snapshot().items.base.rows.titles
        self.searches.warm_by(["sample 500 ml", *titles.take(range(min(titles.size, 3)))], {})
        self.searches.warm_by(["sample"], {"method": "glove"})  # a hybrid search may not have needed FAISS

    def stop(self) -> None:
        self.compactor.stop()
        for grouper in self._groupers.values():
            grouper.stop()
        for threads in self._threads:
            threads.shutdown(wait=False, cancel_futures=True)

    async def quick(self, work: Callable[[], T]) -> T:
        """Run work that reads results which are ready."""
        return await _run(self._quick, work)

    async def batch(self, work: Callable[[], T]) -> T:
        return await _run(self._batches, work)

    def way(self) -> Way:
        return self._own_way or stored_way(self.folder.snapshot())

    def grouper(self, way: Way | None = None) -> Grouper:
        way = (way or self.way()).resolved(self.folder.snapshot())
        with self._lock:
            grouper = self._groupers.pop(way, None) or Grouper(self.folder, way, self._fitting)
            self._groupers = dict([*self._groupers.items(), (way, grouper)][-_KEPT_WAYS:])
        return grouper

    async def groups(self, way: Way | None = None, *, settled: bool = False) -> Groups:
        """The present groups, in which every verdict holds. If `settled`, they are what `dedupe` gives."""
        grouper = await self.quick(lambda: self.grouper(way))
        groups = await self.quick(grouper.present)
        if groups and (groups.settled or not settled):
            return groups
        return await _run(self._fitting, grouper.refit if settled else grouper.await_present)

    async def clustering(self, k: int | None) -> Clustering:
        ready = await self.quick(lambda: self._clusterings.ready(k))
        return ready or await _run(self._clustering, lambda: self._clusterings.get(k))

    async def cluster_anew(self, k: int | None) -> None:
        await _run(self._clustering, lambda: self._clusterings.renew(k))

    def finder(self, items: Items) -> Finder:
        """Finds words in the titles of these items."""
        if items not in self._finders:
            self._finders[items] = Finder(items.whole.rows.titles)
        return self._finders[items]


async def _run(threads: Executor, work: Callable[[], T]) -> T:
    """If the caller is cancelled before the work has begun, it never begins."""
    return await asyncio.get_running_loop().run_in_executor(threads, work)
