"""A Gaussian mixture, which gives each point's probability of belonging where it is put."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from simcluster.clustering.geometry import means, squared_lengths
from simcluster.clustering.partition import Partition, Points, Rule

_SAMPLE = 20_000
_ROUNDS = 10
_FULL_DIMENSIONS = 16  # with more, a cluster has too few points to fit a whole covariance matrix


def gmm(points: Points, k: int) -> Partition:
    """Expectation-maximisation from the k-means clusters. Each distinct point counts once."""
    sample = points.sample(max(_SAMPLE, 10 * k))
    labels, centres = sample.kmeans(k)
    k, dimensions = centres.shape
    vectors, once = sample.vectors.astype(np.float64), np.ones(len(sample))
    centres = means(vectors, labels, once, k)
    variance = squared_lengths(vectors - centres[labels]).mean() / dimensions + 1e-6 * vectors.var()
    full = dimensions <= _FULL_DIMENSIONS and not points.spherical
    mixture = GaussianMixture(
        k,
        covariance_type="full" if full else "spherical",
        reg_covar=variance * (1e-3 if full else 1),
        max_iter=10 * _ROUNDS if full else _ROUNDS,
        init_params="random_from_data",  # the cheapest; all three starting values are given
        weights_init=np.bincount(labels, minlength=k) / len(labels),
        means_init=centres,
        precisions_init=np.array([np.eye(dimensions) if full else 1] * k) / variance,
        random_state=0,
    )
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # the rounds are few on purpose
        mixture.fit(vectors)
    rule = Rule.of(mixture.means_.astype(np.float32))
    rule = rule._replace(priors=mixture.weights_, precisions=mixture.precisions_cholesky_)
    return Partition.by(rule, points, sample)
