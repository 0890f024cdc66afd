import gzip
import hashlib
import json
import logging
import shutil
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import platformdirs
import pytest
from gensim import downloader

from simcluster import Index
from simcluster.errors import InputError
from simcluster.vectors import pretrained
from simcluster.vectors.pretrained import load_table
from simcluster.vectors.words import keys_of

NAME = "glove-tiny-2"


def vectors_of(table, *words):
    return table.take(table.lookup.find(keys_of(words))).tolist()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """A gensim-data server on loopback, which gensim uses in place of the real one."""
    folder = tmp_path / "hub" / NAME
    folder.mkdir(parents=True)
    data = gzip.compress(b"2 2\ntea 1 0\nsoap 0 1\n")
    (folder / f"{NAME}.gz").write_bytes(data)
    (folder / "__init__.py").write_text("raise SystemExit('downloaded code was run')")
    model = {"file_name": f"{NAME}.gz", "checksum": hashlib.md5(data).hexdigest(), "parts": 1}
    (folder.parent / "list.json").write_text(
        json.dumps({"corpora": {"some-text": {}}, "models": {NAME: model}})
    )

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder.parent))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path / "gensim-data"))
    monkeypatch.setattr(downloader, "DOWNLOAD_BASE_URL", address)
    monkeypatch.setattr(downloader, "_load_info", partial(downloader._load_info, f"{address}/list.json"))
    yield server
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


def test_a_name_is_downloaded_once_with_progress_then_mapped(hub, tmp_path, capsys, caplog):
    caplog.set_level(logging.DEBUG, "simcluster.progress")
    assert vectors_of(load_table(NAME), "soap") == [[0, 1]]
    assert capsys.readouterr().out == ""
    assert [record.done for record in caplog.records if "Downloading" in record.message] == list(range(101))
    stop(hub)
    shutil.rmtree(tmp_path / "gensim-data")
    table = load_table(NAME)
    assert vectors_of(table, "tea") == [[1, 0]]
    assert isinstance(table.vectors.base, np.memmap)


def test_offline_the_error_says_how_to_use_a_file(hub):
    stop(hub)
    with pytest.raises(InputError, match=r"Could not download .*vectors.*glove\.6B\.50d\.txt"):
        load_table(NAME)


def test_a_stalled_download_gives_up(hub, monkeypatch):
    gave_up = threading.Event()
    monkeypatch.setattr(pretrained, "_STALL_SECONDS", 0.2)
    monkeypatch.setattr(SimpleHTTPRequestHandler, "copyfile", stalling(gave_up))
    with pytest.raises(InputError, match=r"Could not download .*timed out"):
        load_table(NAME)
    gave_up.set()
    assert socket.getdefaulttimeout() is None


def stalling(until):
    def copyfile(handler, source, target):
        if handler.path.endswith(".gz"):
            until.wait(20)
        else:
            shutil.copyfileobj(source, target)

    return copyfile


def test_what_an_interrupted_download_left_is_no_obstacle(tmp_path):
    (tmp_path / "gensim-data" / f"{NAME}_tmp").mkdir(parents=True)
    assert vectors_of(load_table(NAME), "soap") == [[0, 1]]


@pytest.mark.parametrize(("word", "warned"), [("/c/en/tea", True), ("tea", False)])
def test_vectors_that_share_no_word_with_the_titles_are_named(tmp_path, caplog, word, warned):
    (tmp_path / "v.txt").write_text(f"{word} 1 0\n20 0 1\n")
    Index.build(["Green Tea 20", "Dish Soap"], vectors=tmp_path / "v.txt").word_vectors()
    assert ("v.txt hold no word of these titles" in caplog.text) == warned


def test_a_damaged_download_is_refused_and_not_kept(tmp_path, cache):
    (tmp_path / "hub" / NAME / f"{NAME}.gz").write_bytes(gzip.compress(b"tea 9 9\n"))
    with pytest.raises(InputError, match="Checksum"):
        load_table(NAME)
    assert not cache.exists()


@pytest.mark.parametrize("name", ["glove-tiny-3", "some-text"])
def test_an_unknown_name_lists_the_models(name):
    with pytest.raises(InputError, match=f"The models are: {NAME}"):
        load_table(name)


def test_a_missing_file_is_not_taken_for_a_name():
    with pytest.raises(InputError, match=r"no file of word vectors at 'glove\.6B\.50d\.txt'"):
        load_table("glove.6B.50d.txt")


def test_words_are_folded_and_the_folded_spelling_wins(tmp_path):
    (tmp_path / "v.txt").write_text("Apple 1 0\napple 2 0\napple 3 0\nPurée 0 1\nPURÉE 0 2\n", "utf-8")
    assert vectors_of(load_table(str(tmp_path / "v.txt")), "apple", "puree") == [[2, 0], [0, 1]]


def test_a_large_file_is_converted_again_only_when_it_changes(tmp_path):
    path = tmp_path / "v.txt"
    filler = "".join(f"word{number} {'0.123456 ' * 50}\n" for number in range(2500))
    for value in (1, 22):
        path.write_text(filler + "tea" + f" {value}" * 50)
        first, second = load_table(str(path)), load_table(str(path))
        assert vectors_of(first, "tea") == vectors_of(second, "tea") == [[value] * 50]
        assert isinstance(second.vectors.base, np.memmap)


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.write_text("a file in the folder's place")
    assert vectors_of(load_table(NAME), "tea") == [[1, 0]]
