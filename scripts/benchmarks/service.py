"""Load on the HTTP service, by wrk on loopback, beside an empty route and a scikit-learn TF-IDF search."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote_plus

CONNECTIONS = 16
SECONDS = 10

# wrk asks for the paths in turn, and prints its figures as JSON.
WRK_SCRIPT = """
local requests, turn = {}, 0
function init(args)
  for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(total, latency)
  local failed = total.errors.status + total.errors.timeout + total.errors.read + total.errors.connect
  io.write(string.format('{"requests_per_second": %.0f, "p50_ms": %.2f, "p99_ms": %.2f, "errors": %d}',
    total.requests / total.duration * 1e6,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3, failed))
end
"""


def measure(index: Path, table: Path, queries: list[str], *, peer: bool) -> dict[str, dict[str, float]]:
    """`requests_per_second`, `p50_ms`, `p99_ms` and `errors` for each load.

    The loads are "empty", "search" and "peer" from 16 connections, and "search_alone" from one, whose
    latency holds no time spent in a queue.
    """
    searches = [f"/search?q={quote_plus(query)}&k=10" for query in queries]
    with serving([sys.executable, "-m", "simcluster", "serve", str(index), "--quiet", "--port"]) as port:
        figures = {
            "empty": load(port, ["/health"]),
            "search": load(port, searches),
            "search_alone": load(port, searches, connections=1),
        }
    if peer:
        with serving([sys.executable, "-P", __file__, str(table)]) as port:
            figures["peer"] = load(port, searches)
    return figures


@contextmanager
def serving(command: list[str]) -> Iterator[int]:
    """Run a command with a free port as its last argument, and yield the port once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, str(port)]) as server:
        try:
            while not answers(port):
                if server.poll() is not None:
                    raise SystemExit(f"The server ended before it was ready: {command}")
                time.sleep(0.2)
            yield port
        finally:
            server.terminate()


def answers(port: int) -> bool:
    try:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except ConnectionError:
        return False


def load(port: int, paths: list[str], connections: int = CONNECTIONS) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        script, listed = Path(scratch, "load.lua"), Path(scratch, "paths.txt")
        script.write_text(WRK_SCRIPT)
        listed.write_text("\n".join(paths))
        wrk = ["wrk", "-t1", f"-c{connections}", "--timeout=30", f"-s{script}"]
        target = [f"http://127.0.0.1:{port}", "--", str(listed)]
        subprocess.check_output([*wrk, "-d2", *target])  # warms up
        return json.loads(subprocess.check_output([*wrk, f"-d{SECONDS}", *target]).splitlines()[-1])


def serve_peer(table: str, port: int) -> None:
    """The search that one would write with FastAPI and scikit-learn, in its fastest matrix layout."""
    import uvicorn
    from fastapi import FastAPI
    from sklearn.feature_extraction.text import TfidfVectorizer

    from simcluster.tables.read import read_rows

    rows = read_rows(table)
    ids, titles = rows.ids.to_list(), rows.titles.to_list()
    vectorizer = TfidfVectorizer()
    by_term = vectorizer.fit_transform(titles).T.tocsr()
    app = FastAPI()

    @app.get("/health")
    def health() -> None:
        pass

    @app.get("/search")
    def search(q: str, k: int = 10) -> dict[str, list[dict[str, str | float]]]:
        scores = vectorizer.transform([q]) @ by_term
        best = (-scores.data).argpartition(k)[:k] if scores.nnz > k else slice(None)
        hits = sorted(
            zip(scores.data[best].tolist(), scores.indices[best].tolist(), strict=True), reverse=True
        )
        return {"hits": [{"id": ids[row], "title": titles[row], "score": score} for score, row in hits]}

    uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning", access_log=False)


if __name__ == "__main__":
    serve_peer(sys.argv[1], int(sys.argv[2]))
