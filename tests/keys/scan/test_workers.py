"""Work that is shared out gives the result of one process, or none."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from roomscan.keys.detect.probe import MARGIN
from roomscan.keys.scan import stretches
from roomscan.room.source import Source

from rooms import GIT_FOLDER, places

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
results = workers._ForkedJobs.results
def late(self, tick):
    if self._helpers:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
    return results(self, tick)
workers._ForkedJobs.results = late
"""
A_THREAD = "threading.Thread(target=threading.Event().wait, daemon=True).start()"
# With another thread, Linux does as the other systems do. Each new interpreter is recorded.
SPAWNING = f"""
{A_THREAD}
from roomscan.keys.scan import spawning
spawning.SECONDS_BEFORE_SPAWNING = 0
def record(event, details):
    if event == "subprocess.Popen" and details[0] == sys.executable:
        print("spawn", *details[1], file=sys.stderr)
sys.addaudithook(record)
"""
# Neither the caller nor its thread takes a job, so each one crosses a pipe.
ONLY_SPAWNED = f"""
{SPAWNING}
spawning.SpawningPool._work_until_relieved = spawning.SpawningPool._spawn
spawning.Future.cancel = lambda self: False
"""
DYING_SPAWNED = f"""
{ONLY_SPAWNED}
spawning._PROGRAM = spawning._PROGRAM.replace(
    "serve()",
    "import os, roomscan.keys.scan.batches as b; "
    "b.BatchReader.finish = lambda _: os._exit(1); serve()",
)
"""
NO_MAIN_GUARD = f"""
import sys, threading, roomscan
print("started", flush=True)
{ONLY_SPAWNED}
print(len(roomscan.audit(".", home=None, env=None, threads=2).keys))
"""


@pytest.fixture
def busy(room):
    for number in range(1200):
        text = f"password: {room.mint.password()}\n" if number % 100 == 0 else "text\n"
        room.write(f"{number % 7}/{number}.yaml", text)
    room.write("big.log", f"{'.' * 99}\n".join(["", *[""] * 50_000, room.mint.github()]))
    return room


def check(room, workers, before="", zones=("--no-home", "--no-env")):
    program = PROGRAM.format(workers=workers, before=before)
    command = [sys.executable, "-P", "-c", program, "check", *zones, "--format", "json"]
    env = {"PATH": GIT_FOLDER, **room.env}
    result = subprocess.run(
        command, cwd=room.tree, env=env, capture_output=True, text=True, timeout=120
    )
    room.assert_no_secret(result.stdout + result.stderr)
    return result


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


def test_spawned_workers_give_the_same_bytes_from_tree_history_home_and_cache(busy):
    """The granted value has no shape, so a worker finds its copy only if it was told of it."""
    busy.env["DEPLOY"] = granted = busy.mint.password()
    busy.policy('[[grant]]\nservice = "stripe"\nenv = "DEPLOY"\n')
    busy.write("3/copy.txt", f"log in with {granted} please")
    busy.write("gone.txt", busy.mint.github())
    busy.commit()
    (busy.tree / "gone.txt").unlink()
    busy.commit()
    for number in range(500):
        busy.write(f"~/notes/{number}.txt", busy.mint.github() if number == 250 else "text")
    busy.settle()
    home = ("--home", busy.home)

    alone = check(busy, 1, zones=(*home, "--no-cache"))
    for name in ("3/copy.txt", "gone.txt", "~/notes/250.txt"):
        assert name in alone.stdout
    first = check(busy, 3, ONLY_SPAWNED, home)
    assert "spawn" in first.stderr and len(busy.cache_content()) > 16 * 1500
    repeat = check(busy, 3, ONLY_SPAWNED, home)
    mixed = check(busy, 3, SPAWNING, (*home, "--no-cache"))
    assert alone.stdout == first.stdout == repeat.stdout == mixed.stdout
    assert str(busy.folder) not in first.stderr, "a command line holds nothing of the room"


def test_a_spawned_worker_imports_nothing_from_the_tree(busy):
    for module in ("marshal", "pickle", "hyperscan", "roomscan", "sitecustomize"):
        busy.write(f"{module}.py", "open('ran', 'w')")
    assert check(busy, 2, ONLY_SPAWNED).stdout == check(busy, 1).stdout
    assert not (busy.tree / "ran").exists()


def test_a_script_with_no_main_guard_runs_once(busy):
    script = busy.folder / "script.py"
    script.write_text(NO_MAIN_GUARD)
    command = [sys.executable, script]
    result = subprocess.run(
        command, cwd=busy.tree, env={}, capture_output=True, text=True, timeout=120
    )
    assert (result.stdout.split(), "spawn" in result.stderr) == (["started", "13"], True)


def test_a_dead_spawned_worker_is_exit_3(busy):
    result = check(busy, 2, DYING_SPAWNED)
    assert (result.returncode, result.stdout, "WorkerError" in result.stderr) == (3, "", True)


@pytest.mark.parametrize("interpreter", ["/bin/false", "/no/such/python", ""])
def test_workers_that_cannot_start_only_cost_time(busy, interpreter):
    result = check(busy, 3, f"{SPAWNING}\nsys.executable = {interpreter!r}")
    assert (result.returncode, result.stdout) == (1, check(busy, 1).stdout)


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
