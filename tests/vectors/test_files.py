import gzip
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors

from simcluster.errors import InputError
from simcluster.vectors.files import read_vectors


def test_odd_words_are_read_as_written(cases):
    words, vectors = read_vectors(cases / "27_glove_odd.vec.txt")
    assert words == ["tea", ".\xa0.\xa0.", '"', "purée", "nan"]
    np.testing.assert_allclose(vectors, [[1, 0, 0], [0.1] * 3, [0.2] * 3, [0, 1, 0], [0, 0, 1]])


def test_a_header_is_not_a_word(cases):
    words, vectors = read_vectors(cases / "27_with_header.vec.txt")
    assert words == ["tea", "soap"]
    assert vectors.tolist() == [[1, 0, 0], [0, 1, 0]]


def test_a_truncated_file_names_the_line(cases):
    with pytest.raises(InputError, match=r"Line 2 of .*27_truncated"):
        read_vectors(cases / "27_truncated.vec.txt")


@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz", "v.bin", "v.bin.gz", "binary.gz"])
def test_reads_what_gensim_writes(tmp_path, name):
    keyed = KeyedVectors(20)
    keyed.add_vectors(["tea", "תה", "100"], np.random.default_rng(0).normal(size=(3, 20)))
    keyed.save_word2vec_format(str(tmp_path / name), binary="bin" in name)
    words, vectors = read_vectors(tmp_path / name)
    assert words == keyed.index_to_key
    np.testing.assert_array_equal(vectors, keyed.vectors)


def test_windows_text_with_numbers_and_spaces_in_words(tmp_path):
    (tmp_path / "v.txt").write_bytes(b"\xef\xbb\xbf100 1 2e-1 \r\n\xc2\x85 3 4\r\nat home 5 6\r\n\r\n")
    words, vectors = read_vectors(tmp_path / "v.txt")
    assert words == ["100", "\x85", "at home"]
    np.testing.assert_allclose(vectors, [[1, 0.2], [3, 4], [5, 6]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"", "Line 1"),
        ("v.csv", b"id,title\n1,tea\n", "Line 1"),
        ("v.kv", pickle.dumps({"tea": [1.0]}), "Line 1"),
        ("v.txt", b"tea 1 0\nsoap 0 1 1\n", "Line 2"),
        ("v.txt", b"tea 1 0\nsoap 0 x\n", "Line 2"),
        ("v.txt", b"tea 1 0\nsoap 0 nan\n", "'soap'"),
        ("v.txt", b"3 2\ntea 1 0\n", "line 1 says 3"),
        ("v.txt", b"0 2\n", "no word vectors"),
        ("v.gz", gzip.compress(b"tea 1 0\n" * 99, mtime=0)[:-12], "Cannot read"),
        ("v.bin", b"2 2\ntea " + bytes(8), "v.bin"),
    ],
    ids=range(10),
)
def test_a_bad_file_gets_a_plain_error(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / name)
