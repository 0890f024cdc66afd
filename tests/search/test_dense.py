import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcluster import parallel
from simcluster.search.dense import MAX_EXACT, DenseIndex
from simcluster.vectors.geometry import unit

# Few directions, so that copies, ties and zero vectors abound.
DIRECTIONS = np.vstack([np.eye(4), -np.eye(4), np.zeros(4), [[0.5] * 4]]).astype(np.float32)


def brute_force(vectors, queries, k, allowed):
    scores = np.where(allowed & vectors.any(axis=1) & queries.any(axis=1)[:, None], queries @ vectors.T, -9)
    scores = np.pad(scores, ((0, 0), (0, k)), constant_values=-9)
    positions = (-scores).argsort(axis=1, kind="stable")[:, :k]
    best = np.take_along_axis(scores, positions, axis=1)
    return np.where(best < -1.5, -1, positions), np.where(best < -1.5, 0, best)


def recall(found, expected):
    return np.mean([np.isin(wanted, hits).mean() for hits, wanted in zip(found, expected, strict=True)])


def blobs(count, seed):
    centres = np.random.default_rng(0).normal(size=(50, 24))
    random = np.random.default_rng(seed)
    return unit(centres[random.integers(50, size=count)] + random.normal(size=(count, 24))).astype(np.float32)


@pytest.fixture(scope="module")
def large():
    vectors = blobs(MAX_EXACT + 5000, seed=1)
    return vectors, DenseIndex.build(vectors, seed=0)


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), max_size=30), st.integers(1, 35), st.booleans())
def test_a_small_index_equals_brute_force(rows, k, filtered):
    vectors = DIRECTIONS[[direction for direction, _ in rows]]
    allowed = np.array([flag or not filtered for _, flag in rows], bool)
    index = DenseIndex.build(vectors, seed=0)
    assert index.kind == "exact"
    found = index.search(DIRECTIONS, k, allowed if filtered else None)
    np.testing.assert_array_equal(found, brute_force(vectors, DIRECTIONS, k, allowed))


def test_copies_count_once_toward_the_size():
    index = DenseIndex.build(np.tile(DIRECTIONS, (MAX_EXACT, 1)), seed=0)
    assert index.kind == "exact"
    assert index.search(DIRECTIONS[2:3], 3)[0].tolist() == [[2, 12, 22]]


@pytest.mark.parametrize(("k", "every"), [(10, 1), (200, 1), (10, 3), (10, 500)])
def test_a_large_index_keeps_its_recall(large, k, every):
    vectors, index = large
    queries, allowed = blobs(200, seed=2), np.arange(len(vectors)) % every == 0
    positions, scores = index.search(queries, k, allowed if every > 1 else None)
    assert index.kind.startswith("approximate")
    assert allowed[positions].all()
    assert recall(positions, brute_force(vectors, queries, k, allowed)[0]) >= 0.95
    np.testing.assert_allclose(scores, np.vecdot(vectors[positions], queries[:, None]), atol=1e-6)


def test_allowed_rows_are_found_however_far_away():
    vectors = unit(np.random.default_rng(0).normal(size=(MAX_EXACT + 1, 3))).astype(np.float32)
    north, southern = np.array([[1, 0, 0]], np.float32), vectors[:, 0] < 0
    positions, _ = DenseIndex.build(vectors, seed=0).search(north, 5, southern)
    np.testing.assert_array_equal(positions, brute_force(vectors, north, 5, southern)[0])


def test_a_vector_finds_itself_with_a_score_of_exactly_one(large):
    vectors, index = large
    positions, scores = index.search(vectors[:500], 1)
    assert positions.ravel().tolist() == list(range(500))
    assert (scores == 1).all()


def test_a_batch_gives_the_hits_of_single_queries(large):
    queries = blobs(300, seed=3)
    alone = np.concatenate([large[1].search(query[None], 10) for query in queries], axis=1)
    np.testing.assert_array_equal(large[1].search(queries, 10), alone)


def test_the_file_is_the_same_on_any_threads_and_after_reopening(large, tmp_path, monkeypatch):
    vectors, index = large
    first, second, third = folders = [tmp_path / name for name in "abc"]
    for folder in folders:
        folder.mkdir()
    index.save(first)
    opened = DenseIndex.open(first)
    opened.save(second)
    monkeypatch.setattr(parallel, "_threads", parallel.threads() + 1)
    DenseIndex.build(vectors, seed=0).save(third)
    assert len({(folder / "dense.faiss").read_bytes() for folder in folders}) == 1
    np.testing.assert_array_equal(opened.search(vectors[:50], 10), index.search(vectors[:50], 10))


def test_an_empty_index_can_be_stored(tmp_path):
    DenseIndex.build(np.zeros((2, 4), np.float32), seed=0).save(tmp_path)
    assert DenseIndex.open(tmp_path).search(DIRECTIONS[:1], 2)[0].tolist() == [[-1, -1]]
