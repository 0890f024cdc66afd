"""Categories without a k: each point joins the nearest leader that is close enough, or becomes one."""

import numpy as np

from simcluster.arrays import Array
from simcluster.clustering.geometry import chord, cosine_of, distances, nearest
from simcluster.clustering.partition import MAX_CLUSTERS, Partition, Points, Rule
from simcluster.errors import InputError
from simcluster.parallel import blocks

CATEGORY_THRESHOLD = 0.4
_BLOCK = 512
_MOST_SUBCLUSTERS = 1_000  # in one category; past it, a point joins the nearest however far


def leaders_of(vectors: Array, radius: float, most: int) -> Array:
    """The vectors, in order, that lie beyond `radius` of every earlier leader. It stops once past `most`."""
    leaders = vectors[:1]
    for start, stop in blocks(len(vectors), _BLOCK):
        block = vectors[start:stop]
        strays = block[nearest(block, leaders)[1] > radius]
        apart = distances(strays, strays) > radius
        leads = np.ones(len(strays), bool)
        for stray in range(len(strays)):
            if leads[stray]:
                leads[stray + 1 :] &= apart[stray, stray + 1 :]
        leaders = np.vstack([leaders, strays[leads]]) if len(strays) else leaders
        if len(leaders) > most:
            break
    return leaders


def categories(points: Points, radius: float | None) -> Partition:
    """Points lead in their order, and titles come shortest first, so "Tea" leads "Organic Green Tea"."""
    if radius is None and not points.spherical:
        raise InputError("categories needs a radius, or the cosine metric.")
    radius = chord(CATEGORY_THRESHOLD) if radius is None else radius
    leaders = leaders_of(points.vectors, radius, MAX_CLUSTERS)
    if len(leaders) > MAX_CLUSTERS:
        looser = (
            f"threshold below {cosine_of(radius):.2f}" if points.spherical else f"radius over {radius:.3g}"
        )
        raise InputError(f"This makes more than {MAX_CLUSTERS:,} categories. Give a {looser}.")
    labels, _ = nearest(points.vectors, leaders)
    order = labels.argsort(kind="stable")
    subclusters = np.zeros(len(points), np.int64)
    narrower = radius / 2**0.5  # halfway from the threshold to a cosine of 1
    for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        if len(members) > 1:
            vectors = points.vectors[members]
            subclusters[members], _ = nearest(vectors, leaders_of(vectors, narrower, _MOST_SUBCLUSTERS))
    return Partition(labels, Rule.of(leaders, radius), {"subcluster": subclusters})
