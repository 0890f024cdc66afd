import csv
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcluster.arrays import Strings
from simcluster.errors import InputError
from simcluster.tables.destinations import atomic
from simcluster.tables.read import read_rows, read_table
from simcluster.tables.write import SUFFIXES, beside, write_csv, write_table

FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "{=A1}"]
AWKWARD = [
    *FORMULAS,
    "'=1",
    "'tis",
    "-7.50",
    "'-5",
    '12" Base',
    '"a"',
    "a,b\nc",
    "007",
    "",
    "חלב",
    "<r>&</r>",
]


def csv_of(columns):
    file = io.BytesIO()
    write_csv(columns, file)
    return file.getvalue().decode()


def numbered(titles):
    return {"id": [f"p{number}" for number in range(len(titles))], "title": titles}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_round_trip_changes_nothing(tmp_path, suffix):
    columns = numbered(AWKWARD) | {"=name": AWKWARD}
    write_table(columns, tmp_path / f"a{suffix}")
    assert read_table(tmp_path / f"a{suffix}").to_pydict() == columns


@settings(max_examples=200)
@given(st.lists(st.text("'=-+@1.,;\"\t\r\n aé", max_size=6), max_size=6))
def test_any_cells_survive_csv(tmp_path_factory, titles):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    write_table(numbered(titles), path)
    assert read_table(path).to_pydict() == numbered(titles)


def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    written = [row[1] for row in csv.reader(io.StringIO(csv_of(numbered([*FORMULAS[:5], "-7.50", "-1,5"]))))]
    assert written[1:] == ["'=1+1", "'+1", "'-1+2", "'@SUM(A1)", "'\t=1", "-7.50", "-1,5"]
    write_table(numbered(FORMULAS), tmp_path / "a.xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active["B"]} == {"s"}


def test_many_rows_are_written_as_few_are():
    def columns(times):
        return {
            "title": Strings.of(AWKWARD * times),
            "score": np.tile(np.resize(np.float32([0.9, 1, np.nan, -0.25]), len(AWKWARD)), times),
            "cluster": np.tile(np.arange(len(AWKWARD)) - 1, times),
            "kept": np.tile(np.arange(len(AWKWARD)) % 3 == 0, times),
        }

    header, _, body = csv_of(columns(1)).partition("\n")
    assert body.startswith("'=1+1,0.9,-1,true\n'+1,1.0,0,false\n'-1+2,,1,false\n")
    assert csv_of(columns(7000)) == f"{header}\n{body * 7000}"


def test_a_users_column_is_never_overwritten():
    table = read_table({"Score": ["a"], "simcluster_score": ["b"]})
    assert list(beside(table, {"score": [1], "cluster": [2]})) == [
        *("Score", "simcluster_score", "simcluster_simcluster_score", "cluster")
    ]


def test_an_interrupted_write_leaves_the_old_file_alone(tmp_path):
    def interrupted():
        with atomic(tmp_path / "a.csv") as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "a.csv").touch(0o600)
    write_table(numbered(["Tea"]), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").stat().st_mode & 0o777 == 0o600


def test_an_input_in_use_is_never_replaced(tmp_path):
    (tmp_path / "a.csv").write_text("title\nTea\n")
    (tmp_path / "link.csv").symlink_to(tmp_path / "a.csv")
    rows = read_rows(tmp_path / "a.csv")
    with pytest.raises(InputError, match="is an input"):
        write_table({"title": rows.titles, "more": ["x"]}, tmp_path / "link.csv")
    assert (tmp_path / "a.csv").read_text() == "title\nTea\n"


def test_excel_would_cut_a_long_text_so_it_is_refused(tmp_path):
    with pytest.raises(InputError, match="Row 1 has a text too long"):
        write_table({"title": ["a" * 40_000]}, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_blocks_of_rows_are_written_in_order():
    count = 250_001
    written = csv_of({"title": [f"tea, {at}" for at in range(count)], "score": np.arange(count) / 2})
    assert written.splitlines()[1:] == [f'"tea, {at}",{at / 2}' for at in range(count)]
