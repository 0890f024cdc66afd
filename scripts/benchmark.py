"""Time simcluster beside its peers, in one run, and print the tables of docs/speed.md.

DATA is as docs/accuracy.md says. The run takes about 30 minutes on two cores, needs Linux and wrk, and should
have the machine to itself.
"""

import argparse
import csv
import gzip
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path

from benchmarks import search, service, workbench
from benchmarks.columns import ean, with_columns
from benchmarks.processes import Timing, run, run_once

ROOT = Path(__file__).parents[1]
SIMCLUSTER = (sys.executable, "-m", "simcluster")
PEERS, LIBRARY = (ROOT / "scripts" / "benchmarks" / name for name in ("peers.py", "library.py"))
MILLION = 1_000_000
_LOAD_ROW = "| {} | {} | {requests_per_second:,} | {p50_ms} ms | {p99_ms} ms | {errors} |"


def show(job: str, ours: Timing, against: str, peer: Timing) -> None:
    def cell(timing: Timing) -> str:
        time = f"{timing.seconds:.3g} s" if timing.seconds >= 0.1 else f"{timing.seconds * 1000:.3g} ms"
        return f"{time}, {timing.gigabytes:.1f} GB" if timing.gigabytes else time

    print(
        f"| {job} | {cell(ours)} | {against} | {cell(peer)} | {peer.seconds / ours.seconds:.2f} |", flush=True
    )


