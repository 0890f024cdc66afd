"""Each labelled set, seen in each way that the product is used: pooled, by shop, and as two tables."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from simcluster.catalogue import Catalogue
from simcluster.jobs.nodes import codes_of, compare_pooled, compare_tables
from simcluster.matching.candidates.join import Join, list_candidates
from simcluster.matching.comparison import Comparison
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.matching.model.scorer import Scorer
from simcluster.options import Settings
from simcluster.tables.read import read_rows

from .invented_devices import invent_devices
from .invented_goods import invent_goods

PUBLIC_SETS = ("pricerunner", "abt_buy", "amazon_google")
SAMPLED_SET = "pricerunner"  # the one with many shops
UNSEEN_SETS = {
    "wdc": "offers",
    "polish": "offers",
    "altosight": "offers",
    "israel": "source",
    "dblp_acm": "one-to-one",
}
POOLED, LINKED = ("offers", "source"), ("one-to-one", "match")
_MARKETS = 24  # of each invented kind
_SMALL_TABLES, _CLOSEST, _TWINS_IN_SMALL_TABLES = 300, 4, 0.25


@dataclass
class View:
    """`mode` is one of `POOLED` or `LINKED`. In the latter, the left rows come first."""

    name: str
    mode: str
    catalogue: Catalogue
    truth: np.ndarray  # each row's product
    shops: np.ndarray
    whole: bool = False  # the set as it is published, so that its figure is worth printing
    sampled: bool = False  # some of its products, drawn by lot
    small: bool = False

    def __post_init__(self) -> None:
        catalogue = self.catalogue
        judge = Hybrid(catalogue.corpus, catalogue.encoder, offers=True, scorer=None)
        if self.mode in POOLED:
            self._comparison, _ = compare_pooled(
                catalogue, judge, sources=self.shops if self.mode == "source" else None
            )
        else:
            left_count = int((self.shops == 0).sum())
            self._comparison = compare_tables(
                catalogue, judge, left_count, one_to_one=self.mode == "one-to-one"
            )
        self.nodes = self._comparison.title_nodes
        # A title that several products use counts as its first row's.
        self.products = self.truth[self._comparison.rows]

    def comparison(self, scorer: Scorer | None) -> Comparison:
        self._comparison.judge.scorer = scorer
        return replace(self._comparison)

    def candidates(self, closest: int | None = None) -> tuple[Join, np.ndarray]:
        """The search, and a row for each pair of a node and a candidate."""
        join = self._comparison.judge.plan(self.nodes, 0.5)
        found, counted = list_candidates(
            join, np.arange(len(self.products), dtype=np.int32), self.nodes.searched
        )
        counted[:, closest or found.shape[1] :] = False
        return join, np.column_stack([counted.nonzero()[0], found[counted]])


def read_set(folder: Path) -> pd.DataFrame:
    """Columns title, shop and truth, from items.csv or from left.csv, right.csv and matches.csv."""

    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(folder / f"{name}.csv", dtype=str, na_filter=False)

    if not (folder / "matches.csv").exists():
        return pd.DataFrame({"shop": "0", **read("items")})
    left, right = read("left"), read("right")
    partner = read("matches").drop_duplicates("right_id").set_index("right_id")["left_id"]
    right_truth = right["id"].map(partner).fillna("right " + right["id"])
    return pd.concat([left.assign(shop="0", truth=left["id"]), right.assign(shop="1", truth=right_truth)])


def views_of(name: str, offers: pd.DataFrame, modes: tuple[str, ...], **flags: bool) -> list[View]:
    offers = offers.sort_values("shop", kind="stable")
    catalogue = Catalogue(read_rows(offers[["title"]], text="title"), Settings())
    truth, shops = pd.factorize(offers["truth"])[0], codes_of(offers["shop"].tolist())
    return [View(name, mode, catalogue, truth, shops, **flags) for mode in modes]


def small_tables(pooled: View, tables: int, rng: np.random.Generator) -> Iterator[View]:
    """Tables of a few look-alike pairs, of which most are siblings. No rival is there to show it."""
    _, pairs = pooled.candidates(_CLOSEST)
    same = pooled.products[pairs[:, 0]] == pooled.products[pairs[:, 1]]
    twins, siblings = pairs[same], pairs[~same]
    titles = np.array(pooled.catalogue.titles, object)[pooled.nodes.titles]
    for count in rng.choice([1, 1, 1, 1, 2, 3, 5, 10, 25], tables):
        alike = rng.binomial(count, _TWINS_IN_SMALL_TABLES)
        strangers = rng.integers(len(titles), size=(rng.integers(2 * count), 2))
        chosen = (
            each[rng.integers(len(each), size=size)]
            for each, size in ((twins, alike), (siblings, count - alike))
        )
        nodes = (
            pd.DataFrame(np.concatenate([*chosen, strangers])).melt(var_name="shop").drop_duplicates("value")
        )
        table = nodes.assign(title=titles[nodes["value"]], truth=pooled.products[nodes["value"]])
        yield from views_of(
            pooled.name, table.astype({"shop": str}), (rng.choice(POOLED + LINKED),), small=True
        )


def training_views(data: Path) -> Iterator[View]:
    rng = np.random.default_rng(0)
    for name in PUBLIC_SETS:
        yield from _public_views(name, read_set(data / name), rng)
    for seed in range(_MARKETS):
        goods, devices = (
            invent(int(lines * rng.choice([0.3, 1, 1, 3])), seed)
            for invent, lines in ((invent_goods, 150), (invent_devices, 100))
        )
        yield from _invented_views("invented goods", goods, rng)
        yield from _invented_views("invented devices", devices, rng)
        few = _neighbours(devices, rng.choice([5, 20]), rng)
        yield from views_of("invented devices", _among_singles(few, goods), ("offers",))


def _among_singles(offers: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """A few products may have many offers in a table whose other products have one."""
    singles = others.drop_duplicates("truth")
    return pd.concat([offers, singles.assign(truth="single " + singles["truth"])])


def unseen_views(data: Path) -> Iterator[View]:
    for name, mode in UNSEEN_SETS.items():
        if (data / name).is_dir():
            yield from views_of(name, read_set(data / name), (mode,), whole=True)


def _public_views(name: str, offers: pd.DataFrame, rng: np.random.Generator) -> Iterator[View]:
    many_shops = offers["shop"].nunique() > 2
    modes = POOLED if many_shops else ("offers", *LINKED)
    whole = views_of(name, offers, modes, whole=True)
    yield from whole
    yield from small_tables(whole[0], _SMALL_TABLES, rng)
    for size in (12, 12, 12, 50, 50, 200, 200, 600):
        yield from views_of(name, _neighbours(offers, size, rng), modes)
    # In a large table of mostly distinct products, a look-alike is seldom a duplicate.
    shuffled = offers.sample(frac=1, random_state=0)
    kept = ~shuffled["truth"].duplicated() | (rng.random(len(offers)) < 0.01)
    yield from views_of(name, shuffled[kept], ("offers",) if many_shops else modes)
    if many_shops:
        # Chosen products, each with several offers. Their siblings are mostly left out.
        counts = offers["truth"].value_counts().sort_index()
        for least, size in (1, 1500), (2, 500), (3, 300), (3, 1000), (4, 600), (5, 150):
            chosen = rng.choice(counts.index[counts >= least], size, replace=False)
            yield from views_of(name, offers[offers["truth"].isin(chosen)], modes, sampled=True)
        for size, others in (10, 500), (40, 1000), (40, 1000), (150, 3000), (150, 3000), (400, 5000):
            chosen = offers["truth"].isin(rng.choice(counts.index[counts >= 3], size, replace=False))
            mixed = _among_singles(offers[chosen], _neighbours(offers[~chosen], others, rng))
            yield from views_of(name, mixed, ("offers",), sampled=True)
        largest = offers["shop"].value_counts().index[:8]
        for two in zip(largest[::2], largest[1::2], strict=True):
            yield from views_of(name, offers[offers["shop"].isin(two)], LINKED)
    else:
        # Real tables overlap in part, so that "no match" must be learnt too.
        for share in (0.9, 0.7, 0.5, 0.3):
            yield from views_of(name, offers[rng.random(len(offers)) < share], LINKED)


def _invented_views(name: str, offers: pd.DataFrame, rng: np.random.Generator) -> Iterator[View]:
    pooled = views_of(name, offers, POOLED)
    yield from pooled
    yield from small_tables(pooled[0], 2 * _SMALL_TABLES // _MARKETS, rng)
    for size in (6, 15, 40):
        yield from views_of(name, _neighbours(offers, size, rng), (rng.choice(POOLED),))
    if len(offers) > 6 * offers["truth"].nunique():  # large groups, but few of a product's siblings
        chosen = rng.choice(offers["truth"].unique(), offers["truth"].nunique() // 3, replace=False)
        yield from views_of(name, offers[offers["truth"].isin(chosen)], ("offers",))
    # Two lists, each with one offer of a product at most, or a right one that holds several.
    left, right = (offers[offers["shop"].astype(int) % 2 == side].assign(shop=str(side)) for side in (0, 1))
    left, once = left.drop_duplicates("truth"), right.drop_duplicates("truth")
    yield from views_of(
        name, pd.concat([left, once.sample(frac=rng.uniform(0.3, 1), random_state=0)]), LINKED
    )
    yield from views_of(name, pd.concat([left, right.groupby("truth").head(3)]), ("match",))


def _neighbours(offers: pd.DataFrame, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """The offers of some products that stand together in the file, and so are look-alikes."""
    products = offers["truth"].unique()
    start = rng.integers(max(len(products) - size, 1))
    return offers[offers["truth"].isin(products[start : start + size])]
