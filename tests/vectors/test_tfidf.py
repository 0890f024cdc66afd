import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from simcluster.errors import InputError
from simcluster.options import Baseline, Cleaning, Settings
from simcluster.vectors.tfidf import Tfidf

TEXTS = ["iPhone 7 case", "iPhone 8 case", "Café for the iPhone", "green tea"]


def fitted(texts=TEXTS, **baseline):
    return Tfidf.fit(texts, Settings(baseline=Baseline(**baseline)))


@pytest.mark.parametrize(
    ("baseline", "terms"),
    [
        ({}, "7|8|cafe|case|for|green|iphone|tea|the"),
        ({"tokens": "sklearn"}, "café|case|for|green|iphone|tea|the"),
        ({"min_df": 2.0}, "case|iphone"),
        ({"min_df": 0.5, "max_df": 0.6}, "case"),
        ({"min_df": 2, "max_df": 2.0}, "case"),
        ({"max_features": 1}, "iphone"),
        ({"ngrams": (3, 3)}, "cafe for the|for the iphone|iphone 7 case|iphone 8 case"),
        ({"analyzer": "char", "min_df": 3}, " ca| ip|hon|iph|ne |one|pho"),
    ],
)
def test_the_options_choose_the_terms(baseline, terms):
    assert fitted(**baseline).terms == terms.split("|")


def test_scikit_learns_tokens_and_stop_words_give_its_own_matrix():
    settings = Settings(cleaning=Cleaning(drop=("stopwords",)), baseline=Baseline("sklearn", ngrams=(1, 2)))
    theirs = TfidfVectorizer(stop_words="english", ngram_range=(1, 2)).fit_transform(TEXTS)
    assert np.allclose(Tfidf.fit(TEXTS, settings).matrix.toarray(), theirs.toarray())


def test_binary_counts_weigh_every_term_alike():
    assert fitted(["tea tea green", "tea"], binary=True).matrix[0].data == pytest.approx([0.5**0.5] * 2)


@pytest.mark.parametrize("baseline", [{}, {"binary": True}, {"analyzer": "char", "ngrams": (2, 3)}])
def test_a_restored_baseline_transforms_as_the_fitted_one(baseline):
    tfidf = fitted(**baseline)
    restored = Tfidf.restore(tfidf.terms, tfidf.idf, Settings(baseline=Baseline(**baseline)))
    assert np.allclose(restored.transform(TEXTS).toarray(), tfidf.matrix.toarray())
    assert restored.transform([]).shape == (0, len(tfidf.terms))


@pytest.mark.parametrize(
    ("baseline", "message"),
    [
        ({"min_df": 9}, "no terms left"),
        ({"max_df": -1}, "shares or counts"),
        ({"ngrams": (3, 2)}, "n-gram range"),
        ({"max_features": 0}, "at least 1"),
    ],
)
def test_impossible_limits_are_refused(baseline, message):
    with pytest.raises(InputError, match=message):
        fitted(**baseline)
