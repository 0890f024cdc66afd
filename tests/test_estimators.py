import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

from simcluster import Index
from simcluster.errors import InputError
from simcluster.estimators import Clusterer, TitleVectorizer

GRADES = np.array([[35], [38], [38], [41], [66], [68], [70], [70], [70], [93], [95], [97]])
BANDS = [0] * 4 + [1] * 5 + [2] * 3


def test_a_pipeline_clusters_as_an_index_does_and_predicts_after_pickling(cases):
    titles = pd.read_csv(cases / "base.csv").title
    pipeline = clone(make_pipeline(TitleVectorizer(), Clusterer(3, metric="cosine")))
    labels = pipeline.fit_predict(titles)
    assert adjusted_rand_score(Index.build(titles.tolist()).cluster(3).labels, labels) == 1
    predicted = pickle.loads(pickle.dumps(pipeline)).predict(["Peach Juice", "Blue Cheese", "", None])
    assert predicted.tolist() == [labels[0], labels[-1], -1, -1]


def test_the_clusterer_keeps_scikit_learns_conventions():
    check_estimator(Clusterer(3), legacy=False)


@pytest.mark.parametrize("algorithm", ["kmeans", "kmedians", "kmedoids", "hierarchical", "gmm"])
def test_grades_fall_into_their_bands(algorithm):
    clusterer = Clusterer(3, algorithm=algorithm).fit(GRADES)
    assert adjusted_rand_score(BANDS, clusterer.labels_) == 1
    assert sorted(clusterer.cluster_centers_[:, 0]) == pytest.approx([38, 69, 95], abs=1.1)
    assert clusterer.predict([[0], [100]]).tolist() == clusterer.labels_[[0, -1]].tolist()


@pytest.mark.parametrize("algorithm", ["dbscan", "categories"])
def test_a_row_beyond_the_radius_is_in_no_cluster(algorithm):
    clusterer = Clusterer(algorithm=algorithm, radius=8).fit(GRADES)
    assert adjusted_rand_score(BANDS, clusterer.labels_) == 1
    assert clusterer.predict([[53], [69]]).tolist() == [-1, 0]


def test_small_differences_between_large_coordinates_are_kept():
    points, truth = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    assert adjusted_rand_score(truth, Clusterer().fit_predict(points + 1e9)) == 1


def test_pixels_are_reduced_to_their_colours():
    colours = np.array([[250, 10, 10], [10, 250, 10], [0, 0, 0]], np.uint8)
    clusterer = Clusterer(5).fit(colours.repeat([300, 200, 100], axis=0))
    assert clusterer.cluster_centers_ == pytest.approx(colours, abs=1e-3)
    assert "Made 3 clusters, not 5" in clusterer.notes_[0]


def test_one_string_is_not_taken_for_a_list_of_letters():
    with pytest.raises(InputError, match="not a str"):
        TitleVectorizer().fit("Green Tea")


def test_the_vectorizer_gives_frames_reads_generators_and_declares_text():
    titles = pd.Series(["Green Tea", "Fig Jam", "Dish Soap"], index=[7, 3, 5])
    frame = TitleVectorizer().set_output(transform="pandas").fit_transform(titles)
    assert (frame.index.tolist(), frame.columns[0]) == ([7, 3, 5], "titlevectorizer0")
    assert np.array_equal(TitleVectorizer().fit_transform(title for title in titles), frame)
    assert np.array_equal(TitleVectorizer().fit_transform(titles.to_frame()), frame)
    assert get_tags(TitleVectorizer()).input_tags.string


@pytest.mark.parametrize("seed", [np.int32(7), np.uint8(7), np.int64(7)])
def test_a_numpy_integer_is_a_seed(seed):
    assert np.array_equal(
        Clusterer(3, seed=seed).fit_predict(GRADES), Clusterer(3, seed=7).fit_predict(GRADES)
    )
    one, other = (TitleVectorizer(seed=each).fit_transform(["Fig Jam", "Zorb Tea"]) for each in (seed, 7))
    assert np.array_equal(one, other)
