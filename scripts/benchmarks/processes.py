"""Timing whole processes."""

import os
import statistics
import subprocess
import time
from typing import NamedTuple

THREADS = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "2")
_SECONDS_FOR_REPEATS, _MOST_REPEATS = 12, 9


class Timing(NamedTuple):
    seconds: float
    gigabytes: float  # peak resident memory


def run_once(*command: object, **environment: str) -> Timing:
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), env=os.environ | THREADS | environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"Failed: {process.args}")
    return Timing(time.perf_counter() - started, usage.ru_maxrss / 1e6)


def run(*command: object) -> Timing:
    """The median of as many runs as fit in a few seconds."""
    timings = [run_once(*command)]
    while sum(timing.seconds for timing in timings) < _SECONDS_FOR_REPEATS and len(timings) < _MOST_REPEATS:
        timings.append(run_once(*command))
    return Timing(*map(statistics.median, zip(*timings, strict=True)))
