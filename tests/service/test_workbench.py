"""The routes behind the page, and the groups between two refits."""

import asyncio
import csv
import io
import mimetypes
import shutil
import threading

import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simcluster import Index, InputError
from simcluster.service.app import create_app
from simcluster.service.workbench import fits, grouper


def serve(folder, **how):
    return TestClient(create_app(folder, **how), base_url="http://127.0.0.1")


@pytest.fixture
def stocked(stock, tmp_path):
    return shutil.copytree(stock, tmp_path / stock.name)


@pytest.fixture
def refits(monkeypatch):
    """Counts the whole dedupes, and keeps those in the background from starting."""
    made, make = [], fits.Fit.of
    monkeypatch.setattr(fits.Fit, "of", lambda *arguments: (made.append(1), make(*arguments))[1])
    monkeypatch.setattr(grouper, "_LEAST_PAUSE", 3600)
    return made


@pytest.fixture
def bench(stocked, refits):
    with serve(stocked) as client:
        client.get("/groups")
        yield client


def members(client, id):
    return sorted(member["id"] for member in client.get(f"/groups/{id}").json()["members"])


def decide(client, left, right, same):
    return client.post("/decisions", json={"left_id": left, "right_id": right, "same": same})


def seen(client, left, right, same):
    titles = {
        f"{side}_title": client.get(f"/items/{id}").json()["title"]
        for side, id in (("left", left), ("right", right))
    }
    return {"left_id": left, "right_id": right, "same": same} | titles


def table(answer):
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


def test_verdicts_and_changed_items_reach_the_groups_without_a_refit(bench, refits):
    decide(bench, "creme1", "drink2", True)
    assert members(bench, "creme2") == ["creme1", "creme2", "drink1", "drink2"]
    bench.delete("/decisions?left_id=creme1&right_id=drink2")
    bench.put("/items/new", json={"title": "OAT MILK 1L"})
    bench.put("/items/milk1", json={"title": "Crème Brûlée"})
    bench.put("/items/milk2", json={"columns": {"price": 1.5}})
    bench.delete("/items/milk3")
    assert members(bench, "new") == ["milk2", "new"]
    assert members(bench, "creme2") == ["creme1", "creme2", "milk1"]
    assert (len(refits), bench.get("/groups").json()["settled"]) == (1, False)

    shown = bench.get("/groups?q=oat+milk+1").json()["results"]
    bench.get("/cleaned.csv")
    after = bench.get("/groups?q=oat+milk+1").json()
    assert (len(refits), after["settled"]) == (2, True)
    assert [group["size"] for group in after["results"]] == [group["size"] for group in shown]


def test_a_verdict_that_shaped_every_kept_fit_is_undone_by_a_refit(stocked, refits):
    Index.open(stocked).decide([("creme1", "drink1", True)])
    with serve(stocked) as client:
        assert "drink1" in members(client, "creme1")
        client.delete("/decisions?left_id=creme1&right_id=drink1")
        assert (members(client, "creme1"), len(refits)) == (["creme1", "creme2"], 2)


def test_a_new_offer_does_not_join_a_group_that_has_its_shop(stocked, refits):
    with serve(stocked, source="shop") as client:
        size = len(members(client, "milk1"))
        client.put("/items/own", json={"title": "Oat Milk, 1 litre", "columns": {"shop": "SHOP 0"}})
        client.put("/items/new", json={"title": "Oat Milk 1 l", "columns": {"shop": "another"}})
        assert {"own", "milk1"} - set(members(client, "milk1")) == {"own"}
        assert (len(members(client, "new")), len(refits)) == (size + 1, 1)


