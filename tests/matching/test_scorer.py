import numpy as np
import pytest

from simcluster.arrays import save_arrays
from simcluster.catalogue import Catalogue
from simcluster.errors import SimclusterError
from simcluster.matching.features.pairs import measure
from simcluster.matching.features.table import OFFERS_WIDTH, STRICT_WIDTH, Overall, Shared
from simcluster.matching.model.forest import DEPTH
from simcluster.matching.model.scorer import FEATURE_NAMES, shipped
from simcluster.options import Settings
from simcluster.tables.read import read_rows


def test_the_forest_kernel_agrees_with_a_plain_descent():
    forest = shipped().pair_trees
    evidence = np.random.default_rng(0).random((70, OFFERS_WIDTH), np.float32)

    def log_odds(row):
        total = 0
        for columns, cuts, leaves in zip(*forest, strict=True):
            node = 1
            for _ in range(DEPTH):
                node = 2 * node + int(row[columns[node]] > cuts[node])
            total += float(leaves[node - 2**DEPTH])
        return total

    expected = 1 / (1 + np.exp(-np.array([log_odds(row) for row in evidence])))
    assert forest.predict(evidence) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "difference", [Overall.EXTRA_WORDS, Overall.EXTRA_ATTRIBUTES, Overall.SWAPPED, Overall.CUT_SHORT]
)
def test_one_real_difference_outweighs_any_likeness_in_a_catalogue(difference):
    evidence = np.zeros((2, STRICT_WIDTH), np.float32)
    evidence[:, [Overall.COSINE, Overall.GLOVE]] = 1
    evidence[1, difference] = 1
    alike, different = shipped().judge(evidence).scores
    assert different < 0.5 < alike


@pytest.mark.parametrize(("word", "replaced"), [("Dlx", 0), ("Mini", 1)])
def test_an_abbreviation_replaces_no_word(word, replaced):
    catalogue = Catalogue(read_rows(["Hose", "Norvix Deluxe Kettle", f"Norvix {word} Kettle"]), Settings())
    left, right = catalogue.distinct.of_row[1:, None]
    evidence = measure(catalogue.corpus, catalogue.corpus, left, right, offers=True)
    assert evidence[0, Shared.REPLACED] == replaced


def test_a_scorer_that_was_trained_on_other_features_is_refused(tmp_path, monkeypatch):
    save_arrays(shipped()._replace(features=np.array(FEATURE_NAMES[::-1])), tmp_path / "scorer")
    monkeypatch.setattr("simcluster.matching.model.scorer.WEIGHTS", tmp_path / "scorer")
    with pytest.raises(SimclusterError, match="trained on other features"):
        shipped.__wrapped__()
