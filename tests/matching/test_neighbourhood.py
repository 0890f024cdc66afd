import numpy as np
import pytest

from simcluster.catalogue import Catalogue
from simcluster.matching.features.groups import measure_groups
from simcluster.matching.features.lacked import measure_lacked
from simcluster.matching.features.neighbourhood import best_other, measure_neighbourhood, measure_siblings
from simcluster.matching.features.table import (
    CONTEXT_FEATURES,
    LACKS_MORE,
    Groups,
    Lacked,
    Meaning,
    Neighbourhood,
)
from simcluster.matching.features.words import Words
from simcluster.matching.graph import Edges, Nodes, ends_of
from simcluster.options import Settings
from simcluster.tables.read import read_rows


def graph_of(pairs, sources=None):
    left, right = np.array(list(pairs), np.int32).T.copy()
    count = right.max() + 1
    scores = np.array([score or 0 for score in pairs.values()], np.float32)
    none, sources = np.full(count, -1, np.int32), np.array(sources or [-1] * count, np.int32)
    nodes = Nodes(np.arange(count, dtype=np.int32), 0 * none, 0 * none, sources, none, -none)
    return Edges(left, right, scores, np.array([score is None for score in pairs.values()])), nodes


def features_of(pairs, sources=None, measure=measure_neighbourhood):
    features = np.zeros((len(pairs), len(CONTEXT_FEATURES)), np.float32)
    measure(*graph_of(pairs, sources), features)
    return dict(zip(pairs, features, strict=True))


def test_the_best_other_value_agrees_with_a_plain_search():
    rng = np.random.default_rng(0)
    owners, values = rng.integers(20, size=60), rng.integers(5, size=60).astype(np.float32)
    expected = [
        max((values[i] for i in range(60) if i != at and owners[i] == owners[at]), default=0)
        for at in range(60)
    ]
    assert best_other(owners, values).tolist() == expected


def test_a_lead_is_over_each_titles_best_other_pair():
    row = features_of({(0, 1): 0.9, (0, 2): 0.6, (1, 3): 0.2})[0, 1]
    assert row[[Neighbourhood.LEAD_LOW, Neighbourhood.LEAD_HIGH]] == pytest.approx([0.3, 0.7])


def test_a_common_partner_is_a_bridge_as_strong_as_its_weaker_step():
    rows = features_of({(0, 1): 0.2, (0, 2): 0.9, (1, 2): 0.7, (1, 3): 0.5})
    assert rows[0, 1][Neighbourhood.BRIDGE] == pytest.approx(0.7)
    assert rows[0, 1][Neighbourhood.COMMON_PARTNERS_HIGH] == pytest.approx(0.7 / 1.0)
    assert rows[1, 3][Neighbourhood.BRIDGE] == 0


def test_only_offers_of_one_shop_are_rivals():
    pairs = {(0, 1): 0.6, (0, 2): 0.9}
    rivals, strangers = (features_of(pairs, sources)[0, 1] for sources in ([0, 1, 1], [0, 1, 2]))
    assert rivals[Neighbourhood.RIVAL_LEAD_LOW] == pytest.approx(-0.3)
    assert strangers[Neighbourhood.RIVAL_LEAD_LOW] == pytest.approx(0.6)
    assert rivals[Neighbourhood.BELIEF] < 0.2 < strangers[Neighbourhood.BELIEF]


def test_a_pair_is_weighed_against_the_nearest_sibling_in_the_same_shop():
    row = features_of({(0, 1): 0.8, (0, 2): 0.5}, [0, 0, 1], measure_siblings)[0, 2]
    assert row[[Neighbourhood.SIBLING_LEAD_LOW, Neighbourhood.SIBLING_LEAD_HIGH]] == pytest.approx(
        [-0.3, 0.5]
    )


@pytest.mark.parametrize(
    ("across", "sources", "listed"), [(0.1, None, True), (None, None, False), (0.1, [0, 1, 1], False)]
)
def test_two_groups_are_compared_unless_they_conflict_or_share_a_shop(across, sources, listed):
    edges, nodes = graph_of({(0, 1): 0.9, (0, 2): 0.4, (1, 2): across}, sources)
    keys, features = measure_groups(nodes, np.array([0, 0, 2], np.int32), edges)
    assert list(zip(*ends_of(keys), strict=True)) == [(0, 2)] * listed
    assert features[:, [Groups.MEAN, Groups.BEST]].ravel() == pytest.approx([0.25, 0.4] * listed)


def lacked_features(pairs, scores):
    catalogue = Catalogue(read_rows([title for pair in pairs for title in pair]), Settings())
    lefts, rights = catalogue.distinct.of_row.reshape(-1, 2).T.copy()
    words, features = (
        Words.of(catalogue.corpus.reading, catalogue.encoder),
        np.zeros((len(pairs), len(CONTEXT_FEATURES)), "f"),
    )
    measure_lacked(catalogue.corpus, words, lefts, rights, np.array(scores, np.float32), features)
    return features


def test_a_word_that_partners_keep_is_steady_and_sales_talk_is_not():
    partners = [
        (f"Norvix N{number}0 Dual Drive Bargain", f"Dual Drive Norvix N{number}0") for number in range(30)
    ]
    asked = [("Hovra Drive", "Hovra Drive Dual"), ("Hovra Drive", "Hovra Drive Bargain")]
    dual, bargain = lacked_features(asked + partners, [0, 0] + [0.9] * 30)[:2, LACKS_MORE + Lacked.STEADIEST]
    assert bargain < 0.1 < 0.9 < dual


def test_the_word_vectors_tell_another_name_for_a_thing_from_another_thing():
    pairs = [("Norvix Oslo Sofa", "Norvix Oslo Couch"), ("Norvix Oslo Sofa", "Norvix Oslo Kettle")]
    couch, kettle = lacked_features(pairs, [0, 0])[:, Meaning.HEADS]
    assert kettle < 0.4 < 0.7 < couch
