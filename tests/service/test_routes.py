import asyncio
import csv
import io
import os
from urllib.parse import quote

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from simcluster import Index, Item
from simcluster.service import limits


def ids(found, key="hits"):
    return [each["id"] for each in found[key]]


def groups(client):
    return [sorted(ids(group, "members")) for group in client.get("/groups").json()["results"]]


@pytest.mark.parametrize("method", ["hybrid", "glove", "tfidf"])
def test_search_gives_the_librarys_hits(client, folder, method):
    os.utime(folder / "journal.sqlite", (0, 0))  # an idle index is searched without a thread
    hits = Index.open(folder).query("grape juice", k=3, method=method)
    expected = [
        {"id": hit.id, "title": hit.title, "score": hit.score, "relation": hit.relation} for hit in hits
    ]
    assert expected[0] == {"id": "p4", "title": "Grape Juice", "score": 1, "relation": "same"}
    for _ in range(2):
        assert client.get("/search", params={"q": "grape juice", "k": 3, "method": method}).json() == {
            "hits": expected
        }


def test_a_hit_gives_its_reason_its_corrected_query_and_on_request_its_columns(client):
    assert "size" in client.get("/search?q=apple+juice+3+l").json()["hits"][0]["reason"]
    hit = client.get("/search?q=chedar+cheese&columns=true").json()["hits"][0]
    assert (hit["read_as"], hit["columns"]["price"]) == ("cheddar cheese", "9.50")


