"""Groups, downloads, search and clusters, in a browser."""

import csv
import io
import re
import shutil

import openpyxl
import pytest
from playwright.sync_api import expect

HOSTILE = "</p><img src=x onerror=alert(1)>"


def button(scope, name):
    return scope.get_by_role("button", name=name)


def row(page, id):
    return page.locator(f'main > .loaded .row[data-id="{id}"]')


def members(api, id):
    return sorted(member["id"] for member in api.get(f"/groups/{id}").json()["members"])


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return started.value.path().read_bytes()


def test_groups_are_found_sorted_and_shown_whole_with_their_columns(visit):
    page = visit("#groups")
    page.get_by_label("Show the").select_option("size")
    largest = page.locator(".group").first
    expect(largest).to_contain_text("14 rows")
    expect(largest.locator(".row")).to_have_count(12)
    button(largest, "Show all 14").click()
    expect(largest.locator(".row")).to_have_count(14)

    for typed in "BRULEE creme", "creme2":
        page.get_by_label("Find a group").fill(typed)
        expect(page.locator(".loaded[aria-busy=false] .row .title")).to_have_text(
            [re.compile("Crème Brûlée")] * 2
        )
    expect(row(page, "creme2")).to_contain_text("shop 4")
    expect(page.locator(".agreeing")).to_contain_text("shelf top")


def test_taking_out_confirming_and_joining_are_stored_and_can_be_undone(visit, api):
    page = visit("#groups?id=milk1")
    milk = ["milk1", "milk2", "milk3"]
    button(row(page, "milk1"), "Take out").click()
    expect(page.locator(".row")).to_have_count(2)
    assert members(api, "milk2") == milk[1:]
    button(page, "Undo").click()
    expect(page.locator(".row")).to_have_count(3)
    assert api.get("/decisions").json()["total"] == 0

    button(page, "Confirm").click()
    expect(page.get_by_text("confirmed", exact=True)).to_be_visible()
    button(page, "Join…").click()
    page.get_by_label("Find the other group").fill("porridge drink")
    button(page.get_by_role("dialog").locator(".group", has_text="drink1"), "Join with these").click()
    expect(page.locator(".row")).to_have_count(5)
    assert members(api, "milk1") == ["drink1", "drink2", *milk]
    button(page, "Undo").click()
    expect(page.locator(".row")).to_have_count(3)
    page.reload()
    expect(page.get_by_text("confirmed", exact=True)).to_be_visible()


def test_a_contradiction_shows_its_titles_and_offers_a_way_out(visit, api):
    api.post("/decisions", json={"left_id": "milk1", "right_id": "drink1", "same": True})
    page = visit("#groups?id=milk1")
    for way_out, still_in in ("Keep the earlier ones", 1), ("Take back the ticked ones", 0):
        button(row(page, "drink1"), "Take out").click()
        expect(page.get_by_role("dialog").locator("label")).to_have_text(
            re.compile("same.*Porridge.*Oat Milk")
        )
        button(page, way_out).click()
        expect(row(page, "drink1")).to_have_count(still_in)
    button(page, "Undo").click()
    expect(row(page, "drink1")).to_have_count(1)
    assert [each["same"] for each in api.get("/decisions").json()["results"]] == [True]


def test_the_downloads_follow_the_chosen_row_and_keep_accents(visit, api):
    page = visit("#groups?id=creme1")
    button(row(page, "creme2"), "Keep this").click()
    expect(row(page, "creme2")).to_contain_text("chosen")
    button(page, "Download").click()
    cleaned = download(page, "Cleaned catalogue").decode()
    assert cleaned.startswith("\ufeffid,title,shop,shelf\n")
    assert re.findall(r"creme\d,[^,]*", cleaned) == ["creme2,Crème Brûlée"]
    page.get_by_label("Excel").check()
    dropped = openpyxl.load_workbook(io.BytesIO(download(page, "Map of dropped ids"))).active
    assert ("creme1", "creme2", "Crème Brûlée", "Crème Brûlée") in dropped.values
    button(page, "Close").click()
    button(page, "Undo").click()
    expect(row(page, "creme1")).to_contain_text("kept")


