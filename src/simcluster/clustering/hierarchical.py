"""Ward's hierarchy, over k-means micro-clusters when the points are many."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from simcluster.arrays import Array
from simcluster.clustering.geometry import means
from simcluster.clustering.partition import Partition, Points, Rule, Tree
from simcluster.clustering.sweep import MOST_SWEPT

_EXACT = 3_000  # Ward needs every distance among its leaves
_MICRO_CLUSTERS = 500  # more than k
_CLEAR_JUMP = 1.5


def _suggest(heights: Array, points: int) -> tuple[int, str]:
    """The k just before the merge that most exceeds the one before it, and why."""
    most = max(2, min(MOST_SWEPT, len(heights) // 2))
    falling = heights[::-1][:most]
    if len(falling) < 2:
        return 2, "Cut at 2 clusters, as there are only two distinct rows."
    jumps = falling[:-1] / np.maximum(
        falling[1:], falling[0] / 1000
    )  # jumps[i] is gained by stopping at i + 2 clusters
    # In text the first splits always jump a little the most, yet say almost nothing.
    fewest = 2 if jumps.max() >= _CLEAR_JUMP else max(2, min(round(points**0.5 / 2), most // 2))
    k = int(jumps[fewest - 2 :].argmax()) + fewest
    return k, (
        f"Cut at {k} clusters: of the cuts from {fewest} to {most}, it lies at the largest jump in the cost "
        f"of merging ({jumps[k - 2] - 1:+.0%})."
    )


def hierarchical(points: Points, k: int | None) -> Partition:
    notes = []
    leaf_of, leaves = np.arange(len(points)), points.vectors
    micro_clusters = _MICRO_CLUSTERS + (k or 0)
    if len(points) > max(_EXACT, micro_clusters):
        leaf_of, leaves = points.kmeans(micro_clusters)
        notes.append(f"The tree was built over {len(leaves):,} micro-clusters, which hold every row.")
    if len(leaves) == 1:  # the points differ only by rounding
        return Partition(leaf_of, Rule.of(leaves))
    merges = linkage(leaves, "ward")
    heights = merges[:, 2]
    if k is None:
        k, reason = _suggest(heights, len(points))
        notes.append(reason)
    k = min(k, len(leaves))
    ranked = merges.copy()
    ranked[:, 2] = np.arange(len(merges))  # equal heights would otherwise give fewer than k clusters
    owners = fcluster(ranked, len(leaves) - k - 0.5, "distance") - 1 if k < len(leaves) else np.arange(k)
    labels = owners[leaf_of]
    cut = np.r_[0, heights, 1.1 * heights[-1]][len(leaves) - k :][:2].mean()
    rule = Rule(means(points.vectors, labels, points.weights, k), leaves, owners, np.array([np.inf]))
    return Partition(labels, rule, notes=notes, tree=Tree(merges, float(cut)))
