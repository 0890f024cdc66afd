"""What a report shows of a clustering: its map, its cards and its other plots."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.cluster import hierarchy
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from simcluster import progress
from simcluster.arrays import Array
from simcluster.clustering.geometry import distances, sample_of
from simcluster.clustering.partition import Tree
from simcluster.options import Cleaning
from simcluster.report import plots
from simcluster.report.plots import Plot, colour_of, records
from simcluster.report.subjects import Clusters
from simcluster.text.cleaning import clean
from simcluster.vectors.geometry import unit

CARDS = 300
_MAP_POINTS = 3_000
_FEWEST_FOR_TSNE = 30
_SIZE_BARS = 20
_SEARCHED = 60_000
_SEARCHED_CHARACTERS = 20_000_000  # only documents reach it
_OUTLIERS = 2
_NAME_LENGTH = 16
_LETTER_WIDTH, _LINE_HEIGHT = 7, 18  # pixels that a name on the map keeps to itself
_NARROWER_MAPS = (240, 300, 440, 700)  # widths in pixels, each with its own choice of names


def names_of(clusters: Clusters) -> list[str]:
    """Each cluster's number and label. The last is for label -1."""
    return [*(f"{number} · {name}" for number, name in enumerate(clusters.names)), "no cluster"]


def mapped_points(clusters: Clusters) -> Array:
    return sample_of(len(clusters.points), _MAP_POINTS, clusters.points.seed)


def _flatten(vectors: Any, seed: int) -> Array:
    """Two coordinates from 0 to 1 for each vector. PCA alone would pile dozens of clusters on each other."""
    between = distances(vectors, vectors)
    if not (between > 1e-2).any():
        return np.full((len(between), 2), 0.5)
    places = PCA(2, random_state=seed).fit_transform(between)
    if len(between) >= _FEWEST_FOR_TSNE:
        layout = TSNE(
            perplexity=min(25, len(between) / 5),
            metric="precomputed",
            init=places / places[:, 0].std() * 1e-4,
            max_iter=450,
            angle=0.8,
            random_state=seed,
        )
        places = layout.fit_transform(between)
    return (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-3)


def _map_names(names: list[str], places: Array, labels: Array, width: int, height: int) -> plots.Records:
    """A name above or below each cluster's thickest part, largest first, unless others are in the way."""
    placed: plots.Records = []

    def is_free(name: str, x: float, y: float) -> bool:
        return not any(
            abs(x - other["x"]) * width < (len(name) + len(other["name"]) + 2) * _LETTER_WIDTH / 2
            and abs(y - other["y"]) * height < _LINE_HEIGHT
            for other in placed
        )

    for number in np.unique(labels[labels >= 0]).tolist():
        own, parts = places[labels == number], names[number].split(", ")
        x, y = own[(distances(own, own) ** 0.5).sum(axis=1).argmin()].tolist()
        name = short if len(short := ", ".join(parts[:2])) <= _NAME_LENGTH else parts[0]
        name = name if len(name) <= 2 * _NAME_LENGTH else name[: 2 * _NAME_LENGTH - 1] + "…"
        margin = min(len(name) * _LETTER_WIDTH / 2 / width, 0.5)
        x = min(max(x, margin), 1 - margin)
        spots = (y + _LINE_HEIGHT / height, y - _LINE_HEIGHT / height)
        placed += [{"x": x, "y": spot, "name": name} for spot in spots if is_free(name, x, spot)][:1]
    return placed


def map_of(clusters: Clusters, title: str, width: int, height: int) -> Plot:
    points, names = mapped_points(clusters), names_of(clusters)
    with progress.stage("Drawing the map"), threadpool_limits(1):  # or the map would depend on the threads
        places = _flatten(clusters.points.vectors[points], clusters.points.seed % 2**32)
    labels = clusters.partition.labels[points]
    dots = records(
        point=np.arange(len(points)),
        x=places[:, 0],
        y=places[:, 1],
        title=clusters.excerpts(points, 120),
        cluster=[names[label] for label in labels],
        colour=list(map(colour_of, labels)),
    )
    shown = f"A sample of {len(points):,}" if len(points) < len(clusters.points) else f"All {len(points):,}"
    subtitle = [f"{shown} distinct titles", "Similar ones lie close together"]
    widths = [*(narrower for narrower in _NARROWER_MAPS if narrower < width), width]
    written = [
        name | {"least": least, "most": most}
        for room, (least, most) in zip(widths, pairwise([0, *widths[1:], plots.UNLIMITED]), strict=True)
        for name in _map_names(clusters.names, places, labels, room, height)
    ]
    return plots.cluster_map(title, subtitle, dots, written, width, height)


