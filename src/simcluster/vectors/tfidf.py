"""The baseline: scikit-learn's TF-IDF."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.preprocessing import normalize

from simcluster.arrays import Array
from simcluster.errors import InputError
from simcluster.options import Baseline, Settings
from simcluster.text.folding import strip_html
from simcluster.text.tokens import words_of

_DAMPING = 0.1

_CHAR_NGRAMS = (3, 3)  # single characters say nothing, so the char analyzer has its own default


@dataclass
class Tfidf:
    vectorizer: TfidfVectorizer
    matrix: csr_matrix  # float32, unit rows; zeros for a text with no term

    @classmethod
    def fit(cls, texts: list[str], settings: Settings) -> "Tfidf":
        baseline = settings.baseline
        vectorizer = _vectorizer(settings, **_limits(baseline))
        try:
            return cls(vectorizer, vectorizer.fit_transform(texts))
        except ValueError as error:
            raise InputError(
                f"TF-IDF has no terms left in these {len(texts):,} distinct titles, with min_df "
                f"{baseline.min_df} and max_df {baseline.max_df}. Check the text column, or widen the limits."
            ) from error

    @classmethod
    def restore(cls, terms: list[str], idf: Array, settings: Settings) -> "Tfidf":
        """The baseline that had these `terms` and `idf`, without its matrix's rows."""
        vectorizer = _vectorizer(settings, vocabulary=terms).fit([""])
        if vectorizer.use_idf:
            vectorizer.idf_ = idf
        return cls(vectorizer, csr_matrix((0, len(terms)), dtype=np.float32))

    @property
    def terms(self) -> list[str]:
        return self.vectorizer.get_feature_names_out().tolist()

    @property
    def idf(self) -> Array:
        return self.vectorizer.idf_ if self.vectorizer.use_idf else np.ones(self.matrix.shape[1], np.float32)

    def transform(self, texts: list[str]) -> csr_matrix:
        return self.vectorizer.transform(texts) if texts else self.matrix[:0]

    def for_clustering(self, settings: Settings) -> "Tfidf":
        """Damp stop words and terms of a single text, which mislead k-means, unless the user has tuned it."""
        if settings.baseline != Baseline():
            return self
        terms = self.terms
        idle = np.array([term in ENGLISH_STOP_WORDS for term in terms]) | (self.matrix.getnnz(axis=0) < 2)
        weights = np.where(idle, _DAMPING, 1).astype(np.float32)
        damped = Tfidf.restore(terms, self.idf * weights, settings)
        damped.matrix = normalize(self.matrix.multiply(weights).tocsr())
        return damped


def _joined_words(text: str) -> str:
    return " ".join(words_of(text))


def _lowered(text: str) -> str:
    return strip_html(text).lower()


def _vectorizer(settings: Settings, **more: Any) -> TfidfVectorizer:
    baseline = settings.baseline
    by_word, own_tokens = baseline.analyzer == "word", baseline.tokens == "simcluster"
    ngrams = tuple(baseline.ngrams)
    if by_word and own_tokens:
        more |= {"tokenizer": words_of, "token_pattern": None, "lowercase": False}
    else:
        more |= {"preprocessor": _joined_words if own_tokens else _lowered}
    if by_word and not own_tokens and "stopwords" in settings.cleaning.drop:
        more |= {"stop_words": "english"}
    return TfidfVectorizer(
        analyzer="word" if by_word else "char_wb",
        ngram_range=_CHAR_NGRAMS if not by_word and ngrams == Baseline.ngrams else ngrams,
        binary=baseline.binary,
        use_idf=not baseline.binary,
        sublinear_tf=True,  # or "the" and "said" outweigh the topic of a long document
        dtype=np.float32,
        **more,
    )


def _limits(baseline: Baseline) -> dict[str, float | None]:
    """scikit-learn tells a count from a share by its type, which a command line or JSON does not keep."""
    min_df, max_df, most = baseline.min_df, baseline.max_df, baseline.max_features
    if not (0 <= min_df < np.inf and 0 < max_df < np.inf):
        raise InputError(f"min_df and max_df must be shares or counts of titles, not {min_df} and {max_df}.")
    if most is not None and most < 1:
        raise InputError(f"max_features must be at least 1, not {most}.")
    if not 1 <= baseline.ngrams[0] <= baseline.ngrams[1]:
        raise InputError(f"The n-gram range must rise from 1 or more, such as 1 to 2, not {baseline.ngrams}.")
    return {
        "min_df": int(min_df) if min_df >= 1 else float(min_df),
        "max_df": int(max_df) if max_df > 1 else float(max_df),
        "max_features": most,
    }
