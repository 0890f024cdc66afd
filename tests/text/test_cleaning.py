import pytest

from simcluster.errors import InputError
from simcluster.options import Cleaning
from simcluster.text.cleaning import clean, clean_keeping_sizes
from simcluster.text.tokens import words_of


@pytest.mark.parametrize(
    ("cleaning", "text", "expected"),
    [
        (Cleaning(extract="^(.*?) - "), "Alpine pants - Skin in - climb", "Alpine pants"),
        (Cleaning(extract="^(.*?) - "), "pants", "pants"),
        (Cleaning(drop=("numbers",)), "Cola 1,5 l 330ml", "Cola l ml"),
        (Cleaning(drop=("units",)), "Tuna in Oil 12 fl. oz 330ml 2 Eggs", "Tuna in Oil 12 330 2 Eggs"),
        (Cleaning(drop=("numbers", "units")), "Rice 16-oz Bag, 2% Salt", "Rice Bag, Salt"),
        (Cleaning(drop=("colours",)), "RED/Blue Redwood Shirt", "Redwood Shirt"),
        (Cleaning(drop=("stopwords",)), "The Juice with No Pulp", "Juice No Pulp"),
        (Cleaning(drop=("links",)), "see https://a.example/b?c or me@a.example now", "see or now"),
        (Cleaning(drop=("emoticons",)), "good :-) tea 🍵 1:3 mix", "good tea 1:3 mix"),
        (Cleaning(brands=("Fizz-Wick", "Old Quarry")), "FIZZ WICK Cola Old Quarry Old Ale", "Cola Old Ale"),
        (Cleaning(stem="english"), "Running Shoes", "run shoe"),
        (Cleaning(stem="german"), "Häuser", "haus"),
    ],
)
def test_each_option(cleaning, text, expected):
    assert words_of(clean([text], cleaning)[0]) == words_of(expected)


def test_nothing_to_do_costs_nothing():
    texts = ["Green  Tea"]
    assert clean(texts, Cleaning()) is texts


def test_the_scorer_keeps_sizes_codes_and_word_forms():
    cleaning = Cleaning(drop=("numbers", "units", "stopwords", "colours"), stem="english")
    assert clean_keeping_sizes(["The Red Shelves 12 in IT-200 Type A"], cleaning) == [
        "Shelves 12 in IT-200 Type A"
    ]


def test_the_scorer_keeps_sizes_that_extraction_cuts():
    texts = ["Cola - chilled, 6 x 12 fl oz cans"]
    assert clean_keeping_sizes(texts, Cleaning(extract="^(.*?) - ")) == ["Cola 6 x 12 fl oz"]


@pytest.mark.parametrize(
    ("cleaning", "message"),
    [
        (Cleaning(extract="("), "not a regular expression"),
        (Cleaning(stem="klingon"), "no stemmer for 'klingon'"),
        (Cleaning(drop=("vowels",)), "not 'vowels'"),
        (Cleaning(drop=("brands",)), "say which"),
    ],
)
def test_a_bad_option_is_refused(cleaning, message):
    with pytest.raises(InputError, match=message):
        clean(["Tea"], cleaning)
