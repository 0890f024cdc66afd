def test_query_shows_other_columns_and_says_what_it_read(run):
    result = run("query groceries.csv 'grape jiuce' -k 1 --show category")
    assert (result.rows[0]["read_as"], result.rows[0]["category"]) == ("grape juice", "juice")
    assert "Read 'grape jiuce' as 'grape juice'." in result.stderr
    assert run("query groceries.csv 'grape jiuce' -k 1 --show all").rows[0].items() >= result.rows[0].items()


def test_classify_gives_the_same_from_a_table_and_from_its_index(run, folder):
    (folder / "new.csv").write_text("code,name,label\nn1,Pear Juice 1 l,mine\n")
    run("build-index groceries.csv")
    direct = run("classify groceries.csv new.csv --label category")
    stored = run("classify groceries.simidx new.csv --label category --text name --id code")
    assert direct.rows == stored.rows
    assert (direct.rows[0]["label"], direct.rows[0]["simcluster_label"]) == ("mine", "juice")
    assert "Expect an accuracy of about" in stored.stderr


def test_classify_without_a_table_fills_in_the_blanks(run, folder):
    (folder / "shop.csv").write_text(
        "id,title,shelf\n1,Grape Juice,drinks\n2,Dish Soap,home\n3,Pear Juice,\n"
    )
    (row,) = run("classify shop.csv --label shelf").rows
    assert (row["id"], row["label"], row["status"]) == ("3", "drinks", "blank")


def test_classify_names_a_missing_column(run):
    assert "shelf" in run("classify groceries.csv base.csv --label shelf", status=1).stderr
