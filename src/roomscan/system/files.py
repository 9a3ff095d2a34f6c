"""Opening files that may be anything."""

import codecs
import os
import stat
import sys

from roomscan.model import Cause, UnreadableError, because
from roomscan.system.streams import Readable

# Without O_NONBLOCK, opening a FIFO waits for a writer.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
WHOLE_FILE_LIMIT = 32 * 1024 * 1024
# Files there have no true size, may never end, and describe this process and not the agent's.
_KERNEL_FOLDERS = ("/proc/", "/sys/")


def is_kernel_path(path: str) -> bool:
    return path.startswith(_KERNEL_FOLDERS)


def irregular(mode: int) -> Cause:
    if stat.S_ISFIFO(mode):
        return because("fifo")
    return because("folder") if stat.S_ISDIR(mode) else because("device")


def verbatim(path: str) -> str:
    """The path in the form that Windows takes as it is.

    In the usual form it finds no file whose path is longer than 259 characters or ends in a dot,
    and takes a file called `nul` or `con` for a device.
    """
    if sys.platform != "win32" or not os.path.splitdrive(path)[0] or not os.path.isabs(path):
        return path
    path = os.path.normpath(path)
    if path.startswith(("\\\\?\\", "\\\\.\\")):
        return path
    return rf"\\?\UNC{path[1:]}" if path.startswith("\\\\") else rf"\\?\{path}"


def is_link(entry: os.DirEntry[str]) -> bool:
    """Whether it is a symbolic link, or a junction, which Python takes for a plain folder."""
    if sys.platform == "win32" and entry.is_dir(follow_symlinks=False):
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return entry.is_symlink()


def inode_of(file: str) -> tuple[int, int] | None:
    """The device and inode, or None if the file is gone. They go with a file that is renamed."""
    try:
        status = os.lstat(file)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def open_regular(path: str) -> tuple[int, int]:
    """A descriptor and the file's size."""
    if is_kernel_path(path):
        raise UnreadableError("kernel-file")
    path = verbatim(path)
    # Even opening a FIFO would let its writer go on, and lose what it writes.
    status = os.stat(path)
    if stat.S_ISREG(status.st_mode):
        descriptor = os.open(path, _FLAGS)
        status = os.fstat(descriptor)
        if stat.S_ISREG(status.st_mode):
            return descriptor, status.st_size
        os.close(descriptor)
    raise UnreadableError(irregular(status.st_mode).code)


def read_small(path: str, limit: int) -> bytes:
    """A small regular file's content. Empty for anything else."""
    try:
        descriptor, size = open_regular(path)
        with open(descriptor, "rb") as file:
            return file.read(limit) if size < limit else b""
    except (OSError, ValueError, UnreadableError):
        return b""


def read_listed(path: str, limit: int) -> tuple[bytes, os.stat_result] | None:
    """A small file that was listed as regular, and its status from before it was read.

    This takes the fewest system calls. On None, use `open_regular`.
    """
    if path.startswith(_KERNEL_FOLDERS):
        return None
    try:
        descriptor = os.open(verbatim(path), _FLAGS)
        try:
            status = os.fstat(descriptor)
            if status.st_size >= limit:
                return None
            data = os.read(descriptor, status.st_size + 1)
            return (data, status) if len(data) == status.st_size else None
        finally:
            os.close(descriptor)
    except OSError:
        return None


def read_limited(stream: Readable, size: int) -> bytes:
    """All of a settings file, never only its beginning."""
    if size > WHOLE_FILE_LIMIT:
        raise UnreadableError("too-large", WHOLE_FILE_LIMIT >> 20)
    return stream.read(WHOLE_FILE_LIMIT)


def read_whole(path: str) -> bytes | None:
    """A settings file's content, or None if there is no such file."""
    try:
        descriptor, size = open_regular(path)
        with open(descriptor, "rb") as file:
            return read_limited(file, size)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        cause = cause_of(error)
        raise UnreadableError(cause.code, *cause.details) from None


def cause_of(error: Exception) -> Cause:
    """Why reading failed. An exception's own text may quote a secret, so it is never used."""
    if isinstance(error, UnreadableError):
        return error.cause
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return because("vanished")
    if isinstance(error, OSError) and error.errno:
        return because("system-error", os.strerror(error.errno).lower())
    return because("unexpected", type(error).__name__)


def is_under(path: str, folder: str) -> bool:
    """On Windows, a bare separator is the folder that holds every drive."""
    if folder == os.sep and os.path.splitdrive(path)[0]:
        return True
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative(path: str, start: str = os.curdir) -> str:
    """The path from `start`; or the path as it is, if it lies on another drive."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return path


def text_of(data: bytes, if_not_utf_8: str = "replace") -> str:
    """The text of another program's file, with no byte order mark and with LF line ends."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        text = data.decode("utf-8-sig", if_not_utf_8)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes) -> str:
    """The text of a file that a person wrote for roomscan or for an agent."""
    text = data.decode("utf-8-sig", errors="surrogateescape")
    if "\0" in text:
        raise UnreadableError("not-utf-8")
    return text
