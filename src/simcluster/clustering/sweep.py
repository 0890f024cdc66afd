"""Choosing k: run k-means at many values on a sample, and see how well each separates it."""

from typing import NamedTuple

import numpy as np

from simcluster import progress
from simcluster.arrays import Array
from simcluster.clustering.geometry import distances
from simcluster.clustering.partition import Points, sample_of

_SAMPLE = 4_000
_JUDGED = 2_000  # the silhouette needs every distance among these
_MOST = 128
_STEPS = 14
_CLEAR_SILHOUETTE = 0.5
_NEAR_BEST = 0.9


class Sweep(NamedTuple):
    ks: Array
    within: Array  # the within-cluster sum of squares at each k
    silhouettes: Array
    elbow: int
    chosen: int
    reason: str


def silhouette(between: Array, labels: Array, weights: Array) -> float:
    """The mean silhouette, from every distance `between` the points. Importing scikit-learn's takes longer."""
    _, labels = np.unique(labels, return_inverse=True)
    points, sizes = np.arange(len(labels)), np.bincount(labels, weights)
    if len(sizes) < 2:
        return 0.0
    membership = np.zeros((len(labels), len(sizes)), np.float32)
    membership[points, labels] = weights
    totals = between @ membership
    own = totals[points, labels] / np.maximum(sizes[labels] - 1, 1)
    totals[points, labels] = np.inf
    other = (totals / sizes).min(axis=1)
    scores = (other - own) / np.maximum(np.maximum(own, other), 1e-12)
    return float(np.average(np.where(sizes[labels] > 1, scores, 0), weights=weights))


def sweep(points: Points, most: int) -> Sweep:
    """Try values of k from 2 to at most `most`, which is 2 or more."""
    sample = points.sample(_SAMPLE)
    judged = sample_of(len(sample), _JUDGED, points.seed)
    between = distances(sample.vectors[judged], sample.vectors[judged])
    np.fill_diagonal(between, 0)
    tried: dict[int, tuple[float, float]] = {}

    def attempt(k: int) -> float:
        if k not in tried:
            labels, centres = sample.kmeans(k)
            to_centre = distances(sample.vectors, centres)[np.arange(len(sample)), labels]
            # Repeats would count as perfect clusters of their own, so each point is judged once.
            score = silhouette(between, labels[judged], np.ones(len(judged)))
            tried[k] = float(to_centre**2 @ sample.weights), score
        return tried[k][1]

    most = max(2, min(most, _MOST, len(sample) // 2, round(2 * len(points) ** 0.5)))
    grid = np.unique(np.geomspace(2, most, _STEPS).round().astype(int)).tolist()
    best = max(progress.track(grid, "Choosing k", len(grid)), key=attempt)
    if attempt(best) >= _CLEAR_SILHOUETTE or attempt(most) < _NEAR_BEST * attempt(best):
        step = max(best // 6, 1)
        while step:  # climb to the peak, which may lie between two values of the grid
            higher = max((best, max(best - step, 2), min(best + step, most)), key=attempt)
            best, step = higher, step if higher != best else step // 2
        chosen, why = best, f"the silhouette peaks there, at {attempt(best):.2f}"
    else:
        chosen = next((k for k in grid if attempt(k) >= _NEAR_BEST * attempt(best)), best)
        why = f"the silhouette has no clear peak, and more clusters add little to its {attempt(chosen):.2f}"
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
