"""Taking near-duplicates out of a ranked list."""

from dataclasses import dataclass, field, replace

import numpy as np

from simcluster import options
from simcluster.arrays import Array, Strings
from simcluster.catalogue import Catalogue
from simcluster.jobs.dedupe import dedupe
from simcluster.jobs.result import Result
from simcluster.options import Level, Method
from simcluster.search.dense import DenseIndex
from simcluster.tables.write import Columns


@dataclass(repr=False)
class Diversified(Result):
    """Diversity is the mean cosine distance from a title's vector to the nearest other in the list."""

    titles: list[str]  # those that stay, in their order
    kept: list[int]  # their positions in the given list
    diversity_before: float
    diversity_after: float
    notes: list[str] = field(default_factory=list)

    def columns(self) -> Columns:
        return {"rank": np.array(self.kept, int) + 1, "title": self.titles}


def diversify(
    catalogue: Catalogue,
    titles: list[str],
    *,
    level: Level = options.DIVERSE_LEVEL,
    threshold: float | None = None,
    method: Method = options.METHOD,
    offers: bool = False,
) -> Diversified:
    """Keep the best ranked title of each group. `catalogue` lends its word vectors and word counts."""
    lent = catalogue.with_titles(Strings.of(map(str, range(len(titles)))), Strings.of(titles), refit=False)
    listed = replace(lent, settings=replace(lent.settings, roles=(), titles_only=True))
    groups = dedupe(listed, method=method, offers=offers, level=level, threshold=threshold).group
    kept = np.unique(groups).tolist()
    vectors = listed.vectors[listed.distinct.of_row]
    before, after = diversity(vectors), diversity(vectors[kept])
    note = f"Kept {len(kept):,} of {len(titles):,} titles. Diversity went from {before:.2f} to {after:.2f}."
    return Diversified([titles[position] for position in kept], kept, before, after, [note])


def diversity_of(catalogue: Catalogue, titles: list[str]) -> float:
    return diversity(catalogue.read_others(titles)[1])


def diversity(vectors: Array) -> float:
    known = vectors[vectors.any(axis=1)]
    if len(known) < 2:
        return 0.0
    _, cosines = DenseIndex.build(known, options.SEED).search(known, 2)
    return float(np.clip(1 - cosines[:, 1].mean(), 0, 1))
