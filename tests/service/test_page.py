from playwright.sync_api import expect

from simcluster.options import OFFERS_THRESHOLDS

expect.set_options(timeout=60_000)


def review_offers(page, url):
    page.goto(f"{url}/#review")
    page.get_by_label("The rows are").select_option("offers from many shops")
    expect(page.locator(".side")).to_have_count(2)


def test_search_review_restart_and_find_the_verdict_kept(page, folder, serving):
    with serving(folder) as (_, url):
        page.goto(url)
        page.get_by_label("Search").press_sequentially("goat cheese")
        for method in "hybrid", "glove", "tfidf":
            expect(page.locator(f"[data-method={method}]")).to_contain_text(
                "</p><img src=x onerror=alert(1)>"
            )
        page.get_by_label("Search").fill("juice, grape")
        expect(page.locator("#answer")).to_have_text("Already in the catalogue: Grape Juice")
        with page.expect_request(lambda request: "method=hybrid&offers=true" in request.url):
            page.get_by_label("The rows are").select_option("offers from many shops")
        page.get_by_label("The rows are").select_option("one catalogue")

        page.get_by_role("link", name="Clusters").click()
        expect(page.locator("#members .row").first).to_be_visible()

        review_offers(page, url)
        page.reload()
        expect(page.get_by_label("The rows are")).to_have_value('{"offers": true}')
        expect(page.locator("#pair")).to_contain_text(f"threshold {OFFERS_THRESHOLDS['hybrid']}")
        pair = sorted(page.locator(".side dd:first-of-type").all_inner_texts())
        expect(page.locator(".side mark").first).to_be_visible()
        for key, verdicts in ("d", ["different"]), ("u", []), ("s", ["same"]):
            page.keyboard.press(key)
            expect(page.locator("#history .badge")).to_have_text(verdicts)
        page.wait_for_load_state("networkidle")

    with serving(folder) as (_, url):
        page.goto(f"{url}/#groups")
        group = page.locator("#groups .card").filter(has=page.get_by_text(f"id {pair[0]}", exact=True))
        expect(group).to_contain_text(f"id {pair[1]}")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download cleaned CSV").click()
        kept = [line.split(",")[0] for line in download.value.path().read_text().splitlines()]
        assert len(set(pair) & set(kept)) == 1

        page.goto(f"{url}/docs")
        expect(page.get_by_text("/diversify")).to_be_visible()
    assert page.errors == []
    assert all(address.startswith(("http://127.0.0.1:", "blob:", "data:")) for address in page.requested)


def test_the_page_asks_for_the_key(page, folder, serving):
    with serving(folder, key="open sesame") as (_, url):
        page.goto(url)
        page.get_by_label("API key").fill("open sesame")
        page.keyboard.press("Enter")
        expect(page.locator("#about")).to_have_text("shop.simidx · 17 items")
