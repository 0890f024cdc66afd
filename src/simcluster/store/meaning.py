"""Whether a title still means what it did."""

from collections.abc import Sequence

from simcluster.catalogue import read_titles


def same_meaning(before: Sequence[str], after: Sequence[str]) -> list[bool]:
    """For each pair, whether the two read alike. Case, spacing and the spelling of a size do not count."""
    same = [old.casefold().split() == new.casefold().split() for old, new in zip(before, after, strict=True)]
    if unsure := [at for at, equal in enumerate(same) if not equal]:
        forms = read_titles([title for at in unsure for title in (before[at], after[at])]).summaries["form"]
        for at, (old, new) in zip(unsure, forms.reshape(-1, 2).tolist(), strict=True):
            same[at] = old == new != 0
    return same
