"""What an index offers, in memory or in a folder."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

from simcluster.catalogue import Catalogue
from simcluster.store.items import Items
from simcluster.store.snapshot import Snapshot

T = TypeVar("T")


class Store(ABC):
    @abstractmethod
    def snapshot(self) -> Snapshot:
        """The state with every write that has been acknowledged, by any process."""

    @property
    def items(self) -> Items:
        return self.snapshot().items

    @property
    def catalogue(self) -> Catalogue:
        """The present rows."""
        return self.snapshot().catalogue

    def derived(self, name: str, kind: type[T], make: Callable[[Catalogue], T]) -> T:
        """What `make` gives for the present rows, a named tuple of arrays. It is kept until they change."""
        items = self.items
        if name not in items.derived:
            items.derived[name] = self._derive(items, name, kind, make)
        return items.derived[name]

    def _derive(self, items: Items, name: str, kind: type[T], make: Callable[[Catalogue], T]) -> T:
        return make(items.whole)
