from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from simcluster.text.differences import mark_differences
from simcluster.text.tokens import tokenize, words_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jalapeño PURÉE", "jalapeno puree"),
        ("<p class='x'>Salt &amp; Pepper</p>", "salt and pepper"),
        ("R&D <5 kg", "r and d < 5 kg"),
        ("KT-410B", "kt 410 b"),
        ("Vitamin C", "vitamin c"),
        ("0,5l .5 1,000 1.5", "0.5 l 0.5 1000 1.5"),
        ("1½ lb", "1 1 2 lb"),
        ("Baker’s Mix™", "bakers mix"),
        ('12" C# C++', '12 " c # c + +'),
        ("有机绿茶100g", "有 机 绿 茶 100 g"),
        ("克林牛奶250毫升装", "克 林 牛 奶 250 ml 装"),
        ("ЗЕЛЁНЫЙ чай", "зеленыи чаи"),
        ("हिन्दी चाय", "हिन्दी चाय"),
        ('1 ק"ג', "1 קג"),
        ("ＡＢＣ１２", "abc 12"),
        ("--- !!", ""),
    ],
)
def test_words(text, expected):
    assert words_of(text) == expected.split()


def listed(tokens):
    return [[tokens.words[word] for word in tokens.ids[a:b]] for a, b in pairwise(tokens.offsets)]


@given(st.lists(st.text(max_size=30), max_size=8))
def test_many_texts_tokenise_as_each_alone(texts):
    assert listed(tokenize(texts)) == [words_of(text) for text in texts]


SPACES = [chr(code) for code in range(0x3001) if chr(code).isspace()]


@example(["", " a, b ", *(f"a{space}1,{space}b" for space in SPACES)])
@example(["<b>a</b> &amp; b", "5 &lt; 6;", "twin&nbsp;pack ≤ 2"])
@given(st.lists(st.text("ab1,.-/( é", max_size=20), max_size=6))
def test_a_large_batch_tokenises_as_a_small_one(texts):
    small, large = tokenize(texts), tokenize([*texts, " " * 200_000])
    assert (large.words, large.signed) == (small.words, small.signed)
    assert listed(large) == [*listed(small), []]
    assert large.gaps.tolist() == small.gaps.tolist()
    assert large.accents.tolist() == small.accents.tolist()


def test_every_vietnamese_tone_and_vowel_has_its_own_accents():
    words = [
        f"{d}{vowel}{tone}"
        for d in "dđ"
        for vowel in "aăâơ"
        for tone in ("", *"\u0300\u0301\u0303\u0309\u0323")
    ]
    assert len(set(tokenize(words).accents.tolist())) == len(words)


def test_differing_words_are_marked_as_written():
    marked = mark_differences("Red APPLES, 1kg", "red apple 2kg")
    assert "".join(piece for piece, _ in marked) == "Red APPLES, 1kg"
    assert [piece for piece, differs in marked if differs] == ["1kg"]


def test_tokens_are_taken_across_blocks():
    texts = ["Café au lait", "", "KT-410, 1.7l"]
    tokens = tokenize(texts * 20_000)
    chosen = np.arange(tokens.size)[::-1]
    taken, expected = tokens.take(chosen), tokenize(texts[::-1] * 20_000)
    assert [taken.words[at] for at in taken.ids] == [expected.words[at] for at in expected.ids]
    for name in "gaps", "accents", "offsets":
        assert np.array_equal(getattr(taken, name), getattr(expected, name))
    assert [taken.words[at] for at in taken.ids[-3:]] == ["cafe", "au", "lait"]
