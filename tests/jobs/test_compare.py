import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from simcluster.catalogue import Catalogue
from simcluster.errors import InputError
from simcluster.jobs.cluster import cluster
from simcluster.jobs.compare import compare_clusters
from simcluster.options import Settings
from simcluster.tables.read import read_rows


@pytest.fixture(scope="module")
def groceries(examples):
    return Catalogue(read_rows(examples / "groceries.csv"), Settings())


def test_with_a_truth_each_method_is_scored_as_cluster_would_be(groceries):
    comparison = compare_clusters(groceries, truth="category")
    frame, truth = comparison.to_frame().set_index("method"), groceries.rows.column("category")
    assert frame.index.tolist() == ["GloVe fit", "Plain average", "TF-IDF"]
    assert set(frame.clusters) == {len(set(truth))}
    assert "starter" in frame.vectors["GloVe fit"]
    for name, method in (("GloVe fit", "glove"), ("TF-IDF", "tfidf")):
        labels = cluster(groceries, len(set(truth)), method=method).labels
        purity = pd.crosstab(labels, pd.Series(truth)).max(axis=1).sum() / len(truth)
        expected = [normalized_mutual_info_score(truth, labels), adjusted_rand_score(truth, labels), purity]
        assert frame.loc[name, ["nmi", "ari", "purity"]].tolist() == pytest.approx(expected, abs=1e-3)
    assert comparison.notes[0].startswith(frame.nmi.idxmax())


def test_without_a_truth_no_method_wins_and_the_disagreements_are_real(groceries):
    comparison = compare_clusters(groceries, 12)
    assert list(comparison.to_frame())[3:] == ["agreement", "balance", "largest", "seconds"]
    assert "Only a truth column" in comparison.notes[0]
    worst = comparison.disagreements.to_frame().iloc[0]
    row = groceries.rows.ids.to_list().index(worst.id)
    glove, tfidf = (cluster(groceries, 12, method=method).labels for method in ("glove", "tfidf"))
    ours, theirs = glove == glove[row], tfidf == tfidf[row]
    assert worst.overlap == pytest.approx((ours & theirs).sum() / (ours | theirs).sum(), abs=1e-3)
    assert worst.overlap < 0.1


def test_methods_that_agree_tie_and_rows_without_a_truth_are_not_scored(cases):
    frame = pd.read_csv(cases / "base.csv").assign(kind=["", *"aaa", *"bbbb", *"ccc", ""])
    comparison = compare_clusters(Catalogue(read_rows(frame, text=["title"]), Settings()), truth="kind")
    assert comparison.to_frame().nmi.tolist() == [1, 1, 1]
    assert "tie" in comparison.notes[0]
    assert len(comparison.disagreements) == 0


def test_without_pretrained_vectors_there_is_no_plain_average(cases):
    comparison = compare_clusters(Catalogue(read_rows(cases / "base.csv"), Settings(vectors="none")), 3)
    assert comparison.to_frame().method.tolist() == ["GloVe fit", "TF-IDF"]
    assert "left out" in comparison.notes[-1]


def test_an_unknown_truth_column_lists_the_columns(groceries):
    with pytest.raises(InputError, match="category"):
        compare_clusters(groceries, truth="aisle")
