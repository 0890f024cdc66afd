"""Print how F1 grows with a reviewer's verdicts, and what barcodes on half of the rows teach about the rest.

The reviewer answers the first doubtful pairs of each round rightly. DATA is as in train_scorer.py.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.columns import ean
from sklearn.metrics import pair_confusion_matrix
from training.views import read_set

from simcluster import Index

_SETS = ("wdc", "polish", "altosight", "israel")
_ROUND, _SHOWN = 50, (0, 50, 100, 200, 400)


def f1(truth: np.ndarray, groups: np.ndarray) -> float:
    (_, wrong), (missed, right) = pair_confusion_matrix(truth, groups)
    return 2 * right / (2 * right + wrong + missed)


def measure(offers: pd.DataFrame) -> list[float]:
    truth, by_shop = pd.factorize(offers["truth"])[0], offers["shop"].nunique() > 1
    table = offers[["title", "shop"] if by_shop else ["title"]]
    mode = {"source": "shop"} if by_shop else {"offers": True}
    index, verdicts, figures = Index.build(table, text="title", id="none"), [], []
    coded = np.random.default_rng(0).random(len(truth)) < 0.5
    for given in range(0, _SHOWN[-1] + 1, _ROUND):
        result = index.dedupe(decisions=verdicts, **mode)
        figures += [f1(truth, result.group)] * (given in _SHOWN)
        if not given:
            without = f1(truth[~coded], result.group[~coded])
        for pair in result.doubtful()[:_ROUND]:
            verdicts.append(
                (pair.left_id, pair.right_id, truth[int(pair.left_id) - 1] == truth[int(pair.right_id) - 1])
            )
    table = table.assign(ean=np.where(coded, [ean(7919 * product) for product in truth], ""))
    groups = Index.build(table, text="title", id="none").dedupe(**mode).group
    return [*figures, without, f1(truth[~coded], groups[~coded])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("| Verdicts", *_SHOWN, "Rows without a barcode: before", "after |", sep=" | ")
    for name in _SETS:
        print(
            f"| {name}",
            *(f"{each:.2f}" for each in measure(read_set(data / name))),
            "",
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    main()
