"""Whether a title still means what it did."""

from collections.abc import Sequence

from simcluster.search.english import read_texts


def same_meaning(before: Sequence[str], after: Sequence[str | None]) -> list[bool]:
    """For each pair, whether the two read alike. Case, spacing and the spelling of a size do not count.

    None stands for a row that is gone, and reads like nothing else.
    """
    same, unsure = [False] * len(before), {}
    for at, (old, new) in enumerate(zip(before, after, strict=True)):
        if new is not None:
            same[at] = old.casefold().split() == new.casefold().split()
            if not same[at]:
                unsure[at] = old, new
    if unsure:
        forms = read_texts([title for pair in unsure.values() for title in pair]).summaries["form"]
        for at, (old_form, new_form) in zip(unsure, forms.reshape(-1, 2).tolist(), strict=True):
            same[at] = old_form == new_form != 0
    return same
