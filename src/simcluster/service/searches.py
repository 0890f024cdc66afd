"""Searches that arrive together are answered together: in a batch, each costs less than half as much."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from anyio import CapacityLimiter, to_thread

from simcluster.index import Index
from simcluster.service import limits
from simcluster.store.folder import Folder
from simcluster.store.items import Items

if TYPE_CHECKING:
    from simcluster.jobs.hits import Hit

    _Waiting = list[tuple[str, asyncio.Future[list[Hit]]]]

# This much text takes milliseconds at most, less than is lost by handing it to a thread.
_INLINE_CHARACTERS = 2000
# The passes of the event loop that a request which has already arrived needs to reach its queue.
_PASSES_TO_READ = 2


def hits_by_query(index: Index, texts: list[str], how: dict[str, Any]) -> list[list[Hit]]:
    found: list[list[Hit]] = [[] for _ in texts]
    for hit in index.query(texts, **how):
        found[int(hit.query_id) - 1].append(hit)
    return found


class Searches:
    """Nothing waits for a batch to fill: a batch is whatever came in while the one before it ran."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._index = folder, Index(folder)
        self._warm: WeakSet[Items] = WeakSet()
        # A queue for each set of options, with the task that empties it.
        self._queues: dict[tuple[Any, ...], tuple[_Waiting, asyncio.Task[None]]] = {}
        # Slow searches have a thread of their own, so that they never hold up the quick ones.
        self._quick_thread, self._slow_thread = CapacityLimiter(1), CapacityLimiter(1)

    async def search(self, text: str, how: dict[str, Any]) -> list[Hit]:
        key = tuple(how.values())
        if key not in self._queues:
            self._queues[key] = [], asyncio.create_task(self._empty(key, how))
        answer: asyncio.Future[list[Hit]] = asyncio.get_running_loop().create_future()
        self._queues[key][0].append((text, answer))
        return await answer

    async def _empty(self, key: tuple[Any, ...], how: dict[str, Any]) -> None:
        waiting = self._queues[key][0]
        for _ in range(_PASSES_TO_READ):
            await asyncio.sleep(0)
        while batch := waiting[: limits.MAX_BATCH]:
            del waiting[: len(batch)]
            try:
                for (_, answer), hits in zip(
                    batch, await self._run([text for text, _ in batch], how), strict=True
                ):
                    if not answer.done():  # or else the request was cancelled
                        answer.set_result(hits)
            except Exception as error:
                for _, answer in batch:
                    if not answer.done():
                        answer.set_exception(error)
        del self._queues[key]

    async def _run(self, texts: list[str], how: dict[str, Any]) -> list[list[Hit]]:
        # These may have much to fit or load first.
        if how["method"] == "tfidf" or how["diverse"] or how["columns"]:
            return await to_thread.run_sync(hits_by_query, self._index, texts, how, limiter=self._slow_thread)
        snapshot = self._folder.quick_snapshot()
        if snapshot and snapshot.items in self._warm and sum(map(len, texts)) <= _INLINE_CHARACTERS:
            return hits_by_query(self._index, texts, how)
        return await to_thread.run_sync(self.warm_by, texts, how, limiter=self._quick_thread)

    def warm_by(self, texts: list[str], how: dict[str, Any]) -> list[list[Hit]]:
        """Search, and note that the present items have no more to load or index."""
        items = self._folder.snapshot().items
        found = hits_by_query(self._index, texts, how)
        self._warm.add(items)
        return found
