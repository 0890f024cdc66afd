"""What people run today, each as one process from file to file: peers.py NAME TABLE [ARGUMENT ...]

string_grouper caps pandas, so this file imports nothing of simcluster and runs in either environment.
"""

import sys

import pandas as pd


def read(table: str) -> tuple[pd.DataFrame, pd.Series]:
    frame = pd.read_csv(table, dtype=str, na_filter=False)
    return frame, frame.iloc[:, 1]


def string_grouper(table: str, output: str) -> None:
    from string_grouper import group_similar_strings

    frame, titles = read(table)
    frame["group"] = group_similar_strings(titles, number_of_processes=2).iloc[:, 0]
    frame.to_csv(output, index=False)


def match_most_similar(left: str, right: str, output: str) -> None:
    from string_grouper import match_most_similar

    frame, titles = read(left)
    frame["match"] = match_most_similar(read(right)[1], titles, number_of_processes=2).iloc[:, 0]
    frame.to_csv(output, index=False)


def tfidf_kmeans(table: str, k: str, output: str) -> None:
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer

    frame, titles = read(table)
    frame["cluster"] = KMeans(int(k), random_state=0).fit_predict(TfidfVectorizer().fit_transform(titles))
    frame.to_csv(output, index=False)


def gensim_hnsw(table: str, vectors_file: str, output: str) -> None:
    import faiss
    import numpy as np
    from gensim.models import KeyedVectors

    words = KeyedVectors.load_word2vec_format(vectors_file, binary=True)
    vectors = np.array([words.get_mean_vector(title.lower().split() or [""]) for title in read(table)[1]])
    faiss.normalize_L2(vectors)
    index = faiss.IndexHNSWFlat(words.vector_size, 32, faiss.METRIC_INNER_PRODUCT)
    index.add(vectors)
    faiss.write_index(index, output)


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    {peer.__name__: peer for peer in (string_grouper, match_most_similar, tfidf_kmeans, gensim_hnsw)}[name](
        *arguments
    )
