import numpy as np
import pytest
from sklearn.datasets import make_blobs

from simcluster.clustering.partition import Points


@pytest.fixture
def points_of():
    def make(vectors, spherical=False):
        return Points(np.ascontiguousarray(vectors, np.float32), np.ones(len(vectors), int), 0, spherical)

    return make


@pytest.fixture
def blobs(points_of):
    """Points in `k` well-separated blobs, and the blob of each."""

    def make(k, count=600):
        centres = 25 * np.array([(number % 4, number // 4) for number in range(k)])
        vectors, truth = make_blobs(count, centers=centres, random_state=0)
        return points_of(vectors), truth

    return make
