import json
import os
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simcluster import Index, Item, StoreError
from simcluster.store import files


def flip_last_byte(path):
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        last = file.read(1)[0]
        file.seek(-1, os.SEEK_END)
        file.write(bytes([last ^ 0x7F]))


def use(path):
    index = Index.open(path)
    _ = index._store.catalogue.lexicon
    return list(index.query("grape juice")), list(index.query("grape juice", method="glove")), index.get("p3")


def test_a_missing_folder_and_a_foreign_one_are_told_apart(tmp_path):
    with pytest.raises(StoreError, match="does not exist"):
        Index.open(tmp_path / "nothing")
    with pytest.raises(StoreError, match="is not an index"):
        Index.open(tmp_path)


def test_a_newer_format_is_neither_read_nor_overwritten(folder):
    (folder / "manifest.json").write_text('{"kind": "simcluster index", "format": 3}')
    with pytest.raises(StoreError, match=r"format 3.*Upgrade"):
        Index.open(folder)
    with pytest.raises(StoreError, match="format 3"):
        Index.build(["Tea"]).save(folder, replace=True)


@pytest.mark.parametrize("harm", [flip_last_byte, lambda path: path.write_bytes(b""), lambda path: None])
def test_harm_to_any_array_is_a_plain_error(folder, tmp_path, harm):
    harmed = [path for path in folder.glob("arrays-*/*") if path.name != "lease"]
    assert len(harmed) > 10
    for path in harmed:
        sound = path.rename(tmp_path / "sound")
        shutil.copy2(sound, tmp_path / "copy")
        harm(tmp_path / "copy")
        if (tmp_path / "copy").read_bytes() != sound.read_bytes():  # or else it goes missing
            (tmp_path / "copy").rename(path)
        with pytest.raises(StoreError, match="damaged"):
            use(folder)
        sound.replace(path)


def test_a_large_file_is_summed_when_touched_and_by_info(folder, monkeypatch):
    monkeypatch.setattr(files, "_ALWAYS_SUMMED_BYTES", 0)
    [path] = folder.glob("arrays-*/titles.data.npy")
    sealed = path.stat()
    flip_last_byte(path)
    with pytest.raises(StoreError, match="has been changed"):
        Index.open(folder)
    os.utime(path, ns=(sealed.st_atime_ns, sealed.st_mtime_ns))
    index = Index.open(folder)
    with pytest.raises(StoreError, match="has been changed"):
        index.info()


@pytest.mark.parametrize("name", ["manifest.json", "journal.sqlite"])
@pytest.mark.parametrize("content", [None, b"", b"[" * 5000])
def test_a_damaged_index_is_rebuilt_only_with_replace(folder, name, content):
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_bytes(content)
    for attempt in Index.open, Index.build(["Tea"]).save:
        with pytest.raises(StoreError, match=r"damaged.*replace"):
            attempt(folder)
    Index.build(["Tea"]).save(folder, replace=True)
    assert len(Index.open(folder)) == 1


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["xxh3", "files", "about"]), inner)
    ),
    max_leaves=4,
)
reusing_the_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)


@reusing_the_folder
@given(version=values.filter(lambda value: repr(value) not in ("1", "2")), contents=values)
def test_any_other_json_is_refused(folder, version, contents):
    manifest = {"kind": "simcluster index", "format": version}
    for path, value in (folder / "manifest.json", manifest), (*folder.glob("*/contents.json"), contents):
        sound = path.read_bytes()
        path.write_text(json.dumps(value))
        with pytest.raises(StoreError):
            Index.open(folder)
        path.write_bytes(sound)


@reusing_the_folder
@given(data=st.data(), name=st.sampled_from(["manifest.json", "*/contents.json", "journal.sqlite"]))
def test_a_changed_byte_is_refused_or_does_no_harm(folder, data, name):
    Index.open(folder).add(Item("n1", "Frozen Peas"))
    [path] = folder.glob(name)
    sound = path.read_bytes()
    at = data.draw(st.sampled_from([at for at, byte in enumerate(sound) if byte]))
    path.write_bytes(sound[:at] + data.draw(st.binary(min_size=1, max_size=1)) + sound[at + 1 :])
    try:
        index = Index.open(folder)
        found = index.get("n1"), index.get("p3").title
    except StoreError:
        return
    finally:
        path.write_bytes(sound)
    assert found == (Item("n1", "Frozen Peas", {"id": "n1", "title": "Frozen Peas"}), "Grape Juice")
