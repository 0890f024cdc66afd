import signal
import socket

import httpx
import pytest
from fastapi.testclient import TestClient

from simcluster import Index, InputError, options
from simcluster.service import run
from simcluster.service.app import create_app


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "shop.example"},
        {"host": "127.0.0.1.shop.example"},
        {"host": "[::1"},
        {"origin": "https://shop.example"},
        {"origin": "http://127.0.0.1:9000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_a_page_of_another_origin_can_neither_read_nor_write(client, headers):
    assert client.get("/items/p1", headers=headers).status_code == 403
    assert client.delete("/items/p1", headers=headers).status_code == 403
    assert client.get("/items/p1").status_code == 200


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1:8000", "[::1]:8000"])
def test_our_own_page_can(client, host):
    headers = {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}
    assert client.delete("/items/p1", headers=headers).status_code == 204


def test_the_page_may_be_linked_to_but_not_framed(client):
    answer = client.get("/", headers={"sec-fetch-site": "cross-site"})
    assert (answer.status_code, answer.headers["x-frame-options"]) == (200, "DENY")


def test_with_a_key_every_route_but_health_needs_it(folder):
    client = TestClient(create_app(folder, api_key="open sesame"), base_url="http://shop.example")
    routes = client.get("/openapi.json").json()["paths"]
    for path, methods in routes.items():
        for method in methods:
            for sent in b"", b"Bearer open", b"Basic open sesame", b"Bearer \xc3\xa9":
                status = client.request(method, path, headers={"authorization": sent}).status_code
                assert status == (200 if path == "/health" else 401)
    assert client.get("/info", headers={"authorization": "Bearer open sesame"}).json()["items"] == 17


def test_a_read_only_service_refuses_every_write(folder):
    client = TestClient(create_app(folder, read_only=True), base_url="http://localhost")
    writes = [
        client.put("/items/p1", json={"title": "Tea"}),
        client.delete("/items/p1"),
        client.post("/items", json={"items": [{"id": "a", "title": "Tea"}]}),
        client.post("/decisions", json={"left_id": "p1", "right_id": "p2", "same": True}),
        client.delete("/decisions?left_id=p1&right_id=p2"),
        client.patch("/decisions", json={}),
        client.put("/grouping", json={"offers": True}),
        client.put("/kept/p1", json={"title": "Apple Juice 1 l"}),
        client.delete("/kept/p1"),
        client.post("/clusters", json={}),
    ]
    assert [answer.status_code for answer in writes] == [403] * 10
    assert client.get("/clusters").is_success
    assert not client.get("/info").json()["saved_clustering"]
    assert client.post("/search", json={"queries": ["tea"]}).status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "shop.example"])
def test_an_open_address_is_refused_without_a_key(folder, host, monkeypatch):
    monkeypatch.delenv(options.API_KEY_VARIABLE, raising=False)
    monkeypatch.setattr(run, "_listen", lambda *address: pytest.fail("It tried to listen."))
    with pytest.raises(InputError, match=options.API_KEY_VARIABLE):
        run.serve(folder, host=host)


def test_a_port_in_use_is_a_plain_error(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="Cannot listen"):
        run.serve(folder, port=taken.getsockname()[1])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_server_cleanly(folder, serving, stop):
    with serving(folder) as (server, url):
        assert httpx.put(f"{url}/items/a", json={"title": "Tea"}, trust_env=False).status_code == 200
        server.send_signal(stop)
        assert (server.stderr.read(), server.wait()) == ("", 0)
    assert Index.open(folder).get("a").title == "Tea"


def test_a_second_signal_does_not_cut_the_shutdown_short(folder, serving):
    with serving(folder) as (server, url):
        assert httpx.get(f"{url}/health", trust_env=False).status_code == 200
        server.terminate()
        server.send_signal(signal.SIGINT)
        assert server.stderr.read() == ""
