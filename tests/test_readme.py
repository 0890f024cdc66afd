import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")


def test_the_shown_output_is_real(tmp_path):
    command, message = re.search(r"```console\n\$ (.*)\n(.*)\n", README).groups()
    arguments = shlex.split(command.replace("examples/", f"{ROOT.as_posix()}/examples/"))
    done = subprocess.run(
        [sys.executable, "-m", *arguments], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert message in done.stderr
    pairs = pd.read_csv(tmp_path / "pairs.csv")
    written = {
        f"| {row.left_title} | {row.right_title} | {row.score:.2f} | {row.reason} |"
        for row in pairs.itertuples()
    }
    shown = set(re.findall(r"^\| .* \| 0\.\d\d \| .* \|$", README, re.MULTILINE))
    assert len(shown) == 3
    assert shown <= written


def test_the_python_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], names)
    assert (len(names["hits"]), len(names["unique"]), len(names["clusters"])) == (3, 285, 18)


def test_links_between_the_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
