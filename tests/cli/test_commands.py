import json
from collections import Counter

import pytest
from gensim.models import KeyedVectors

from simcluster.cli.app import COMMANDS
from simcluster.tables.read import read_table


def column(rows, name):
    return [row[name] for row in rows]


def test_query_gives_the_same_from_a_table_and_from_its_index(run):
    direct = run("query groceries.csv 'choclate chip cookies' 'grape juice' -k 3")
    assert "titles from 'title', ids from 'id'" in direct.stderr
    assert list(direct.rows[0]) == [
        "query_id",
        "rank",
        "id",
        "title",
        "score",
        "relation",
        "reason",
        "read_as",
    ]
    assert column(direct.rows, "rank") == ["1", "2", "3"] * 2
    assert all("Chip Cookies" in title for title in column(direct.rows[:3], "title"))
    assert "Indexed 353 items in groceries.simidx" in run("build-index groceries.csv").stderr
    assert run("query groceries.simidx 'choclate chip cookies' 'grape juice' -k 3").stdout == direct.stdout


def test_query_by_item_from_a_table_and_with_a_filter(run, folder):
    assert set(column(run("query 12_exact.csv --item p2 -k 2").rows, "id")) == {"p1", "p3"}
    assert column(run("query 29_category.csv oil --where 'aisle=hair care'").rows, "id") == ["p2"]
    (folder / "asks.csv").write_text("ask,wish,remark\nq7,dish soap,green tea\n")
    rows = run("query 13_all_different.csv --from asks.csv --text wish --id ask -k 1 --baseline").rows
    assert [(row["query_id"], row["id"], row["method"]) for row in rows] == [
        ("q7", "p2", "glove"),
        ("q7", "p2", "tfidf"),
    ]


def test_dedupe_writes_rows_and_pairs(run, folder):
    run(
        "dedupe 29_category.csv --within aisle --keep-one --prefer price:max -o kept.xlsx --pairs pairs.jsonl"
    )
    kept = read_table("kept.xlsx").to_pydict()
    assert (kept["id"], kept["price"], kept["group_id"]) == (["p2", "p3"], ["7.50", "5.10"], ["p2", "p1"])
    pair = json.loads((folder / "pairs.jsonl").read_text())
    assert {pair["left_id"], pair["right_id"], pair["relation"]} == {"p1", "p3", "same"}


def test_dedupe_from_standard_input(run):
    result = run("dedupe - --quiet", stdin="Crackers, Sea Salt\n=Soap\nCRACKERS SEA SALT\n")
    assert [(row["title"], row["group_id"]) for row in result.rows] == [
        ("Crackers, Sea Salt", "1"),
        ("'=Soap", "2"),
        ("CRACKERS SEA SALT", "1"),
    ]
    assert result.stderr == ""


def test_an_index_keeps_decisions(run):
    run("build-index 30_items.csv -o items")
    assert "Kept 2 decisions" in run("dedupe items --decisions 30_decisions.csv").stderr
    groups = column(run("dedupe items").rows, "group_id")
    assert groups[0] != groups[2]
    assert groups[3] == groups[4]


def test_doubtful_pairs_are_reviewed_in_a_file(run, folder):
    (folder / "tofu.csv").write_text("id,title\n01,Silken Tofu\n02,Firm Silken Tofu\n03,Garden Hose\n")
    assert column(run("dedupe tofu.csv --doubtful ask.csv").rows, "group_id") == ["01", "02", "03"]
    header, pair = (folder / "ask.csv").read_text(encoding="utf-8-sig").splitlines()
    (folder / "ask.csv").write_text(f"{header}\n{pair}1\n")
    assert "may hold your verdicts" in run("dedupe tofu.csv --doubtful ask.csv", status=1).stderr
    assert column(run("dedupe tofu.csv --decisions ask.csv").rows, "group_id") == ["01", "01", "03"]


def test_match_with_other_columns_on_the_right(run, folder):
    (folder / "right.csv").write_text((folder / "15_right.csv").read_text().replace("id,title", "nr,ware"))
    rows = run("match 15_left.csv right.csv --one-to-one --text title --right-text ware --right-id nr").rows
    assert {(row["left_id"], row["right_id"]) for row in rows} == {
        *(("l1", "r1"), ("l2", "r2"), ("l3", ""), ("", "r3"))
    }


def test_cluster_save_and_assign(run, folder):
    run("build-index base.csv")
    rows = run("cluster base.simidx -k 3 --save --summary summary.tsv").rows
    assert sorted(Counter(column(rows, "cluster")).values()) == [4, 4, 4]
    assert read_table("summary.tsv")["size"].to_pylist() == ["4", "4", "4"]
    (folder / "new.txt").write_text("Pear Juice\n")
    juice = next(row for row in rows if "Juice" in row["title"])
    assert column(run("assign base.simidx new.txt").rows, "cluster") == [juice["cluster"]]


def test_compare_both_tasks(run):
    rows = run("compare groceries.csv --truth category").rows
    assert column(rows, "clusters") == ["18"] * 3
    assert all(0.3 < float(nmi) <= 1 for nmi in column(rows, "nmi"))
    rows = run("compare 09_items.csv --task duplicates").rows
    assert column(rows, "method") == ["hybrid", "glove", "tfidf"]


