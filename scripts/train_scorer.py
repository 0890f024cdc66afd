"""Train the pair scorer, and print how it does on each set that it was not trained on.

DATA holds the folders pricerunner, abt_buy and amazon_google; docs/accuracy.md says where they are from.
Its other labelled sets, if it has them, are only measured.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits
from training import figures, fitting
from training.fitting import Examples
from training.views import POOLED, PUBLIC_SETS, SAMPLED_SET, View, training_views, unseen_views

from simcluster.arrays import save_arrays
from simcluster.matching.features.table import CONTEXT_FEATURES, GROUP_FEATURES, OFFERS_FEATURES, Overall
from simcluster.matching.model.scorer import FEATURE_NAMES, WEIGHTS, Scorer

_PAIR_TREES, _CONTEXT_TREES, _GROUP_TREES = 120, 100, 40
_FROM_VECTORS = (
    "GLOVE",
    "SWAP_IN_USE",
    "SWAP_IN_MEANING",
    "HEADS",
    "LEAST_EXPECTED",
    "UNEXPLAINED",
    "HEAD_FOUND",
)


def train(views: list[View], pairs: list[Examples], strict: np.ndarray, blind_to: tuple[str, ...]) -> Scorer:
    """Fit the three models in turn, each to what the one before it finds."""

    def first_model(chosen: Callable[[str], bool]) -> Scorer:
        trees = fitting.fit_trees(
            [each for each in pairs if chosen(each.name)], OFFERS_FEATURES, _PAIR_TREES, blind_to
        )
        return Scorer(strict, trees, trees, trees, np.array(FEATURE_NAMES))

    # On a user's data the first model is less sure than on its own training sets. So about half of the views
    # are scored by one that has not seen their set.
    scorer, scored = first_model(lambda name: True), []
    invented_only = first_model(lambda name: name.startswith("invented"))
    real_only = first_model(lambda name: not name.startswith("invented"))
    for_samples = first_model(lambda name: not name.startswith(SAMPLED_SET))
    for number, view in enumerate(views):
        firsts = [scorer, invented_only if view.name in PUBLIC_SETS else real_only]
        if not view.whole:
            firsts = [
                for_samples if view.sampled else firsts[int(np.random.default_rng(number).random() < 0.5)]
            ]
        scored += [fitting.Scored.of(view, first) for first in firsts]
    contexts = [fitting.context_examples(each) for each in scored]
    scorer = scorer._replace(
        context_trees=fitting.fit_trees(contexts, CONTEXT_FEATURES, _CONTEXT_TREES, blind_to)
    )
    groups = [
        fitting.group_examples(each, scorer)
        for each in scored
        if each.view.mode in POOLED and not each.view.small
    ]
    return scorer._replace(group_trees=fitting.fit_trees(groups, GROUP_FEATURES, _GROUP_TREES, blind_to))


def print_strict_figure(written: Examples) -> None:
    right = 0
    for taught, tested in StratifiedKFold(5, shuffle=True, random_state=0).split(
        written.features, written.same
    ):
        weights = fitting.fit_strict(written.features[taught], written.same[taught])
        right += ((written.features[tested] @ weights[:-1] + weights[-1] >= 0) == written.same[tested]).sum()
    print(f"strict form: {right} of {len(written.same)} written pairs right, in five folds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--without-glove", action="store_true", help="measure what GloVe adds; saves nothing")
    parser.add_argument("--quick", action="store_true", help="skip the leave-one-set-out runs")
    args = parser.parse_args()
    threadpool_limits(1, "openmp")  # the trees then do not depend on the machine's cores
    blind_to = _FROM_VECTORS if args.without_glove else ()

    written = fitting.written_pairs()
    written.features[:, Overall.GLOVE] *= not blind_to
    print_strict_figure(written)
    strict = fitting.fit_strict(written.features, written.same)
    views = list(training_views(args.data))
    pairs = [fitting.pair_examples(view) for view in views]

    scorer = train(views, pairs, strict, blind_to)
    if not blind_to:
        save_arrays(scorer, WEIGHTS)
    figures.print_heading()
    figures.print_figures("trained on", views, scorer)
    figures.print_figures("never seen", list(unseen_views(args.data)), scorer)
    for name in () if args.quick else PUBLIC_SETS:
        others = [view for view in views if view.name != name]
        scorer = train(others, [each for each in pairs if not each.name.startswith(name)], strict, blind_to)
        own = [view for view in views if view.name == name]
        figures.print_figures("left out", own, scorer)
        for view in own:
            if view.whole and view.mode == "match":
                figures.print_first_hits("left out", view, scorer)


if __name__ == "__main__":
    main()
