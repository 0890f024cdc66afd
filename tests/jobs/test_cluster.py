import subprocess
import sys
from typing import get_args

import numpy as np
import pytest

from simcluster import parallel
from simcluster.arrays import load_arrays, save_arrays
from simcluster.catalogue import Catalogue
from simcluster.errors import InputError
from simcluster.jobs.cluster import ClusterModel, assign, cluster
from simcluster.options import Algorithm, Cleaning, Settings
from simcluster.tables.read import read_rows

everywhere = pytest.mark.parametrize(
    ("algorithm", "method"), [(name, method) for name in get_args(Algorithm) for method in ("glove", "tfidf")]
)


def catalogue_of(source, **settings):
    return Catalogue(read_rows(source), Settings(**settings))


def k_for(algorithm, k):
    return "auto" if algorithm in ("dbscan", "categories") else k


@pytest.fixture(scope="module")
def groceries(examples):
    return catalogue_of(examples / "groceries.csv")


@pytest.mark.parametrize("k", [3, "auto"])
@pytest.mark.parametrize("method", ["glove", "tfidf"])
def test_juices_detergents_and_cheeses(cases, method, k):
    clusters = cluster(catalogue_of(cases / "base.csv"), k, method=method)
    frame = clusters.to_frame()
    assert list(frame) == ["id", "title", "cluster", "cluster_label", "similarity"]
    assert frame.cluster_label.tolist() == ["juice"] * 4 + ["detergent"] * 4 + ["cheese"] * 4
    assert frame.similarity.between(0.5, 1).all()
    juice = clusters.summary.to_frame().set_index("label").loc["juice"]
    assert juice["size"] == 4
    assert juice.top_terms.startswith("juice, ")
    assert [title.split()[-1] for title in juice.examples.split(" | ")] == ["Juice"] * 3


def test_more_clusters_than_rows_are_refused(cases):
    with pytest.raises(InputError, match="k is 50, but there are only 12 rows"):
        cluster(catalogue_of(cases / "base.csv"), 50)


@pytest.mark.parametrize("method", ["glove", "tfidf"])
def test_rows_without_text_are_kept_and_counted(cases, method):
    clusters = cluster(catalogue_of(cases / "06_blank.csv"), 2, method=method)
    assert (clusters.labels == -1).tolist() == [True] * 4 + [False] * 4
    assert clusters.notes == ["Cluster -1 holds 4 rows without text."]


def test_a_title_with_no_known_word_joins_the_loosest_cluster_but_is_never_assigned_later():
    catalogue = catalogue_of(["tea"] * 3 + ["soap", "detergent"] + ["qzxvqj"] * 2, fit=False)
    clusters = cluster(catalogue, 2)
    assert clusters.labels.tolist() == [1, 1, 1, 0, 0, 0, 0]
    assert clusters.to_frame().similarity[6] == 0
    assert clusters.notes == ["Cluster 0 holds 2 rows without a known word, at similarity 0."]
    assert assign(catalogue, clusters.model, read_rows(["qzxvqj", "tea"])).labels.tolist() == [-1, 1]


@everywhere
def test_degenerate_tables(cases, algorithm, method):
    def labels(name, k="auto"):
        catalogue = catalogue_of(cases / f"13_{name}.csv")
        clusters = cluster(catalogue, k_for(algorithm, k), algorithm=algorithm, method=method)
        assert len(clusters.summary) == clusters.labels.max() + 1
        return clusters.to_frame().cluster.tolist()

    assert labels("one") == [0]
    assert labels("all_same") == [0, 0, 0]
    assert algorithm == "dbscan" or sorted(labels("all_different", 3)) == [0, 1, 2]
    assert len(labels("all_different")) == 3
    with pytest.raises(InputError):
        labels("header_only")


@pytest.mark.parametrize("k", [2, 5])
@everywhere
def test_two_distinct_titles_make_two_clusters(cases, capfd, algorithm, method, k):
    k = k_for(algorithm, k)
    clusters = cluster(
        catalogue_of(cases / "22_kmeans_two_values.csv"), k, algorithm=algorithm, method=method
    )
    assert clusters.sizes.tolist() == [20, 20]
    assert any("Made 2 clusters, not 5" in note for note in clusters.notes) == (k == 5)
    assert capfd.readouterr().err == ""