def plots_of(clusters: Clusters) -> dict[str, Plot]:
    found, shown = clusters.partition, min(clusters.partition.k, CARDS)
    drawn = {"map": map_of(clusters, "Map", plots.WIDE, 560)}
    basics = {
        "cluster": names_of(clusters)[:shown],
        "rows": clusters.sizes[:shown],
        "colour": list(map(colour_of, range(shown))),
    }
    which = f"The largest {_SIZE_BARS} of {found.k:,} clusters" if found.k > _SIZE_BARS else "Every cluster"
    drawn["sizes"] = plots.sizes(records(**basics)[:_SIZE_BARS], which)
    if found.k > 1:
        centres = unit(found.rule.centres)
        cosines = centres[:shown] @ centres.T
        np.fill_diagonal(cosines, -1)
        within = np.array([1 - clusters.closeness[members].mean() for members in clusters.members[:shown]])
        drawn["separation"] = plots.separation(
            records(**basics, within=within, between=1 - cosines.max(axis=1))
        )
    if sweep := found.sweep:
        within_by_k, silhouettes = (records(k=sweep.ks, value=y) for y in (sweep.within, sweep.silhouettes))
        drawn["elbow"] = plots.by_k(
            "Elbow", "Within-cluster sum of squares", within_by_k, sweep.chosen, sweep.elbow
        )
        drawn["silhouette"] = plots.by_k(
            "Silhouette", "Higher is better separated", silhouettes, sweep.chosen
        )
    if found.tree:
        drawn["dendrogram"] = _dendrogram(clusters, found.tree)
    return drawn


def _dendrogram(clusters: Clusters, tree: Tree) -> Plot:
    cluster_of = clusters.partition.rule.owners.tolist()  # of each leaf, then of each merge
    for child, _, cost, _ in tree.merges:
        cluster_of.append(cluster_of[int(child)] if cost <= tree.cut else -1)
    layout = hierarchy.dendrogram(
        tree.merges,
        int(np.clip(1.5 * clusters.partition.k, 24, CARDS)),
        "lastp",
        no_plot=True,
        link_color_func=lambda merge: colour_of(cluster_of[merge]),
    )
    names, owners = names_of(clusters), [cluster_of[leaf] for leaf in layout["leaves"]]
    branches = []
    for heights, costs, colour in zip(layout["icoord"], layout["dcoord"], layout["color_list"], strict=True):
        for (y, cost), (y2, cost2) in pairwise(zip(np.divide(heights, 10).tolist(), costs, strict=True)):
            own = colour_of(owners[int(y)]) if cost * cost2 == 0 else colour  # a branch that ends in a leaf
            branches.append({"y": y, "y2": y2, "cost": cost, "cost2": cost2, "colour": own})
    leaves = [
        {"y": at + 0.5, "cluster": names[owner] if owner >= 0 and owner not in owners[:at] else ""}
        for at, owner in enumerate(owners)
    ]
    return plots.dendrogram(branches, leaves, tree.cut)


def cards_of(clusters: Clusters) -> plots.Records:
    cards = []
    for number, size in enumerate(clusters.sizes[:CARDS].tolist()):
        examples, members = clusters.examples(number), clusters.members[number]
        outliers = np.setdiff1d(members[::-1][:_OUTLIERS], examples, assume_unique=True)
        cards.append(
            clusters.descriptions[number]._asdict()
            | {
                "number": number,
                "size": size,
                "colour": colour_of(number),
                "examples": clusters.excerpts(examples),
                "outliers": clusters.excerpts(outliers),
            }
        )
    return cards


def searchable(clusters: Clusters) -> dict[str, Any]:
    """The titles that the search box looks through, the most typical first, and the title of each dot."""
    catalogue, on_map = clusters.catalogue, clusters.placed[mapped_points(clusters)]
    count = len(catalogue.distinct.counts)
    chosen = np.union1d(sample_of(count, _SEARCHED, clusters.points.seed), on_map)
    chosen = chosen[np.argsort(-clusters.per_title(clusters.closeness, 0)[chosen], kind="stable")]
    rows = catalogue.distinct.first_rows[chosen]
    titles = clean(catalogue.rows.titles.take(rows), Cleaning(extract=catalogue.settings.cleaning.extract))
    longest = _SEARCHED_CHARACTERS // len(titles) if sum(map(len, titles)) > _SEARCHED_CHARACTERS else None
    by_number = chosen.argsort()
    return {
        "titles": [title[:longest] for title in titles],
        "clusters": clusters.labels[rows].tolist(),
        "dots": by_number[chosen[by_number].searchsorted(on_map)].tolist(),
        "names": names_of(clusters),
        "sampled": len(chosen) < count,
        "longest": longest,
    }
