import csv
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from simcluster import Index, options
from simcluster.service.app import create_app

TITLES = [
    *("Apple Juice 1 l", "APPLE JUICE 1L", "Apple Juice 2 l", "Grape Juice", "Orange Juice"),
    *("Laundry Detergent", "Dish Detergent", "Liquid Detergent"),
    *("Cheddar Cheese", "Swiss Cheese", "Goat Cheese </p><img src=x onerror=alert(1)>"),
    *("Sony Headphones WH-1000XM4 black", "Sony Wireless Headphones", "Sony Wireless Headphones black"),
    *("Acme Garden Hose 20 m", "Acme Hose for the garden, green", "Green Garden Hose"),
]


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("service") / "shop.simidx"
    rows = [{"id": f"p{n}", "title": title, "price": f"{n}.50"} for n, title in enumerate(TITLES, 1)]
    Index.build(rows).save(path)
    return path


@pytest.fixture
def folder(shop, tmp_path):
    return shutil.copytree(shop, tmp_path / shop.name)


@pytest.fixture
def client(folder):
    with TestClient(create_app(folder), base_url="http://127.0.0.1:8000") as client:
        yield client


@pytest.fixture(scope="session")
def serving():
    """Run `simcluster serve` on a free loopback port, and yield the process and its address."""

    @contextmanager
    def run(folder, *more, key=""):
        command = [sys.executable, "-m", "simcluster", "serve", folder, "--port", "0", *more]
        environment = os.environ | {options.API_KEY_VARIABLE: key, "COLUMNS": "500"}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
            try:
                addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
                yield server, next(filter(None, addresses))[0]
            finally:
                server.terminate()

    return run


STOCK = [
    *[(f"milk{n}", "Oat Milk 1 l") for n in (1, 2, 3)],
    *[(f"creme{n}", "Crème Brûlée") for n in (1, 2)],
    *[(f"foil/{n}", "Kitchen Foil 30 m") for n in range(1, 15)],
    *[(f"drink{n}", "Porridge Drink Carton") for n in (1, 2)],
    *[(f"bolt{size}{copy}", f"Steel Bolt {size} mm") for size in range(10, 40) for copy in "ab"],
    *[(f"p{n}", title) for n, title in enumerate(TITLES, 1)],
    ("blank", ""),
]


@pytest.fixture(scope="session")
def stock_rows(examples):
    """Plain repeats, which make the same groups whatever the scorer does, and groceries for it to doubt."""
    with (examples / "groceries.csv").open(encoding="utf-8") as file:
        groceries = [(f"g{n}", row["title"]) for n, row in enumerate(csv.DictReader(file))]
    return [
        {"id": id, "title": title, "shop": f"shop {n}", "shelf": "top"}
        for n, (id, title) in enumerate([*STOCK, *groceries])
    ]


@pytest.fixture(scope="session")
def stock(stock_rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("service") / "stock.simidx"
    Index.build(stock_rows, id="id", text="title", titles_only=True).save(path)
    return path


@pytest.fixture(scope="session")
def shared_server(stock, serving, tmp_path_factory):
    folder = shutil.copytree(stock, tmp_path_factory.mktemp("served") / stock.name)
    with serving(folder) as (_, url), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def api(shared_server, stock_rows):
    """A client of the one server that the browser tests share. Afterwards the index is put back as it was."""
    yield shared_server
    for each in shared_server.get("/decisions?limit=1000").json()["results"]:
        shared_server.delete("/decisions", params={key: each[key] for key in ("left_id", "right_id")})
    items = [{"id": row["id"], "columns": row} for row in stock_rows]
    shared_server.post("/items", json={"items": items}).raise_for_status()
    shared_server.put("/grouping", json={}).raise_for_status()


@pytest.fixture
def visit(api, page):
    """Open an address of the page. It must fetch nothing from elsewhere, and raise no error."""
    expect.set_options(timeout=30_000)

    def open_view(address, tab=page):
        tab.goto(f"{api.base_url}/{address}")
        return tab

    yield open_view
    assert [error for error in page.errors if "Failed to load resource" not in error] == []
    assert all(address.startswith((str(api.base_url), "blob:", "data:")) for address in page.requested)


@pytest.fixture
def other(browser):
    """A second person's browser."""
    with browser.new_context() as context:
        yield context.new_page()