def test_simultaneous_searches_each_get_their_own_hits(client):
    asked = [{"q": q, "k": k} for q in ("grape juice", "", "goat cheese", "hose") for k in (1, 3)]

    async def together():
        transport = httpx.ASGITransport(client.app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as many:
            return await asyncio.gather(*(many.get("/search", params=params) for params in asked))

    alone = [client.get("/search", params=params).json() for params in asked]
    assert [answer.json() for answer in asyncio.run(together())] == alone


def test_a_lost_index_is_a_plain_error_until_it_is_back(client, folder):
    moved = folder.rename(folder.with_name("moved"))
    assert client.get("/search?q=juice").status_code == 503
    moved.rename(folder)
    assert client.get("/search?q=juice").status_code == 200


def test_a_batch_is_answered_in_order(client):
    found = client.post("/search", json={"queries": ["swiss cheese", "", "dish detergent"], "k": 1}).json()
    assert [ids(hits) for hits in found["results"]] == [["p10"], [], ["p7"]]
    found = client.post("/search", json={"queries": ["juice"], "where": {"price": "5.50"}}).json()
    assert ids(found["results"][0]) == ["p5"]


@pytest.mark.parametrize("id", ["SKU-9/b", "/a//b/", "מוצר 7", "p1\n", "50% ?#"])
def test_an_item_is_put_found_and_deleted_under_any_id(client, id):
    url = f"/items/{quote(id)}"
    assert client.put(url, json={"title": "Frozen Peas"}).json()["new"] == [id]
    assert client.get(url).json()["title"] == "Frozen Peas"
    assert ids(client.get("/search?q=frozen+peas&k=1").json()) == [id]
    assert client.delete(url).status_code == 204
    assert client.get(url).status_code == client.delete(url).status_code == 404
    assert id not in ids(client.get("/search?q=frozen+peas").json())


def test_an_update_keeps_the_other_columns(client):
    client.put("/items/p4", json={"title": "Red Grape Juice"})
    batch = [{"id": "p5", "columns": {"price": "9"}}, {"id": "n", "title": "Tea"}, {"id": "p7"}]
    assert client.post("/items", json={"items": batch}).json() == {
        "new": ["n"],
        "updated": ["p5"],
        "unchanged": ["p7"],
    }
    assert client.get("/items/p4").json()["columns"] == {
        "id": "p4",
        "title": "Red Grape Juice",
        "price": "4.50",
    }
    assert client.get("/items/p5").json()["columns"] == {"id": "p5", "title": "Orange Juice", "price": "9"}


def test_another_writers_changes_and_a_rebuild_are_picked_up(client, folder):
    assert groups(client) == [["p1", "p2"]]
    Index.open(folder).add(Item("n", "GRAPE JUICE"))
    assert groups(client) == [["p1", "p2"], ["n", "p4"]]
    Index.build(["Fig Jam"]).save(folder, replace=True)
    assert ids(client.get("/search?q=jam").json()) == ["1"]
    assert client.get("/info").json()["items"] == 1


def test_a_due_compaction_runs_after_the_answer(client):
    batch = [{"id": f"n{number}", "title": f"Widget {number}"} for number in range(101)]
    client.post("/items", json={"items": batch})
    assert client.app.state.served.compactor._process.wait() == 0
    info = client.get("/info").json()
    assert (info["items"], info["later_writes"], info["pending_writes"]) == (118, 101, 0)


def test_decisions_reach_groups_duplicates_and_the_download(client):
    assert ids(client.get("/duplicates/p1").json()) == ["p2"]
    client.post("/decisions", json={"left_id": "p2", "right_id": "p1", "same": False})
    client.post("/decisions", json={"left_id": "p6", "right_id": "p8", "same": True})
    assert groups(client) == [["p6", "p8"]]
    assert [ids(client.get(f"/duplicates/{id}").json()) for id in ("p1", "p8")] == [[], ["p6"]]
    kept = {
        row["id"] for row in csv.DictReader(io.StringIO(client.get("/cleaned.csv").text.lstrip("\ufeff")))
    }
    assert (len(kept), len(kept & {"p6", "p8"})) == (16, 1)

    client.delete("/decisions?left_id=p1&right_id=p2")
    client.put("/items/p8", json={"title": "Bleach"})
    assert groups(client) == [["p1", "p2"]]
    assert [(each["right_id"], each["stale"]) for each in client.get("/decisions").json()["results"]] == [
        ("p8", True)
    ]


def test_a_decided_pair_leaves_the_review_queue(api):
    before = api.get("/review?offers=true").json()
    left, right = before["results"][0]["left"], before["results"][0]["right"]
    assert "".join(text for text, _ in left["pieces"]) == left["title"]
    api.post("/decisions", json={"left_id": left["id"], "right_id": right["id"], "same": True})
    after = api.get("/review?offers=true").json()
    assert after["total"] < before["total"]
    assert (left, right) not in [(pair["left"], pair["right"]) for pair in after["results"]]


def test_clusters_come_by_page_and_hold_every_item_once(client):
    page = client.get("/clusters?k=5&offset=3&limit=9").json()
    assert (page["total"], [each["cluster"] for each in page["results"]]) == (5, [3, 4])
    members = [sorted(ids(client.get(f"/clusters/{number}?k=5").json(), "results")) for number in range(5)]
    assert ["p10", "p11", "p9"] in members
    assert sum(map(len, members)) == len(set().union(*members)) == 17
    assert client.get("/clusters/5?k=5").status_code == 404


def test_too_many_clusters_are_refused_by_the_limit(client):
    answer = client.get(f"/clusters?k={limits.MAX_CLUSTERS + 1}")
    assert answer.status_code == 422
    assert "less than or equal to 1000" in answer.text


def test_diversify_keeps_the_best_ranked(client):
    found = client.post("/diversify", json={"titles": ["Fig Jam", "Dish Soap", "FIG JAM"]}).json()
    assert (found["kept"], found["titles"]) == ([0, 1], ["Fig Jam", "Dish Soap"])
    assert found["diversity_after"] > found["diversity_before"]


@pytest.mark.parametrize(
    ("method", "url", "body", "status"),
    [
        ("GET", "/search", None, 422),
        ("GET", f"/search?q=a&k={limits.MAX_HITS + 1}", None, 422),
        ("GET", "/search?q=a&threshold=nan", None, 422),
        ("GET", "/search?q=" + "a" * (limits.MAX_CHARACTERS + 1), None, 422),
        ("GET", "/clusters?k=500", None, 422),
        ("GET", "/groups?source=nothing", None, 422),
        ("POST", "/search", '{"queries": [' + '"a",' * limits.MAX_BATCH + '"a"]}', 422),
        ("POST", "/search", '{"queries": ["a"], "threshold": NaN}', 422),
        ("POST", "/search", '{"queries": ["\\ud800"]}', 422),
        ("PUT", "/items/a", '{"title": "Tea", "\\ud800": 1}', 422),
        ("PUT", "/items/a", "{", 422),
        ("PUT", "/items/a", " " * (limits.MAX_BODY_BYTES + 1), 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_with_a_reason(client, method, url, body, status):
    answer = client.request(method, url, content=body, headers={"content-type": "application/json"})
    assert answer.status_code == status
    assert 0 < len(answer.text) < 500


def test_a_body_that_is_not_sent_as_json_is_told_so(client):
    assert "Content-Type" in client.put("/items/a", data={"title": "Tea"}).json()["detail"]


@pytest.fixture
def schema(folder, serving):
    with serving(folder) as (_, url):
        yield schemathesis.openapi.from_url(f"{url}/openapi.json")


def test_no_generated_request_gets_a_server_error(schema):
    @settings(max_examples=150, suppress_health_check=list(HealthCheck))
    @given(st.one_of([schema.as_strategy(mode) for mode in schemathesis.GenerationMode]))
    def send(case):
        # uvicorn closes the connection on an address of over 64 KB, and a character may take 12 bytes.
        assume(len(str([case.path_parameters, case.query])) < 5_000)
        case.call_and_validate(checks=[schemathesis.checks.not_a_server_error])

    send()