def test_compare_with_labels_gives_figures_by_threshold(run):
    result = run("compare 09_items.csv --task duplicates --labels 09_labels.csv")
    assert list(result.rows[0]) == ["method", "threshold", "precision", "recall", "f1"]
    recalls = [float(row["recall"]) for row in result.rows if row["method"] == "tfidf"]
    assert recalls == sorted(recalls, reverse=True)
    assert recalls[0] > recalls[-1]
    assert result.stderr.count("Recommended: --method") == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dedupe 13_one.csv", "in 1 row; 1 is distinct."),
        ("dedupe base.csv --min-df 2", "--min-df has no effect without --method tfidf"),
        ("query base.csv 13_one.csv", "use --from"),
    ],
)
def test_notes(run, line, message):
    assert message in run(line).stderr


def test_add_remove_and_info(run):
    run("build-index 18_day1.csv -o shop --drop links")
    assert "3 added, 0 updated" in run("add shop 18_day2.csv").stderr
    assert "Removed 2 items" in run("remove shop a2 a3").stderr
    facts = [" ".join(line.split()) for line in run("info shop").stdout.splitlines()]
    assert {"later writes 5", "drop links"} <= set(facts)
    assert "--replace" in run("build-index 18_day1.csv -o shop", status=1).stderr


def test_cleaning_is_kept_and_applied_to_queries(run, folder):
    (folder / "a.csv").write_text(
        "id,title,brand\n1,Acme Running Shoes - soft,Acme\n2,Zenith Soap - soft,Zenith\n"
    )
    run("build-index a.csv --extract '(.*?) - ' --brands brand --stem english --drop numbers,colours")
    hit = run("query a.simidx 'zenith red run shoe 42' --method tfidf --drop colours --drop numbers").rows[0]
    assert (hit["title"], float(hit["score"])) == ("Acme Running Shoes - soft", pytest.approx(1))


@pytest.mark.parametrize("name", ["words.txt", "words.bin"])
def test_exported_vectors_load_in_gensim(run, name):
    run(f"export-vectors base.csv -o {name}")
    vectors = KeyedVectors.load_word2vec_format(name, binary=name.endswith("bin"))
    assert vectors.similarity("juice", "grape") > vectors.similarity("juice", "detergent")


@pytest.mark.parametrize(
    "command", ["dedupe {}", "cluster {}", "query {} tea", "match {0} {0}", "build-index {}"]
)
@pytest.mark.parametrize("name", ["header_only", "one", "all_same", "all_different"])
def test_degenerate_tables(run, command, name):
    refused = (command, name) == ("cluster {}", "header_only")
    result = run(command.format(f"13_{name}.csv"), status=int(refused))
    if command.startswith(("dedupe", "cluster", "match")):
        assert len(result.rows) == {"header_only": 0, "one": 1}.get(name, 3)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--no-fit", "built with --fit, which --no-fit contradicts"),
        ("--seed 0", "built with --seed 3, which --seed 0"),
        ("--text id", "built with --text 'title'"),
        ("--stem english", "built with no --stem"),
        ("--ngrams 1-3", "built with --ngrams '1,2'"),
    ],
)
def test_an_option_that_contradicts_the_index_is_an_error(run, option, message):
    run("build-index base.csv --seed 3 --ngrams 1-2 --vectors none")
    assert run("query base.simidx juice --seed 3 --ngrams 1-2 --text TITLE --fit").rows
    assert message in run(f"query base.simidx juice {option}", status=1).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dedupe 16_duplicate_ids.csv", "id 'a' is repeated"),
        ("dedupe missing.csv", "no file 'missing.csv'"),
        ("dedupe base.csv --text nme", "The columns are: 'id', 'title'"),
        ("dedupe base.csv --drop vowels", "not 'vowels'"),
        ("dedupe base.csv --seed -1", "seed"),
        ("query base.csv", "Give one of these"),
        ("query base.csv tea --where aisle", "COLUMN=VALUE"),
        ("cluster base.csv -k many", "whole number or auto"),
        ("cluster base.csv --save", "--save needs an index"),
        ("add base.csv base.csv", "simcluster build-index base.csv"),
        ("info missing.simidx", "does not exist"),
        ("build-index -", "Add -o INDEX"),
        ("serve missing.simidx --port 0", "does not exist"),
    ],
)
def test_errors_name_the_fix(run, line, message):
    assert message in run(line, status=1).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dedupe base.csv -o ./base.csv", "is an input"),
        ("dedupe base.csv --decisions 30_decisions.csv --pairs 30_decisions.csv", "is an input"),
        ("dedupe base.csv -o a.csv --pairs a.csv", "both named"),
        ("dedupe base.csv --pairs -", "both go to standard output"),
        ("build-index base.csv -o -", "cannot go to standard output"),
        ("dedupe base.csv -o a.doc", "must end in .csv"),
        ("cluster base.csv --summary nowhere/a.csv", "no folder nowhere"),
        ("cluster base.csv --report a.pdf", ".html"),
        ("build-index base.csv -o 13_one.csv", "is not an index"),
        ("export-vectors base.csv --vectors 08_chain.vec.txt -o 08_chain.vec.txt", "is an input"),
    ],
)
def test_a_bad_output_is_refused_before_anything_is_read(run, folder, line, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    stderr = run(line, status=1).stderr
    assert stderr.startswith("Error:")
    assert message in stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(run, command):
    shown = run(f"{command} --help").stdout
    assert f"Example: simcluster {command} " in shown
    assert "<bool>" not in shown