IDS = st.sampled_from(["milk1", "milk2", "milk3", "creme1", "creme2", "drink1", "drink2", "blank", "p4"])


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(verdicts=st.lists(st.tuples(IDS, IDS, st.booleans()), min_size=3, max_size=8))
def test_verdicts_always_hold_in_what_is_shown_and_downloaded(bench, verdicts):
    for verdict in verdicts:
        decide(bench, *verdict)
    kept = bench.get("/decisions").json()["results"]
    for each in kept:
        assert (each["right_id"] in members(bench, each["left_id"])) == each["same"]
    stands_for = {row["dropped_id"]: row["kept_id"] for row in table(bench.get("/dropped.csv"))}
    for each in kept:
        left, right = (stands_for.get(each[side], each[side]) for side in ("left_id", "right_id"))
        assert (left == right) == each["same"]
        bench.delete("/decisions", params={side: each[side] for side in ("left_id", "right_id")})


def test_groups_are_filtered_by_words_or_id_and_members_have_columns(bench):
    (group,) = bench.get("/groups?q=foil/13&members=2").json()["results"]
    assert (group["size"], [member["id"] for member in group["members"]]) == (14, ["foil/1", "foil/13"])
    assert group["members"][0]["columns"] == bench.get("/items/foil/1").json()["columns"]
    totals = {
        q: bench.get("/groups", params={"q": q}).json()["total"] for q in ("BOLT st", "olt", "brûlée", "(")
    }
    assert totals == {"BOLT st": 30, "olt": 0, "brûlée": 1, "(": 0}


def test_a_revision_is_all_or_none_and_returns_its_undo(bench):
    chain = [seen(bench, "p4", "p5", True), seen(bench, "p5", "p6", True)]
    undo = bench.patch("/decisions", json={"give": chain}).json()["undo"]
    refused = bench.patch(
        "/decisions", json={"give": [seen(bench, "p7", "p8", True), seen(bench, "p6", "p4", False)]}
    )
    assert (refused.status_code, refused.json()["blocking"], refused.json()["involved"]) == (
        409,
        chain[1:],
        chain[:1],
    )
    assert bench.get("/decisions").json()["total"] == 2
    assert bench.patch("/decisions", json=undo).json()["undo"] == {"give": chain, "withdraw": []}
    assert bench.get("/decisions").json()["total"] == 0


def test_an_undo_does_not_erase_a_later_verdict(bench):
    undo = bench.patch("/decisions", json={"give": [seen(bench, "p4", "p5", True)]}).json()["undo"]
    decide(bench, "p4", "p5", False)
    refused = bench.patch("/decisions", json=undo)
    assert (refused.status_code, "another verdict" in refused.text) == (409, True)
    assert bench.get("/progress").json()["different"] == 1


def test_an_untitled_variant_stays_or_goes_with_its_product(cases, tmp_path):
    Index.build(cases / "35_shopify.csv").save(tmp_path / "variants.simidx")
    with serve(tmp_path / "variants.simidx") as client:
        decide(client, "AP-S", "AP1-S", True)
        assert client.get("/progress").json()["kept_rows"] == len(table(client.get("/cleaned.csv"))) == 5
        refused = client.patch("/decisions", json={"give": [seen(client, "AP-M", "AP1-S", True)]})
        assert (refused.status_code, "is a variant of 'AP-S'" in refused.text) == (422, True)


@pytest.mark.parametrize("titled", [False, True])
def test_the_count_of_kept_rows_has_the_products_that_stay_for_their_variants(tmp_path, refits, titled):
    rows = [
        {
            "Handle": handle,
            "Title": f"Dog Coat - {size}" if titled else "Dog Coat" * (size == "S"),
            "Option1 Value": size,
            "Variant SKU": handle + size,
        }
        for handle, sizes in {"a": "SM", "b": "SL"}.items()
        for size in sizes
    ]
    Index.build(rows).save(tmp_path / "coats.simidx")
    with serve(tmp_path / "coats.simidx") as client:
        decide(client, "aS", "bS", True)
        assert client.get("/progress").json()["kept_rows"] == len(table(client.get("/cleaned.csv"))) == 4
        client.post("/items", json={"items": [{"id": "mug", "title": "Stoneware Mug"}]}).raise_for_status()
        assert client.get("/progress").json()["kept_rows"] == len(table(client.get("/cleaned.csv"))) == 5


