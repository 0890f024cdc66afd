from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from simcluster.vectors.cooccurrence import WINDOW, context_vectors, count_pairs
from simcluster.vectors.geometry import unit
from simcluster.vectors.glove import X_MAX, fit_glove

TOPICS, TOPIC_WORDS, TEXT_WORDS = 4, 10, 12
TOPIC_OF = np.arange(TOPICS).repeat(TOPIC_WORDS)


@pytest.fixture(scope="module")
def texts():
    """Texts of word numbers, each mostly on one topic."""
    random = np.random.default_rng(0)
    shape = (400, TEXT_WORDS)
    topics = np.where(random.random(shape) < 0.85, np.arange(400)[:, None], random.integers(99, size=shape))
    return (topics % TOPICS * TOPIC_WORDS + random.integers(TOPIC_WORDS, size=shape)).astype(np.int32)


@pytest.fixture(scope="module")
def pairs(texts):
    return count_pairs(texts.ravel(), np.arange(len(texts)).repeat(TEXT_WORDS), len(TOPIC_OF))


def counted_slowly(texts):
    return Counter(
        (min(a, b), max(a, b))
        for text in texts.tolist()
        for (i, a), (j, b) in combinations(enumerate(text), 2)
        if j - i <= WINDOW and a != b
    )


def nearest_topics(vectors):
    return TOPIC_OF[(unit(vectors) @ unit(vectors).T - 2 * np.eye(len(vectors))).argmax(axis=1)]


def test_pairs_are_counted_within_the_window_and_the_text(texts, pairs):
    words = zip(pairs.first.tolist(), pairs.second.tolist(), strict=True)
    assert dict(zip(words, pairs.counts.tolist(), strict=True)) == counted_slowly(texts)


def test_words_with_the_same_neighbours_get_close_context_vectors(pairs):
    np.testing.assert_array_equal(nearest_topics(context_vectors(pairs, 8, seed=0)), TOPIC_OF)


def test_the_fit_descends_on_the_glove_objective_and_finds_the_topics(texts, pairs):
    def objective(vectors, biases):
        return sum(
            min(count / X_MAX, 1) ** 0.75
            * (vectors[a] @ vectors[b] + biases[a] + biases[b] - np.log(count)) ** 2
            for (a, b), count in counted_slowly(texts).items()
        )

    start = unit(np.random.default_rng(1).normal(size=(len(TOPIC_OF), 8)).astype(np.float32))
    models = [fit_glove(pairs, start, epochs) for epochs in (0, 1, 4, 200)]
    costs = [objective(*model) for model in models]
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] < costs[0] / 50
    assert (
        (nearest_topics(models[-1].vectors) == TOPIC_OF).mean()
        > 0.9
        > (nearest_topics(start) == TOPIC_OF).mean()
    )