def test_two_hammers_among_juices_form_a_cluster(cases):
    frame = cluster(catalogue_of(cases / "23_imbalanced.csv"), 2).to_frame()
    assert (frame.cluster == 1).tolist() == frame.title.str.contains("Hammer").tolist()


@everywhere
def test_identical_titles_share_a_cluster(cases, algorithm, method):
    catalogue = catalogue_of(cases / "24_identical_cluster.csv")
    frame = cluster(catalogue, k_for(algorithm, 6), algorithm=algorithm, method=method).to_frame()
    (number,) = set(frame.cluster[frame.title == "Goat Cheese"])
    assert number >= 0


@everywhere
def test_a_saved_model_places_the_catalogues_own_rows_where_they_were(groceries, tmp_path, algorithm, method):
    clusters = cluster(groceries, k_for(algorithm, 12), algorithm=algorithm, method=method)
    save_arrays(clusters.model, tmp_path / "model")
    refitted = catalogue_of(["nothing", "in common"])
    assigned = assign(refitted, load_arrays(ClusterModel, tmp_path / "model"), groceries.rows)
    assert clusters.labels.max() > 3
    assert assigned.labels.tolist() == clusters.labels.tolist()
    assert assigned.to_frame().similarity.tolist() == pytest.approx(clusters.to_frame().similarity, abs=2e-4)


def test_new_rows_are_cleaned_and_placed(cases):
    catalogue = catalogue_of(cases / "base.csv", cleaning=Cleaning(extract="^(.*?) - "))
    new = read_rows(["Peach Juice - not cheese, cheese or cheese", "Blue Cheese", "---"])
    frame = assign(catalogue, cluster(catalogue, 3).model, new).to_frame()
    assert frame.cluster_label.tolist() == ["juice", "cheese", ""]


def test_the_shortest_title_leads_a_category():
    titles = ["Organic Green Tea", "Tea", "Lemon Dish Soap", "Soap", "Green Tea"]
    frame = cluster(catalogue_of(titles), algorithm="categories", method="tfidf", threshold=0.3).to_frame()
    assert frame.cluster.tolist() == [0, 0, 1, 1, 0]
    assert frame.similarity[[1, 3]].tolist() == [1, 1]
    assert frame.subcluster[0] == frame.subcluster[4] != frame.subcluster[1]


def test_labels_are_words_even_when_the_index_stems():
    catalogue = catalogue_of(["Batteries", "batteries", "Cookies"], cleaning=Cleaning(stem="english"))
    assert cluster(catalogue, 2, method="tfidf").names == ["batteries", "cookies"]


@pytest.mark.parametrize("method", ["glove", "tfidf"])
def test_neither_row_order_nor_threads_change_the_clusters(groceries, monkeypatch, method):
    titles = groceries.rows.titles.to_list()
    forwards = cluster(catalogue_of(titles), 15, method=method).labels
    monkeypatch.setattr(parallel, "_threads", 1)
    assert np.array_equal(cluster(catalogue_of(titles[::-1]), 15, method=method).labels[::-1], forwards)


def test_the_default_path_imports_no_slow_library(examples, tmp_path):
    script = (
        "import sys, simcluster; clusters = simcluster.Index.build(sys.argv[1]).cluster();"
        "clusters.write(sys.argv[2]); clusters.summary.columns();"
        "assert not {'pandas', 'sklearn', 'gensim'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", script, examples / "groceries.csv", tmp_path / "out.csv"], check=True
    )


@pytest.mark.parametrize("algorithm", ["kmeans", "hierarchical", "gmm"])
def test_untitled_variant_rows_follow_their_product(algorithm):
    titles = ["Linen Apron", "", "", "", "Oak Board", "Oak Board Large", "Small Oak Board", ""]
    catalogue = catalogue_of({"Handle": list("aaaabcde"), "Title": titles})
    clusters = cluster(catalogue, 2, algorithm=algorithm)
    for placed in (clusters, assign(catalogue, clusters.model, catalogue.rows)):
        frame = placed.to_frame()
        assert frame["cluster"].tolist() == [0, 0, 0, 0, 1, 1, 1, -1]
        assert len(frame[["cluster_label", "similarity"]][:4].drop_duplicates()) == 1
        assert "Cluster -1 holds 1 row without text." in placed.notes
    assert clusters.sizes.tolist() == [4, 3]
