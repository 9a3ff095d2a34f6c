"""A process outside the room that mounts a file anew as soon as it is replaced.

The kernel drops a mount when its file, or a folder above it, is replaced from another mount
namespace, which is how git and most editors save. This process joins the room's mount namespace,
but not its processes, so the room cannot signal it. It must import nothing after that. See
inotify(7) and open_tree(2).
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
from collections import defaultdict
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
    """A file with a stand-in, or a file or folder that is read-only."""

    path: str
    top: int  # the folder above it that was let in, opened before the command starts
    names: tuple[bytes, ...]  # the way from there
    stand_in: int | None  # None: the room sees the file itself
    is_read_only: bool


_Entry = tuple[int, bytes]  # a folder's watch, and a name in that folder


class Guard:
    """Watches each guarded file, and each folder on the way to it."""

    def __init__(self, files: list[GuardedFile]) -> None:
        """A guarded folder must come before the files in it."""
        self.events = _checked(_LIBC.inotify_init1(0))
        self.lost: set[str] = set()
        self._copies = os.open(COPIES, os.O_PATH)
        self._folders: dict[int, int] = {}  # by watch, its open folder
        self._file_at: dict[_Entry, GuardedFile] = {}
        self._files_below: dict[_Entry, dict[GuardedFile, None]] = defaultdict(dict)
        for file in files:
            self._watch(file)

    def _watch(self, file: GuardedFile) -> int:
        """Returns the folder that now holds the file. No link on the way is followed."""
        watch = self._watch_folder(os.dup(file.top))
        for name in file.names[:-1]:
            self._files_below[watch, name][file] = None
            flags = os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW
            watch = self._watch_folder(os.open(name, flags, dir_fd=self._folders[watch]))
        self._file_at[watch, file.names[-1]] = file
        return self._folders[watch]

    def _watch_folder(self, folder: int) -> int:
        os.fchdir(folder)  # inotify takes only a path
        watch = _checked(_LIBC.inotify_add_watch(self.events, b".", _IN_MOVED_TO | _IN_CREATE))
        if watch in self._folders:
            os.close(self._folders[watch])
        self._folders[watch] = folder
        return watch

    def mount_replaced(self) -> None:
        """Takes the waiting events."""
        for entry in self._replaced(os.read(self.events, 1 << 16)):
            if file := self._file_at.get(entry):
                self._restore(file, self._folders[entry[0]])
            for file in list(self._files_below.get(entry, ())):
                self._restore(file, None)

    def _replaced(self, data: bytes) -> Iterator[_Entry]:
        position = 0
        while position < len(data):
            watch, mask, _, length = _EVENT.unpack_from(data, position)
            position += _EVENT.size + length
            if mask & _IN_Q_OVERFLOW:
                yield from [*self._files_below, *self._file_at]
            else:
                yield watch, data[position - length : position].rstrip(b"\0")

    def _restore(self, file: GuardedFile, folder: int | None) -> None:
        """`folder` is None if that has been replaced too."""
        try:
            _mount(file, self._watch(file) if folder is None else folder, self._copies)
        except FileNotFoundError:
            pass  # it is gone again or not there yet, and the next one is another event
        except OSError:
            self.lost.add(file.path)


def main(namespace: int) -> None:
    """Reads its job from the first line of its input, and ends with that input.

    Writes a line once it watches, and at the end a JSON list of the files it could not mount.
    """
    job = json.loads(sys.stdin.readline())
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    _join(namespace)
    guard = Guard(list(_opened(job)))
    os.write(1, b"ready\n")
    while guard.events in select.select([sys.stdin, guard.events], [], [])[0]:
        guard.mount_replaced()
    sys.stdout.write(json.dumps(sorted(guard.lost)))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _join(namespace: int) -> None:
    owner = fcntl.ioctl(namespace, _NS_GET_USERNS)
    if not os.path.samestat(os.fstat(owner), os.stat("/proc/self/ns/user")):
        _checked(_LIBC.setns(owner, 0))
    _checked(_LIBC.setns(namespace, 0))


def _opened(job: list[list[str]]) -> Iterator[GuardedFile]:
    """The job has each file's path, the kind of its mount, and the folder that it came in with."""
    tops = {top: os.open(top, os.O_PATH) for top in {top for _, _, top in job}}
    for path, kind, top in job:
        names = tuple(os.fsencode(os.path.relpath(path, top)).split(b"/"))
        stand_in = None if kind == "read" else os.open(path, os.O_RDONLY)
        yield GuardedFile(path, tops[top], names, stand_in, kind != "sink")


def _is_mounted(file: GuardedFile, target: int) -> bool:
    """A mount moves with a folder that is renamed, and so may come back with it."""
    if file.stand_in is None:
        return bool(os.fstatvfs(target).f_flag & os.ST_RDONLY)
    return os.path.samestat(os.fstat(target), os.fstat(file.stand_in))


def _mount(file: GuardedFile, folder: int, copies: int) -> None:
    target = os.open(file.names[-1], os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
    try:
        if stat.S_ISLNK(os.fstat(target).st_mode):
            raise OSError
        if _is_mounted(file, target):
            return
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
