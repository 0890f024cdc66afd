"""Sets of items that verdicts tie together, and the items that each set must be kept from."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Verdict = tuple[str, str, bool]  # two ids, and whether they are the same product
T = TypeVar("T", bound=Hashable)


@dataclass(eq=False)
class Tie(Generic[T]):
    members: set[T]
    barred: set[T] = field(default_factory=set)


class Ties(Generic[T]):
    """An item that no verdict names is a tie of its own."""

    def __init__(self, verdicts: Iterable[tuple[T, T, bool]] = ()) -> None:
        self.named: dict[T, Tie[T]] = {}
        for verdict in verdicts:
            self.add(*verdict)

    def of(self, item: T) -> Tie[T]:
        if item not in self.named:
            self.named[item] = Tie({item})
        return self.named[item]

    def apart(self, left: T, right: T) -> bool:
        return not self.of(left).barred.isdisjoint(self.of(right).members)

    def add(self, left: T, right: T, same: bool) -> bool:
        """Take in a verdict, unless it contradicts the earlier ones. Returns whether it was taken in."""
        one, other = self.of(left), self.of(right)
        if one is other:
            return same
        if not same:
            one.barred.add(right)
            other.barred.add(left)
            return True
        if self.apart(left, right):
            return False
        small, large = sorted((one, other), key=lambda tie: len(tie.members))
        large.members |= small.members
        large.barred |= small.barred
        self.named.update(dict.fromkeys(small.members, large))
        return True