def test_untitled_variants_are_in_their_products_cluster_but_are_no_examples(examples, tmp_path):
    Index.build(examples / "shop_export.csv").save(tmp_path / "export.simidx")
    with serve(tmp_path / "export.simidx") as client:
        page = client.get("/clusters?k=2").json()
        assert (page["unclustered"], [each["size"] for each in page["results"]]) == (0, [7, 3])
        assert all(all(each["examples"]) for each in page["results"])
        assert all(each["score"] > 0 for each in client.get("/clusters/0?k=2").json()["results"])


def test_progress_counts_what_verdicts_changed_and_gives_the_librarys_estimates(bench, stocked):
    remaining = Index.open(stocked).dedupe().remaining
    decide(bench, "creme1", "creme2", False)
    decide(bench, "milk1", "drink1", True)
    now = bench.get("/progress").json()
    assert (now["merges_made"], now["merges_undone"], now["same"], now["different"]) == (1, 1, 1, 1)
    assert (now["wrong_merges"], now["misses"]) == pytest.approx(remaining)


def test_choices_belong_to_the_index_and_outlive_a_restart(stocked):
    with serve(stocked, source="SHOP") as client:
        assert client.put("/kept/milk3", json={"title": "Soap"}).status_code == 409
        for id in "milk3", "milk2":
            client.put(f"/kept/{id}", json={"title": "Oat Milk 1 l"})
    with serve(stocked, read_only=True, offers=False) as client:
        assert client.get("/info").json()["grouping"] == {"offers": False, "source": None}
    with serve(stocked) as client:
        assert client.get("/info").json()["grouping"] == {"offers": True, "source": "shop"}
        assert [row["id"] for row in table(client.get("/cleaned.csv")) if "milk" in row["id"]] == ["milk2"]
        client.put("/items/milk2", json={"title": "Soap"})
        assert client.get("/groups/milk1").json()["members"][0]["id"] == "milk3"
    with pytest.raises(InputError, match="seller"):
        serve(stocked, source="seller")


def test_clusters_keep_their_labels_and_members_after_a_change_and_a_restart(stocked):
    def labels(client, query):
        clusters = client.get(f"/clusters?{query}").json()["results"]
        return {
            member["id"]: (each["cluster"], each["label"])
            for each in clusters
            for member in client.get(f"/clusters/{each['cluster']}?limit=1000&{query}").json()["results"]
        }

    with serve(stocked) as client:
        for query in "k=9", "":
            before = labels(client, query)
            client.put(f"/items/new{query}", json={"title": "Kitchen Foil 45 m"})
            after = labels(client, query)
            assert after == before | {f"new{query}": before["foil/1"]}
        assert client.get("/clusters").json()["unclustered"] == 1
    with serve(stocked) as client:
        assert labels(client, "") == after


def test_match_answers_each_item_and_refits_nothing(bench, monkeypatch):
    monkeypatch.setattr("simcluster.catalogue.fit_encoder", lambda *_: pytest.fail("It refitted."))
    bench.put("/items/new", json={"title": "Frozen Peas 500 g"})
    items = [
        {"id": 7, "title": "PEAS, FROZEN 0.5 kg", "columns": {"price": 1.99}},
        {"title": "Cordless Drill"},
        {"id": "c", "columns": {"title": "grape juice"}},
    ]
    peas, drill, juice = bench.post("/match", json={"items": items}).json()["results"]
    assert (peas["left_id"], peas["right_id"], peas["relation"], peas["left_price"]) == (
        "7",
        "new",
        "same",
        "1.99",
    )
    assert (drill["left_id"], drill["right_id"], drill["score"]) == ("2", None, None)
    assert (juice["right_title"], juice["right_shelf"]) == ("Grape Juice", "top")
    assert bench.post("/match", json={"items": []}).json() == {"results": []}
    assert bench.post("/match", json={"items": [{"title": ""}]}).json()["results"][0]["right_id"] is None


