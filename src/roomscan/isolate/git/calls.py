"""Lets one process answer another's system calls, through seccomp's user notification.

Git saves its config and its index by renaming a new file over them, and opens `.gitignore` with
O_NOFOLLOW. This keeps nothing from the room: the mounts do. See seccomp_unotify(2).
"""

import ctypes
import fcntl
import os
import struct
import tempfile
from typing import NamedTuple

from roomscan.isolate import seccomp

_SET_MODE_FILTER, _NEW_LISTENER = 1, 8
_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_CONTINUE = 1
_NOTIFICATION = struct.Struct("=QIIiIQ6Q")
_RESPONSE = struct.Struct("=QqiI")
_ADDITION = struct.Struct("=QIIII")
_LONGEST_PATH = 4096
_AT_FDCWD = -100
_PIDFD_OPEN = 434  # on x86-64 and on Arm
_SET_PTRACER, _ANY_PTRACER = 0x59616D61, ctypes.c_ulong(-1)


class Rename(NamedTuple):
    """One that waits for an answer. Its paths are resolved, or None if they cannot be read."""

    id: int
    process: int
    source: str | None
    target: str | None


class Open(NamedTuple):
    """One for reading, which waits for an answer."""

    id: int
    process: int
    path: str | None


def intercept(reads_too: bool) -> int:
    """From now on each rename of this process and its children waits for the returned listener.

    Raises OSError before Linux 5.0, and under another filter that has a listener.
    """
    program = seccomp.notifying(reads_too)
    steps = ctypes.create_string_buffer(program, len(program))
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(steps))
    libc = ctypes.CDLL(None, use_errno=True)
    # Where Yama is on, only an ancestor could otherwise read the paths in this process.
    libc.prctl(_SET_PTRACER, _ANY_PTRACER, 0, 0, 0)
    listener: int = libc.syscall(seccomp.native().seccomp, _SET_MODE_FILTER, _NEW_LISTENER, header)
    if listener < 0:
        raise OSError(ctypes.get_errno(), "seccomp")
    return listener


def receive(listener: int) -> Rename | Open:
    """Raises OSError if the caller was interrupted meanwhile."""
    data = bytearray(_NOTIFICATION.size)
    fcntl.ioctl(listener, _RECEIVE, data)
    call_id, process, _, number, _, _, *arguments = _NOTIFICATION.unpack(data)
    if number == seccomp.native().open:
        return Open(call_id, process, _path(process, _AT_FDCWD, arguments[0]))
    if number == seccomp.native().open_at:
        return Open(call_id, process, _path(process, arguments[0], arguments[1]))
    if number == seccomp.native().rename:
        arguments = [_AT_FDCWD, arguments[0], _AT_FDCWD, arguments[1]]
    source, target = (_path(process, *arguments[start : start + 2]) for start in (0, 2))
    return Rename(call_id, process, source, target)


def _path(process: int, folder: int, address: int) -> str | None:
    descriptor = ctypes.c_int(folder).value
    base = "cwd" if descriptor == _AT_FDCWD else f"fd/{descriptor}"
    try:
        with open(f"/proc/{process}/mem", "rb", buffering=0) as memory:
            name = os.pread(memory.fileno(), _LONGEST_PATH, address).partition(b"\0")[0]
        return os.path.realpath(os.path.join(f"/proc/{process}/{base}", os.fsdecode(name)))
    except (OSError, OverflowError):
        return None


def let_through(listener: int, call: Rename | Open) -> None:
    fcntl.ioctl(listener, _SEND, _RESPONSE.pack(call.id, 0, 0, _CONTINUE))


def answer(listener: int, call: Rename, error_number: int) -> None:
    """The rename is not made. With 0, its caller is told that it was."""
    fcntl.ioctl(listener, _SEND, _RESPONSE.pack(call.id, 0, -error_number, 0))


def answer_with(listener: int, call: Open, content: bytes) -> None:
    """The caller gets a file with this content. Before Linux 5.9, it gets the one it asked for."""
    try:
        with tempfile.TemporaryFile() as file:
            file.write(content)
            file.seek(0)
            addition = bytearray(_ADDITION.pack(call.id, 0, file.fileno(), 0, 0))
            descriptor = fcntl.ioctl(listener, _ADD_DESCRIPTOR, addition)
    except OSError:
        let_through(listener, call)
        return
    fcntl.ioctl(listener, _SEND, _RESPONSE.pack(call.id, descriptor, 0, 0))


def own_pidfd() -> int:
    """A descriptor that turns readable when this process ends. Raises OSError before Linux 5.3.

    A Python that was built against older kernel headers, as conda-forge's is, has no
    `os.pidfd_open`.
    """
    descriptor: int = ctypes.CDLL(None, use_errno=True).syscall(_PIDFD_OPEN, os.getpid(), 0)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), "pidfd_open")
    return descriptor
