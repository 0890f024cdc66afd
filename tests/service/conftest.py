import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient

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
    def run(folder, key=""):
        command = [sys.executable, "-m", "simcluster", "serve", folder, "--port", "0"]
        environment = os.environ | {options.API_KEY_VARIABLE: key, "COLUMNS": "500"}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
            try:
                addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
                yield server, next(filter(None, addresses))[0]
            finally:
                server.terminate()

    return run
