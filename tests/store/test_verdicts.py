"""A verdict means the two products that the person saw."""

import random
from contextlib import suppress

import pytest

from simcluster import Index, InputError, Item
from simcluster.store.following import follow, follow_across
from simcluster.tables.pairs import only_pairs, read_judged
from simcluster.tables.read import read_rows

TITLES = ["Dish Soap", "Nokia Phone", "Nokia Mobile", "Chest Freezer", "Fig Jam", "Fig Preserve"]


def line(left, right, same=1):
    """A line of a file of verdicts. A side is an id, a title and maybe other cells."""
    cells = {"same": same}
    for side, (id, title, *more) in ("left", left), ("right", right):
        cells |= {f"{side}_{name}": cell for name, cell in {"id": id, "title": title, **dict(*more)}.items()}
    return cells


def rows_of(table, id="none"):
    return read_rows(table, id=id, text=None if isinstance(table[0], str) else "title")


def holding(index):
    return index._store.snapshot().holding


PHONES = line(("2", "Nokia Phone"), ("3", "Nokia Mobile"))


def test_verdicts_in_a_file_follow_their_rows(tmp_path):
    file = tmp_path / "verdicts.csv"
    file.write_text("Left_ID,right_id,Left Title,right_title,same\n2,3,Nokia Phone,Nokia Mobile,1\n")
    assert follow(read_judged(file), rows_of(TITLES)) == [("2", "3", True)]
    assert follow(read_judged(file), rows_of(TITLES[1:])) == [("1", "2", True)]
    assert follow(read_judged(file), rows_of(["Tea", "Nokia mobile ", "Jam", "NOKIA PHONE"])) == [
        ("4", "2", True)
    ]
    index = Index.build(TITLES[1:])
    assert index.dedupe(decisions=file).to_frame()["group_id"].tolist() == ["1", "1", "3", "4", "5"]
    index.decide(file)
    assert holding(index) == [("1", "2", True)]


def test_a_row_that_is_gone_or_has_changed_is_refused():
    with pytest.raises(InputError, match=r"Gone or changed: 3 \('Nokia Mobile'\)"):
        follow(read_judged([PHONES]), rows_of(["Dish Soap", "Nokia Phone", "Chest Freezer"]))
    table = [{"sku": "2", "title": "nokia phone"}, {"sku": "3", "title": "Nokia Mobile Case"}]
    with pytest.raises(InputError, match=r"Gone or changed: 3 \("):
        follow(read_judged([PHONES]), rows_of(table, "sku"))


def test_rows_with_one_title_are_told_apart_by_their_cells_or_refused():
    table = [{"title": "Shirt", "size": size} for size in ("S", "M", "L")] + [{"title": "Top", "size": "M"}]
    with_cells = line(("3", "Shirt", {"size": "M"}), ("5", "Top", {"size": "M"}))
    assert follow(read_judged([with_cells]), rows_of(table)) == [("2", "4", True)]
    with pytest.raises(InputError, match="Not told apart from rows with the same title: 3"):
        follow(read_judged([line(("3", "Shirt"), ("5", "Top"))]), rows_of(table))
    assert follow(read_judged([line(("3", "Shirt"), ("4", "Top"))]), rows_of(table)) == [("3", "4", True)]


def test_a_verdict_does_not_pass_to_another_size_of_a_row_that_is_gone():
    table = [{"title": title, "size": size} for title, size in (("Shirt", "M"), ("Top", "S"), ("Cap", "L"))]
    with pytest.raises(InputError, match=r"Gone or changed: 1 \('Shirt'\)"):
        follow(
            read_judged([line(("1", "Shirt", {"size": "S"}), ("3", "Top", {"size": "S"}))]), rows_of(table)
        )


@pytest.mark.parametrize(
    ("column", "cell", "mangled"),
    [
        ("ean", "0036000291452", "36000291452"),
        ("ean", "4006381333931", "4.00638E+12"),
        ("size", "10-12", "12-Oct"),
    ],
)
def test_a_spreadsheet_may_have_mangled_the_other_cells(column, cell, mangled):
    table = [{"title": title, column: cell} for title in ("Shirt", "Top")]
    judged = read_judged([line(("2", "Shirt", {column: mangled}), ("3", "Top", {column: mangled}))])
    assert follow(judged, rows_of(table)) == [("1", "2", True)]


def test_two_equal_rows_stay_two():
    twins = read_judged([line(("2", "Tea"), ("3", "Tea"), 0)])
    [(left, right, same)] = follow(twins, rows_of(["Tea", "Tea", "Jam"]))
    assert ({left, right}, same) == ({"1", "2"}, False)
    with pytest.raises(InputError, match="do not fit"):
        follow(twins, rows_of(["Tea", "Jam"]))


