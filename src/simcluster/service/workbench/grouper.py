"""Keeping one way of grouping up to date: at once for the groups that a change touches, and later for all."""

import logging
import threading
import time
from concurrent.futures import Executor
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from simcluster.index import Index
from simcluster.matching.graph import number_rows
from simcluster.service.workbench.choices import Way
from simcluster.service.workbench.fits import Fit
from simcluster.service.workbench.groups import Groups
from simcluster.service.workbench.regrouping import regroup
from simcluster.store.folder import Folder
from simcluster.store.snapshot import Snapshot

log = logging.getLogger("simcluster")

_KEPT_FITS = 4  # an undo is answered from a fit that has not seen the verdict
_LEAST_PAUSE = 2.0  # seconds before a refit, so that a run of answers shares one


class Effect(NamedTuple):
    """What the verdicts have changed, by themselves and through what the scorer has learnt from them."""

    merges_made: int
    merges_undone: int


class Grouper:
    def __init__(self, folder: Folder, way: Way, threads: Executor) -> None:
        self._folder, self._way, self._threads = folder, way, threads
        self._fits: list[Fit] = []  # the latest first, all of the same items
        self._unaided: Fit | None = None  # without any verdict
        self._wants_effect = False
        self._groups: Groups | None = None
        self._pause = _LEAST_PAUSE
        self._timer: threading.Timer | None = None
        self._fitting, self._regrouping = threading.RLock(), threading.RLock()
        self._stopped = False

    def present(self) -> Groups | None:
        """The groups, if they can be had without a whole dedupe. One follows if they are not settled."""
        with self._regrouping:
            snapshot, groups = self._folder.snapshot(), self._groups
            if groups is None or not _is_same(groups.snapshot, snapshot):
                tries = (regroup(fit, snapshot, self._way, Index(self._folder)) for fit in self._fits)
                groups = self._groups = next(filter(None, tries), None)
            if groups and not groups.settled:
                self._refit_soon()
            return groups

    def await_present(self) -> Groups:
        """The present groups, after a refit only if the one that is under way does not do."""
        with self._fitting:
            return self.present() or self.refit()

    def refit(self) -> Groups:
        """The settled groups of the index as it was when the work began."""
        with self._fitting:
            snapshot = self._folder.snapshot()
            items, verdicts = snapshot.items, snapshot.holding
            fits = [fit for fit in self._fits if fit.items is items]
            fit = next((fit for fit in fits if fit.verdicts == set(verdicts)), None)
            if fit is None:
                started = time.monotonic()
                fit = Fit.of(items, verdicts, self._way)
                # Pausing for as long as a refit takes leaves half the time to other work.
                self._pause = max(_LEAST_PAUSE, time.monotonic() - started)
            groups = regroup(fit, snapshot, self._way, Index(self._folder))
            assert groups is not None
            with self._regrouping:
                self._fits = [fit, *(other for other in fits if other is not fit)][:_KEPT_FITS]
                self._groups = groups
                self._unaided = self._unaided if verdicts else fit
            return groups

    def effect(self, groups: Groups) -> Effect | None:
        """None until a dedupe without the verdicts has run in the background."""
        if not groups.verdicts:
            return Effect(0, 0)
        with self._regrouping:
            self._wants_effect, unaided = True, self._unaided
            if unaided is None or unaided.items is not groups.snapshot.items:
                self._refit_soon()
                return None
        before, now = unaided.found.group, groups.group
        parts = len(number_rows(before, now)[1])  # the sets of rows that share a group in both
        return Effect(parts - len(np.unique(now)), parts - len(np.unique(before)))

    def stop(self) -> None:
        self._stopped = True
        if self._timer:
            self._timer.cancel()

    def _refit_soon(self) -> None:
        if self._timer is None:
            self._timer = threading.Timer(self._pause, self._start_refit)
            self._timer.daemon = True
            self._timer.start()

    def _start_refit(self) -> None:
        with suppress(RuntimeError):  # the service is stopping
            self._threads.submit(self._catch_up).add_done_callback(lambda _: setattr(self, "_timer", None))

    def _catch_up(self) -> None:
        """A failure is left for the next request that needs a fit, which reports it."""
        try:
            fit = self.refit().fit
            _ = fit.doubtful
            if self._wants_effect and (self._unaided is None or self._unaided.items is not fit.items):
                self._unaided = Fit.of(fit.items, [], self._way)
        except Exception as error:
            if not self._stopped:
                log.warning("The groups could not be refitted. %s", error)


def _is_same(one: Snapshot, other: Snapshot) -> bool:
    return one.items is other.items and one.decisions is other.decisions and one.values is other.values
