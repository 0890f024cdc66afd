import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcluster.matching.align import likeness
from simcluster.matching.align.alignment import align
from simcluster.text.reading import read
from simcluster.text.tokens import tokenize
from simcluster.vectors.starter import is_english

MARKS = {
    getattr(likeness, name): name.lower()
    for name in ["LACKED", "IGNORED", "EQUAL", "RESPELT", "TYPO", "ENDING", "CUT_SHORT"]
}


def lined_up(one, other):
    """For each title, a (word, mark, partner) for each token."""
    tokens = tokenize([one, other])
    reading = read(tokens, is_english(tokens.words))
    alignment = align(reading, reading, np.array([0], np.int32), np.array([1], np.int32))

    def side(title):
        own = slice(*alignment.offsets[title : title + 2])
        words = [tokens.words[word] for word in tokens.ids[slice(*tokens.offsets[title : title + 2])]]
        marks = [MARKS[mark] for mark in alignment.marks[own]]
        return list(zip(words, marks, alignment.partners[own].tolist(), strict=False))

    return side(0), side(1)


def test_equal_words_pair_up_in_any_order_and_stop_words_are_ignored():
    one, other = lined_up("The Rolled Oats", "Oats Organic Rolled")
    assert one == [("the", "ignored", -1), ("rolled", "equal", 2), ("oats", "equal", 0)]
    assert other == [("oats", "equal", 2), ("organic", "lacked", -1), ("rolled", "equal", 1)]


def test_a_repeated_word_pairs_up_once_and_by_its_neighbours():
    one, _ = lined_up("Chocolate Chocolate Chip", "Chocolate Chip")
    assert [mark for _, mark, _ in one] == ["lacked", "equal", "equal"]
    one, _ = lined_up("Wireless-G Router WRV54G", "WRV54G Wireless-G Router")
    assert [partner for *_, partner in one] == [3, 4, 5, 0, 1, 2]


def test_a_compound_pairs_with_each_of_its_parts():
    one, other = lined_up("Wholewheat Bread", "Whole Wheat Bread")
    assert one[0] == ("wholewheat", "respelt", 0)
    assert other[:2] == [("whole", "respelt", 0), ("wheat", "respelt", 0)]


@pytest.mark.parametrize(
    ("one", "other", "mark"),
    [
        ("Cookies", "Cookie", "equal"),
        ("1 kg", "1000 g", "equal"),
        ("1 lb", "450 g", "respelt"),
        ("1 lb", "400 g", "lacked"),
        ("Chedddar", "Cheddar", "typo"),
        ("Batter", "Butter", "cut_short"),
        ("Roast", "Roasted", "ending"),
        ("Straw", "Strawberry", "cut_short"),
        ("Salted", "Unsalted", "lacked"),
        ("bò", "bo", "equal"),
        ("bò", "bơ", "lacked"),
    ],
)
def test_how_one_token_accounts_for_another(one, other, mark):
    assert [side[0][1] for side in lined_up(one, other)] == [mark, mark]


def test_two_very_long_words_that_differ_at_the_end_are_not_one_word():
    one, _ = lined_up("x" * 70_000 + "north", "x" * 70_000 + "south")
    assert one[0][1] in ("lacked", "cut_short")


WORDS = st.sampled_from(
    ["tea", "teas", "green", "gren", "tea bag", "teabag", "2", "ml", "KT-410", "and", "no"]
)
TITLES = st.lists(WORDS, max_size=6).map(" ".join)


@given(TITLES, TITLES)
def test_a_token_has_a_partner_exactly_if_it_is_accounted_for(one, other):
    left, right = lined_up(one, other)
    for own, others in ((left, right), (right, left)):
        for _, mark, partner in own:
            assert (partner >= 0) == (mark not in ("lacked", "ignored"))
            assert partner < 0 or others[partner][1] == mark
