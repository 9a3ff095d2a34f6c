"""Builds the isolated room, has it audited, and stands in for the command that runs there."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import BinaryIO

from roomscan.audit.caching import StorageCall
from roomscan.audit.inputs import Progress
from roomscan.checks import wording
from roomscan.isolate import bubblewrap, logins, memory, programs, seccomp, summary
from roomscan.isolate.channel import Channel, FilesRead, InsideRequest
from roomscan.isolate.folders import own_homes
from roomscan.isolate.fresh.keeper import kept_fresh
from roomscan.isolate.layout import LayoutBuilder
from roomscan.isolate.mounts import Mounts
from roomscan.isolate.network import pasta, servers
from roomscan.isolate.request import RoomRequest
from roomscan.isolate.rounds import MOST_ROUNDS, Overlooked
from roomscan.isolate.signals import NOT_PASSED_ON, take_signal
from roomscan.isolate.workday import Workday
from roomscan.model import InputError, Report
from roomscan.system.cache_folder import Storage

# With -I and -S, neither the working folder nor any variable decides which code this is.
_INSIDE = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from roomscan.isolate.inside import main; main(int(sys.argv[1]))"
)
_STREAMS = (0, 1, 2)


class RoomLostError(Exception):
    """The audit inside ended without a verdict."""


class AuditedRoom:
    """An audited room, in which nothing has started yet."""

    def __init__(
        self,
        workday: Workday,
        report: Report,
        channel: Channel,
        process: "subprocess.Popen[bytes]",
        uplink: pasta.Uplink | None,
    ) -> None:
        """`uplink` is None for a room that shares the host's network."""
        self.workday, layout = workday, workday.layout
        self.isolation = summary.with_waived_keys(layout.isolation, report)
        self.report = report._replace(isolation=self.isolation)
        self.recording, self.cautions, self.end = workday.recording, workday.cautions, workday.end
        self._uplink = uplink
        self._publisher: servers.Publisher | None = None
        self._layout, self._channel, self._process = layout, channel, process
        self.overlooked = layout.round.next(report, layout.mounts)
        self._carriers: list[logins.Carrier] = []

    def run(self, tell: Callable[[str], None]) -> int:
        """The command's exit code, or minus the signal that ended it. Raises OSError.

        Call it only on a pass. `tell` gets each message about a fresh key.
        """
        fresh = self._layout.fresh
        try:
            folders = {folder: self._channel.receive_descriptor() for folder in fresh.folders}
            of_workday = {each: self._channel.receive_descriptor() for each in self.workday.folders}
        except EOFError:
            raise RoomLostError from None
        with kept_fresh(fresh, folders, self._layout.renewed, tell):
            return self._run_command(of_workday)

    def _run_command(self, of_workday: Mapping[str, int]) -> int:
        passed_on = signal.valid_signals() - NOT_PASSED_ON
        signal.pthread_sigmask(signal.SIG_BLOCK, passed_on)
        self.workday.start(of_workday)
        self._channel.send_number(0)
        threading.Thread(target=self._pass_on, args=(passed_on,), daemon=True).start()
        try:
            for login in self._layout.logins:
                self._carriers.append(logins.Carrier(login, self._channel.receive_descriptor()))
            self._keep_up_network(socket.socket(fileno=self._channel.receive_descriptor()))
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
        yield from self.recording.created(self._layout.watched)
        yield from self.workday.remarks()
        for carrier in self._carriers:
            if carrier.unsaved:
                yield f"A login that changed in the room could not be saved to {carrier.unsaved}."
        if self._uplink and self._uplink.is_lost:
            yield "The room lost its network during the run, since pasta ended."
        if self._publisher and self._publisher.unpublished:
            ports = wording.listing(map(str, sorted(self._publisher.unpublished)))
            yield (
                f"A server in the room could not be reached from outside at port {ports}: "
                f"it was taken, or the room had {servers.MOST_PORTS} others."
            )

    def _keep_up_network(self, to_servers: socket.socket) -> None:
        """Call it with the signals blocked: its threads must not take one of the command's."""
        if self._uplink is None:
            to_servers.close()
            return
        self._publisher = servers.Publisher(Channel(to_servers), self._layout.network.port_numbers)
        for task in (self._publisher.run, self._uplink.close_new_addresses):
            threading.Thread(target=task, daemon=True).start()

    def _pass_on(self, signals: set[int | signal.Signals]) -> None:
        with contextlib.suppress(OSError):
            while True:
                self._channel.send_number(signal.sigwait(signals))


@contextlib.contextmanager
def built(request: RoomRequest, progress: Progress | None = None) -> Iterator[AuditedRoom]:
    """The audited room. It is built anew while its audit finds keys that can be hidden."""
    if os.uname().machine not in seccomp.MACHINES:
        raise InputError(f"--isolate works on {' and '.join(seccomp.MACHINES)} only")
    overlooked = Overlooked()
    for number in range(1, MOST_ROUNDS + 1):
        with _audited(request, overlooked, progress) as room:
            if room.overlooked is None or number == MOST_ROUNDS:
                yield room
                return
        overlooked = room.overlooked


