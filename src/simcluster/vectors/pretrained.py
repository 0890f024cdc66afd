"""The word vectors to start from: the starter table, none, a gensim-data name or a file."""

import hashlib
import io
import logging
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import numpy as np

from simcluster import progress
from simcluster.arrays import load_arrays, save_arrays
from simcluster.errors import InputError
from simcluster.text.folding import fold
from simcluster.vectors.files import read_vectors
from simcluster.vectors.starter import starter_table
from simcluster.vectors.words import WordTable

log = logging.getLogger("simcluster")

BUILT_IN = ("starter", "none")

_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)+")
_USE_A_FILE = (
    "You can use a file instead: get glove.6B.zip from https://nlp.stanford.edu/projects/glove/ "
    "on any machine, unzip it, and pass --vectors glove.6B.50d.txt."
)
# A smaller file is read again in less time than is worth a cached copy.
_WORTH_CACHING = 1 << 20
_STALL_SECONDS = 60


class Pretrained:
    """The word vectors that a fit starts from. They are loaded at most once, and only if needed."""

    def __init__(self, table: WordTable | None = None) -> None:
        self._table = table

    def load(self, source: str) -> WordTable:
        if source in BUILT_IN:
            return load_table(source)
        if self._table is None:
            self._table = load_table(source)
        return self._table


def load_table(source: str) -> WordTable:
    """The table that a `vectors` setting names. A large one is converted once, and mapped from then on."""
    if source == "starter":
        return starter_table()
    if source == "none":
        return WordTable.of([], np.zeros((0, 1), np.float32))
    path = Path(source).expanduser()
    if path.is_file():
        status = path.stat()
        if status.st_size < _WORTH_CACHING:
            return _convert(path)
        version = repr((path.resolve(), status.st_size, status.st_mtime_ns)).encode()
        return _cached(hashlib.sha256(version).hexdigest()[:32], lambda: _convert(path))
    if _NAME.fullmatch(source):
        return _cached(source, lambda: _convert(_download(source)))
    raise InputError(
        f"There is no file of word vectors at {source!r}. Give starter, none, "
        "a gensim-data name such as glove-wiki-gigaword-50, or a GloVe or word2vec file."
    )


def _convert(path: Path) -> WordTable:
    """Keep one vector for each folded word: that of its folded spelling, or else the first."""
    with progress.stage(f"Reading {path.name}"):
        words, vectors = read_vectors(path)
    row_of: dict[str, int] = {}
    for row, word in enumerate(words):
        folded = fold(word)
        # Phrases such as "ice_cream" are most of some tables, and no token equals one.
        if "_" not in word and (folded not in row_of or folded == word != words[row_of[folded]]):
            row_of[folded] = row
    return WordTable.of(list(row_of), vectors[list(row_of.values())])


def _cached(name: str, make: Callable[[], WordTable]) -> WordTable:
    import tempfile

    import platformdirs

    folder = platformdirs.user_cache_path("simcluster") / "vectors" / name
    if folder.is_dir():
        try:
            return load_arrays(WordTable, folder / "table")
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"The converted word vectors are damaged. Delete {folder} and retry.") from error
    table = make()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            save_arrays(table, Path(draft) / "table")
            Path(draft).rename(folder)
    except OSError as error:
        log.info("The converted word vectors could not be kept in %s: %s", folder, error.strerror)
    return table


class _DownloadProgress(io.StringIO):
    """Turns the bar that gensim prints to stdout, where our data goes, into progress records."""

    def __init__(self, label: str) -> None:
        super().__init__()
        self._percents = progress.track(range(100), label, 100)
        self._done = -1

    def write(self, text: str) -> int:
        if shown := re.search(r"(\d+)\.\d%", text):
            while self._done < min(int(shown[1]), 100):
                self._done = next(self._percents, 100)
        return len(text)


@contextmanager
def _giving_up_when_stalled() -> Iterator[None]:
    """gensim opens its connections with no timeout, and offers no way to give one."""
    import socket

    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_STALL_SECONDS)
    try:
        yield
    finally:
        socket.setdefaulttimeout(before)


def _download(name: str) -> Path:
    from gensim import downloader

    try:
        with _giving_up_when_stalled():
            models = downloader.info()["models"]
            if name in models:
                # An interrupted download leaves this folder, and gensim then fails on it each time.
                shutil.rmtree(Path(downloader.BASE_DIR, f"{name}_tmp"), ignore_errors=True)
                with redirect_stdout(_DownloadProgress(f"Downloading {name}")):
                    # Without `return_path`, gensim would import code that came with the download.
                    return Path(downloader.load(name, return_path=True))
    except Exception as error:  # gensim raises a bare Exception for a wrong checksum
        raise InputError(f"Could not download {name} ({error}). {_USE_A_FILE}") from error
    names = ", ".join(sorted(filter(_NAME.fullmatch, models)))
    raise InputError(f"{name!r} is neither a file nor a gensim-data model. The models are: {names}.")
