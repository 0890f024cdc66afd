"""A virtual environment with simcluster in it, for a machine that has only Python and pip."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def prepare(name: str, *requirements: str) -> Path:
    """Make or update the environment `name` in the checkout, and return the folder of its programs."""
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit(f"simcluster needs Python 3.11 to 3.13, and this is {sys.version.split()[0]}.")
    folder = ROOT / name
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    sources = [(ROOT / file).read_bytes() for file in ("pyproject.toml", "constraints.txt")]
    wanted = hashlib.sha256(repr((sources, requirements, sys.version, ROOT)).encode()).hexdigest()
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing into {name}. This happens once, and takes a minute or two.", flush=True)
        venv.create(folder, clear=True, with_pip=True)
        install = [programs / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.run([*install, "--constraint", "constraints.txt", *requirements], cwd=ROOT).returncode:
            sys.exit("The installation failed; pip's message is above.")
        stamp.write_text(wanted)
    return programs