def test_verdicts_apply_to_next_weeks_list():
    judged = read_judged(
        [
            line(("1", "Fig Jam", {"price": "2.00"}), ("6", "Fig Preserve")),
            line(("2", "Sold Out"), ("1", "Dish Soap")),
            line(("3", "Old Phone"), ("", "")),
            line(("9", "Fig Jam", {"price": "2.10"}), ("4", "Chest Freezer"), 0),
        ]
    )
    week = [{"title": "Old Phone", "price": "9"}, {"title": "Fig Jam", "price": "2.20"}]
    verdicts, notes = follow_across(judged, rows_of(week), rows_of(TITLES))
    assert verdicts == [(1, 5, True), (0, -1, False), (1, 3, False)]
    assert notes == ["Verdicts that are not applied: 1 of 4. Gone or changed: 2 ('Sold Out')."]


def test_none_answers_every_open_line_of_its_row():
    lines = [("a", "x", "None"), ("a", "y", ""), ("b", "x", "")]
    assert [(left.id, right.id, same) for left, right, same in read_judged(lines)] == [
        ("a", "x", False),
        ("a", "y", False),
        ("a", "", False),
    ]
    pairs = only_pairs(read_judged(lines))
    assert [(left.id, right.id, same) for left, right, same in pairs] == [
        ("a", "x", False),
        ("a", "y", False),
    ]
    with pytest.raises(InputError, match="says that it has none"):
        read_judged([*lines, ("a", "z", 1)])


def test_kept_verdicts_follow_their_rows_through_rebuilds(tmp_path):
    Index.build(TITLES).save(tmp_path / "x")
    index = Index.open(tmp_path / "x")
    index.decide([("2", "3", True), ("5", "6", False)])
    Index.build(TITLES[1:5]).save(tmp_path / "x")
    assert (holding(index), index.info().stale_decisions) == ([("1", "2", True)], 1)
    assert index.dedupe().to_frame()["group_id"].tolist() == ["1", "1", "3", "4"]
    Index.build([{"sku": f"s{at}", "title": title.upper()} for at, title in enumerate(TITLES)]).save(
        tmp_path / "x"
    )
    assert holding(index) == [("s1", "s2", True), ("s4", "s5", False)]


@pytest.mark.parametrize(
    ("title", "holds"),
    [
        ("OAT MILK 500 ML ", True),
        ("Oat  Milk, 500ml", True),
        ("Oat Milk 0.5 l", True),
        ("Oat Milk 750 ml", False),
        ("Soy Milk 500 ml", False),
        ("", False),
    ],
)
def test_only_a_change_of_meaning_makes_a_verdict_stale(title, holds):
    index = Index.build(["Oat Milk 500 ml", "Oat Drink 500 ml"])
    index.decide([("1", "2", True)])
    index.add(Item("1", title))
    assert len(holding(index)) == holds


def test_a_row_that_comes_back_cannot_bring_a_contradiction(folder):
    index = Index.open(folder)
    index.decide([("p1", "p5", True)])
    index.decide([("p5", "p9", True)])
    row = index.get("p5")
    index.remove("p5")
    index.decide([("p1", "p9", False)])
    index.add(row)
    assert holding(index) == holding(Index.open(folder)) == [("p5", "p9", True), ("p1", "p9", False)]
    groups = index.dedupe().to_frame().set_index("id")["group_id"]
    assert groups["p5"] == groups["p9"] != groups["p1"]
    assert index.decide([("p2", "p3", False)]) == 1


@pytest.mark.parametrize("seed", range(4))
def test_after_any_accepted_writes_dedupe_obeys_the_verdicts(seed):
    chance, titles = random.Random(seed), ["Tea", "TEA", "Jam", ""]
    index = Index.build([{"id": id, "title": "Tea"} for id in "abcde"])
    for step in range(100):
        one, other = chance.sample("abcde", 2)
        with suppress(InputError):
            match chance.choice(["add", "add", "remove", "decide", "decide", "decide"]):
                case "add":
                    index.add(Item(one, chance.choice(titles)))
                case "remove":
                    index.remove(one)
                case "decide":
                    index.decide([(one, other, chance.random() < 0.6)])
        if step % 5 == 0:
            groups = index.dedupe().to_frame().set_index("id")["group_id"]
            assert all((groups[left] == groups[right]) == same for left, right, same in holding(index))


@pytest.mark.parametrize("titles", [[], [""]])
def test_an_index_without_text_can_be_deduplicated(titles):
    index = Index.build(["Tea"])
    index.remove("1")
    index.add([Item("a", title) for title in titles])
    assert len(index.dedupe().to_frame()) == len(titles)


@pytest.mark.parametrize("in_memory", [True, False])
def test_a_backup_drops_the_verdicts_that_were_withdrawn(cases, folder, tmp_path, in_memory):
    index = Index.build(cases / "base.csv") if in_memory else Index.open(folder)
    index.decide([("p1", "p2", True), ("p3", "p4", False)])
    index.save(tmp_path / "backup", replace=True)
    index.undecide("p1", "p2")
    index.compact()
    (index if in_memory else Index.open(folder)).save(tmp_path / "backup", replace=True)
    assert holding(Index.open(tmp_path / "backup")) == [("p3", "p4", False)]
