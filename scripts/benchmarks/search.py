"""Search beside bm25s, and classify beside TF-IDF with LinearSVC: search.py NAME [ARGUMENT ...]

`accuracy DATA` prints the tables of docs/accuracy.md. The other names are the peers, each one process from
file to file, so this file imports everything where it is used.
"""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SIMCLUSTER, PEER = (sys.executable, "-m", "simcluster"), (sys.executable, __file__)
QUERIES, HITS = 10_000, 10
WORD = r"\w+"  # by default both peers drop one-character words, which costs them accuracy


def read(table: str | Path) -> Any:
    import pandas as pd

    return pd.read_csv(table, dtype=str, na_filter=False)


def split(data: Path, name: str) -> tuple[Any, Any]:
    """Four fifths of a set's distinct titles to learn from, and the rest."""
    items = read(data / name / "items.csv").drop_duplicates("title").sample(frac=1, random_state=0)
    items = items[["id", "title", "truth"]]
    return items[len(items) // 5 :], items[: len(items) // 5]


def timings(data: Path, scratch: Path) -> Iterator[tuple[Any, ...]]:
    """The arguments of `benchmark.show` for each job. DATA also holds home_depot and instacart_aisles."""
    from benchmarks.processes import run, run_once

    known, new, output = scratch / "known.csv", scratch / "new.csv", scratch / "output.csv"
    examples, rest = split(data, "instacart_aisles")
    examples.to_csv(known, index=False)
    rest[["id", "title"]].to_csv(new, index=False)
    yield (
        f"`classify`, {len(rest):,} rows from {len(examples):,}",
        run(*SIMCLUSTER, "classify", known, new, "--label", "truth", "-o", output, "--quiet"),
        "pandas + TF-IDF + `LinearSVC`",
        run(*PEER, "linear_svc", known, new, output),
    )

    items, queries = data / "home_depot" / "items.csv", scratch / "queries.csv"
    ours, theirs = scratch / "home_depot.simidx", scratch / "home_depot.bm25s"
    # The set has fewer queries, so they repeat. Neither side reuses an answer.
    asked = read(data / "home_depot" / "queries.csv")["query"].sample(QUERIES, replace=True, random_state=0)
    asked.reset_index(drop=True).rename("title").to_csv(queries, index_label="id")
    run_once(*SIMCLUSTER, "build-index", items, "-o", ours, "--quiet")
    run_once(*SIMCLUSTER, "query", ours, "--from", queries, "-o", output, "--quiet")  # compiles
    run_once(*PEER, "bm25s_index", items, theirs)
    yield (
        f"{QUERIES:,} queries, Home Depot",
        run(*SIMCLUSTER, "query", ours, "--from", queries, "-o", output, "--quiet"),
        "bm25s, from its saved index",
        run(*PEER, "bm25s_query", theirs, items, queries, output),
    )


def linear_svc(known: str, new: str, output: str) -> None:
    frame = read(new)
    frame["label"] = _by_linear_svc(read(known), frame)
    frame.to_csv(output, index=False)


def _by_linear_svc(examples: Any, new: Any, analyzer: str = "word") -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    terms = TfidfVectorizer(
        analyzer=analyzer,
        token_pattern=WORD if analyzer == "word" else None,
        ngram_range=(1, 2),
        sublinear_tf=True,
    )
    return (
        make_pipeline(terms, LinearSVC(random_state=0)).fit(examples.title, examples.truth).predict(new.title)
    )


def bm25s_index(items: str, folder: str) -> None:
    _bm25s(read(items)).save(folder, show_progress=False)


def bm25s_query(folder: str, items: str, queries: str, output: str) -> None:
    import bm25s

    _by_bm25s(bm25s.BM25.load(folder), read(items), read(queries)).to_csv(output, index=False)


def _stems(titles: Any) -> Any:
    import bm25s
    import Stemmer

    return bm25s.tokenize(
        titles.tolist(), token_pattern=WORD, stemmer=Stemmer.Stemmer("english"), show_progress=False
    )


def _bm25s(items: Any) -> Any:
    import bm25s

    index = bm25s.BM25()
    index.index(_stems(items.title), show_progress=False)
    return index


def _by_bm25s(index: Any, items: Any, queries: Any) -> Any:
    rows, scores = index.retrieve(_stems(queries.title), k=HITS, show_progress=False, n_threads=2)
    hits = items[["id", "title"]].iloc[rows.ravel()]
    return hits.assign(query_id=queries.id.to_numpy().repeat(HITS), score=scores.ravel())


def accuracy(data: str) -> None:
    logging.getLogger("simcluster").setLevel(logging.ERROR)  # it warns of the missing vectors
    _search_accuracy(Path(data) / "home_depot")
    print(
        "\n| Set | Examples | `classify` | Without word vectors | TF-IDF + `LinearSVC` |\n"
        + "| --- " * 5
        + "|"
    )
    for name, analyzer in ("instacart_aisles", "word"), ("myntra", "word"), ("ali", "char"):
        known, new = split(Path(data), name)
        for examples in known[:1000], known:
            found = [
                [each.label for each in index.classify(new[["id", "title"]], label="truth").predictions]
                for index in _with_and_without_vectors(examples)
            ]
            right = [
                (new.truth == labels).mean() for labels in (*found, _by_linear_svc(examples, new, analyzer))
            ]
            print(f"| {name} | {len(examples):,} | " + " | ".join(f"{share:.3f}" for share in right) + " |")


def _search_accuracy(folder: Path) -> None:
    """The ranking was tuned on the queries with even ids."""
    items, judgements = read(folder / "items.csv")[["id", "title"]], read(folder / "judgements.csv")
    queries = read(folder / "queries.csv").rename(columns={"query": "title"})
    found = [index.query(queries, k=HITS).to_frame() for index in _with_and_without_vectors(items)]
    gains = [_ndcg(hits, judgements) for hits in (*found, _by_bm25s(_bm25s(items), items, queries))]
    print("| nDCG@10 | `query` | Without word vectors | bm25s |\n" + "| --- " * 4 + "|")
    for name, remainders in ("Tuned on", [0]), ("Blind", [1]), ("All", [0, 1]):
        means = [each[(each.index.astype(int) % 2).isin(remainders)].mean() for each in gains]
        print(f"| {name} | " + " | ".join(f"{mean:.3f}" for mean in means) + " |")


def _ndcg(hits: Any, judgements: Any) -> Any:
    """For each query that has a good item. The gain is the grade; a hit that was not judged gains nothing."""
    import numpy as np

    def gained(ranked: Any) -> Any:
        place = ranked.groupby("query_id").cumcount()
        return (ranked.grade / np.log2(place + 2) * (place < HITS)).groupby(ranked.query_id).sum()

    judgements = judgements.astype({"grade": float})
    ideal = gained(judgements.sort_values("grade", ascending=False))
    found = gained(hits[["query_id", "id"]].merge(judgements, how="left").fillna({"grade": 0}))
    return (found.reindex(ideal.index, fill_value=0) / ideal)[ideal > 0]


def _with_and_without_vectors(table: Any) -> Iterator[Any]:
    """The second index gets a file of word vectors that knows none of its words."""
    import tempfile

    from simcluster import Index

    yield Index.build(table, text="title", id="id")
    with tempfile.TemporaryDirectory() as folder:
        (vectors := Path(folder) / "vectors.txt").write_text("qqqqzzzz 1 0\n")
        yield Index.build(table, text="title", id="id", vectors=vectors, fit=False)


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    {job.__name__: job for job in (accuracy, linear_svc, bm25s_index, bm25s_query)}[name](*arguments)
