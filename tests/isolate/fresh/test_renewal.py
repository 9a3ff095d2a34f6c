"""When a tool is asked, and what becomes of its answer. There is no room, and the clock is ours."""

import json
import os
import signal
import threading

import psutil
import pytest
from laptop import wait_for

from roomscan.isolate.fresh import asking
from roomscan.isolate.fresh.provision import Answer, Command, Supply, whole_file
from roomscan.isolate.fresh.renewal import Renewal, Timing
from roomscan.isolate.fresh.shelf import Shelf

NEVER = threading.Event()


def shell(script):
    return Command(("/bin/sh", "-c", script), {"PATH": os.defpath})


class Bench:
    """A renewal whose tool prints the file `answer`."""

    def __init__(self, folder, descriptor):
        self.folder, self.now, self.said = folder, 0, []
        self.key = folder / "key"
        supply = Supply(
            "test key",
            shell(f"cd {folder}; echo >> asked; . ./answer"),
            lambda output: Answer(whole_file(output), **json.loads(output)),
            str(self.key),
            "run `login`",
        )
        shelf = Shelf({str(folder): descriptor}, {})
        self._renewal = Renewal(
            supply, shelf, self.said.append, Timing(timeout=2), lambda: self.now
        )

    def tool(self, script):
        (self.folder / "answer").write_text(script)

    def answers(self, **fields):
        self.tool(f"echo '{json.dumps(fields)}'")

    def at(self, now):
        """How often the tool has been asked, once that time has come."""
        self.now = now
        self._renewal.step(NEVER)
        return len((self.folder / "asked").read_text())


@pytest.fixture
def bench(tmp_path):
    descriptor = os.open(tmp_path, os.O_RDONLY)
    yield Bench(tmp_path, descriptor)
    os.close(descriptor)


def test_a_key_is_asked_for_again_halfway_to_its_end(bench):
    bench.answers(expires=3600)
    assert [bench.at(now) for now in (0, 1799, 1800, 2699, 2700)] == [1, 1, 2, 2, 3]


def test_a_key_with_no_expiry_is_asked_for_again_and_outlasts_a_failure(bench):
    bench.answers()
    assert [bench.at(now) for now in (0, 599)] == [1, 1]
    bench.tool("exit 1")
    assert [bench.at(now) for now in (600, 1199)] == [2, 2]
    assert bench.key.exists() and bench.said == []


def test_a_lapse_is_told_once_when_the_key_ends_and_again_after_a_recovery(bench):
    bench.answers(expires=100)
    bench.at(0)
    bench.tool("exit 3")
    bench.at(50)
    assert bench.key.exists() and bench.said == []
    bench.at(100)
    bench.at(200)
    assert not bench.key.exists()
    assert bench.said == [
        "The test key cannot be fetched: sh failed with status 3. Outside the room, run `login`; "
        "the room then gets the key."
    ]
    bench.answers(expires=400)
    bench.at(300)
    assert bench.key.exists()
    bench.at(400)
    assert "has expired" in bench.said[1]


def test_after_a_timeout_only_a_waiting_reader_brings_an_early_try(bench):
    bench.tool("sleep 600")
    assert [bench.at(now) for now in (0, 600)] == [1, 1]
    assert "no answer in 2 seconds" in bench.said[0]
    bench.tool("exit 1")
    wanted = bench.folder / "key.wanted"
    wanted.touch()
    assert bench.at(601) == 2 and not wanted.exists()
    wanted.touch()
    assert bench.at(601.5) == 2


def test_another_accounts_answer_is_not_handed_in(bench):
    bench.answers(expires=100, account="bot")
    bench.at(0)
    bench.answers(expires=900, account="admin")
    bench.at(50)
    assert "bot" in bench.key.read_text()
    bench.at(100)
    assert not bench.key.exists() and "another account" in bench.said[0]


@pytest.mark.parametrize("script, why", [("echo hunter2", "gave no key"), ("yes hunter2", "more")])
def test_output_that_is_no_key_is_not_quoted(bench, script, why):
    bench.tool(script)
    bench.at(0)
    assert why in bench.said[0]
    assert "hunter2" not in bench.said[0] + (bench.folder / "key.why").read_text()


def test_a_timeout_ends_what_the_tool_started(tmp_path):
    with pytest.raises(asking.ToolTimeoutError):
        asking.ask(shell(f"sleep 600 & echo $! > {tmp_path}/pid; wait"), 2, NEVER)
    child = int((tmp_path / "pid").read_text())

    def has_ended():
        try:
            return psutil.Process(child).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(has_ended)


def test_a_daemon_that_keeps_the_pipe_does_not_hold_up_the_answer():
    child = int(asking.ask(shell("sleep 600 & echo $!"), 30, NEVER))
    os.kill(child, signal.SIGKILL)  # raises if it had been ended


def test_a_tool_inherits_no_blocked_signal():
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        command = Command(("/bin/grep", "SigBlk", "/proc/self/status"), {})
        assert int(asking.ask(command, 30, NEVER).split()[1], 16) == 0
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
