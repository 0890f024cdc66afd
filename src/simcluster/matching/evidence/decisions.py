"""A person's verdicts on pairs of items, which outrank every score."""

from collections.abc import Iterable

from simcluster.errors import InputError

Decision = tuple[str, str, bool]  # two ids, and whether they are the same


def check(decisions: Iterable[Decision]) -> None:
    """Refuse verdicts that cannot all hold."""
    contested(list(decisions))


def contested(decisions: list[Decision]) -> set[str]:
    """The ids that a "different" verdict binds, directly or through "same" verdicts."""
    groups: dict[str, set[str]] = {}
    for left, right, same in decisions:
        if same:
            small, large = sorted(
                (groups.setdefault(left, {left}), groups.setdefault(right, {right})), key=len
            )
            if small is not large:
                large |= small
                groups.update(dict.fromkeys(small, large))
    bound: set[str] = set()
    contradictions = []
    for left, right, same in decisions:
        if not same:
            if right in groups.get(left, {left}):
                between = sorted(groups.get(left, set()) - {left, right})[:5]
                contradictions.append(
                    f"{left} and {right}" + (f" (by way of {', '.join(between)})" if between else "")
                )
            for item in {left, right} - bound:
                bound |= groups.get(item, {item})
    if contradictions:
        raise InputError(
            f"The decisions contradict each other. Judged both the same and different: "
            f"{'; '.join(contradictions[:10])}. Remove one verdict of each."
        )
    return bound
