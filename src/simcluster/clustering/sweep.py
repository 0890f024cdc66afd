"""Choosing k: run k-means at many values on a sample, and see how well each separates it."""

from dataclasses import replace

import numpy as np

from simcluster.arrays import Array
from simcluster.clustering.geometry import distances, sample_of
from simcluster.clustering.partition import Points, Sweep
from simcluster.parallel import map_blocks
from simcluster.vectors.geometry import unit

_SAMPLE = 4_000
_JUDGED = 2_000  # the silhouette needs every distance among these
MOST_SWEPT = 128
_STEPS = 14
_CLEAR_SILHOUETTE = 0.5
_NEAR_BEST = 0.95


def silhouette(between: Array, labels: Array) -> float:
    """The mean silhouette, given every distance. Importing scikit-learn's would double a sweep's time."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return 0.0
    points = np.arange(len(labels))
    totals = between @ np.eye(len(sizes), dtype=np.float32)[labels]
    own = totals[points, labels] / np.maximum(sizes[labels] - 1, 1)
    totals[points, labels] = np.inf
    other = (totals / sizes).min(axis=1)
    scores = (other - own) / np.maximum(np.maximum(own, other), 1e-12)
    return float(np.where(sizes[labels] > 1, scores, 0).mean())


def sweep(points: Points, most: int) -> Sweep:
    """Try values of k from 2 to at most `most`, which is 2 or more."""
    sample = points.sample(_SAMPLE)
    if not isinstance(sample.vectors, np.ndarray):  # between sparse rows, every distance is much the same
        from simcluster.clustering.sparse import main_directions

        sample = replace(sample, vectors=unit(sample.vectors @ main_directions(sample.vectors, points.seed)))
    judged = sample_of(len(sample), _JUDGED, points.seed)
    between = distances(sample.vectors[judged], sample.vectors[judged])
    np.fill_diagonal(between, 0)
    tried: dict[int, tuple[float, float]] = {}

    def attempt(k: int) -> float:
        if k not in tried:
            labels, centres = sample.kmeans(k)
            to_centre = distances(sample.vectors, centres)[np.arange(len(sample)), labels]
            tried[k] = float(to_centre**2 @ sample.weights), silhouette(between, labels[judged])
        return tried[k][1]

    most = max(2, min(most, MOST_SWEPT, len(sample) // 2, round(2 * len(points) ** 0.5)))
    grid = np.unique(np.geomspace(2, most, _STEPS).round().astype(int)).tolist()
    map_blocks(lambda at, _: attempt(grid[at]), len(grid), 1, "Choosing k")
    best = max(grid, key=attempt)
    if attempt(best) >= _CLEAR_SILHOUETTE or attempt(most) < _NEAR_BEST * attempt(best):
        step = max(best // 6, 1)
        while step:  # climb to the peak, which may lie between two values of the grid
            higher = max((best, max(best - step, 2), min(best + step, most)), key=attempt)
            best, step = higher, step if higher != best else step // 2
        chosen, why = best, f"the silhouette peaks there, at {attempt(best):.2f}"
    else:
        chosen = next((k for k in grid if attempt(k) >= _NEAR_BEST * attempt(best)), best)
        why = f"the silhouette has no clear peak, and more clusters add little to its {attempt(chosen):.2f}"
    if chosen == most:
        why = (
            f"the silhouette is best at the largest k tried ({attempt(most):.2f}), so a larger k may suit too"
        )
    ks = np.array(sorted(tried))
    within, silhouettes = np.array([tried[k] for k in ks]).T
    elbow = int(ks[knee(ks, within)])
    on_sample = f" on a sample of {len(sample):,}" if len(sample) < len(points) else ""
    reason = (
        f"Chose k = {chosen}: {why}. Tried 2 to {most}{on_sample}; "
        f"the elbow of the within-cluster sum of squares is at {elbow}."
    )
    return Sweep(ks, within, silhouettes, elbow, chosen, reason)


def knee(x: Array, y: Array) -> int:
    """The position at which a curve lies furthest below the line between its ends."""
    return int((np.interp(x, x[[0, -1]], y[[0, -1]]) - y).argmax())
