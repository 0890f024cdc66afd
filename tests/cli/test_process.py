"""What only a process of its own shows: imports, signals, pipes and the terminal."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

SIMCLUSTER = [sys.executable, "-m", "simcluster"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "simcluster", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_imports_no_numeric_library():
    imported = imported_by("--help")
    assert "typer" in imported
    assert not imported & {"numpy", "pyarrow", "faiss", "numba"}


def test_main_commands_import_nothing_slow():
    slow = {"pandas", "sklearn", "gensim", "rich", "numpy.f2py", "numpy.testing"}
    assert not imported_by("build-index", "base.csv") & slow
    assert not imported_by("query", "base.simidx", "juice") & {*slow, "pyarrow"}
    assert not imported_by("dedupe", "base.csv", "-o", "out.parquet") & slow


def test_a_postponed_numpy_tool_still_works():
    code = """
from simcluster.cli.process import postpone_numpy_tools
postpone_numpy_tools()
from numpy import testing
testing.assert_equal(1, 2)
"""
    assert (
        "Items are not equal"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize("status", [0, 3])
def test_a_quick_exit_keeps_the_status_and_waits_for_threads_handlers_and_output(status):
    code = f"""
import atexit, sys, threading
from simcluster.cli.process import without_teardown
with without_teardown():
    atexit.register(print, "handler")
    threading.Timer(0.1, print, ["thread"]).start()
    sys.exit({status})
"""
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=buffered)
    assert (done.returncode, done.stdout.split()) == (status, ["thread", "handler"])


@posix_only
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*SIMCLUSTER, "dedupe", "base.csv", "-q"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@posix_only
def test_ctrl_c_ends_quietly_and_writes_nothing(folder):
    os.mkfifo("slow.csv")
    before = set(folder.iterdir())
    process = subprocess.Popen(
        [*SIMCLUSTER, "dedupe", "slow.csv", "-o", "out.csv"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    with (folder / "slow.csv").open("w"):  # opens once the command is reading
        process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60) == (None, b"")
    assert (process.returncode, set(folder.iterdir())) == (130, before)


def on_a_terminal(*arguments):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1"}
    process = subprocess.Popen([*SIMCLUSTER, *arguments], stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    # Linux ends a terminal with an error.
    with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
        while block := terminal.read(4096):
            shown += block
    assert process.wait() == 0
    return shown.decode()


@posix_only
def test_a_terminal_gets_a_summary_in_which_titles_are_only_text(folder):
    title = "[red]Tea[/bad] :smile: \x1b]0;owned\x07"
    (folder / "a.csv").write_text(f"id,title\n1,{title}\n2,{title}\n")
    shown = on_a_terminal("dedupe", "a.csv")
    assert "Working" in shown
    assert shown.count("[red]Tea[/bad] :smile:") == 2
    assert "\x1b]0;" not in shown


@posix_only
def test_a_terminal_gets_figures_by_threshold_and_each_methods_errors():
    shown = on_a_terminal("compare", "groceries.csv", "--task", "duplicates", "--truth", "category")
    curves, errors = shown.split("The worst errors")
    for method in "hybrid", "glove", "tfidf":
        assert re.search(rf"{method} +0\.900( +[01]\.\d{{3}}){{3}}", curves)
        assert re.search(rf"{method} +miss", errors)


@pytest.mark.skipif(sys.platform != "linux", reason="ulimit -v")
def test_a_report_is_refused_where_address_space_is_limited():
    capped = ["sh", "-c", 'ulimit -v 16000000; exec "$@"', "sh", *SIMCLUSTER]
    done = subprocess.run(
        [*capped, "dedupe", "base.csv", "--report", "a.html"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "ulimit -v" in done.stderr
