"""Each labelled set, seen in each way that the product is used: pooled, by shop, and as two tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from simcluster import Index
from simcluster.catalogue import Catalogue
from simcluster.jobs import dedupe, match
from simcluster.jobs.duplicates import Grouping
from simcluster.jobs.nodes import codes_of, title_classes
from simcluster.matching.candidates.indirect import follow_partners
from simcluster.matching.candidates.join import list_candidates
from simcluster.matching.graph import Graph, merge_scored, pair_keys
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.matching.model.scorer import Scorer
from simcluster.options import Settings
from simcluster.tables.read import read_rows

from .invented import invent_offers
from .invented_devices import invent_device_offers

PUBLIC_SETS = ("pricerunner", "abt_buy", "amazon_google")
_SMALL_TABLES, _CLOSEST, _TWINS_IN_SMALL_TABLES = 500, 4, 0.2


@dataclass
class View:
    """`mode` is "offers", "source", "match" or "one-to-one". In the last two, the left rows come first."""

    name: str
    mode: str
    catalogue: Catalogue
    truth: np.ndarray  # each row's product
    shops: np.ndarray
    whole: bool = False  # the set as it is published, so that its figure is worth printing
    small: bool = False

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

    def count_pairs(self, judge: Hybrid, thresholds: tuple[float, ...]) -> np.ndarray:
        """Three rows, by threshold: the pairs that are rightly found, that are found, and that are true."""
        graph = judge.find(self.nodes, min(thresholds))
        return np.transpose([self._count(judge, graph, threshold) for threshold in thresholds])

    def first_hits_right(self, scorer: Scorer) -> float:
        """The share of the left titles with a partner whose first hit in the right table is one."""
        titles, on_left = np.array(self.catalogue.rows.titles.to_list(), object), self.shops == 0
        asked = on_left & np.isin(self.truth, self.truth[~on_left])
        with patch("simcluster.matching.ranking.ranking.shipped", lambda: scorer):
            hits = Index.build(titles[~on_left].tolist()).query(titles[asked].tolist(), k=10)
        wanted, offered = self.truth[asked], self.truth[~on_left]
        right = [wanted[int(hit.query_id) - 1] == offered[int(hit.id) - 1] for hit in hits if hit.rank == 1]
        return sum(right) / len(wanted)

    def candidate_recall(self, judge: Hybrid) -> float:
        """The share of the true pairs of pooled rows that are scored, or are one node."""
        join = judge.plan(self.nodes, 0.5)
        found, counted, searchers = list_candidates(join, 0, len(self.nodes.titles))
        _, _, tried = follow_partners(join, *merge_scored([block[:2] for block in judge.run(join)]))
        rows = pd.DataFrame({"truth": self.truth, "node": self.node_of_row}).reset_index()
        true = rows.merge(rows, on="truth").query("index_x < index_y")
        left, right = true["node_x"].to_numpy(), true["node_y"].to_numpy()
        scored = np.isin(pair_keys(left, right), np.append(tried, pair_keys(searchers, found[counted])))
        return float((scored | (left == right)).mean())

    def _count(self, judge: Hybrid, graph: Graph, threshold: float) -> tuple[int, int, int]:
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
        return right, found, true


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


def views_of(name: str, offers: pd.DataFrame, modes: tuple[str, ...], **flags: bool) -> list[View]:
    offers = offers.sort_values("shop", kind="stable")
    catalogue = Catalogue(read_rows(offers[["title"]], text="title"), Settings())
    truth, shops = pd.factorize(offers["truth"])[0], codes_of(offers["shop"].tolist())
    return [View(name, mode, catalogue, truth, shops, **flags) for mode in modes]


def small_tables(pooled: View, rng: np.random.Generator) -> Iterator[View]:
    """Tables of a few look-alike pairs, of which most are siblings. No rival is there to show it."""
    join = Hybrid(pooled.catalogue.corpus, offers=True, scorer=None).plan(pooled.nodes, 0.5)
    found, counted, _ = list_candidates(join, 0, len(pooled.nodes.titles))
    counted[:, _CLOSEST:] = False
    pairs = np.column_stack([counted.nonzero()[0], found[counted]])
    same = pooled.products[pairs[:, 0]] == pooled.products[pairs[:, 1]]
    twins, siblings = pairs[same], pairs[~same]
    titles = np.array(pooled.catalogue.titles, object)[pooled.nodes.titles]
    for count in rng.choice([1, 1, 1, 2, 3, 5, 10, 25], _SMALL_TABLES):
        alike = rng.binomial(count, _TWINS_IN_SMALL_TABLES)
        strangers = rng.integers(len(titles), size=(rng.integers(2 * count + 1), 2))
        chosen = (
            each[rng.integers(len(each), size=size)]
            for each, size in ((twins, alike), (siblings, count - alike))
        )
        nodes = (
            pd.DataFrame(np.concatenate([*chosen, strangers])).melt(var_name="shop").drop_duplicates("value")
        )
        table = nodes.assign(title=titles[nodes["value"]], truth=pooled.products[nodes["value"]])
        mode = rng.choice(["offers", "source", "match", "one-to-one"])
        yield from views_of(pooled.name, table.astype({"shop": str}), (mode,), small=True)


def training_views(data: Path) -> Iterator[View]:
    rng = np.random.default_rng(0)
    pooled, linked = ("offers", "source"), ("one-to-one", "match")
    sets = {name: read_set(data / name) for name in PUBLIC_SETS}
    sets["invented goods"] = invent_offers(2000, 7, seed=0)
    sets["invented devices"] = invent_device_offers(1800, 30, seed=0)
    for name, offers in sets.items():
        many_shops = offers["shop"].nunique() > 2
        whole = views_of(name, offers, pooled if many_shops else ("offers", *linked), whole=True)
        yield from whole
        yield from small_tables(whole[0], rng)
        products = offers["truth"].unique()
        # Rarity and rivals look different in a small catalogue.
        for size in (12, 12, 12, 50, 50, 200, 200, 600):
            start = rng.integers(len(products) - size)  # neighbours in these files are look-alikes
            part = offers[offers["truth"].isin(products[start : start + size])]
            yield from views_of(name, part, pooled if many_shops else (*linked, "offers"))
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
