import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from simcluster.vectors.words import Lookup, keys_of, shortened_keys_of

WORDS = st.text("abcжש茶", min_size=1, max_size=31)


@given(st.lists(WORDS), st.lists(WORDS))
def test_a_lookup_finds_what_a_list_does(words, others):
    asked = words + others
    expected = [words.index(word) if word in words else -1 for word in asked]
    assert Lookup.of(keys_of(words)).find(keys_of(asked)).tolist() == expected


@given(WORDS)
def test_shortened_keys_are_those_of_the_word_less_a_letter(word):
    shortened = [word[:at] + word[at + 1 :] for at in range(32)]
    np.testing.assert_array_equal(shortened_keys_of([word])[0], keys_of(shortened))


def test_keys_stay_what_stored_indexes_hold():
    factor = 0x9E3779B97F4A7C15
    assert keys_of(["ab"]).tolist() == [(97 * factor + 98 * factor**2) % 2**64]
