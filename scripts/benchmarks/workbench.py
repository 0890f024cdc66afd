"""The routes behind the page, one request at a time, beside a whole `dedupe` of the same offers."""

import csv
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

from benchmarks.service import serving

ROUNDS = 5
BATCH = 100


def measure(table: Path, source: str, label: str) -> dict[str, float]:
    """Median seconds of "dedupe" and of each request. The table has the columns `id` and `title`.

    "dedupe" is `Index.dedupe` on an index that is open and warm, so it holds no start-up and no fitting
    of vectors. `source` is the shop's column, and `label` a column of categories.
    """
    from simcluster import Index

    with table.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "offers.simidx")
        Index.build(table, id="id", text="title").save(folder)
        index = Index.open(folder)
        _ = index.dedupe(source=source).score
        seconds = {"dedupe": median(lambda _: index.dedupe(source=source).score)}
        serve = [sys.executable, "-m", "simcluster", "serve", str(folder), "--source", source, "--quiet"]
        with serving([*serve, "--port"]) as port:
            return seconds | _requests(port, rows, label)


def median(timed: Callable[[int], object], before: Callable[[int], object] = int) -> float:
    times = []
    for round in range(ROUNDS):
        before(round)
        started = time.perf_counter()
        timed(round)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def _requests(port: int, rows: list[dict[str, str]], label: str) -> dict[str, float]:
    def call(method: str, path: str, body: object = None) -> Any:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request(method, path, body and json.dumps(body), {"content-type": "application/json"})
            answer = connection.getresponse()
            content = answer.read()
        if answer.status >= 300:
            raise SystemExit(f"{method} {path} failed: {content.decode()}")
        return json.loads(content) if content.startswith(b"{") else None

    def settle() -> None:
        """So that no refit runs beside a timed request."""
        while not call("GET", "/progress")["settled"]:
            time.sleep(0.5)

    def give_verdict(_: int) -> None:
        settle()
        pair = call("GET", "/review?limit=1")["results"][0]
        ids = {f"{side}_id": pair[side]["id"] for side in ("left", "right")}
        call("POST", "/decisions", ids | {"same": pair["relation"] != "same"})  # so that a group changes

    def put(round: int) -> None:
        settle()
        call("PUT", f"/items/added-{round}", {"title": f"{rows[round]['title']} new"})

    def items(round: int, count: int) -> list[dict[str, str]]:
        return [{"title": row["title"]} for row in rows[round * BATCH :][:count]]

    seconds = {
        "GET /groups after one verdict": median(lambda _: call("GET", "/groups"), give_verdict),
        "GET /groups after one PUT": median(lambda _: call("GET", "/groups"), put),
    }
    settle()
    requests: dict[str, Callable[[int], object]] = {
        "GET /groups?q=": lambda n: call("GET", f"/groups?q={quote_plus(rows[n]['title'][:20])}"),
        "GET /groups/{id}": lambda n: call("GET", f"/groups/{rows[n]['id']}"),
        "POST /review/next": lambda n: call("POST", "/review/next", {"reviewer": str(n)}),
        "GET /progress": lambda _: call("GET", "/progress"),
        "GET /clusters": lambda _: call("GET", "/clusters"),
        "POST /match, 1 item": lambda n: call("POST", "/match", {"items": items(n, 1)}),
        f"POST /match, {BATCH} items": lambda n: call("POST", "/match", {"items": items(n, BATCH)}),
        f"POST /classify, {BATCH} items": lambda n: call(
            "POST", "/classify", {"items": items(n, BATCH), "label": label}
        ),
        "GET /cleaned.csv": lambda _: call("GET", "/cleaned.csv"),
        "GET /cleaned.xlsx": lambda _: call("GET", "/cleaned.xlsx"),
        "GET /dropped.csv": lambda _: call("GET", "/dropped.csv"),
        "PUT /kept/{id}": lambda n: call("PUT", f"/kept/{rows[n]['id']}", {"title": rows[n]["title"]}),
        "PATCH /decisions": lambda n: call(
            "PATCH", "/decisions", {"give": [_different(rows[n], rows[-n - 1])]}
        ),
    }
    return seconds | {name: median(request) for name, request in requests.items()}


def _different(left: dict[str, str], right: dict[str, str]) -> dict[str, object]:
    sides = {"left": left, "right": right}
    return {f"{side}_{name}": row[name] for side, row in sides.items() for name in ("id", "title")} | {
        "same": False
    }
