"""Runs a tool outside the room. What it prints goes to its caller, and nowhere else."""

import contextlib
import os
import select
import signal
import subprocess
import threading
import time

from roomscan.isolate.fresh.provision import Command

_LARGEST_OUTPUT = 1 << 20
_POLL_SECONDS = 0.05


class ToolError(Exception):
    """A tool gave no answer. Its text is a clause that holds nothing of the tool's output."""


class ToolTimeoutError(ToolError):
    """The tool may be waiting for a person."""


def ask(command: Command, seconds: float, stop: threading.Event) -> str:
    """The tool's standard output. It is ended after `seconds`, or once `stop` is set."""
    name = command.name
    try:
        process = subprocess.Popen(
            [*command.launcher, *command.words],
            env=command.env,
            cwd=os.sep,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            # With no terminal, it cannot prompt over the agent or take the user's typing.
            start_new_session=True,
            preexec_fn=_unblock_signals,
        )
    except (OSError, ValueError):
        raise ToolError(f"{name} could not be started") from None
    with process:
        try:
            _write(process, command.input)
            output = _read(process, name, seconds, stop)
        except ToolError:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    if process.returncode != 0:
        raise ToolError(f"{name} failed with status {process.returncode}")
    return output.decode(errors="replace")


def _unblock_signals() -> None:
    """The parent blocks every signal, to pass it on to the room. A tool must not inherit that."""
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def _write(process: "subprocess.Popen[bytes]", data: bytes) -> None:
    assert process.stdin
    with contextlib.suppress(BrokenPipeError), process.stdin:
        process.stdin.write(data)


def _read(
    process: "subprocess.Popen[bytes]", name: str, seconds: float, stop: threading.Event
) -> bytes:
    """Reads until the tool has ended, and not until the pipe does: a daemon may inherit that."""
    assert process.stdout
    deadline, output = time.monotonic() + seconds, b""
    pipe = select.poll()
    pipe.register(process.stdout, select.POLLIN)
    while time.monotonic() < deadline and not stop.is_set():
        has_ended = process.poll() is not None
        part = os.read(process.stdout.fileno(), _LARGEST_OUTPUT) if pipe.poll(0) else b""
        output += part
        if len(output) > _LARGEST_OUTPUT:
            raise ToolError(f"{name} printed more than a key")
        if has_ended and not part:
            return output
        if not part:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
    raise ToolTimeoutError(f"{name} gave no answer in {seconds:g} seconds")
