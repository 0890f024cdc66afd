import csv
import io

import pytest

from simcluster import Index


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    """Writes a header and rows to a new CSV file. The rows get the ids 1, 2, 3 and so on."""

    def write(header, *rows):
        text = io.StringIO()
        csv.writer(text).writerows(
            [["id", *header.split(",")], *([at, *row] for at, row in enumerate(rows, 1))]
        )
        path = tmp_path_factory.mktemp("columns") / "table.csv"
        path.write_text(text.getvalue(), "utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def groups():
    """The groups of two or more rows, as lists of row numbers from 1."""

    def find(rows, **options):
        index = rows if isinstance(rows, Index) else Index.build(rows, fit=False)
        members = {}
        for row, group in enumerate(index.dedupe(**options).columns()["group_id"], 1):
            members.setdefault(str(group), []).append(row)
        return sorted(rows for rows in members.values() if len(rows) > 1)

    return find
