import numpy as np
import pytest

from simcluster import Baseline, Cleaning, Index, InputError


def test_a_lone_string_is_one_value():
    assert Cleaning(drop="brands", brands="Dish") == Cleaning(drop=["brands"], brands=("Dish",))
    assert Cleaning(brands="Dish").brands == ("Dish",)


def test_numpy_numbers_are_numbers():
    index = Index.build(["tea", "jam"], seed=np.int64(3))
    assert [hit.title for hit in index.query("tea", k=np.int32(1), threshold=np.float32(0.5))] == ["tea"]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Baseline(ngrams=2), "is a range"),
        (lambda: Index.build(["tea"], seed=1.5), "seed"),
        (lambda: Index.build(["tea"], cleaning=None), "Cleaning"),
        (lambda: Index.build(["tea"]).query("tea", k=2.5), "2.5"),
        (lambda: Index.build(["tea"]).dedupe(threshold="0.5"), "threshold"),
        (lambda: Index.build(["tea"]).dedupe(threshold=float("nan")), "threshold"),
    ],
)
def test_wrong_types_are_named(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()
