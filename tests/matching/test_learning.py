"""Invented shops in which one made-up word is sales talk, and another means a different product."""

import random
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import rosen, rosen_der
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from simcluster import Index
from simcluster.catalogue import Catalogue
from simcluster.jobs.nodes import compare_pooled
from simcluster.matching.graph import Edges
from simcluster.matching.grouping.groups import Grouping
from simcluster.matching.grouping.questions import questions
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.matching.model.lbfgs import minimise
from simcluster.matching.model.lesson import Examples, Lesson
from simcluster.matching.model.network import Network
from simcluster.options import Settings
from simcluster.tables.read import read_rows

HARMLESS, TELLING = "vorlo", "zenta"


def name(rng):
    return "".join(rng.choice("bdfgklmnprst") + rng.choice("aeiou") for _ in range(4))


def shop(lines):
    """Line n has rows 3n and 3n + 1, which are one product, and row 3n + 2, which is another."""
    rng = random.Random(0)
    titles = [" ".join(name(rng) for _ in range(4)) for _ in range(lines)]
    return pd.DataFrame(
        {"title": [f"{title} {word}" for title in titles for word in ("", HARMLESS, TELLING)]}
    )


def verdicts(lines):
    return [
        (str(3 * line + 1), str(3 * line + 1 + step), step == 1) for line in range(lines) for step in (1, 2)
    ]


def share_right(result, first_line):
    plain, harmless, telling = result.group.reshape(-1, 3)[first_line:].T
    return np.mean((plain == harmless) & (plain != telling))


@pytest.fixture(scope="module")
def index():
    return Index.build(shop(100))


@pytest.mark.parametrize("offers", [False, True])
def test_verdicts_teach_about_the_rows_that_nobody_judged(index, offers):
    taught = index.dedupe(offers=offers, decisions=verdicts(40))
    assert share_right(index.dedupe(offers=offers), 40) < 0.8
    assert share_right(taught, 40) > 0.95
    (note,) = [note for note in taught.notes if note.startswith("Learnt from 80 verdicts")]
    assert f"another product: '{TELLING}'" in note


def test_a_few_wrong_verdicts_do_little_harm_and_still_win(index):
    given = [
        (left, right, same != (at in (0, 11, 24, 37))) for at, (left, right, same) in enumerate(verdicts(40))
    ]
    result = index.dedupe(offers=True, decisions=given)
    assert share_right(result, 40) > 0.9
    assert result.group[0] != result.group[1]


def test_verdicts_of_one_kind_teach_nothing(index):
    result = index.dedupe(decisions=[each for each in verdicts(40) if each[2]])
    assert (result.group[120:] == index.dedupe().group[120:]).all()


def test_a_lesson_that_fails_on_held_out_pairs_is_not_used(index):
    rng = random.Random(3)
    given = [(str(3 * line + 1), str(3 * line + 2), rng.random() < 0.5) for line in range(24)]
    result, plain = index.dedupe(offers=True, decisions=given), index.dedupe(offers=True)
    assert "Learning from 24 verdicts did not help on held-out pairs, so it is not used." in result.notes
    assert (result.group[72:] == plain.group[72:]).all()


def test_kept_verdicts_teach_the_same_after_a_rebuild(index, tmp_path):
    index.save(tmp_path / "shop")
    Index.open(tmp_path / "shop").decide(verdicts(40))
    Index.build(shop(100)).save(tmp_path / "shop")
    kept, given = Index.open(tmp_path / "shop").dedupe(), index.dedupe(decisions=verdicts(40)[::-1])
    assert kept.score.tolist() == given.score.tolist()
    assert share_right(kept, 40) > 0.9


@pytest.mark.parametrize("lines", [100, 1200])
def test_barcodes_teach_unasked(lines, barcode):
    codes = [barcode(2 * (row // 3) + (row % 3 == 2)) for row in range(3 * lines // 2)]
    result = Index.build(shop(lines).assign(ean=codes + [""] * len(codes))).dedupe(offers=True)
    assert share_right(result, lines // 2) > 0.9
    assert any("pairs with barcodes. On held-out pairs" in note for note in result.notes)


def test_the_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    words = (rng.random((400, 6)) < 0.3).astype(np.float32)
    same = rng.random(400) < 1 / (1 + np.exp(-(words @ [2, -2, 1, 0, 0, -1] + 0.3)))
    lesson = Lesson.fit(Examples(np.zeros(400, "f"), np.zeros((400, 1), "f"), csr_array(words)), same)
    expected = LogisticRegression(solver="liblinear", tol=1e-8).fit(words, same)
    assert lesson.word_weights == pytest.approx(expected.coef_[0], abs=0.1)


def test_the_minimiser_follows_a_curved_valley():
    found = minimise(lambda point: (rosen(point) + 1, rosen_der(point)), np.array([-1.2, 1, -0.5]), 100)
    assert found == pytest.approx([1, 1, 1], abs=0.01)


def test_the_network_learns_what_no_line_can():
    features = np.random.default_rng(0).normal(size=(4000, 4)).astype(np.float32)
    same = features[:, 0] * features[:, 1] > 0
    examples = Examples(np.zeros(4000, "f"), features, csr_array((4000, 1)))
    network = Network.fit(examples.take(slice(3000)), same[:3000])
    assert np.mean((network.log_odds(examples.take(slice(3000, None))) > 0) == same[3000:]) > 0.95


def test_questions_are_open_undecided_and_spread_over_groups(index):
    asked = list(index.dedupe(offers=True, decisions=verdicts(5)).doubtful())
    assert not {(pair.left_id, pair.right_id) for pair in asked} & {each[:2] for each in verdicts(5)}
    assert all(0.04 < pair.score < 0.96 for pair in asked)
    assert len({(int(pair.left_id) - 1) // 3 for pair in asked[:20]}) >= 16


def test_the_first_question_is_on_large_groups_that_may_well_be_one():
    catalogue = Catalogue(read_rows(shop(6)), Settings())
    comparison, _ = compare_pooled(catalogue, Hybrid(catalogue.corpus, catalogue.encoder, offers=True))
    groups = np.append(np.arange(0, 16, 4).repeat(4), [16, 17])
    scores = dict.fromkeys(((a, b) for a, b in combinations(range(16), 2) if groups[a] == groups[b]), 0.99)
    # The pairs of groups have equally open questions. But one has no other link, and one is small.
    scores |= dict.fromkeys([(0, 4), *product(range(8, 12), range(12, 16)), (16, 17)], 0.45)
    pairs = sorted(scores)
    edges = Edges(
        *np.int32(pairs).T, np.float32([scores[each] for each in pairs]), np.zeros(len(pairs), bool)
    )
    asked = questions(Grouping(comparison, groups, edges), 0.5)
    assert groups[asked.left].tolist() == [8, 16, 0]


def test_the_estimate_of_what_remains_falls_to_nothing_once_all_is_judged():
    small = Index.build(shop(6))
    every = [
        (str(3 * line + a), str(3 * line + b), b == 2)
        for line in range(6)
        for a, b in combinations((1, 2, 3), 2)
    ]
    assert sum(small.dedupe(offers=True).remaining) >= 2
    assert small.dedupe(offers=True, decisions=every).remaining == (0, 0)
