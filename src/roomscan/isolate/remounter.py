"""A process outside the room that mounts a file anew as soon as it is replaced.

The kernel drops a mount when its file is replaced from another mount namespace, which is how git
and most editors save. This process joins the room's mount namespace, but not its processes, so the
room cannot signal it. It must import nothing after that. See inotify(7) and open_tree(2).
"""

import ctypes
import fcntl
import json
import os
import resource
import select
import stat
import struct
import sys
from collections.abc import Iterator
from typing import NamedTuple

COPIES = "/run/roomscan/copies"

# These calls have the same numbers on every machine. The last came with Linux 5.12.
_OPEN_TREE, _MOVE_MOUNT, _MOUNT_SETATTR = 428, 429, 442
_OPEN_TREE_CLONE, _AT_EMPTY_PATH, _BOTH_PATHS_EMPTY, _MOUNT_ATTR_RDONLY = 1, 0x1000, 0x44, 1
_NS_GET_USERNS = 0xB701
_IN_MOVED_TO, _IN_CREATE, _IN_Q_OVERFLOW = 0x80, 0x100, 0x4000
_EVENT = struct.Struct("iIII")
_LARGEST_COPY = 64 << 20
_LIBC = ctypes.CDLL(None, use_errno=True)


class GuardedFile(NamedTuple):
    path: str
    folder: int  # opened before the command starts, so that no later link can redirect it
    stand_in: int | None  # None: the room sees the file itself
    is_read_only: bool


def main(namespace: int) -> None:
    """Reads its job from the first line of its input, and ends with that input.

    Writes a line once it watches, and at the end a JSON list of the files it could not mount.
    """
    job = json.loads(sys.stdin.readline())
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    _join(namespace)
    copies = os.open(COPIES, os.O_PATH)
    events = _checked(_LIBC.inotify_init1(0))
    files = _watched(job, events)
    os.write(1, b"ready\n")
    lost = set()
    while events in select.select([sys.stdin, events], [], [])[0]:
        for file in _replaced(files, os.read(events, 1 << 16)):
            try:
                _mount(file, copies)
            except FileNotFoundError:
                pass  # it is gone again, and the next one is another event
            except OSError:
                lost.add(file.path)
    sys.stdout.write(json.dumps(sorted(lost)))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _join(namespace: int) -> None:
    owner = fcntl.ioctl(namespace, _NS_GET_USERNS)
    if not os.path.samestat(os.fstat(owner), os.stat("/proc/self/ns/user")):
        _checked(_LIBC.setns(owner, 0))
    _checked(_LIBC.setns(namespace, 0))


def _watched(job: dict[str, str], events: int) -> dict[tuple[int, bytes], GuardedFile]:
    """By its folder's watch and its name, each file of the job, which has the kind of its mount."""
    files, folders = {}, {}
    for path, kind in job.items():
        folder, name = os.path.split(os.fsencode(path))
        watch = _checked(_LIBC.inotify_add_watch(events, folder, _IN_MOVED_TO | _IN_CREATE))
        if folder not in folders:
            folders[folder] = os.open(folder, os.O_PATH)
        stand_in = None if kind == "read" else os.open(path, os.O_RDONLY)
        files[watch, name] = GuardedFile(path, folders[folder], stand_in, kind != "sink")
    return files


def _replaced(files: dict[tuple[int, bytes], GuardedFile], data: bytes) -> Iterator[GuardedFile]:
    position = 0
    while position < len(data):
        watch, mask, _, length = _EVENT.unpack_from(data, position)
        position += _EVENT.size + length
        if mask & _IN_Q_OVERFLOW:
            yield from files.values()
        elif file := files.get((watch, data[position - length : position].rstrip(b"\0"))):
            yield file


def _mount(file: GuardedFile, copies: int) -> None:
    target = os.open(os.path.basename(file.path), os.O_PATH | os.O_NOFOLLOW, dir_fd=file.folder)
    try:
        if not stat.S_ISREG(os.fstat(target).st_mode):
            raise OSError
        if file.stand_in is None:
            _bind(target, target, file.is_read_only)
            return
        # A stand-in has no name any more, and the kernel mounts no such file.
        name = os.urandom(8).hex()
        copy = os.open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=copies)
        try:
            os.sendfile(copy, file.stand_in, 0, _LARGEST_COPY)
            os.fchmod(copy, stat.S_IMODE(os.fstat(file.stand_in).st_mode))
            _bind(copy, target, file.is_read_only)
            os.dup2(copy, file.stand_in)  # the room may write this one from now on
        finally:
            os.close(copy)
            os.unlink(name, dir_fd=copies)
    finally:
        os.close(target)


def _bind(source: int, target: int, is_read_only: bool) -> None:
    mount = _checked(_LIBC.syscall(_OPEN_TREE, source, b"", _OPEN_TREE_CLONE | _AT_EMPTY_PATH))
    try:
        if is_read_only:
            attributes = struct.pack("4Q", _MOUNT_ATTR_RDONLY, 0, 0, 0)
            size = ctypes.c_size_t(len(attributes))
            _checked(_LIBC.syscall(_MOUNT_SETATTR, mount, b"", _AT_EMPTY_PATH, attributes, size))
        _checked(_LIBC.syscall(_MOVE_MOUNT, mount, b"", target, b"", _BOTH_PATHS_EMPTY))
    finally:
        os.close(mount)
