import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import pandas as pd
import pytest

from simcluster import Index
from simcluster.errors import InputError

HOSTILE = '</script><img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def index(cases):
    """Juices, detergents and cheeses, and one product whose title is markup, twice."""
    titles = [*pd.read_csv(cases / "base.csv").title, f"{HOSTILE} Cola 330ml", f"{HOSTILE} Cola 0.33 l"]
    ids = [f"<b>{row}</b>" for row in range(14)]
    frame = pd.DataFrame(
        {"id": ids, "title": titles, "kind": [*"aaaabbbbccccdd"], "product": [*range(13), 12]}
    )
    return Index.build(frame, text="title", id="id")


@pytest.fixture
def opened(page, tmp_path):
    """Open a result's report. Afterwards it must have fetched nothing and run none of a title."""
    path = tmp_path / "report.html"

    def open_report(result):
        result.report(path)
        page.goto(path.as_uri())
        for plot in page.locator("[data-plot]").all():
            plot.locator("svg.marks").wait_for()
        return page

    yield open_report
    assert page.locator("img, main b").count() == 0
    assert page.errors == []
    assert page.requested == [path.as_uri()]


def plots_on(page):
    return page.locator(".role-title-text").all_text_contents()


def test_the_cluster_report_shows_titles_as_text_on_cards_on_hover_and_in_a_search(index, opened):
    page = opened(index.cluster())
    assert plots_on(page) == ["Map", "Sizes", "Within against between", "Elbow", "Silhouette"]
    assert f"{HOSTILE} Cola 330ml" in page.locator(".card li").all_inner_texts()

    page.locator('[data-plot=map] .mark-symbol path[aria-label*="330ml"]').dispatch_event("pointermove")
    assert f"{HOSTILE} Cola 330ml" in page.locator("#vg-tooltip-element").inner_text()

    page.fill("#search", "COLA 330")
    assert page.locator("#matches bdi").all_inner_texts() == [f"{HOSTILE} Cola 330ml"]
    assert page.locator(".card:visible").count() == 1
    page.locator('[data-plot=map] .mark-symbol path[opacity="0.06"]').nth(12).wait_for(state="attached")

    page.fill("#search", "")
    page.locator(".card", has_text="juice").get_by_role("button").click()
    assert [title.split()[1] for title in page.locator("#matches bdi").all_inner_texts()] == ["Juice"] * 4


def test_a_hierarchy_shows_its_dendrogram_with_the_cut(index, opened):
    clusters = index.cluster(4, algorithm="hierarchical", method="tfidf")
    words = opened(clusters).locator("[data-plot=dendrogram] text").all_text_contents()
    assert "cut" in words
    assert sorted(word[0] for word in words if " · " in word) == list("0123")


def test_a_single_title_still_makes_a_report(opened):
    assert opened(Index.build(["Green Tea"]).cluster()).inner_text("h1") == "1 row in 1 cluster"


def test_a_clustering_of_nothing_but_noise_still_makes_a_report(index, opened):
    clusters = index.cluster(algorithm="dbscan", threshold=1)
    assert opened(clusters).inner_text("h1") == "14 rows in 0 clusters"


def test_the_cluster_comparison_sets_the_methods_side_by_side(index, opened):
    comparison = index.compare(truth="kind")
    page = opened(comparison)
    assert plots_on(page) == ["Against the truth", "Sizes", "GloVe fit", "TF-IDF"]
    assert page.locator(".notes li").first.inner_text() == comparison.notes[0]
    page.locator('[data-plot=tfidf] .mark-symbol path[aria-label*="330ml"]').dispatch_event("pointermove")
    assert HOSTILE in page.locator("#vg-tooltip-element").inner_text()


def test_the_duplicates_report_marks_differences_least_certain_first(opened):
    titles = ["Oat Milk", "Oat Milk", f"{HOSTILE} Salted Butter", f"{HOSTILE} Salted Irish Butter", "Soap"]
    page = opened(Index.build(titles).dedupe(method="tfidf", threshold=0.7))
    assert page.locator(".group bdi").all_inner_texts()[2:] == ["Oat Milk", "Oat Milk"]
    assert sorted(page.locator(".group bdi").all_inner_texts()[:2]) == titles[2:4]
    assert page.locator(".group mark").all_inner_texts() == ["Irish"]
    page.fill("#search", "oat")
    assert page.locator(".group:visible").count() == 1


