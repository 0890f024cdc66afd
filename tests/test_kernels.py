import logging
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.experimental import jitclass

from simcluster.kernels import kernel, large_step
from simcluster.kernels.fingerprint import fingerprint

compiled_only = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


def python(*arguments, cwd=None, **environment):
    done = subprocess.run(
        [sys.executable, "-B", *arguments],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@compiled_only
def test_matching_tests_pass_as_plain_python():
    tests = [Path(__file__).parent / "matching" / name for name in ("test_alignment.py", "test_rules.py")]
    assert " passed" in python("-m", "pytest", "-p", "no:cacheprovider", *tests, NUMBA_DISABLE_JIT="1").stdout


@compiled_only
def test_the_cache_notices_an_edit_to_a_step_or_to_data_in_another_file(tmp_path):
    steps = """
from simcluster.kernels import step
AMOUNT = int(open("amount.txt").read())
@step
def change(number):
    return number + AMOUNT
"""
    (tmp_path / "main.py").write_text("""
import logging
from simcluster.kernels import kernel, large_step
from steps import change
logging.basicConfig(level=logging.INFO)
@kernel
def work(number):
    return change(number)
print(work(10))
""")

    def run(code, amount):
        (tmp_path / "steps.py").write_text(code)
        (tmp_path / "amount.txt").write_text(amount)
        done = python("main.py", cwd=tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
        return int(done.stdout), "Compiling" in done.stderr

    assert run(steps, "2") == (12, True)
    assert run(steps, "2") == (12, False)
    assert run(steps, "3") == (13, True)
    assert run(steps.replace("+", "*"), "3") == (30, True)


@compiled_only
def test_a_cached_job_runs_without_the_compiler(examples):
    code = f"""
import sys, simcluster
print(simcluster.Index.build({str(examples / "offers.csv")!r}).dedupe(offers=True).group.tolist())
print("numba.np.linalg" in sys.modules)
"""
    first, second = (python("-c", code).stdout.splitlines() for _ in range(2))
    assert second == [first[0], "False"]


@compiled_only
def test_compiling_shows_as_progress_and_leaves_a_users_jitclass_alone(caplog):
    names = {}
    exec("def double(number): return 2 * number", names)  # It has no file, so it is never cached.

    @jitclass([("total", numba.int64)])
    class Counter:
        def __init__(self, total):
            self.total = total

    with caplog.at_level(logging.DEBUG, "simcluster.progress"):
        assert kernel(names["double"])(np.int64(4)) == 8
        assert Counter(3).total == 3
    shown = [(record.message, record.done) for record in caplog.records if hasattr(record, "done")]
    assert shown == [("Compiling", 0), ("Compiling", 1)]


@compiled_only
def test_the_fingerprint_sees_through_a_large_step():
    def fingerprint_with(amount):
        names = {"large_step": large_step, "AMOUNT": amount, "__name__": __name__}
        exec("@large_step\ndef change(n): return n + AMOUNT\ndef work(n): return change(n)", names)
        return fingerprint(names["work"])

    assert fingerprint_with(2) == fingerprint_with(2) != fingerprint_with(3)
