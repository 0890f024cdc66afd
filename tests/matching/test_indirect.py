import numpy as np

from simcluster.catalogue import Catalogue
from simcluster.jobs.nodes import compare_pooled
from simcluster.matching.candidates.indirect import follow_partners
from simcluster.matching.candidates.join import Found, score_pairs, search_block
from simcluster.matching.graph import Edges, merge_scored
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.options import Settings
from simcluster.parallel import blocks
from simcluster.tables.read import read_rows

TITLES = ["Norvix KT410", "Norvix Kettle KT410", "Norvix KT410 Steel Kettle", "Norvix KT410 Kettle, Cordless"]


def reached(scores, conflicts, floor=0.5):
    """The pairs that are known after starting from the chain 0-1, 1-2, 2-3."""
    catalogue, everyone = Catalogue(read_rows(TITLES), Settings()), np.arange(4, dtype=np.int32)
    judge = Hybrid(catalogue.corpus, catalogue.encoder, offers=True)
    join = judge.plan(compare_pooled(catalogue, judge)[0].nodes, 0.5)
    chain = Edges(everyone[:-1], everyone[1:], np.array(scores, np.float32), np.array(conflicts, bool))
    edges, carried, _ = follow_partners(
        join, Found(chain, score_pairs(join, chain.keys)[1], np.full(4, floor))
    )
    assert len(carried) == len(edges.left)
    return [f"{left}{right}" for left, right in zip(edges.left, edges.right, strict=True)]


def test_partners_of_partners_are_scored_over_two_rounds():
    assert reached([0.9, 0.9, 0.9], [0, 0, 0]) == ["01", "02", "03", "12", "13", "23"]


def test_neither_a_conflict_nor_two_weak_steps_lead_on():
    assert reached([0.9, 0.1, 0.9], [0, 1, 0]) == ["01", "12", "23"]
    assert reached([0.05, 0.05, 0.05], [0, 0, 0]) == ["01", "12", "23"]


def test_nodes_whose_lists_have_room_need_no_more_candidates():
    assert reached([0.9, 0.9, 0.9], [0, 0, 0], floor=0) == ["01", "12", "23"]


def test_a_large_pool_forgets_weak_pairs_unless_shops_are_known(monkeypatch):
    titles = [*TITLES, "Norvix Garden Hose 20 m", "Norvix Cat Litter 5 kg"]
    catalogue = Catalogue(read_rows(titles), Settings())
    judge = Hybrid(catalogue.corpus, catalogue.encoder, offers=True)

    def scores(sources=None):
        join = judge.plan(compare_pooled(catalogue, judge, sources=sources)[0].nodes, 0.5)
        return judge.run(join)[0].edges.scores

    usual = scores()
    monkeypatch.setattr("simcluster.matching.candidates.join._LARGE_POOL", 3)
    assert usual.min() < 0.02
    assert scores().tolist() == usual[usual >= 0.03].tolist()
    assert scores(np.arange(6, dtype=np.int32)).min() < 0.02


def test_in_a_large_pool_a_crowded_title_meets_all_its_look_alikes_also_block_by_block(monkeypatch, examples):
    others = read_rows(examples / "groceries.csv").titles.to_list()
    offers = [
        f"Norvix KT410 Kettle {first}{last}" for first in ("zo", "vu", "ki", "pa", "ru") for last in "bdgmtx"
    ]
    catalogue = Catalogue(read_rows([*offers, *others]), Settings())
    judge = Hybrid(catalogue.corpus, catalogue.encoder, offers=True)
    comparison, _ = compare_pooled(catalogue, judge)
    monkeypatch.setattr("simcluster.matching.candidates.join._LARGE_POOL", 3)
    monkeypatch.setattr("simcluster.matching.candidates.join.BLOCK", 100)
    join = judge.plan(comparison.nodes, 0.5)
    edges, _ = merge_scored([block[:2] for block in judge.run(join)])
    among_offers = np.isin(edges[:2], comparison.node_of_row[:30]).all(axis=0)
    assert among_offers.sum() > 400  # of 435; first lists hold 210
    apart, _ = merge_scored([search_block(join, *block)[:2] for block in blocks(len(join.nodes.titles), 100)])
    assert np.array_equal(apart, edges)
