import pytest

from simcluster.vectors.geometry import unit
from simcluster.vectors.starter import FOLDER, concreteness, is_english, starter_table
from simcluster.vectors.words import keys_of


def test_the_folder_is_at_most_8_mb():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) <= 8_000_000


@pytest.mark.parametrize(
    "words",
    [("garbanzo", "chickpeas", "garbage"), ("soda", "cola", "sofa"), ("batteri", "batteries", "butter")],
)
def test_meaning_counts_and_spelling_does_not(words):
    table = starter_table()
    word, near, far = unit(table.take(table.lookup.find(keys_of(words))))
    assert word @ near > 0.75 > word @ far


def test_things_are_concrete():
    thing, quality, unlisted = concreteness(keys_of(["chickpeas", "fresh", "zzqx"]))
    assert thing > unlisted > quality


def test_the_dictionary_has_inflections_and_both_spellings_but_no_typos():
    assert is_english(["cookies", "whipped", "flavour", "flavor", "puree"]).all()
    assert not is_english(["choclate", "batteri", "500", "חלב"]).any()