@contextlib.contextmanager
def _audited(
    request: RoomRequest, overlooked: Overlooked, progress: Progress | None
) -> Iterator[AuditedRoom]:
    """One room, which ends when the context does."""
    with contextlib.ExitStack() as stack:
        try:
            layout = LayoutBuilder(request, own_homes()).layout(overlooked, progress)
            _require_exact_case(layout.mounts)
            room = _build(Workday(layout, stack), progress, stack)
        except OSError as error:
            raise InputError(f"the isolated room could not be built: {error.strerror}") from None
        yield room


def _require_exact_case(mounts: Mounts) -> None:
    if folder := mounts.folder_that_ignores_case():
        raise InputError(
            f"the file system of {folder} ignores letter case, so the isolated room cannot hide or "
            "protect a file there: another spelling of its name would still open it. Move that "
            "folder to a Linux file system, or keep it out of the room"
        )


def _build(workday: Workday, progress: Progress | None, stack: contextlib.ExitStack) -> AuditedRoom:
    """Starts the room and its network, and waits for the verdict. `stack` ends them."""
    layout = workday.layout
    network, uplink = layout.network, None
    with memory.folder() as in_memory:
        errors = stack.enter_context(in_memory.open_file())
        pasta_errors = stack.enter_context(in_memory.open_file())
        process, channel, job = _start(workday, in_memory, errors, stack)
        with _explaining_loss(process, errors):
            namespace = channel.receive_descriptor()
    with _explaining_loss(process, errors):
        channel.send(job._replace(tells_progress=progress is not None))
        channel.send(layout.round.withheld)
        # The network comes up while the audit inside runs.
        if network.is_own:
            uplink = stack.enter_context(pasta.uplink(layout.mounts, namespace))
            uplink.start(network.port_numbers, network.closed_ranges, pasta_errors)
        report = _await_verdict(channel, layout.cache, progress)
    return AuditedRoom(workday, report, channel, process, uplink)


def _await_verdict(channel: Channel, cache: Storage | None, progress: Progress | None) -> Report:
    """Serves the audit inside until it ends. Raises its InputError, if it has one."""
    while True:
        message = channel.receive()
        if cache and isinstance(message, StorageCall):
            channel.send(message.answer(cache))
        elif progress and isinstance(message, FilesRead):
            progress(message.so_far)
        elif isinstance(message, InputError):
            raise message
        else:
            report: Report = message
            return report


@contextlib.contextmanager
def _explaining_loss(process: "subprocess.Popen[bytes]", errors: BinaryIO) -> Iterator[None]:
    """Turns the end of the channel into bubblewrap's reason for it."""
    try:
        yield
    except (EOFError, ConnectionError):
        process.wait()
        errors.seek(0)
        raise bubblewrap.refusal(errors.read()) or RoomLostError() from None


def _start(
    workday: Workday, in_memory: memory.MemoryFolder, errors: BinaryIO, stack: contextlib.ExitStack
) -> "tuple[subprocess.Popen[bytes], Channel, InsideRequest]":
    """bubblewrap's process, the channel to the room's first process, and the job for that."""
    layout, mounts = workday.layout, workday.layout.mounts
    near, far = socket.socketpair()
    stack.enter_context(near)
    with far, open(os.dup(2), "wb") as error_stream:
        python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", _INSIDE]
        first = bubblewrap.FirstProcess(
            command=[*python, str(far.fileno()), *layout.import_path],
            folder=os.getcwd() if mounts.shows(os.getcwd()) else layout.request.tree,
            env=_search_paths(mounts),
            descriptors=(far.fileno(), error_stream.fileno()),
            error_stream=errors.fileno(),
        )
        process = bubblewrap.start(mounts, layout.network.is_own, first, in_memory)
        stack.callback(process.wait)
        stack.callback(process.kill)
        job = InsideRequest(
            layout.request,
            layout.audited,
            layout.review,
            login_folders=tuple(os.path.dirname(login.place) for login in layout.logins),
            early_folders=(*layout.fresh.folders, *workday.folders),
            error_stream=error_stream.fileno(),
            closed_streams=tuple(each for each in _STREAMS if not os.get_inheritable(each)),
            blocked_signals=frozenset(signal.pthread_sigmask(signal.SIG_BLOCK, ())),
            borrows_cache=layout.cache is not None,
        )
    return process, Channel(near), job


def _search_paths(mounts: Mounts) -> dict[str, str]:
    """The first process's whole environment, which the command can read in /proc."""
    paths = {
        name: programs.trusted_path(os.environ.get(name, ""), mounts)
        for name in ("PATH", "LD_LIBRARY_PATH")
    }
    return {name: value for name, value in paths.items() if value}
