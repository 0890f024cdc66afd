"""Each labelled set, seen in each way that the product is used: pooled, by shop, and as two tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from simcluster.catalogue import Catalogue
from simcluster.jobs import dedupe, match
from simcluster.jobs.duplicates import Grouping
from simcluster.jobs.nodes import codes_of, title_classes
from simcluster.matching.graph import Graph
from simcluster.matching.hybrid import Hybrid
from simcluster.options import Settings
from simcluster.tables.read import read_rows

from .invented import invent_offers
from .invented_devices import invent_device_offers

PUBLIC_SETS = ("pricerunner", "abt_buy", "amazon_google")


@dataclass
class View:
    """`mode` is "offers", "source", "match" or "one-to-one". In the last two, the left rows come first."""

    name: str
    mode: str
    catalogue: Catalogue
    truth: np.ndarray  # each row's product
    shops: np.ndarray
    whole: bool = False  # the set as it is published, so that its figure is worth printing

    def __post_init__(self) -> None:
        judge, count = Hybrid(self.catalogue.corpus, offers=True, scorer=None), len(self.truth)
        if self.mode in ("offers", "source"):
            sources = self.shops if self.mode == "source" else np.full(count, -1)
            self.nodes, self.node_of_row, _ = dedupe.nodes_of(
                self.catalogue, judge, np.zeros(count, int), sources
            )
        else:
            classes = title_classes(self.catalogue, judge)
            left_count, one_to_one = int((self.shops == 0).sum()), self.mode == "one-to-one"
            self.nodes, self.node_of_row = match.nodes_of(classes, left_count, one_to_one=one_to_one)
        # A title that several products use counts as its first row's.
        self.products = self.truth[np.unique(self.node_of_row, return_index=True)[1]]

    def f1(self, judge: Hybrid, thresholds: tuple[float, ...]) -> list[float]:
        graph = judge.find(self.nodes, min(thresholds))
        return [self._f1(judge, graph, threshold) for threshold in thresholds]

    def _f1(self, judge: Hybrid, graph: Graph, threshold: float) -> float:
        if self.mode in ("offers", "source"):
            grouping: Grouping = dedupe.regroup(judge, graph, self.nodes, self.node_of_row, threshold)
            groups = grouping.earliest_rows()
            right, found, true = (
                _pairs(keys) for keys in (groups * len(groups) + self.truth, groups, self.truth)
            )
        else:
            partners, _ = match.link(
                graph.edges, self.nodes, self.node_of_row, threshold, one_to_one=self.mode == "one-to-one"
            )
            matched = partners >= 0
            right, found = (self.truth[matched] == self.truth[partners[matched]]).sum(), matched.sum()
            true = np.isin(self.truth[self.shops == 0], self.truth[self.shops == 1]).sum()
        return 2 * right / (found + true)


def _pairs(groups: np.ndarray) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def read_set(folder: Path) -> pd.DataFrame:
    """Columns title, shop and truth, from items.csv or from left.csv, right.csv and matches.csv."""

    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(folder / f"{name}.csv", dtype=str, na_filter=False)

    if (folder / "items.csv").exists():
        return pd.DataFrame({"shop": "0", **read("items")})
    left, right, partner = read("left"), read("right"), read("matches").set_index("right_id")["left_id"]
    right_truth = right["id"].map(partner).fillna("right " + right["id"])
    return pd.concat([left.assign(shop="0", truth=left["id"]), right.assign(shop="1", truth=right_truth)])


def views_of(name: str, offers: pd.DataFrame, modes: tuple[str, ...], *, whole: bool = False) -> list[View]:
    offers = offers.sort_values("shop", kind="stable")
    catalogue = Catalogue(read_rows(offers[["title"]], text="title"), Settings())
    truth, shops = pd.factorize(offers["truth"])[0], codes_of(offers["shop"].tolist())
    return [View(name, mode, catalogue, truth, shops, whole) for mode in modes]


def training_views(data: Path) -> Iterator[View]:
    rng = np.random.default_rng(0)
    pooled, linked = ("offers", "source"), ("one-to-one", "match")
    sets = {name: read_set(data / name) for name in PUBLIC_SETS}
    sets["invented goods"] = invent_offers(2000, 7, seed=0)
    sets["invented devices"] = invent_device_offers(1800, 30, seed=0)
    for name, offers in sets.items():
        many_shops = offers["shop"].nunique() > 2
        yield from views_of(name, offers, pooled if many_shops else (*linked, "offers"), whole=True)
        products = offers["truth"].unique()
        # Rarity and rivals look different in a small catalogue.
        for size in (12, 12, 12, 50, 50, 200, 200, 600):
            start = rng.integers(len(products) - size)  # neighbours in these files are look-alikes
            part = offers[offers["truth"].isin(products[start : start + size])]
            yield from views_of(name, part, pooled if many_shops else (*linked, "offers"))
        for start in rng.integers(len(products) - 2, size=150 * name.startswith("invented")):
            two = offers[offers["truth"].isin(products[start : start + 2])].sample(frac=1, random_state=0)
            yield from views_of(name, two[:3], ("offers",))
        # In a large table of mostly distinct products, a look-alike is seldom a duplicate.
        shuffled = offers.sample(frac=1, random_state=0)
        kept = ~shuffled["truth"].duplicated() | (rng.random(len(offers)) < 0.01)
        yield from views_of(name, shuffled[kept], ("offers",) if many_shops else (*linked, "offers"))
        if many_shops:
            largest = offers["shop"].value_counts().index[:8]
            for left, right in zip(largest[::2], largest[1::2], strict=False):
                two = offers[offers["shop"].isin([left, right])]
                yield from views_of(name, two, linked)
        else:
            # Real tables overlap in part, so that "no match" must be learnt too.
            for share in (0.9, 0.7, 0.4):
                yield from views_of(name, offers[rng.random(len(offers)) < share], linked)
