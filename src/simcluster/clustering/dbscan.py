"""DBSCAN on a sparse graph of nearest neighbours."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from simcluster.arrays import Array
from simcluster.clustering.geometry import cosine_of, means, neighbours
from simcluster.clustering.partition import NOISE, Partition, Points, Rule
from simcluster.clustering.sweep import knee

_SAMPLE = 12_000
_NEIGHBOURS = 32
_MOST_IN_ONE = 0.8
_LARGE = 0.02  # of the points


@dataclass
class _Graph:
    neighbours: Array  # (n, _NEIGHBOURS); the point itself is one of them
    gaps: Array
    core_radius: Array  # the least radius at which each point has enough company

    @classmethod
    def of(cls, points: Points, company: int) -> "_Graph":
        near, gaps = neighbours(points.vectors, points.vectors, _NEIGHBOURS)
        short = (points.weights[near].cumsum(axis=1) < company).sum(axis=1)
        return cls(near, gaps, gaps[np.arange(len(points)), short.clip(max=near.shape[1] - 1)])

    def core_labels(self, radius: float) -> Array:
        """The cluster of each core point; NOISE for the others."""
        core = self.core_radius <= radius
        point, rank = np.nonzero((self.gaps <= radius) & core[:, None] & core[self.neighbours])
        links = csr_matrix(
            (np.ones(len(point), bool), (point, self.neighbours[point, rank])), (len(core),) * 2
        )
        labels = np.full(len(core), NOISE)
        _, labels[core] = np.unique(connected_components(links, directed=False)[1][core], return_inverse=True)
        return labels

    def sizes(self, radius: float) -> Array:
        """How many points each cluster has, those at its border included."""
        labels = np.where(self.gaps <= radius, self.core_labels(radius)[self.neighbours], NOISE).max(axis=1)
        return np.bincount(labels[labels != NOISE], minlength=1)


def _choose_radius(graph: _Graph) -> tuple[float, str]:
    radii = np.sort(graph.core_radius)
    at_knee = float(radii[knee(np.arange(len(radii)), radii)])
    sizes = graph.sizes(at_knee)
    if sizes.max() <= _MOST_IN_ONE * sizes.sum() and 2 * sizes.sum() > len(radii):
        # The knee cuts off each cluster's thin edge, so widen it for as long as no large clusters merge.
        large = (sizes > _LARGE * len(radii)).sum()
        wider = (at_knee * factor for factor in (2, 1.5, 1.25))
        kept = (radius for radius in wider if (graph.sizes(radius) > _LARGE * len(radii)).sum() == large > 1)
        return next(kept, at_knee), "from the knee of the distances to each row's nearest neighbours"
    # Titles have no empty space between their kinds, so at the knee everything joins up.
    trials = np.quantile(radii, np.linspace(1, 0.05, 20)).tolist()
    apart = [sizes.sum() - sizes.max() for sizes in map(graph.sizes, trials)]
    return trials[int(np.argmax(apart))], "the one that puts most rows in clusters other than the largest"


def dbscan(points: Points, radius: float | None) -> Partition:
    """A border point joins its nearest core point, so the result does not depend on the points' order."""
    sample = points.sample(_SAMPLE)
    company = max(2, round(np.log(len(sample))))
    graph = _Graph.of(sample, company)
    notes = []
    if radius is None:
        radius, why = _choose_radius(graph)
        radius = radius * 1.001 + 2e-3 * points.spherical  # it is one of the distances: clear their rounding
        chosen = f"threshold {cosine_of(radius):.2f}" if points.spherical else f"radius {radius:.3g}"
        notes.append(f"Chose the {chosen}, {why}. A cluster starts where {company} rows lie that close.")
    labels = graph.core_labels(radius)
    core = labels != NOISE
    centres = means(sample.vectors, labels, sample.weights, labels.max() + 1)
    partition = Partition.by(
        Rule(centres, sample.vectors[core], labels[core], np.array([radius])), points, sample
    )
    partition.notes += notes
    return partition
