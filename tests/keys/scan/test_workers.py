"""Work that is shared out gives the result of one process, or none."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from roomscan.keys.detect.probe import MARGIN
from roomscan.keys.scan import stretches
from roomscan.room.source import Source

from rooms import places

# Two workers whatever the machine has, and a record of what is forked.
PROGRAM = """
import os, sys, threading, roomscan.cli
from roomscan.keys.scan import batches, workers
workers.available = lambda: {workers}
os.register_at_fork(before=lambda: os.write(2, b"fork "))
parent = os.getpid()
{before}
roomscan.cli.main()
"""
DYING = """
finish = batches.BatchReader.finish
batches.BatchReader.finish = lambda self: finish(self) if os.getpid() == parent else os._exit(1)
# The parent must leave the worker a job.
results = workers.SharedJobs.results
def late(self, tick):
    if self._helpers:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
    return results(self, tick)
workers.SharedJobs.results = late
"""
A_THREAD = "threading.Thread(target=threading.Event().wait, daemon=True).start()"


@pytest.fixture
def busy(room):
    for number in range(1200):
        text = f"password: {room.mint.password()}\n" if number % 100 == 0 else "text\n"
        room.write(f"{number % 7}/{number}.yaml", text)
    room.write("big.log", f"{'.' * 99}\n".join(["", *[""] * 50_000, room.mint.github()]))
    return room


def check(room, workers, before=""):
    program = PROGRAM.format(workers=workers, before=before)
    command = [sys.executable, "-c", program, "check", "--no-home", "--no-env", "--format", "json"]
    return subprocess.run(command, cwd=room.tree, env={}, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_processes_threads_and_neither_give_the_same_bytes(busy):
    alone, forked, threaded = check(busy, 1), check(busy, 3), check(busy, 3, A_THREAD)
    assert len(json.loads(alone.stdout)["keys"]) == 13
    assert alone.stdout == forked.stdout == threaded.stdout
    assert ["fork" in each.stderr for each in (alone, forked, threaded)] == [False, True, False]


def test_a_small_room_forks_nothing(room):
    room.write("a.txt", "text")
    assert check(room, 3).stderr == ""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_dead_worker_is_exit_3(busy):
    result = check(busy, 2, DYING)
    assert (result.returncode, result.stdout, "WorkerError" in result.stderr) == (3, "", True)


def test_audits_may_run_side_by_side_in_threads(busy):
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: busy.audit(now=0, threads=2), range(3))
    assert len(first.keys) == 13 and others == [first, first]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("distance", [-MARGIN - 20, -20, 0, 20, MARGIN - 20])
def test_a_key_between_two_stretches_is_found_once_on_its_line(room, distance, line_end):
    size = 4 << 20
    edge = stretches.spans(Source("tree", "a.log"), size)[1][0]
    padding = ("." * 99 + line_end) * (size // 100)
    before = padding[: edge + distance - 1].rstrip("\r") + " "
    room.write("big.log", (before + room.mint.github() + " " + padding)[:size])
    report = room.audit()
    assert places(report) == [("github", [f"big.log:{before.count(line_end) + 1}"])]
    assert (report.coverage.files, report.coverage.size) == (1, size)
