import csv
import io
import shlex
import shutil

import pytest
from typer.testing import CliRunner

from simcluster.cli.app import create_app


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, cases, examples):
    """A working folder that holds the small inputs and the example catalogue."""
    shutil.copytree(cases, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    shutil.copyfile(examples / "groceries.csv", tmp_path / "groceries.csv")
    tmp_path.chmod(0o700)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run():
    """Run a command line in this process. The result's `rows` are its standard output, read as CSV."""

    def run(line, status=0, stdin=None):
        result = CliRunner().invoke(create_app(), shlex.split(line), input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        result.rows = list(csv.DictReader(io.StringIO(result.stdout)))
        return result

    return run
