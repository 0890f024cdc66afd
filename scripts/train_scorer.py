"""Train the pair scorer, and print how it does on each set that it was not trained on.

DATA holds the folders pricerunner, abt_buy and amazon_google; docs/accuracy.md says where they are from.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold
from training import fitting
from training.fitting import Examples
from training.views import PUBLIC_SETS, View, training_views

from simcluster.arrays import save_arrays
from simcluster.matching.features.neighbourhood import CARRIED, WIDTH
from simcluster.matching.features.table import Pair
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.matching.model.scorer import WEIGHTS, Scorer
from simcluster.options import OFFERS_THRESHOLDS

_THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


def train(views: list[View], pairs: list[Examples], strict: np.ndarray, *, glove: bool = True) -> Scorer:
    pair_trees = fitting.fit_pair_trees(pairs, () if glove else (Pair.GLOVE,))
    first_stage = Scorer(strict, pair_trees, pair_trees)
    neighbourhoods = [fitting.neighbourhood_examples(view, first_stage) for view in views]
    carried_glove = WIDTH - 1 - len(CARRIED) + CARRIED.index(Pair.GLOVE)
    return Scorer(
        strict, pair_trees, fitting.fit_neighbourhood_trees(neighbourhoods, () if glove else (carried_glove,))
    )


def print_figures(label: str, views: list[View], scorer: Scorer) -> None:
    small = defaultdict(list)
    for view in views:
        judge = Hybrid(view.catalogue.corpus, offers=True, scorer=scorer)
        if view.small:
            small[view.name].append(view.count_pairs(judge, (OFFERS_THRESHOLDS["hybrid"],))[:, 0])
        elif view.whole:
            right, found, true = view.count_pairs(judge, _THRESHOLDS)
            figures = [f"{f1:.3f}" for f1 in 2 * right / (found + true)]
            if view.mode == "offers":
                figures.append(f" the candidates hold {view.candidate_recall(judge):.1%}")
            elif view.mode == "match":
                figures.append(f" query, right hit first {view.first_hits_right(scorer):.3f}")
            print(f"{label:12}{view.name:18}{view.mode:12}", *figures, flush=True)
    for name, counts in small.items():
        right, found, true = np.sum(counts, axis=0)
        print(f"{label:12}{name:18}small tables precision {right / found:.2f}, recall {right / true:.2f}")


def print_strict_figure(written: Examples) -> None:
    right = 0
    for taught, tested in StratifiedKFold(5, shuffle=True, random_state=0).split(
        written.evidence, written.same
    ):
        weights = fitting.fit_strict(written.evidence[taught], written.same[taught])
        right += ((written.evidence[tested] @ weights[:-1] + weights[-1] >= 0) == written.same[tested]).sum()
    print(f"strict form: {right} of {len(written.same)} written pairs right, in five folds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--without-glove", action="store_true", help="measure what GloVe adds; saves nothing")
    parser.add_argument("--quick", action="store_true", help="skip the leave-one-set-out runs")
    args = parser.parse_args()
    glove = not args.without_glove

    written = fitting.written_pairs()
    written.evidence[:, Pair.GLOVE] *= glove
    print_strict_figure(written)
    strict = fitting.fit_strict(written.evidence, written.same)
    views = list(training_views(args.data))
    pairs = [fitting.pair_examples(view) for view in views]

    scorer = train(views, pairs, strict, glove=glove)
    if glove:
        save_arrays(scorer, WEIGHTS)
    print(f"{'F1 at threshold':42}", *(f"{threshold:5.2f}" for threshold in _THRESHOLDS))
    print_figures("trained on", views, scorer)
    for name in () if args.quick else PUBLIC_SETS:
        others = [view for view in views if view.name != name]
        scorer = train(others, [each for each in pairs if each.name != name], strict, glove=glove)
        print_figures("left out", [view for view in views if view.name == name], scorer)


if __name__ == "__main__":
    main()
