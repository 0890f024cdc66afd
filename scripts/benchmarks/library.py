"""Measurements inside one process: library.py NAME INDEX, which prints JSON."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import numpy as np

from simcluster import Index
from simcluster.catalogue import Catalogue
from simcluster.matching.graph import Nodes, merge_scored, pair_keys
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.options import OFFERS_THRESHOLDS, THRESHOLDS
from simcluster.search import postings
from simcluster.search.exact import nearest_vectors
from simcluster.store.folder import Folder


def stored(index: Path) -> Catalogue:
    return Folder(index).snapshot().items.base


def sample(count: int, size: int) -> np.ndarray:
    return np.random.default_rng(0).choice(count, size, replace=False).astype(np.int32)


def one_query(index: Path) -> dict[str, float]:
    """Mean seconds for one title of the catalogue as a query, against SciPy with a row for each term."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    titles = stored(index).rows.titles.to_list()
    queries = [titles[row] for row in sample(len(titles), 1000)]
    vectorizer = TfidfVectorizer(dtype=np.float32)
    by_term = vectorizer.fit_transform(titles).T.tocsr()

    def brute_force(query: str) -> list[str]:
        scores = vectorizer.transform([query]) @ by_term
        best = (-scores.data).argpartition(10)[:10] if scores.nnz > 10 else np.arange(scores.nnz)
        return [titles[row] for row in scores.indices[best[(-scores.data[best]).argsort()]]]

    def seconds(search: Callable[[str], object]) -> float:
        for query in titles[:1000]:
            search(query)
        started = time.perf_counter()
        for query in queries:
            search(query)
        return (time.perf_counter() - started) / len(queries)

    Folder(index).check()  # reads the files, so that they are in memory as the peer's matrix is
    return {"ours": seconds(Index.open(index).query), "peer": seconds(brute_force)}


def recall(index: Path) -> dict[str, float]:
    """What approximation loses, on samples of the titles."""
    catalogue = stored(index)
    vectors = catalogue.vectors[catalogue.vectors.any(axis=1)]
    queries = vectors[sample(len(vectors), 1000)]
    tenth = 1 - nearest_vectors(queries, vectors, 10)[1][:, -1:] / 2
    figures = {
        "FAISS, ten nearest vectors": float((catalogue.dense.search(queries, 10)[1] >= tenth - 1e-5).mean())
    }

    corpus, count = catalogue.corpus, catalogue.corpus.reading.size
    for name, offers, size in (("dedupe", False, 30_000), ("dedupe --offers", True, 3000)):
        judge, titles = Hybrid(corpus, catalogue.encoder, offers), sample(count, size)
        threshold = (OFFERS_THRESHOLDS if offers else THRESHOLDS)["hybrid"]
        forms = corpus.reading.summaries["form"]

        everyone = np.arange(count, dtype=np.int32)
        zeros = 0 * everyone
        nodes = Nodes(everyone, zeros, zeros, zeros - 1, zeros - 1, zeros + 1)

        # The reference reads up to 200,000 postings for each title, and scores the best 200 titles.
        effort = postings.Effort(200, 200_000)
        found = postings.search(corpus.postings, corpus.reading, titles, 0 * titles, titles, effort)
        lefts, rights = titles[(found >= 0).nonzero()[0]], found[found >= 0]
        same = (judge.score(lefts, rights)[0] >= threshold) & (forms[lefts] != forms[rights])
        lefts, rights = lefts[same], rights[same]
        edges, _ = merge_scored([block[:2] for block in judge.run(judge.plan(nodes, threshold))])
        met = edges.find(pair_keys(lefts, rights)) >= 0
        figures[f"{name}, {len(met):,} pairs above the threshold"] = mean(met.tolist())
        if offers:
            _, with_partners = judge.find_pairs(nodes, threshold, np.empty(0, np.int64))
            met = with_partners.edges.find(pair_keys(lefts, rights)) >= 0
            figures[f"{name}, the same with partners' partners"] = mean(met.tolist())
    return figures


def export_vectors(index: Path, file: Path) -> None:
    """So that the peer averages the same words, in as many dimensions."""
    Index.open(index).word_vectors().save_word2vec_format(str(file), binary=True)


if __name__ == "__main__":
    name, *paths = sys.argv[1:]
    jobs = {job.__name__: job for job in (one_query, recall, export_vectors)}
    print(json.dumps(jobs[name](*map(Path, paths))))
