"""Reading GloVe and word2vec files: text or binary, gzipped or not."""

import gzip
import re
import zlib
from collections.abc import Iterable
from itertools import chain, takewhile
from pathlib import Path

import numpy as np

from simcluster.arrays import Array
from simcluster.errors import InputError

_HEADER = re.compile(rb"(\d+) (\d+)\s*")
_NUMBER = re.compile(rb"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_FORMATS = "Give a GloVe or word2vec file: text or binary, gzipped or not."


def read_vectors(path: Path) -> tuple[list[str], Array]:
    """A file's words as they are written, and their float32 vectors."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            first = file.readline().removeprefix(_BYTE_ORDER_MARK)
            header = _HEADER.fullmatch(first)
            if not header:
                words, vectors = _read_text(path, enumerate(chain([first], file), 1), _count_numbers(first))
            elif ".bin" in path.suffixes or _CONTROL.search(file.peek(1024)):
                words, vectors = _read_binary(path)
            else:
                words, vectors = _read_text(path, enumerate(file, 2), int(header[2]))
                if len(words) != int(header[1]):
                    raise InputError(f"{path} has {len(words):,} words, but line 1 says {int(header[1]):,}.")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read the word vectors in {path}: {error}") from error
    if not np.isfinite(vectors).all():
        word = words[np.isfinite(vectors).all(axis=1).argmin()]
        raise InputError(f"In {path}, the vector of {word!r} holds a value that is not a finite number.")
    return words, vectors


def _count_numbers(line: bytes) -> int:
    """How many numbers end a line. The first field is a word, even if it is "100"."""
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.rstrip().split(b" ")[1:]))))


def _read_text(path: Path, lines: Iterable[tuple[int, bytes]], dimensions: int) -> tuple[list[str], Array]:
    """Some published files have words that hold spaces, which gensim's text reader refuses."""
    if not dimensions:
        raise InputError(f"Line 1 of {path} is not a word followed by numbers. {_FORMATS}")
    words, values = [], bytearray()
    for number, line in lines:
        if line.isspace():
            continue
        word, *fields = line.rstrip().rsplit(b" ", dimensions)
        try:
            vector = np.array(fields, np.float32)
        except ValueError:
            vector = np.zeros(0, np.float32)
        if len(vector) != dimensions or _count_numbers(word):
            raise InputError(
                f"Line {number} of {path} is not a word followed by {dimensions} numbers. "
                "The file may be cut short or damaged: get it again."
            )
        words.append(word.decode(errors="replace"))
        values += vector.data
    if not words:
        raise InputError(f"{path} holds no word vectors. {_FORMATS}")
    return words, np.frombuffer(values, np.float32).reshape(-1, dimensions)


def _read_binary(path: Path) -> tuple[list[str], Array]:
    from gensim.models import KeyedVectors

    try:
        keyed = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=True, unicode_errors="replace")
    except (ValueError, MemoryError) as error:
        raise InputError(f"{path} is not a word2vec binary file: {error}. {_FORMATS}") from error
    # Each repeated word leaves an empty entry at the end.
    words = [word for word in keyed.index_to_key if word is not None]
    return words, keyed.vectors[: len(words)]