def test_a_second_browser_gets_the_same_way_of_grouping_and_the_same_file(visit, other, api):
    page, as_catalogue = visit("#groups"), api.get("/cleaned.csv?original_columns=true").content
    button(page, "Rows: one catalogue").click()
    page.get_by_label("Offers from many shops").check()
    page.get_by_label("The shop is in the column").select_option("shop")
    button(page, "Save").click()
    files = []
    for tab in page, visit("#groups", other):
        expect(button(tab, "Rows:")).to_contain_text("offers, by “shop”")
        button(tab, "Download").click()
        files.append(download(tab, "Cleaned catalogue"))
    assert files[0] == files[1] != as_catalogue
    kept = list(csv.DictReader(io.StringIO(files[0].decode("utf-8-sig"))))
    assert len(kept) == api.get("/progress").json()["kept_rows"]


def test_failures_show_where_they_happen_and_can_be_retried(visit, page, api):
    page.route("**/groups?*", lambda route: route.abort(), times=1)
    visit("#groups?sort=oldest")
    expect(page.get_by_role("alert")).to_contain_text("The service does not answer")
    button(page, "Try again").click()
    expect(page.locator(".group")).to_have_count(20)

    page.route("**/groups?*", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1)
    button(page, "Show more").click()
    expect(page.locator(".more")).to_contain_text(re.compile("20 of .*Show more.*error 502"))
    button(page, "Try again").click()
    expect(page.locator(".group", has_text="bolt39a")).to_be_visible()

    page.route("**/decisions", lambda route: route.abort(), times=1)
    milk = page.locator(".group", has_text="milk1")
    button(milk, "Confirm").click()
    expect(milk.get_by_role("alert")).to_be_in_viewport()
    button(milk, "Try again").click()
    expect(milk).to_contain_text("2 verdicts")


def test_more_groups_leave_none_out_when_confirmed_ones_have_moved_down(visit, api):
    page = visit("#groups?q=steel+bolt")
    for place in range(3):
        button(page.locator(".group").nth(place), "Confirm").click()
        expect(button(page, "Undo")).to_have_count(place + 1)
    button(page, "Show more").click()
    expect(page.locator(".group")).to_have_count(30)
    button(page, "Refresh the list").click()
    expect(page.locator(".group")).to_have_count(20)
    expect(page.get_by_text("confirmed", exact=True)).to_have_count(0)


def test_a_hit_leads_to_its_group_and_the_address_holds_the_view(visit, other):
    page = visit("")
    page.get_by_label("Search").press_sequentially("goat cheese")
    for method in "hybrid", "glove", "tfidf":
        expect(page.locator(f"[data-method={method}]")).to_contain_text(HOSTILE)
    page.get_by_label("Search").fill("milk, oat 1l")
    expect(page.locator("#answer")).to_have_text("Already in the catalogue: Oat Milk 1 l")
    page.locator("[data-method=hybrid] .row", has_text="milk2").click()
    expect(page.locator(".group .row")).to_have_count(3)
    other.goto(page.url)
    expect(other.locator(".group .row[aria-current=true]")).to_contain_text("milk2")
    page.go_back()
    page.reload()
    expect(page.get_by_label("Search")).to_have_value("milk, oat 1l")
    expect(page.locator("#answer")).to_contain_text("Oat Milk")


def test_search_badges_follow_verdicts(visit, api):
    for id in "milk1", "milk2":
        api.post("/decisions", json={"left_id": id, "right_id": "milk3", "same": False})
    hits = visit("#search?q=oat+milk+1+l").locator("[data-method=hybrid] .row")
    expect(hits.filter(has_text="milk2").locator(".badge")).to_have_text("same")
    expect(hits.filter(has_text="milk3").locator(".badge")).to_have_count(0)


