"""Install simcluster into .venv-check and run every check. Arguments go to pytest."""

import os
import subprocess
import sys
import tomllib

from environment import ROOT, prepare

CHECKS = [
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["lint-imports"],
    ["python", "scripts/cli_reference.py", "--check"],
    ["pytest", *sys.argv[1:]],
]


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    extras = ",".join(project["project"]["optional-dependencies"])
    programs = prepare(".venv-check", "--editable", f".[{extras}]", *project["dependency-groups"]["dev"])
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    failed = []
    for program, *arguments in CHECKS:
        command = " ".join([program, *arguments])
        print(f"\n$ {command}", flush=True)
        if subprocess.run([programs / program, *arguments], cwd=ROOT, env=environment).returncode:
            failed.append(command)
    if failed:
        sys.exit(f"\nFailed: {'; '.join(failed)}")
    print("\nAll checks passed.")


if __name__ == "__main__":
    main()
