"""Choosing who judges pairs, for `dedupe` and `match`."""

from pathlib import Path

import numpy as np

from simcluster import options
from simcluster.catalogue import Catalogue
from simcluster.errors import InputError
from simcluster.matching.judges.base import Judge
from simcluster.matching.judges.cosine import GloveCosine, TfidfCosine
from simcluster.matching.judges.hybrid import Hybrid
from simcluster.options import Method


def choose_judge(
    catalogue: Catalogue,
    method: Method,
    *,
    offers: bool,
    variants: bool = False,
    scheduler: str | None = None,
    workdir: Path | None = None,
) -> Judge:
    options.check_choice("method", method, Method)
    if workdir and not scheduler:
        raise InputError("--workdir is for runs on a Dask cluster. Add --scheduler ADDRESS, or leave it out.")
    if method != "hybrid":
        if variants or scheduler:
            raise InputError(
                f"{'--level variant' if variants else '--scheduler'} needs the hybrid method, not {method}."
            )
        worded = np.diff(catalogue.tokens.offsets) > 0
        if method == "glove":
            return GloveCosine(worded, catalogue.vectors, catalogue.settings.seed)
        return TfidfCosine(worded, catalogue.tfidf.matrix, catalogue.reading)
    if scheduler is None:
        return Hybrid(catalogue.corpus, catalogue.encoder, offers, variants)
    from simcluster.matching.candidates.distributed import DaskRunner

    run = DaskRunner(scheduler, workdir or Path(options.WORKDIR))
    return Hybrid(catalogue.corpus, catalogue.encoder, offers, variants, run)


def choose_threshold(threshold: float | None, method: Method, *, offers: bool) -> float:
    options.check_choice("method", method, Method)
    options.check_threshold(threshold)
    return (
        (options.OFFERS_THRESHOLDS if offers else options.THRESHOLDS)[method]
        if threshold is None
        else threshold
    )
