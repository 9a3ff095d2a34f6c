"""The room's first process: audits it, and on the word from outside starts the command.

It sends its network namespace before it loads the engine, so that pasta starts meanwhile.
"""

import contextlib
import gc
import os
import signal
import socket
import threading
from typing import NoReturn

from roomscan.isolate.channel import Channel, FilesRead, InsideRequest
from roomscan.isolate.exec import exec_command
from roomscan.isolate.network import servers
from roomscan.model import InputError
from roomscan.rulebook import cache


def main(descriptor: int) -> None:
    gc.disable()
    cache.allow()
    os.set_inheritable(descriptor, False)
    channel = Channel(socket.socket(fileno=descriptor))
    with contextlib.suppress(EOFError, ConnectionError):
        # This also tells roomscan outside that every mount has been made.
        _send_opened(channel, "/proc/self/ns/net")
        job: InsideRequest = channel.receive()
        _audit_in_child(job, channel)
        for folder in job.early_folders:
            _send_opened(channel, folder)
        channel.receive_number()  # the word to start
        for folder in job.login_folders:
            _send_opened(channel, folder)
        _run(job, channel)
    os._exit(0)


def _audit_in_child(job: InsideRequest, channel: Channel) -> None:
    """Sends the verdict. Raises EOFError if there is none.

    The audit is told the values of hidden keys. This process stays in the room with the command,
    which could read its memory, so only a child that has ended by then receives them.
    """
    from roomscan.audit.caching import BorrowedStorage

    child = os.fork()
    if child != 0:
        if os.waitpid(child, 0)[1] != 0:
            raise EOFError
        return
    code = 1
    try:
        withheld = channel.receive()
        storage = BorrowedStorage(channel.ask) if job.borrows_cache else None
        progress = (lambda files: channel.send(FilesRead(files))) if job.tells_progress else None
        try:
            report = job.request.audit(job.audited, job.review, withheld, storage, progress)
            channel.send(report)
        except InputError as error:
            channel.send(error)
        code = 0
    finally:
        os._exit(code)


def _send_opened(channel: Channel, path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    channel.send_descriptor(descriptor)
    os.close(descriptor)


def _run(job: InsideRequest, channel: Channel) -> None:
    """Sends each wait status of the command, or minus the error that kept it from starting."""
    while signal.sigtimedwait(signal.valid_signals(), 0):
        pass  # these signals came during the audit
    near, far = socket.socketpair()
    with far:
        channel.send_descriptor(far.fileno())
    child = os.fork()
    if child == 0:
        _start(job, channel)
    gc.enable()  # this process now lasts as long as the command
    threading.Thread(target=_pass_on_signals, args=(channel, child), daemon=True).start()
    threading.Thread(target=servers.answer, args=(Channel(near),), daemon=True).start()
    while True:
        # As the room's first process, this one also inherits every orphan.
        process, status = os.waitpid(-1, os.WUNTRACED)
        if process == child:
            channel.send_number(status)
            if not os.WIFSTOPPED(status):
                return


def _start(job: InsideRequest, channel: Channel) -> NoReturn:
    try:
        os.dup2(job.error_stream, 2)
        for descriptor in (job.error_stream, *job.closed_streams):
            os.close(descriptor)
        signal.pthread_sigmask(signal.SIG_SETMASK, job.blocked_signals)
        exec_command(job.request.command, job.request.env)
    except OSError as error:
        channel.send_number(-(error.errno or 1))
    finally:
        os._exit(126)


def _pass_on_signals(channel: Channel, child: int) -> None:
    with contextlib.suppress(EOFError, ProcessLookupError):
        while number := channel.receive_number():
            # A signal to the whole process group, as from the terminal, has come here too.
            was_to_group = signal.sigtimedwait([number], 0) is not None
            if not (was_to_group and os.getpgid(child) == os.getpgid(0)):
                os.kill(child, number)
