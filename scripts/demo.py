"""Install simcluster into .venv and show it at work on the example catalogue."""

import shlex
import subprocess
import sys

from environment import ROOT, prepare

CATALOGUE = "examples/groceries.csv"
INDEX = "examples/groceries.simidx"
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
        if status := subprocess.run([simcluster, *arguments], cwd=ROOT).returncode:
            sys.exit(status)
    print(f"\nNow try your own file: {simcluster} dedupe YOUR_FILE.csv")


if __name__ == "__main__":
    main()
