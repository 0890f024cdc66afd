import logging
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from simcluster import Index
from simcluster.errors import StoreError
from simcluster.matching.candidates import distributed


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as running:
        yield running


@pytest.fixture(scope="module")
def index(examples):
    return Index.build(examples / "groceries.csv")


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(distributed, "BLOCK", 8)


def on_the_cluster(wrapper):
    """A `progress.track` that passes the cluster's tasks, and nothing else, through `wrapper`."""
    return lambda steps, label, total: wrapper(steps, label, total) if "cluster" in label else steps


def finished_blocks(workdir):
    return [part for part in workdir.glob("*/*-*") if not part.name.startswith(".")]


@pytest.mark.parametrize("offers", [False, True])
def test_dedupe_gives_the_local_result_and_leaves_no_files(cluster, index, tmp_path, offers):
    spread = index.dedupe(offers=offers, scheduler=cluster.scheduler_address, workdir=tmp_path / "work")
    pd.testing.assert_frame_equal(spread.to_frame(), index.dedupe(offers=offers).to_frame(), check_exact=True)
    assert not list(tmp_path.iterdir())


def test_columns_and_learning_give_the_local_result(cluster, tmp_path, barcode):
    names = ["".join(letters) for letters in product("bdgk", "aiu", ["lmor", "rtes"], ["a", "ix", "on"])]
    rows = [
        (f"{name} {name[::-1]} {word}", barcode(2 * line + (word == "zenta")) * (line % 2), f"{5 + line}.99")
        for line, name in enumerate(names)
        for word in ("", "vorlo", "zenta")
    ]
    index = Index.build(pd.DataFrame(rows, columns=["title", "ean", "price"]))
    options = {"offers": True, "decisions": [("1", "2", True), ("7", "9", False)]}
    spread = index.dedupe(**options, scheduler=cluster.scheduler_address, workdir=tmp_path / "work")
    assert any(note.startswith("Learnt from 2 verdicts and") for note in spread.notes)
    pd.testing.assert_frame_equal(spread.to_frame(), index.dedupe(**options).to_frame(), check_exact=True)


def test_match_gives_the_local_result(cluster, index, examples, tmp_path):
    spread = index.match(
        examples / "offers.csv", scheduler=cluster.scheduler_address, workdir=tmp_path / "work"
    )
    pd.testing.assert_frame_equal(
        spread.to_frame(), index.match(examples / "offers.csv").to_frame(), check_exact=True
    )


def test_a_worker_may_be_killed_midway(cluster, index, tmp_path, monkeypatch):
    monkeypatch.setattr(distributed, "BLOCK", 2)
    with Client(cluster) as client, ThreadPoolExecutor(1) as pool:
        victim = next(iter(client.run(os.getpid).values()))
        run = pool.submit(index.dedupe, offers=True, scheduler=cluster.scheduler_address, workdir=tmp_path)
        while not finished_blocks(tmp_path) and not run.done():
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        assert not run.done()
        pd.testing.assert_frame_equal(
            run.result(120).to_frame(), index.dedupe(offers=True).to_frame(), check_exact=True
        )


def test_finished_blocks_survive_an_interrupted_run(cluster, index, tmp_path, monkeypatch, caplog):
    def interrupted(tasks, label, total):
        yield next(iter(tasks))
        raise KeyboardInterrupt

    options = {"scheduler": cluster.scheduler_address, "workdir": tmp_path}
    with monkeypatch.context() as patch:
        patch.setattr(distributed.progress, "track", on_the_cluster(interrupted))
        with pytest.raises(KeyboardInterrupt):
            index.dedupe(**options)
    assert finished_blocks(tmp_path)
    with caplog.at_level(logging.INFO, "simcluster"):
        resumed = index.dedupe(**options)
    assert "Resuming" in caplog.text
    pd.testing.assert_frame_equal(resumed.to_frame(), index.dedupe().to_frame(), check_exact=True)


def test_two_runs_may_share_a_workdir(cluster, index, tmp_path, monkeypatch):
    options, track = {"scheduler": cluster.scheduler_address, "workdir": tmp_path}, distributed.progress.track

    def another_run_in_between(tasks, label, total):
        yield from tasks
        monkeypatch.setattr(distributed.progress, "track", track)
        index.dedupe(**options)

    expected = index.dedupe().to_frame()
    monkeypatch.setattr(distributed.progress, "track", on_the_cluster(another_run_in_between))
    pd.testing.assert_frame_equal(index.dedupe(**options).to_frame(), expected)


def test_a_task_that_fails_once_is_tried_again(cluster, index, tmp_path, monkeypatch):
    failed = tmp_path / "failed"

    def flaky(block, folder):
        from simcluster.matching.candidates.distributed import _run_block

        if not failed.exists():
            failed.touch()
            raise OSError("stale file handle")
        _run_block(block, folder)

    monkeypatch.setattr(distributed, "_run_block", flaky)
    spread = index.dedupe(scheduler=cluster.scheduler_address, workdir=tmp_path / "work")
    assert failed.exists()
    pd.testing.assert_frame_equal(spread.to_frame(), index.dedupe().to_frame())


def test_a_lost_scheduler_is_a_plain_error(index, tmp_path, monkeypatch):
    def lose_it(tasks, label, total):
        idle.close()
        yield from tasks

    monkeypatch.setattr(distributed, "_CONNECT_SECONDS", 2)
    monkeypatch.setattr(distributed.progress, "track", on_the_cluster(lose_it))
    idle = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with idle, pytest.raises(StoreError, match=r"scheduler at .* was lost\. Finished blocks are kept"):
        index.dedupe(scheduler=idle.scheduler_address, workdir=tmp_path)


def test_a_workdir_that_cannot_be_made_is_named(cluster, index, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="workdir"):
        index.dedupe(scheduler=cluster.scheduler_address, workdir=tmp_path / "file" / "work")
