"""Time simcluster beside its peers, in one run, and print the tables of docs/speed.md.

DATA holds instacart/products.csv and titles/titles_1m.txt.gz. The run takes about 20 minutes on two cores,
needs Linux and wrk, and should have the machine to itself.
"""

import argparse
import csv
import gzip
import json
import shutil
import subprocess
import sys
import tempfile
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from benchmarks import service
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
        self.peer_python = peer_python
        self.titles = cache(self._write_titles)

    def _write_titles(self, count: int) -> Path:
        path = self.scratch / f"{count}.csv"
        with (
            gzip.open(self.data / "titles" / "titles_1m.txt.gz", "rt") as lines,
            path.open("w", newline="") as file,
        ):
            csv.writer(file).writerows(
                [("id", "title"), *enumerate(line.rstrip("\n") for line in islice(lines, count))]
            )
        return path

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
        python = self.peer_python or self._install_string_grouper()
        for name, table in (
            ("Instacart", self.instacart),
            ("200,000", self.titles(200_000)),
            ("1,000,000", self.titles(MILLION)),
        ):
            ours, peer = (
                self.ours("dedupe", table, "-o", self.output),
                run(python, PEERS, "string_grouper", table, self.output),
            )
            show(f"`dedupe`, {name}", ours, "string_grouper", peer)
        show(
            "`dedupe --offers`, 1,000,000",
            self.ours("dedupe", table, "--offers", "-o", self.output),
            "string_grouper",
            peer,
        )
        show(
            "`dedupe`, 100,000",
            self.ours("dedupe", self.titles(100_000), "-o", self.output),
            "ours on 1,000,000",
            ours,
        )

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
        (index, rebuild), added = self.built, self.scratch / "added.csv"
        with self.instacart.open(newline="") as source, added.open("w", newline="") as file:
            rows = [(f"new-{row[0]}", row[1]) for row in islice(csv.reader(source), 1, 101)]
            csv.writer(file).writerows([("id", "title"), *rows])
        copy = shutil.copytree(index, self.scratch / "copy.simidx")
        show(
            "`add` 100 rows to 1,000,000",
            run_once(*SIMCLUSTER, "add", copy, added, "--quiet"),
            "`build-index`",
            rebuild,
        )


JOBS = ("first_run", "dedupe", "cluster", "build", "query", "add", "serve", "recall")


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
