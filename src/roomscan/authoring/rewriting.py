"""Changes a user's file so that nothing in it is lost, even to a second writer."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from roomscan.model import InputError, UnreadableError
from roomscan.system import writing
from roomscan.system.files import read_whole

_BOM = "\ufeff"
_LOCK_TIMEOUT = 30  # seconds


def read(file: Path) -> str:
    """The file's text; empty if there is no file. Bytes that are not UTF-8 survive a `write`."""
    try:
        return (read_whole(str(file)) or b"").decode(errors="surrogateescape")
    except UnreadableError as error:
        raise InputError(f"{file}: {error}") from None


def changed(text: str, change: Callable[[str], str]) -> str:
    """The text after `change`, which sees no byte order mark and no CRLF. Both are put back."""
    mark = _BOM if text.startswith(_BOM) else ""
    body = text.removeprefix(_BOM)
    is_all_crlf = "\r\n" in body and body.count("\r\n") == body.count("\n")
    newline = "\r\n" if is_all_crlf else "\n"
    return mark + change(body.replace(newline, "\n")).replace("\n", newline)


def with_final_newline(text: str) -> str:
    """The text, ready for a line to be appended."""
    if text and not text.endswith("\n"):
        return f"{text}\n"
    return text


def rewrite(file: Path, change: Callable[[str], str]) -> None:
    with locked(file):
        write(file, changed(read(file), change))


def write(file: Path, text: str) -> None:
    with _as_input_errors(file):
        writing.replace(file, text.encode(errors="surrogateescape"))


@contextlib.contextmanager
def locked(file: Path) -> Iterator[None]:
    real = file.resolve()
    # This kind of lock leaves no file behind.
    lock = filelock.SoftFileLock(real.with_name(f".{real.name}.lock"), timeout=_LOCK_TIMEOUT)
    with _as_input_errors(file):
        writing.check_writable(file)
        real.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def _as_input_errors(file: Path) -> Iterator[None]:
    try:
        yield
    except filelock.Timeout as error:
        raise InputError(
            f"{file}: is being written; if no other roomscan runs, delete {error.lock_file}"
        ) from None
    except OSError as error:
        raise InputError(f"{file}: cannot be written: {error.strerror}") from None
