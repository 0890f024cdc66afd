import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import count
from threading import Event

CLIENTS = 16


def call(connection, method, path, body=None):
    connection.request(method, path, body and json.dumps(body), {"content-type": "application/json"})
    answer = connection.getresponse()
    text = answer.read()
    assert answer.status < 300, text
    return json.loads(text or "{}")


def search_while_writing(address, keep_writing):
    """Items 0, 1, 2... are put, and all but every fourth deleted. Returns the searches and writes made."""
    deleted_below, finished = 0, Event()

    def search():
        with closing(HTTPConnection(address)) as connection:
            for searches in count():
                if finished.is_set():
                    return searches
                gone = deleted_below
                hits = call(connection, "GET", f"/search?q=zorblax+widget+{gone - 1}")["hits"]
                numbers = [int(hit["id"][1:]) for hit in hits if hit["id"].startswith("w")]
                assert not [number for number in numbers if number < gone and number % 4]
        return None

    with ThreadPoolExecutor(CLIENTS) as pool, closing(HTTPConnection(address)) as connection:
        clients, writes = [pool.submit(search) for _ in range(CLIENTS)], 0
        try:
            while keep_writing(number := deleted_below):
                call(connection, "PUT", f"/items/w{number}", {"title": f"Zorblax Widget {number}"})
                assert (
                    call(connection, "GET", f"/search?q=zorblax+widget+{number}")["hits"][0]["id"]
                    == f"w{number}"
                )
                if number % 4:
                    call(connection, "DELETE", f"/items/w{number}")
                deleted_below, writes = number + 1, writes + 1 + bool(number % 4)
        finally:
            finished.set()
        return sum(client.result() for client in clients), writes


def test_searches_beside_a_writer_never_fail_or_show_a_deleted_item(folder, serving):
    with serving(folder) as (_, url):
        searches, _ = search_while_writing(url.removeprefix("http://"), lambda number: number < 20)
    assert searches > CLIENTS
