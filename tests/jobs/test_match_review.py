"""The loop of `match`: questions, verdicts, and next week's list."""

import pandas as pd
import pytest

from simcluster import Index, InputError

CATALOGUE = pd.DataFrame(
    {
        "sku": ["k1", "k2", "k3", "j1"],
        "title": ["steel jug kettle", "glass jug kettle", "steel travel mug", "fig jam"],
    }
)
LIST = ["jug kettle", "fig jam", "travel mug"]


def match(titles, decisions=None, catalogue=CATALOGUE, **more):
    """A plain cosine, whose scores here are known: the kettles tie, and only the jam is sure."""
    return Index.build(titles).match(catalogue, method="tfidf", threshold=0.6, decisions=decisions, **more)


def answers(matches):
    return {pair.left_title: pair.right_id for pair in matches}


def filled(matches, verdicts):
    sheet = matches.doubtful().questionnaire().to_frame()
    return sheet.assign(same=[verdicts.get(id, "") for id in sheet.right_id])


def test_doubtful_rows_come_with_their_candidates_together():
    asked = [(pair.left_title, pair.right_id, pair.relation) for pair in match(LIST).doubtful()]
    assert sorted(asked, key=lambda line: line[0]) == [
        ("jug kettle", "k1", "same"),
        ("jug kettle", "k2", "similar"),
        ("travel mug", "k3", "same"),
    ]
    assert asked[1][0] == "jug kettle"


def test_verdicts_win_and_settle_their_rows():
    second = match(LIST, filled(match(LIST), {"k2": "1", "k3": "0"}))
    assert answers(second) == {"jug kettle": "k2", "fig jam": "j1", "travel mug": ""}
    assert second[0].reason == "decided by a person"
    assert len(second.doubtful()) == 0


def test_a_refused_candidate_gives_way_to_the_next():
    assert answers(match(LIST, filled(match(LIST), {"k1": "0"})))["jug kettle"] == "k2"


def test_none_of_these_holds_and_a_new_candidate_is_asked_about():
    verdicts = filled(match(LIST), {"k1": "none", "k3": "1"})
    assert answers(match(LIST, verdicts))["jug kettle"] == ""
    assert len(match(LIST, verdicts).doubtful()) == 0
    grown = pd.concat([CATALOGUE, pd.DataFrame({"sku": ["k4"], "title": ["kettle jug"]})])
    later = match(LIST, verdicts, grown)
    assert answers(later)["jug kettle"] == ""
    assert [pair.right_id for pair in later.doubtful()] == ["k4"]
    assert answers(match(LIST, [verdicts, filled(later, {"k4": "1"})], grown))["jug kettle"] == "k4"


def test_verdicts_follow_their_rows_into_next_weeks_list():
    verdicts = filled(match(LIST), {"k2": "1", "k3": "0"})
    later = match(["fig jam", "glass jug kettle", "JUG KETTLE"], verdicts)
    assert [pair.right_id for pair in later] == ["j1", "k2", "k2"]
    assert later[2].reason == "decided by a person"
    assert "not applied: 1 of 2" in later.notes[1]


def test_a_verdict_outbids_a_better_score_one_to_one():
    titles = ["steel jug kettle", "travel mug"]
    assert [pair.right_id for pair in match(titles, [(2, "k1", True)], one_to_one=True)[:2]] == ["k2", "k1"]
    both = match(titles, [(1, "k1", True), (2, "k1", True)], one_to_one=True)
    assert "1 of the left rows have no match, though a verdict gave them one" in both.notes[-1]


def test_a_verdict_links_rows_that_share_no_word():
    matches = Index.build(["Wasserkocher", "fig jam"]).match(CATALOGUE, decisions=[(1, "k2", True)])
    assert [pair.right_id for pair in matches] == ["k2", "j1"]


def test_contradicting_verdicts_are_refused():
    with pytest.raises(InputError, match="'1' and 'k1' both the same and different"):
        match(LIST, [(1, "k1", True), (1, "k1", False)])


def test_an_equal_title_with_another_barcode_is_asked_about():
    left = Index.build({"title": ["Fig Jam 340 g", "Dish Soap"], "ean": ["4006381333931", "5901234123457"]})
    matches = left.match(
        {"title": ["Fig Jam 340 g", "Soap, Dish"], "ean": ["4012345678901", "5901234123457"]}
    )
    assert [pair.right_id for pair in matches] == ["", "5901234123457"]
    (question,) = matches.doubtful()
    assert (question.right_title, question.reason[:15]) == ("Fig Jam 340 g", "barcodes differ")


def test_the_errors_that_remain_are_estimated_and_verdicts_lower_them():
    matches = match(["jug kettle"] * 10)
    assert matches.remaining == (round(10 * (1 - matches[0].score)), 0) != (0, 0)
    assert f"wrong matches {matches.remaining[0]}, missed matches 0" in matches.doubtful().notes[1]
    assert match(["jug kettle"] * 10, [(row, "k1", True) for row in range(1, 11)]).remaining == (0, 0)


def test_verdicts_for_other_tables_get_a_warning(caplog):
    match(LIST, [("k1", "1", True)])
    assert "No verdict fits these tables" in caplog.text


@pytest.mark.parametrize(
    ("ids", "shown", "found"),
    [
        (["00048", "00049"], "48", "00048"),
        (["5060000009002", "5060000009019"], "5.06E+12", "5060000009002"),
        (["5060000009002", "5060000009019"], "5,06E+12", "5060000009002"),
        (["00148", "00049"], "48", ""),
        (["00049", "00048"], "48", ""),
    ],
)
def test_verdicts_survive_a_spreadsheet_that_reads_ids_as_numbers(ids, shown, found):
    right = {"sku": ids, "title": ["Adjustable Wrench", "Garden Hose"]}
    verdict = {"left_id": "7", "right_id": shown, "same": "1"}
    verdict |= {"left_title": "ADJ SPANNER", "right_title": "Adjustable Wrench"}
    matches = Index.build({"sku": ["007"], "title": ["ADJ SPANNER"]}).match(right, decisions=[verdict])
    assert matches[0].right_id == found


def test_a_file_without_verdicts_gets_a_warning(tmp_path, caplog):
    (tmp_path / "review.csv").write_text("left_id,right_id,same\n1,1,\n")
    Index.build(["Mug"]).match(["Mug"], decisions=tmp_path / "review.csv")
    assert "review.csv holds no verdict" in caplog.text


def test_headings_are_counted_as_untitled_but_image_rows_are_not():
    left = {"Item Code": ["TOOLS", "T1"], "Description": ["", "Claw Hammer"]}
    right = {"Handle": ["hammer", "hammer"], "Title": ["Claw Hammer", ""], "Image Src": ["a.jpg", "b.jpg"]}
    notes = [note for note in Index.build(left).match(right).notes if "without a title" in note]
    assert notes == ["Left rows without a title: 1. The first has the id 'TOOLS'."]