def test_match_finds_a_product_by_its_barcode_alone(stock_rows, tmp_path):
    rows = [row | {"ean": "4006381333931" if row["id"] == "p4" else ""} for row in stock_rows]
    Index.build(rows, id="id", text="title", roles={"barcode": "ean"}).save(tmp_path / "coded.simidx")
    with serve(tmp_path / "coded.simidx") as client:
        for columns, found in ({"ean": 4006381333931}, "p4"), ({}, None):
            answer = client.post("/match", json={"items": [{"title": "Traubensaft", "columns": columns}]})
            assert answer.json()["results"][0]["right_id"] == found


def test_classify_gives_each_item_one_of_the_catalogues_categories(examples, tmp_path, client):
    Index.build(examples / "groceries.csv").save(tmp_path / "groceries.simidx")
    items = [{"id": "a", "title": "Decaf Ground Coffee", "columns": {"price": 7}}, {"title": ""}]
    with serve(tmp_path / "groceries.simidx") as groceries:
        for body in {"items": items}, {"items": items, "label": "Category"}:
            coffee, blank = groceries.post("/classify", json=body).json()["results"]
            assert (coffee["id"], coffee["price"], coffee["label"]) == ("a", "7", "coffee and tea")
            assert "coffee" in coffee["nearest_title"].lower()
            assert (blank["id"], blank["label"], blank["confidence"]) == ("2", "", 0)
        assert groceries.post("/classify", json={"items": []}).json() == {"results": []}
    refused = client.post("/classify", json={"items": items})
    assert (refused.status_code, "Name the column" in refused.text) == (422, True)


def test_abandoned_requests_never_begin_and_hold_up_nobody(bench, monkeypatch):
    begun, release = [], threading.Event()
    cluster = Index.cluster
    monkeypatch.setattr(
        Index, "cluster", lambda self, k: (begun.append(k), k == 2 or release.wait(), cluster(self, k))[2]
    )

    async def ask(k, until):
        messages, sent = [{"type": "http.request", "body": b""}], []

        async def receive():
            if messages:
                return messages.pop()
            await until.wait()
            return {"type": "http.disconnect"}

        async def send(message):
            sent.append(message)

        scope = {"type": "http", "method": "GET", "path": "/clusters", "query_string": b"k=%d" % k}
        await bench.app(scope | {"headers": [(b"host", b"localhost")]}, receive, send)
        return sent[0]["status"]

    async def run():
        left, never = asyncio.Event(), asyncio.Event()
        slow = asyncio.create_task(ask(11, left))
        while not begun:
            await asyncio.sleep(0.01)
        assert await ask(2, never) == 200
        others = [asyncio.create_task(ask(k, left)) for k in (12, 13, 14)]
        while len(begun) < 3:
            await asyncio.sleep(0.01)
        assert bench.get("/groups").status_code == 200
        left.set()
        assert await asyncio.gather(slow, *others) == [499] * 4
        await asyncio.sleep(0.01)
        release.set()
        assert await ask(3, never) == 200

    try:
        asyncio.run(run())
    finally:
        release.set()
    assert len(begun) == 4


def test_scripts_have_their_type_whatever_the_system_says(folder, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    client = serve(folder)
    for path in "page/main.js", "docs/swagger-ui-bundle.js":
        assert client.get(f"/static/{path}").headers["content-type"].startswith("text/javascript")


def test_blanks_around_the_key_do_not_count_and_a_blank_key_is_refused(folder):
    assert (
        serve(folder, api_key="sesame\r\n")
        .get("/info", headers={"authorization": "Bearer sesame"})
        .is_success
    )
    with pytest.raises(InputError, match="one line of text"):
        serve(folder, api_key=" \n")
