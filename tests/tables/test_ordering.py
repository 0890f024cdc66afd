import pytest

from simcluster.errors import InputError
from simcluster.jobs.representatives import preferences
from simcluster.tables.read import read_rows


def ranks(cells):
    return preferences(read_rows({"title": ["Tea"] * len(cells), "value": cells}), "value:min").tolist()


@pytest.mark.parametrize(
    "rising",
    [
        ["999 €", "1.299 €"],
        ["$999", "$1,299"],
        ["12,50", "999", "1.299"],
        ["0.125", "1.299", "2"],
        ["999", "1.299", "1.200.000"],
        ["1,299", "2,500"],
        ["CHF 999.50", "CHF 1’299.00"],
        ["999,00 zł", "1\u202f299,00 zł"],
        ["Rs.999", "Rs.1,23,456"],
        ["12,-", "12,50", "1.299,-"],
        ["−3", "-.5", "$.75", "2"],
        ["2024-05-01T10:00:00+02:00", "2024-05-01T09:00:00Z", "2024-05-01 05:00:00 -0500"],
        ["2024-05-01", "2024-05-01 9:30", "2024-05-01T10:00", "0000-00-00 00:00:00"],
        ["2024-04-30", "2024-05-01 09:00:00 UTC"],
    ],
    ids=str,
)
def test_a_column_is_read_in_one_way(rising):
    found = ranks(rising)
    assert found == sorted(set(found))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.299", "999"], "cannot tell whether '1.299'"),
        (["1,250 kg", "20 kg"], "cannot tell whether '1,250 kg'"),
        (["1.799 €", "2 €"], "cannot tell whether"),
        (["1.50", "2,50"], "share one decimal mark"),
        (["2024-05-01T10:00+02:00", "2024-05-01T09:00"], "its offset"),
        (["2024-13-45"], "holds '2024-13-45'"),
    ],
)
def test_an_unclear_column_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        ranks(cells)
