import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from simcluster import Index, Item
from simcluster.store import folder as folder_module

KILLS = int(os.environ.get("SIMCLUSTER_TEST_KILLS", "3"))


def start_writer(folder, steps):
    command = [sys.executable, Path(__file__).with_name("writer.py"), folder]
    writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with writer.stdin:
        json.dump(steps, writer.stdin)
    return writer


def random_steps(chance, state):
    """Steps, and the rows before the first and after each."""
    steps, states = [], [state]
    for action in chance.choices(["add", "remove", "compact", "rebuild"], [12, 6, 2, 1], k=200):
        state, rows = dict(states[-1]), None
        if action == "add":
            rows = {f"w{chance.randrange(60)}": f"Widget {chance.randrange(10**6)}" for _ in range(5)}
            state |= rows
        elif action == "remove":
            rows = chance.sample(list(state), min(2, len(state) - 1))
            state = {id: title for id, title in state.items() if id not in rows}
        elif action == "rebuild":
            rows = state = dict(list(state.items())[::-2])
        steps.append((action, rows))
        states.append(state)
    return steps, states


def test_a_killed_writer_loses_nothing_that_was_acknowledged(folder, contents):
    chance = random.Random(0)
    for _ in range(KILLS):
        steps, states = random_steps(chance, dict(contents(Index.open(folder))))
        with start_writer(folder, steps) as writer:
            lines = [writer.stdout.readline() for _ in range(chance.randint(1, 12))]
            time.sleep(chance.uniform(0, chance.choice([0.01, 0.3])))
            writer.kill()
            lines += writer.stdout.readlines()
        assert set(lines) <= {"done\n", "done"}
        index = Index.open(folder)
        # The step that was under way is there whole, or not at all.
        assert contents(index) in [list(state.items()) for state in states[len(lines) : len(lines) + 2]]
        assert index.info().items == len(contents(index))
    index.add(Item("last", "Fig Jam"))
    assert len(list(folder.glob("arrays-*"))) == 1


def test_a_full_disk_refuses_the_write_and_keeps_the_rest(folder):
    # Any kernels are compiled and cached before the disk fills.
    before = [("add", {"w": "Milk 1 l"}), ("compact", None), ("limit_files", 100_000)]
    steps = [("add", {"a": "Tea"}), ("add", {"b": "x" * 200_000}), ("compact", None), ("add", {"c": "Jam"})]
    with start_writer(folder, before + steps) as writer:
        answers = [line.split()[:2] for line in writer.stdout][len(before) :]
    assert answers == [["done"], ["Cannot", "write"], ["Cannot", "write"], ["done"]]
    index = Index.open(folder)
    assert [id in index for id in "abc"] == [True, False, True]
    assert index.info().pending_writes == len(list(folder.glob("arrays-*"))) + 1 == 2


def test_two_writers_lose_nothing_and_a_reader_sees_whole_writes(folder):
    def steps(name):
        return [("add", {f"{name}{step}-{row}": f"Part {step}" for row in range(5)}) for step in range(40)]

    reader, sizes = Index.open(folder), []
    with start_writer(folder, steps("a")) as first, start_writer(folder, steps("b")) as second:
        while first.poll() is None or second.poll() is None:
            sizes.append(len(reader))
            time.sleep(0.005)
        assert first.stdout.read() == second.stdout.read() == "done\n" * 40
    assert sizes == sorted(sizes)
    assert {(size - 12) % 5 for size in sizes} == {0}
    assert len(reader) == 412
    assert reader.info().pending_writes < 400


def test_a_write_during_a_compaction_is_kept(folder, monkeypatch, contents):
    def write_base_slowly(*arguments):
        write_base(*arguments)
        other.add([Item("a", "Green Tea"), Item("b", "Jam")])
        other.remove("p12")

    index, other, write_base = Index.open(folder), Index.open(folder), folder_module.write_base
    monkeypatch.setattr(folder_module, "write_base", write_base_slowly)
    index.add(Item("a", "Tea"))
    index.compact()
    assert contents(index)[-3:] == [("p11", "Goat Cheese"), ("a", "Green Tea"), ("b", "Jam")]
    assert index.info().pending_writes == 3


def test_a_reader_of_a_long_idle_index_sees_the_next_write(folder):
    os.utime(folder / "journal.sqlite", (0, 0))
    reader = Index.open(folder)
    assert reader._store.quick_snapshot()
    Index.open(folder).remove("p1")
    assert "p1" not in reader
