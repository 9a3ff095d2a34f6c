"""The terminal, signals, streams and exit status are as with plain `run`."""

import contextlib
import fcntl
import os
import select
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from isolation import snapshot

# Says which signals it gets, until it gets SIGUSR2.
LISTENER = """
import os, signal
wanted = [signal.SIGINT, signal.SIGTERM, signal.SIGWINCH, signal.SIGCONT, signal.SIGUSR2]
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
while (number := signal.sigwait(wanted)) != signal.SIGUSR2:
    print(number.name, flush=True)
print("end")
"""
TYPIST = """
import fcntl, os, termios
print("terminal", all(map(os.isatty, (0, 1, 2, os.open("/dev/tty", os.O_RDWR)))))
try:
    fcntl.ioctl(0, termios.TIOCSTI, b"x")
except OSError as error:
    print("refused", error.errno)
"""


@contextlib.contextmanager
def started(room, *command, **options):
    options = {"stdout": subprocess.PIPE, **options}
    options.setdefault("process_group" if "preexec_fn" not in options else "preexec_fn", 0)
    command = room.roomscan("run", "--isolate", "--", *command)
    with subprocess.Popen(
        command, cwd=room.tree, env=room.process_env(), bufsize=0, **options
    ) as run:
        try:
            yield run
        finally:
            run.kill()


@contextlib.contextmanager
def on_terminal(room, *command):
    ours, theirs = os.openpty()

    def take_terminal():
        os.setsid()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with (
        open(ours, "r+b", 0) as terminal,
        open(theirs, "r+b", 0),
        started(room, *command, preexec_fn=take_terminal, **streams) as run,
    ):
        yield run, terminal


def read_to(stream, word):
    seen = b""
    while word.encode() not in seen:
        part = select.select([stream], [], [], 60)[0] and stream.read(1)
        assert part, seen
        seen += part
    return seen.decode()


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["sh", "-c", "cat; echo err >&2; exit 7"], 7),
        (["sh", "-c", "exit 143"], 143),
        (["sh", "-c", "kill $$"], -signal.SIGTERM),
        (["grep", "^Sig[BI]", "/proc/self/status"], 0),
        (["ls", "/proc/self/fd"], 0),
        (["absent"], 127),
    ],
    ids=["streams", "143", "killed", "signal state", "descriptors", "absent"],
)
def test_streams_and_status(room, command, code):
    plain = room.start(room.roomscan("run", "--", *command), input="in")
    isolated = room.inside(*command, input="in", code=code)
    assert (plain.returncode, plain.stdout) == (code, isolated.stdout)
    assert plain.stderr.splitlines()[-1].split()[0] == isolated.stderr.splitlines()[-1].split()[0]


def test_each_signal_arrives_once_whether_sent_to_the_process_or_its_group(room):
    with started(room, sys.executable, "-c", LISTENER) as run:
        read_to(run.stdout, "ready\n")
        for send in (os.kill, os.killpg, os.kill):
            send(run.pid, signal.SIGTERM)
            assert read_to(run.stdout, "\n") == "SIGTERM\n"
            run.send_signal(signal.SIGWINCH)
            assert read_to(run.stdout, "\n") == "SIGWINCH\n"
        run.send_signal(signal.SIGUSR2)
        assert (run.stdout.read(), run.wait(60)) == (b"end\n", 0)


def test_it_stops_and_goes_on_with_the_command(room):
    with started(room, sys.executable, "-c", LISTENER) as run:
        read_to(run.stdout, "ready\n")
        for send in (os.kill, os.killpg):
            send(run.pid, signal.SIGTSTP)
            assert os.WSTOPSIG(os.waitpid(run.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
            send(run.pid, signal.SIGCONT)
            assert read_to(run.stdout, "\n") == "SIGCONT\n"


def test_ctrl_c_and_a_new_window_size_reach_the_command(room):
    with on_terminal(room, sys.executable, "-c", LISTENER) as (run, terminal):
        read_to(terminal, "ready")
        terminal.write(b"\x03")
        read_to(terminal, "SIGINT")
        termios.tcsetwinsize(terminal, (30, 90))
        assert "SIGINT" not in read_to(terminal, "SIGWINCH")
        run.send_signal(signal.SIGUSR2)
        assert "SIG" not in read_to(terminal, "end")
        assert run.wait(60) == 0


def test_the_command_has_the_terminal_and_cannot_type_into_it(room):
    with on_terminal(room, sys.executable, "-c", TYPIST) as (run, terminal):
        assert "terminal True" in read_to(terminal, "refused 1\r")
        assert run.wait(60) == 0


def descendants(process):
    for task in Path(f"/proc/{process}/task").iterdir():
        for child in (task / "children").read_text().split():
            yield from (int(child), *descendants(child))


def test_no_key_is_on_a_command_line_and_a_kill_leaves_nothing(room):
    room.aws_profiles("job", "admin")
    room.env["STRIPE_KEY"] = room.mint.stripe()
    room.grant("aws", profile="job")
    room.grant("stripe", env="STRIPE_KEY")
    room.env["TMPDIR"] = str(room.write("../tmp/other").parent)
    before = snapshot(room.folder)
    script = "cp ~/.aws/credentials $TMPDIR;"
    script += "stat -fc %T ~/.aws/credentials $TMPDIR; echo; exec sleep 600"
    with started(room, "sh", "-c", script) as run:
        read_to(run.stdout, "tmpfs\ntmpfs\n\n")
        inside = list(descendants(run.pid))
        assert len(inside) == 5  # bubblewrap, roomscan inside, the command, pasta, the remounter
        for process in inside:
            room.assert_no_secret(Path(f"/proc/{process}/cmdline").read_text())
        assert snapshot(room.folder) == before
        run.kill()
        # The pipe ends only when every process inside has.
        assert select.select([run.stdout], [], [], 60)[0] and run.stdout.read() == b""
    assert snapshot(room.folder) == before
