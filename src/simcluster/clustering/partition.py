"""What every algorithm takes and gives: weighted points in, a rule that places any point out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.clustering.geometry import nearest, sample_of
from simcluster.clustering.kmeans import kmeans
from simcluster.parallel import blocks

NOISE = -1
MAX_CLUSTERS = 10_000
NOTHING: Array = np.zeros(0, np.float32)
_BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class Points:
    vectors: Any  # float32 (n, d); k-means alone also takes a CSR matrix
    weights: Array  # how many rows each point stands for
    seed: int
    spherical: bool  # the vectors have unit length, and centres are kept so

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, chosen: Array) -> "Points":
        return Points(self.vectors[chosen], self.weights[chosen], self.seed, self.spherical)

    def sample(self, size: int) -> "Points":
        """At most `size` of the points, in their order."""
        return self if len(self) <= size else self.take(sample_of(len(self), size, self.seed))

    def kmeans(self, k: int) -> tuple[Array, Array]:
        """Each point's label, and the centres."""
        if isinstance(self.vectors, np.ndarray):
            return kmeans(self.vectors, k, weights=self.weights, seed=self.seed, spherical=self.spherical)
        from simcluster.clustering.sparse import sparse_kmeans

        return sparse_kmeans(self.vectors, k, self.weights, self.seed)


class Rule(NamedTuple):
    """A point joins the cluster that owns its nearest anchor, unless that lies beyond the radius.

    In a Gaussian mixture the anchors are the components' means, and the likeliest one wins.
    """

    centres: Array  # one for each cluster
    anchors: Array
    owners: Array  # the cluster of each anchor
    radius: Array  # one value
    priors: Array = NOTHING  # of a mixture
    precisions: Array = NOTHING  # of a mixture, as Cholesky factors

    @classmethod
    def of(cls, centres: Array, radius: float = np.inf) -> "Rule":
        """The nearest centre wins."""
        return cls(centres, centres, np.arange(len(centres)), np.array([radius]))

    def place(self, vectors: Any) -> tuple[Array, dict[str, Array]]:
        """Each vector's cluster, and whatever else the rule knows of it, by name."""
        if not len(self.anchors) or not vectors.shape[0]:
            return np.full(vectors.shape[0], NOISE), {}
        if len(self.priors):
            component, probability = _likeliest(vectors, self)
            return self.owners[component], {"probability": probability}
        anchor, distance = nearest(vectors, self.anchors)
        return np.where(distance <= self.radius, self.owners[anchor], NOISE), {}


def _likeliest(vectors: Array, rule: Rule) -> tuple[Array, Array]:
    """Each vector's likeliest component, and its probability."""
    from sklearn.mixture import GaussianMixture

    mixture = GaussianMixture(
        len(rule.priors), covariance_type="full" if rule.precisions.ndim > 1 else "spherical"
    )
    mixture.weights_, mixture.means_ = rule.priors, rule.anchors.astype(np.float64)
    mixture.precisions_cholesky_ = rule.precisions
    component, probability = np.empty(len(vectors), np.int64), np.empty(len(vectors))
    for start, stop in blocks(len(vectors), max(_BLOCK_CELLS // len(rule.priors), 256)):
        chances = mixture.predict_proba(vectors[start:stop].astype(np.float64))
        component[start:stop], probability[start:stop] = chances.argmax(axis=1), chances.max(axis=1)
    return component, probability


class Sweep(NamedTuple):
    ks: Array
    within: Array  # the within-cluster sum of squares at each k
    silhouettes: Array
    elbow: int
    chosen: int
    reason: str


class Tree(NamedTuple):
    merges: Array  # SciPy's linkage matrix, whose leaves are the rule's anchors
    cut: float  # the height at which it was cut


@dataclass
class Partition:
    labels: Array  # for each point; NOISE for none
    rule: Rule
    extras: dict[str, Array] = field(default_factory=dict)  # for each point: probability, subcluster
    notes: list[str] = field(default_factory=list)
    sweep: Sweep | None = None
    tree: Tree | None = None

    @classmethod
    def by(cls, rule: Rule, points: Points, fitted_on: Points) -> "Partition":
        """Place every point by a rule that may have seen only a sample."""
        labels, extras = rule.place(points.vectors)
        partition = cls(labels, rule, extras)
        partition.note_sample(len(fitted_on))
        return partition

    def note_sample(self, size: int) -> None:
        if size < len(self.labels):
            self.notes.append(
                f"The clusters were found in a sample of {size:,} of {len(self.labels):,} rows "
                "(exact repeats count once), then every row was placed."
            )

    @property
    def k(self) -> int:
        return len(self.rule.centres)