def test_a_catalogue_without_duplicates_says_so(opened):
    assert "No two rows" in opened(Index.build(["Tea", "Soap"]).dedupe()).inner_text("main")


def test_the_duplicate_comparison_draws_precision_against_recall(index, opened):
    labels = [("<b>12</b>", "<b>13</b>", False), ("<b>0</b>", "<b>1</b>", True)]
    page = opened(index.compare(task="duplicates", labels=labels))
    assert plots_on(page) == ["Precision against recall", "F1 by threshold"]
    assert page.locator("[data-plot=curves] .mark-line path").count() == 3
    assert f"{HOSTILE} Cola 330ml" in page.locator("td").all_inner_texts()


def test_the_duplicate_comparison_needs_no_truth(index, opened):
    assert plots_on(opened(index.compare(task="duplicates"))) == ["Pairs found"]


def test_plots_are_saved_as_images(index, tmp_path):
    clusters = index.cluster(4)
    clusters.report(tmp_path / "plots.svg")
    clusters.report(tmp_path / "plots.png")
    assert {"Map", "Sizes", "juice"} <= set(ElementTree.parse(tmp_path / "plots.svg").getroot().itertext())
    assert (tmp_path / "plots.png").read_bytes().startswith(b"\x89PNG")


def test_another_suffix_is_refused(index, tmp_path):
    with pytest.raises(InputError, match=r"\.html or \.png or \.svg"):
        index.cluster(4).report(tmp_path / "report.pdf")


def test_a_missing_extra_names_its_install_command():
    script = "import sys; sys.modules['vl_convert'] = None; import simcluster.report.pages"
    assert (
        'pip install ".[report]"'
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


def test_the_cluster_search_finds_every_title_and_lists_an_exact_one_first(cases, opened):
    long = "Cheddar Cheese " + "mild and creamy " * 8 + "wheel"
    titles = [*pd.read_csv(cases / "base.csv").title, long, "ᚠᚢᚦᚨ", "Cheese"]
    page = opened(Index.build(titles, fit=False).cluster(3))
    for typed, first in ("wheel", long), (long, long), ("ᚠᚢᚦᚨ", "ᚠᚢᚦᚨ"), ("cheese", "Cheese"):
        page.fill("#search", typed)
        assert page.locator("#matches bdi").first.inner_text() == first


def test_the_rest_of_a_large_group_can_be_opened_and_searched(opened):
    rows = [{"id": f"sku{letter}", "title": "Oat Milk"} for letter in "abcdefghijklmn"]
    page = opened(Index.build(rows, id="id", text="title").dedupe())
    assert page.locator(".group li:visible").count() == 8
    page.get_by_text("and 6 more").click()
    assert page.locator(".group li:visible").count() == 14
    page.get_by_text("and 6 more").click()
    page.fill("#search", "skun")
    assert page.get_by_text("id skun").is_visible()


def test_a_shortened_code_is_marked(opened):
    titles = ["Bosch kgn39vl35 fridge", "Bosch kgn39vl35g fridge"]
    page = opened(Index.build(titles).dedupe(decisions=[("1", "2", True)]))
    assert sorted(page.locator(".group mark").all_inner_texts()) == ["kgn39vl35", "kgn39vl35g"]


def test_the_names_on_a_map_do_not_overlap_on_a_phone(examples, opened, page):
    page.set_viewport_size({"width": 390, "height": 800})
    opened(Index.build(examples / "groceries.csv").cluster(40))
    names = page.locator("[data-plot=map] .role-mark text:not([stroke])")
    boxes = names.evaluate_all("names => names.map(name => name.getBoundingClientRect().toJSON())")
    assert len(boxes) > 10
    for one, other in combinations(boxes, 2):
        beside = one["right"] <= other["left"] or other["right"] <= one["left"]
        assert beside or one["bottom"] <= other["top"] or other["bottom"] <= one["top"]