class Benchmark:
    def __init__(self, data: Path, scratch: Path, peer_python: Path | None) -> None:
        self.data, self.scratch, self.output = data, scratch, scratch / "output.csv"
        self.instacart = data / "instacart" / "products.csv"
        self.pricerunner = data / "pricerunner" / "items.csv"
        self.peer_python = peer_python
        self.titles = cache(self._write_titles)

    def _written(self, name: str, *parts: Iterable[Iterable[object]]) -> Path:
        path = self.scratch / f"{name}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(chain(*parts))
        return path

    def _lines(self, count: int) -> list[str]:
        with gzip.open(self.data / "titles" / "titles_1m.txt.gz", "rt", encoding="utf-8") as lines:
            return [line.rstrip("\n") for line in islice(lines, count)]

    def _write_titles(self, count: int) -> Path:
        return self._written(str(count), [("id", "title")], enumerate(self._lines(count)))

    def ours(self, *arguments: object) -> Timing:
        return run(*SIMCLUSTER, *arguments, "--quiet")

    @cached_property
    def built(self) -> tuple[Path, Timing]:
        index = self.scratch / "million.simidx"
        return index, self.ours("build-index", self.titles(MILLION), "-o", index)

    def first_run(self) -> None:
        for command, *more in (("dedupe",), ("dedupe", "--offers"), ("query", "grape juice")):
            arguments = (*SIMCLUSTER, command, ROOT / "examples" / "groceries.csv", *more, "--quiet")
            cache_folder = tempfile.mkdtemp(dir=self.scratch)
            first, second = (run_once(*arguments, NUMBA_CACHE_DIR=cache_folder) for _ in range(2))
            show(f"first `{' '.join([command, *more])}` after install", first, "the second", second)

    def dedupe(self) -> None:
        offers = self._written(
            "offers", [("id", "title")], ((row["id"], row["title"]) for row in self.offers)
        )
        self._beside_string_grouper("Instacart", self.instacart, ())
        self._beside_string_grouper("PriceRunner", offers, ("--offers",))
        self._beside_string_grouper("200,000", self.titles(200_000), ())

    def million(self) -> None:
        ours = self._beside_string_grouper("1,000,000", self.titles(MILLION), (), ("--offers",))
        tenth = self.ours("dedupe", self.titles(100_000), "-o", self.output)
        show("`dedupe`, 100,000", tenth, "ours on 1,000,000", ours[0])

    def _beside_string_grouper(self, name: str, table: Path, *modes: tuple[str, ...]) -> list[Timing]:
        timings = [self.ours("dedupe", table, *flags, "-o", self.output) for flags in modes]
        peer = run(self.string_grouper, PEERS, "string_grouper", table, self.output)
        for flags, ours in zip(modes, timings, strict=True):
            show(f"`{' '.join(['dedupe', *flags])}`, {name}", ours, "string_grouper", peer)
        return timings

    def columns(self) -> None:
        plain = self.titles(200_000)
        whole = with_columns(plain, self.scratch / "columns.csv")
        timings = [self.ours("dedupe", table, "-o", self.output) for table in (whole, plain)]
        show("`dedupe`, 200,000 with five columns", timings[0], "ours on titles", timings[1])

    def match(self) -> None:
        """Offers with five invented columns. Ten times as many rows show how the time grows."""
        for times, rows in (1, [row["title"] for row in self.offers]), (10, self._lines(245_000)):
            rows = list(enumerate(random.Random(0).sample(rows, 24_500 * times)))
            parts = {"left": rows[: 2500 * times], "right": rows[2500 * times :]}
            left, right = (
                with_columns(self._written("titles", [("id", "title")], part), self.scratch / f"{name}.csv")
                for name, part in parts.items()
            )
            links = ((one[0], other[0]) for one, other in zip(*parts.values(), strict=False))
            pairs, size = (
                self._written("pairs", [("left_id", "right_id")], links),
                f"{2500 * times:,} x {22_000 * times:,}",
            )
            ours = self.ours("match", left, right, "-o", self.output)
            peer = run(self.string_grouper, PEERS, "match_most_similar", left, right, self.output)
            show(f"`match`, {size}, all columns", ours, "`match_most_similar` on titles", peer)
            show(
                f"`match -k 5`, {size}",
                self.ours("match", left, right, "-k", 5, "-o", self.output),
                "`match`",
                ours,
            )
            show(
                f"`score`, {size}", self.ours("score", left, right, pairs, "-o", self.output), "`match`", ours
            )

    def learning(self) -> None:
        products, rng = {row["id"]: row["truth"] for row in self.offers}, random.Random(0)
        numbers = {product: 7919 * number for number, product in enumerate(dict.fromkeys(products.values()))}
        rows = [
            (row["id"], row["title"], ean(numbers[row["truth"]]) * (rng.random() < 0.5))
            for row in self.offers
        ]
        command = (
            "dedupe",
            self._written("coded", [("id", "title", "ean")], rows),
            "--offers",
            "-o",
            self.output,
        )
        plain, asked = self.ours(*command, "--titles-only"), self.scratch / "asked.csv"
        run_once(*SIMCLUSTER, *command, "--titles-only", "--doubtful", asked, "--quiet")
        with asked.open(newline="", encoding="utf-8-sig") as file:
            pairs = [(row["left_id"], row["right_id"]) for row in islice(csv.DictReader(file), 200)]
        answers = ((left, right, int(products[left] == products[right])) for left, right in pairs)
        verdicts = self._written("verdicts", [("left_id", "right_id", "same")], answers)
        taught = self.ours(*command, "--titles-only", "--decisions", verdicts)
        show("PriceRunner, learning from 200 verdicts", taught, "our plain run", plain)
        show(
            "PriceRunner, learning from barcodes on half of the rows",
            self.ours(*command),
            "our plain run",
            plain,
        )

    def search(self) -> None:
        for row in search.timings(self.data, self.scratch):
            show(*row)

    def workbench(self) -> None:
        seconds = workbench.measure(self.pricerunner, source="shop", label="category")
        whole = Timing(seconds.pop("dedupe"), 0)
        for request, taken in seconds.items():
            show(f"`{request}`, PriceRunner", Timing(taken, 0), "a whole `dedupe`", whole)

    @cached_property
    def offers(self) -> list[dict[str, str]]:
        with self.pricerunner.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    @cached_property
    def string_grouper(self) -> Path:
        """A Python that has it."""
        return self.peer_python or self._install_string_grouper()

    def _install_string_grouper(self) -> Path:
        subprocess.run([sys.executable, "-m", "venv", self.scratch / "peer"], check=True)
        python = self.scratch / "peer" / "bin" / "python"
        subprocess.run([python, "-m", "pip", "install", "--quiet", "string_grouper==0.8.*"], check=True)
        return python

    def cluster(self) -> None:
        for name, table, k in (("Instacart", self.instacart, 134), ("200,000", self.titles(200_000), 500)):
            peer = run(sys.executable, PEERS, "tfidf_kmeans", table, k, self.output)
            show(
                f"`cluster -k {k}`, {name}",
                self.ours("cluster", table, "-k", k, "-o", self.output),
                "pandas + TF-IDF + `KMeans`",
                peer,
            )

    def build(self) -> None:
        (index, ours), vectors = self.built, self.scratch / "words.bin"
        run_once(sys.executable, LIBRARY, "export_vectors", index, vectors)
        peer = run(sys.executable, PEERS, "gensim_hnsw", self.titles(MILLION), vectors, self.scratch / "hnsw")
        show("`build-index`, 1,000,000", ours, "gensim loop + FAISS HNSW", peer)

    def query(self) -> None:
        index, _ = self.built
        seconds = self._inside("one_query")
        show(
            "one `Index.query`, 1,000,000",
            Timing(seconds["ours"], 0),
            "TF-IDF brute force in SciPy",
            Timing(seconds["peer"], 0),
        )
        imports = run(sys.executable, "-c", "import numpy, faiss, numba")
        show(
            "cold `query`, 1,000,000",
            self.ours("query", index, "grape juice"),
            "`import numpy, faiss, numba`",
            imports,
        )

    def _inside(self, name: str) -> dict[str, float]:
        return json.loads(subprocess.check_output([sys.executable, LIBRARY, name, self.built[0]]))

    def serve(self) -> None:
        small = self.scratch / "instacart.simidx"
        run_once(*SIMCLUSTER, "build-index", self.instacart, "-o", small, "--quiet")
        print("\n| Catalogue | Load | Requests a second | p50 | p99 | Errors |\n" + "| --- " * 6 + "|")
        for name, index, table in (
            ("Instacart", small, self.instacart),
            ("1,000,000", self.built[0], self.titles(MILLION)),
        ):
            with table.open(newline="") as file:
                queries = [row[1] for row in islice(csv.reader(file), 1, 20_000, 10)]
            for load, figures in service.measure(index, table, queries, peer=True).items():
                print(_LOAD_ROW.format(name, load, **figures))

    def recall(self) -> None:
        print("\n| Search, 1,000,000 | Recall |\n| --- | --- |")
        for name, share in self._inside("recall").items():
            print(f"| {name} | {share:.3f} |")

    def add(self) -> None:
        index, rebuild = self.built
        with self.instacart.open(newline="") as source:
            rows = [(f"new-{row[0]}", row[1]) for row in islice(csv.reader(source), 1, 101)]
        added = self._written("added", [("id", "title")], rows)
        copy = shutil.copytree(index, self.scratch / "copy.simidx")
        show(
            "`add` 100 rows to 1,000,000",
            run_once(*SIMCLUSTER, "add", copy, added, "--quiet"),
            "`build-index`",
            rebuild,
        )


JOBS = (
    "first_run",
    "dedupe",
    "million",
    "columns",
    "match",
    "learning",
    "cluster",
    "search",
    "workbench",
    "build",
    "query",
    "add",
    "serve",
    "recall",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--peer-python", type=Path, help="one that has string_grouper; else it is installed")
    args = parser.parse_args()
    # Both sides start with compiled bytecode, and ours with compiled kernels.
    subprocess.run([sys.executable, "-m", "compileall", "-q", ROOT / "src"], check=True)
    run_once(*SIMCLUSTER, "dedupe", ROOT / "examples" / "offers.csv", "--offers", "--quiet")
    print("| Job | simcluster | Against | Its time | Ratio |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(args.data, Path(scratch), args.peer_python)
        for job in args.only:
            getattr(benchmark, job)()


if __name__ == "__main__":
    main()
