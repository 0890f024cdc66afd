import numpy as np

from simcluster.search import postings
from simcluster.search.postings import Effort
from simcluster.text.reading import read
from simcluster.text.tokens import tokenize


def indexed(titles, blocks=None):
    tokens = tokenize(titles)
    reading = read(tokens, np.zeros(len(tokens.words), bool))
    blocks = np.array(blocks or [0] * len(titles), np.int32)
    return reading, blocks, postings.build(reading, np.arange(len(titles), dtype=np.int32), blocks)


def found(titles, effort, blocks=None):
    reading, blocks, index = indexed(titles, blocks)
    everyone = np.arange(len(titles), dtype=np.int32)
    listed = postings.search(index, reading, everyone, blocks, everyone, effort)
    return [set(row) - {-1, own} for own, row in enumerate(listed.tolist())]


def random_titles(count):
    rng = np.random.default_rng(0)
    return [
        " ".join(rng.choice([f"q{a}{b}" for a in "bcdfg" for b in "hjklm"], 4, replace=False))
        for _ in range(count)
    ]


def test_with_no_limits_it_finds_just_the_titles_that_share_a_word():
    titles = random_titles(60)
    words = [set(title.split()) for title in titles]
    expected = [
        {other for other in range(60) if other != own and words[own] & words[other]} for own in range(60)
    ]
    assert found(titles, Effort(60, 10_000)) == expected


def test_a_reordered_title_is_found_though_all_its_words_are_common():
    titles = random_titles(3000)
    titles.append(" ".join(reversed(titles[7].split())))
    assert 7 in found(titles, Effort(8, 30))[-1]


def test_spacing_and_typos_leave_a_shared_term():
    assert found(["wholewheat", "whole wheat", "broccoli", "brocoli"], Effort(4, 100)) == [{1}, {0}, {3}, {2}]


def test_blocks_keep_titles_apart():
    assert found(["tea"] * 4, Effort(4, 100), blocks=[0, 1, 0, -1]) == [{2}, set(), {0}, set()]


def test_weights_count_titles_not_occurrences():
    reading, _, index = indexed(["tea tea", "tea jam", "fig"])
    postings.weigh(reading, index, included=True)
    assert reading.tokens["titles"].tolist() == [2, 2, 2, 1, 1]
    assert reading.tokens["weight"][0] < reading.tokens["weight"][3] == 1


def test_a_phrase_is_counted_in_every_spacing_and_in_the_plural():
    _, _, index = indexed(
        ["Book Case", "Oak Bookcases", "Book Cases", "Book, Case", "Case Book", "Wine Glass"]
    )
    phrases = [("book", "cases"), ("wine", "glass"), ("oak", "case")]
    terms = np.array([postings.phrase_term(*words) for words in phrases], np.uint64)
    assert postings.count_terms(index, terms).tolist() == [3, 1, 0]