def test_a_slow_or_failed_search_does_not_leave_the_last_answer(visit):
    page, held = visit("#search?q=grape+juice"), []
    expect(page.locator("#answer")).to_contain_text("Already in the catalogue")
    page.route("**/search?*method=hybrid*", lambda route: held.append(route), times=1)
    with page.expect_request("**/search?*method=hybrid*"):
        page.get_by_label("Search").fill("swiss cheese")
    expect(page.locator("#answer")).to_be_empty()
    held[0].abort()
    expect(page.locator("[data-method=hybrid]")).not_to_contain_text("Grape")
    expect(page.locator("#answer")).to_be_empty()
    button(page, "Try again").click()
    expect(page.locator("#answer")).to_have_text("Already in the catalogue: Swiss Cheese")


def test_clusters_are_filtered_and_stay_until_someone_asks_for_new_ones(visit, api):
    page = visit("#clusters")
    button(page, "Cluster anew").click()
    page.get_by_label("Number of clusters").fill("7")
    page.keyboard.press("Enter")
    expect(page.locator("#clusters h2")).to_contain_text("7 clusters")
    page.get_by_role("link", name="No cluster").click()
    expect(page.locator("#members")).to_contain_text("id blank")

    page.get_by_label("Filter").fill("foil/7")
    expect(page.locator("#members .row")).to_have_text(re.compile("Kitchen Foil"))
    label = page.locator("#members h2 bdi").inner_text()
    api.put("/items/p6", json={"title": "Kitchen Foil 50 m"})
    page.get_by_label("Filter").fill("foil 50")
    page.reload()
    expect(page.locator("#members .row")).to_have_text(re.compile("id p6"))
    expect(page.locator("#members h2 bdi")).to_have_text(label)


def test_a_group_can_be_cleaned_by_keyboard_alone(visit):
    page = visit("#groups?id=milk1")
    target = button(row(page, "milk3"), "Take out")
    target.wait_for()
    for _ in range(30):
        page.keyboard.press("Tab")
        if target.evaluate("button => button === document.activeElement"):
            break
    page.keyboard.press("Enter")
    expect(page.locator(".row")).to_have_count(2)
    expect(button(page, "Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".row")).to_have_count(3)


def test_every_view_fits_a_phone(visit, page, api):
    api.put("/grouping", json={"offers": True})
    api.post("/decisions", json={"left_id": "p11", "right_id": "p12", "same": False})
    page.set_viewport_size({"width": 390, "height": 800})
    views = {
        "search?q=foil": ".row",
        "groups": ".row",
        "verdicts": ".row",
        "clusters": ".cluster",
        "review": ".side",
    }
    for view, part in views.items():
        visit(f"#{view}").locator(f"main.{view.split('?')[0]} {part}").first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator(".reason > span").first.bounding_box()["width"] > 200
    expect(button(page, "Different")).to_be_in_viewport()


def test_the_api_reference_needs_no_internet(visit):
    expect(visit("docs").get_by_text("/diversify")).to_be_visible()


@pytest.fixture
def guarded(stock, serving, tmp_path):
    with serving(shutil.copytree(stock, tmp_path / stock.name), "--read-only", key="ключ 7\n") as (_, url):
        yield url


def test_a_wrong_key_is_said_to_be_wrong_and_a_right_one_outlives_a_reload(page, guarded):
    page.goto(f"{guarded}/#groups?id=milk1")
    page.get_by_label("API key", exact=True).fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("That key is wrong")
    expect(page.get_by_label("API key", exact=True)).to_have_value("")
    page.keyboard.type("ключ 7")
    page.keyboard.press("Enter")
    expect(page.locator("#about")).to_contain_text("read-only")
    page.reload()
    expect(page.locator(".group .row")).to_have_count(3)
    expect(button(page, "Take out")).to_have_count(0)
