"""Carries out a plan for as long as the command runs. Only this module starts anything."""

import contextlib
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Mapping

from roomscan.isolate.fresh import agent_filter
from roomscan.isolate.fresh.plan import FreshPlan
from roomscan.isolate.fresh.provision import AgentAccess
from roomscan.isolate.fresh.renewal import Renewal, Timing
from roomscan.isolate.fresh.shelf import Shelf


@contextlib.contextmanager
def kept_fresh(
    plan: FreshPlan,
    folders: Mapping[str, int],
    settings: Mapping[str, str],
    tell: Callable[[str], None],
    timing: Timing = Timing(),  # noqa: B008 (a tuple)
) -> Iterator[None]:
    """Enters once every tool has been asked, and renews until the block ends.

    Call it only after a pass. `folders` and `settings` are as `Shelf` takes them, and `tell` gets
    each message for the user.
    """
    shelf, stop = Shelf(folders, settings), threading.Event()
    renewals = [Renewal(supply, shelf, tell, timing) for supply in plan.supplies]
    with contextlib.ExitStack() as stack:
        if renewals:
            shelf.put_reader(plan.folder)
        for renewal in renewals:
            stack.callback(_started(renewal.run, stop).join)
            stack.callback(stop.set)
        if plan.agent:
            stack.enter_context(_filtering(plan.agent, folders[plan.folder]))
            for remark in agent_filter.remarks(plan.agent):
                tell(remark)
        for renewal in renewals:
            renewal.wait_for_first_try()
        yield


@contextlib.contextmanager
def _filtering(access: AgentAccess, folder: int) -> Iterator[None]:
    path = access.socket_inside
    # A room with mounts of its own has its folder under no path that leads there from here.
    if os.path.isdir(by_descriptor := f"/proc/self/fd/{folder}"):
        path = os.path.join(by_descriptor, os.path.basename(path))
    with socket.create_server(path, family=socket.AF_UNIX) as server:
        _started(agent_filter.serve, server, access)
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                server.shutdown(socket.SHUT_RDWR)


def _started(task: Callable[..., None], *arguments: object) -> threading.Thread:
    """A thread with every signal blocked, so that it takes none that is meant for the command."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        thread = threading.Thread(target=task, args=arguments, daemon=True)
        thread.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return thread
