"""Options that are repeated, and choices that an index remembers."""

import logging

import pytest

from simcluster import Index

TABLE = """\
sku,name,blurb,EAN,shelf,aisle
a,Green Tea,Loose leaf green tea,4006381333931,1,x
b,Green Tea,Green tea in bags,4006381333931,1,y
c,Green Tea,Powdered matcha,4006381333931,2,x
d,Green Tea,Cold brew bottle,4006381333931,1,x
"""


@pytest.fixture(autouse=True)
def table(folder):
    (folder / "t.csv").write_text(TABLE)


@pytest.mark.parametrize(
    "options",
    [
        "--source shelf --source aisle",
        "--prefer shelf:min --prefer shelf:max",
        "-o a.csv --output b.csv",
        "--id sku --id none",
        "--threshold 0.5 --threshold=0.9",
        "--fit --no-fit",
    ],
)
def test_a_second_value_is_refused(run, options):
    assert "is given twice" in run(f"dedupe t.csv {options}", status=2).stderr


def test_a_flag_may_be_said_twice(run):
    assert run("dedupe t.csv -q -q").stderr == ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--role EAN", "takes ROLE=COLUMN"),
        ("--role colour=EAN", "must be one of barcode, code"),
        ("--role barcode=EAN --role barcode=sku", "both 'EAN' and 'sku'"),
    ],
)
def test_a_mistaken_role_is_refused(run, options, message):
    assert message in run(f"dedupe t.csv {options}", status=1).stderr


@pytest.mark.parametrize("source", ["t.csv", "-"])
def test_a_rebuild_keeps_the_chosen_columns(run, source):
    run("build-index t.csv --text blurb --id none --role option=shelf --role price=none")
    again = run(f"build-index {source} -o t.simidx --role barcode=EAN", stdin=TABLE)
    assert "Keeping what t.simidx was built with: --text 'blurb', --id 'none'" in again.stderr
    index = Index.open("t.simidx")
    assert index.get("3").title == "Powdered matcha"
    assert index.settings.roles == (("option", "shelf"), ("price", "none"), ("barcode", "EAN"))


def test_a_rebuild_names_each_choice_that_it_changes(run, folder):
    run("build-index t.csv --text blurb --drop numbers --titles-only")
    (folder / "t.csv").write_text("sku,name\na,Green Tea\n")
    assert (
        "Warning: t.simidx was built with --text 'blurb', --titles-only, --drop 'numbers'. "
        "This build has --text 'name', no --titles-only, no --drop."
    ) in run("build-index t.csv").stderr
    assert "Warning" not in run("build-index t.csv").stderr


def test_saving_over_an_index_with_other_titles_warns(caplog):
    Index.build("t.csv", text="blurb").save("t.simidx")
    with caplog.at_level(logging.WARNING):
        Index.build("t.csv", text="name").save("t.simidx")
    assert "'blurb'" in caplog.text


def test_every_within_counts(run):
    rows = run("dedupe t.csv --text name --within shelf --within aisle").rows
    assert [row["group_id"] for row in rows] == ["a", "b", "c", "a"]


def test_a_table_to_import_back_and_the_map_of_its_ids(run, folder):
    (folder / "shop.csv").write_text("sku,title,stock\na,Fig Jam,1\nb,Dish Soap,2\nc,FIG JAM,30\n")
    result = run("dedupe shop.csv --prefer stock:max --original-columns --id-map ids.csv")
    assert result.stdout == "sku,title,stock\nb,Dish Soap,2\nc,FIG JAM,30\n"
    assert (
        folder / "ids.csv"
    ).read_text() == "dropped_id,kept_id,dropped_title,kept_title\na,c,Fig Jam,FIG JAM\n"


def test_score_reads_each_table_its_own_way(run, folder):
    (folder / "other.csv").write_text("nr,what,note\n7,GREEN TEA,Sold out for now\n")
    (folder / "links.csv").write_text("left_id,right_id\nb,7\n")
    (row,) = run("score t.csv other.csv links.csv --text name --right-text what --right-id nr").rows
    assert (row["relation"], row["left_aisle"], row["right_note"]) == ("same", "y", "Sold out for now")


def test_roles_and_titles_only_may_differ_for_one_run_on_an_index(run, folder):
    (folder / "left.csv").write_text("title,Inhalt X\nCola,330 ml\n")
    (folder / "right.csv").write_text("title,b7\nCola,1.5 l\nCola,33 cl\n")
    run("build-index left.csv --role 'option=Inhalt X'")
    assert "option=Inhalt X" in run("info left.simidx").stdout
    line = "match left.simidx right.csv --right-role option=b7"
    assert [run(f"{line} {more}").rows[0]["right_id"] for more in ("", "--titles-only", "")] == [
        "2",
        "1",
        "2",
    ]
    assert "no column 'EAN'" in run("build-index left.csv --role barcode=EAN", status=1).stderr


@pytest.mark.parametrize("other", ["--titles-only", "--method tfidf"])
def test_a_role_that_cannot_count_gets_a_warning(run, other):
    assert "--role has no effect" in run(f"dedupe t.csv --role barcode=EAN {other}").stderr


def test_a_shop_export_is_counted_in_products_and_keeps_its_style(run, folder):
    kept = "Handle;Title;Option1 Value;Notes\ncap;Wool Cap;S;- Warm\ncap;;M;\n"
    (folder / "export.csv").write_text(kept + "cap-1;WOOL CAP;S;\ncap-1;;M;\n")
    result = run("dedupe export.csv --original-columns")
    assert result.stdout == kept
    assert "Found 1 group of duplicates in 2 products (4 rows); 1 is distinct." in result.stderr
