"""Review and the list of verdicts, in one browser and in two."""

import re

import pytest
from playwright.sync_api import expect

from simcluster.text.differences import mark_differences


@pytest.fixture(autouse=True)
def as_offers(api):
    api.put("/grouping", json={"offers": True})


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def pair_on(page):
    """The ids on the screen, once the pair can be answered."""
    expect(button(page, "Skip")).to_be_enabled()
    return sorted(page.locator(".side").evaluate_all("sides => sides.map(side => side.dataset.id)"))


def answer(page, name, total):
    button(page, name).click()
    expect(page.locator("#history .row")).to_have_count(total)


def verdicts(api):
    return [
        (each["left_id"], each["right_id"], each["same"]) for each in api.get("/decisions").json()["results"]
    ]


def offer(page, api, left, right):
    """Put a chosen pair before a reviewer, as if the scorer doubted it."""

    def with_pair(route):
        turn = route.fetch().json()
        sides = [api.get(f"/groups/{id}").json() for id in (left, right)]
        for side, group, id in zip(("left", "right"), sides, (left, right), strict=True):
            turn["pair"][side] = next(member for member in group["members"] if member["id"] == id)
        one, two = turn["pair"]["left"], turn["pair"]["right"]
        for item, beside in (one, two), (two, one):
            item["pieces"] = mark_differences(item["title"], beside["title"])
        route.fulfill(json=turn | {"groups": sides})

    page.route("**/review/next", with_pair, times=1)


def test_a_verdict_is_given_counted_and_undone_by_keys_on_any_layout(visit, api):
    page = visit("#review")
    pair = pair_on(page)
    expect(page.locator(".side dd mark")).to_have_text([re.compile("shop")] * 2)
    merged = page.locator(".reason .badge").inner_text() == "merged now"
    page.reload()
    assert pair_on(page) == pair

    key, code = ("в", "KeyD") if merged else ("ы", "KeyS")
    page.locator("body").dispatch_event("keydown", {"key": key, "code": code})
    expect(page.locator("#history .effect")).to_have_text(
        re.compile("split a group" if merged else "now merged")
    )
    expect(page.get_by_label("Progress")).to_contain_text(re.compile(r"1verdict(?!0 / 0)\d+ / \d+merges"))
    assert verdicts(api) == [(*pair, not merged)]
    assert pair_on(page) != pair
    page.keyboard.press("u")
    expect(page.locator(f'.side[data-id="{pair[0]}"]')).to_be_visible()
    assert (pair_on(page), verdicts(api)) == (pair, [])


def test_the_groups_that_a_verdict_affects_are_shown(visit, page, api):
    offer(page, api, "foil/1", "creme1")
    visit("#review")
    expect(page.locator("#affected .head")).to_have_text(["14 rows", "2 rows"])
    expect(page.locator(".side p mark")).to_have_text(["Kitchen", "Foil", "30", "m", "Crème", "Brûlée"])


def test_a_double_click_or_a_doubled_key_judges_one_pair(visit, api):
    page = visit("#review")
    pair_on(page)
    button(page, "Different").dblclick(delay=100)
    expect(page.locator("#history .row")).to_have_count(1)
    pair_on(page)
    page.evaluate("""() => {
        const press = () => dispatchEvent(new KeyboardEvent("keydown", {key: "d", code: "KeyD"}));
        const sides = () => document.querySelector(".sides").textContent;
        const before = sides();
        const watcher = new MutationObserver(() => sides() !== before && (watcher.disconnect(), press()));
        watcher.observe(document.body, {subtree: true, childList: true, characterData: true});
        press();
    }""")
    expect(page.locator("#history .row")).to_have_count(2)
    pair_on(page)
    assert len(verdicts(api)) == 2


def test_two_people_get_different_pairs(visit, other):
    assert pair_on(visit("#review")) != pair_on(visit("#review", other))


def test_a_second_answer_neither_replaces_nor_erases_the_first(visit, page, other, api):
    for tab in page, other:
        offer(tab, api, "p4", "p5")
        pair_on(visit("#review", tab))
    answer(page, "Different", 1)

    button(other, "Same").click()
    expect(other.get_by_role("dialog")).to_contain_text(re.compile("different.*Grape Juice.*Orange Juice"))
    offer(other, api, "p4", "p5")
    button(other, "Keep the earlier ones").click()
    answer(other, "Different", 1)
    expect(other.locator("#history")).to_contain_text("already decided so")
    answer(other, "Undo", 0)
    assert verdicts(api) == [("p4", "p5", False)]


@pytest.mark.parametrize(("body", "said"), [({"title": "Garden Rake"}, "Garden Rake"), (None, "deleted")])
def test_a_verdict_on_an_item_that_changed_meanwhile_is_refused(visit, api, body, said):
    page = visit("#review")
    pair = pair_on(page)
    api.request("PUT" if body else "DELETE", f"/items/{pair[0]}", json=body)
    button(page, "Same").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile(f"Nothing was saved.*{said}"))
    assert pair_on(page) != pair
    assert verdicts(api) == []


def test_skipped_pairs_stay_in_the_count_and_can_be_asked_again(visit, api):
    assert api.get("/cleaned.csv").is_success  # so that no refit changes the list
    listed = api.get("/review?limit=1000").json()
    page = visit("#review")
    last = pair_on(page)
    skipped = [
        ids
        for each in listed["results"]
        if (ids := sorted([each["left"]["id"], each["right"]["id"]])) != last
    ]
    page.evaluate("pairs => sessionStorage.setItem('simcluster skipped', JSON.stringify(pairs))", skipped)
    page.reload()
    answer(page, "Skip", 1)
    expect(page.locator("#pair")).to_contain_text(f"You have skipped {listed['total']} pairs")
    expect(page.locator("#left")).to_have_text(f"{listed['total']} doubtful pairs left")
    button(page, "Show the skipped pairs").click()
    assert len(pair_on(page)) == 2


def test_an_answer_that_is_lost_on_the_way_stays_on_the_screen(visit, api):
    page = visit("#review")
    pair = pair_on(page)
    page.context.set_offline(True)
    button(page, "Different").click()
    expect(page.locator(".answers")).to_contain_text("The service does not answer")
    assert pair_on(page) == pair
    page.context.set_offline(False)
    answer(page, "Try again", 1)
    assert verdicts(api) == [(*pair, False)]


def test_verdicts_are_listed_searched_and_taken_back_stale_ones_too(visit, api):
    for left, right in ("p4", "p5"), ("p9", "p10"), ("p6", "p7"), ("p6", "p8"):
        api.post("/decisions", json={"left_id": left, "right_id": right, "same": False})
    api.put("/items/p5", json={"title": "Garden Rake"})
    page = visit("#review")
    page.get_by_role("link", name="See which").click()
    expect(page.locator("#verdicts .row")).to_have_text(
        re.compile("stale.*Orange Juice.*is now “Garden Rake”")
    )
    button(page, "Take back").click()
    expect(button(page, "Taken back")).to_be_visible()

    page.get_by_label("Show").select_option("all")
    page.get_by_label("Find a verdict").fill("cheddar")
    expect(page.locator("#verdicts .row")).to_have_text([re.compile("Swiss Cheese")])
    button(page, "Take back").click()
    button(page, "Put back").click()
    expect(button(page, "Take back")).to_be_enabled()
    page.get_by_label("Find a verdict").fill("p6")
    button(page, "Take back all 2").click()
    expect(page.get_by_text("Took back 2 verdicts")).to_be_visible()
    assert verdicts(api) == [("p10", "p9", False)]
