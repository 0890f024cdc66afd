"""Install simcluster into .venv and show it at work on the example catalogue."""

import shlex
import subprocess
import sys

from environment import ROOT, prepare

CATALOGUE = "examples/groceries.csv"
INDEX = "examples/groceries.simidx"
SHOWN_LINES = 11
STEPS = {
    "Index an invented grocery catalogue": ["build-index", CATALOGUE, "--replace"],
    "Search it, through a typo and by meaning": ["query", INDEX, "choclate chip cookies", "soda", "-k", "5"],
    "Find the duplicates": ["dedupe", INDEX],
    "Sort it into labelled clusters": ["cluster", INDEX, "-k", "18"],
    "Compare GloVe with TF-IDF": ["compare", INDEX, "--truth", "category"],
}


def main() -> None:
    simcluster = prepare(".venv", "--editable", ".[report,serve]") / "simcluster"
    for heading, arguments in STEPS.items():
        print(f"\n# {heading}\n$ simcluster {shlex.join(arguments)}", flush=True)
        # Off a terminal the commands write every row as CSV, of which the first few are enough here.
        output = None if sys.stdout.isatty() else subprocess.PIPE
        done = subprocess.run([simcluster, *arguments], cwd=ROOT, stdout=output, encoding="utf-8")
        if done.returncode:
            sys.exit(done.returncode)
        if lines := (done.stdout or "").splitlines():
            print(*lines[:SHOWN_LINES], *["..."] * (len(lines) > SHOWN_LINES), sep="\n")
    print(f"\nNow try your own file: {simcluster} dedupe YOUR_FILE.csv")


if __name__ == "__main__":
    main()
