"""Builds the isolated room, has it audited, and stands in for the command that runs there."""

import contextlib
import os
import pwd
import resource
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Collection, Iterator

from roomscan.audit.inputs import Progress
from roomscan.isolate import bubblewrap, logins, seccomp
from roomscan.isolate.channel import Channel, Job
from roomscan.isolate.layout import Layout, LayoutBuilder
from roomscan.isolate.request import RoomRequest
from roomscan.model import InputError, Report

# With -I and -S, neither the working folder nor any variable decides which code this is.
_INSIDE = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from roomscan.isolate.inside import main; main(int(sys.argv[1]))"
)
_NOT_PASSED_ON = {signal.SIGCHLD, signal.SIGKILL, signal.SIGSTOP}
_STREAMS = (0, 1, 2)


class RoomLostError(Exception):
    """The audit inside ended without a verdict."""


class Room:
    """An audited room, in which nothing has started yet."""

    def __init__(
        self, layout: Layout, report: Report, channel: Channel, process: "subprocess.Popen[bytes]"
    ) -> None:
        self.report, self.summary = report, layout.summary
        self._layout, self._channel, self._process = layout, channel, process
        self.overlooked = layout.overlooked(report)
        self._carriers: list[logins.Carrier] = []

    def run(self) -> int:
        """The command's exit code, or minus the signal that ended it. Raises OSError."""
        passed_on = signal.valid_signals() - _NOT_PASSED_ON
        signal.pthread_sigmask(signal.SIG_BLOCK, passed_on)
        self._channel.send_number(0)
        threading.Thread(target=self._pass_on, args=(passed_on,), daemon=True).start()
        try:
            for login in self._layout.logins:
                self._carriers.append(logins.Carrier(login, self._channel.receive_descriptor()))
            with logins.kept_in_step(self._carriers):
                while (status := self._channel.receive_number()) >= 0 and os.WIFSTOPPED(status):
                    take_signal(os.WSTOPSIG(status))
        except EOFError:
            status = signal.SIGKILL
        self._process.wait()
        if status < 0:
            raise OSError(-status, os.strerror(-status))
        return os.waitstatus_to_exitcode(status)

    def remarks(self) -> Iterator[str]:
        """What a person should know once the command has ended."""
        for each in self._layout.watched:
            if each.has_changed:
                yield f"The command created {each.shown}, which decides what later runs may do."
        for carrier in self._carriers:
            if carrier.unsaved:
                yield f"A refreshed login could not be saved to {carrier.unsaved}."

    def _pass_on(self, signals: set[int | signal.Signals]) -> None:
        with contextlib.suppress(OSError):
            while True:
                self._channel.send_number(signal.sigwait(signals))


def take_signal(number: int) -> None:
    """Stop or die as the command did."""
    # This process has read every key, so it must leave no core file.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if number not in _NOT_PASSED_ON:
        signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    signal.pthread_sigmask(signal.SIG_BLOCK, [number])


@contextlib.contextmanager
def built(request: RoomRequest, progress: Progress | None = None) -> Iterator[Room]:
    if os.uname().machine not in seccomp.MACHINES:
        raise InputError(f"--isolate works on {' and '.join(seccomp.MACHINES)} only")
    with _audited(request, (), progress) as room:
        if not room.overlooked:
            yield room
            return
    with _audited(request, room.overlooked, progress) as room:
        yield room


@contextlib.contextmanager
def _audited(
    request: RoomRequest, overlooked: Collection[str], progress: Progress | None
) -> Iterator[Room]:
    near, far = socket.socketpair()
    with near, far, open(os.memfd_create("errors"), "r+b") as errors:
        try:
            layout = LayoutBuilder(request, _own_homes()).layout(overlooked, progress)
            error_stream = os.dup(2)
            process = _start(layout, far.fileno(), error_stream, errors.fileno())
        except OSError as error:
            raise InputError(f"the isolated room could not be built: {error.strerror}") from None
        far.close()
        os.close(error_stream)
        channel = Channel(near)
        closed = tuple(number for number in _STREAMS if not os.get_inheritable(number))
        blocked = frozenset(signal.pthread_sigmask(signal.SIG_BLOCK, ()))
        folders = tuple(os.path.dirname(login.place) for login in layout.logins)
        job = Job(
            layout.request, layout.audited, layout.review, folders, error_stream, closed, blocked
        )
        try:
            channel.send(job)
            answer = channel.receive()
        except (EOFError, ConnectionError):
            process.wait()
            errors.seek(0)
            raise bubblewrap.refusal(errors.read()) or RoomLostError() from None
        try:
            if isinstance(answer, InputError):
                raise answer
            yield Room(layout, answer, channel, process)
        finally:
            process.kill()
            process.wait()


def _start(layout: Layout, channel: int, stream: int, errors: int) -> "subprocess.Popen[bytes]":
    mounts, folder = layout.mounts, os.getcwd()
    # The command can read this environment in /proc.
    env = {
        name: bubblewrap.trusted(os.environ[name], mounts)
        for name in ("PATH", "LD_LIBRARY_PATH")
        if name in os.environ
    }
    python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", _INSIDE]
    return bubblewrap.start(
        mounts,
        folder if mounts.shows(folder) else layout.request.tree,
        [*python, str(channel), *layout.import_path],
        {name: value for name, value in env.items() if value},
        (channel, stream),
        errors,
    )


def _own_homes() -> list[str]:
    homes = [os.environ.get("HOME", "")]
    with contextlib.suppress(KeyError):
        homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    return list(filter(os.path.isabs, homes))
