"""Changes a user's file so that nothing in it is lost, even to a second writer."""

import contextlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from roomscan.model import InputError, UnreadableError
from roomscan.system import writing
from roomscan.system.files import read_whole
from roomscan.system.locks import folder_lock

_BOM = "\ufeff"
_LOCK_TIMEOUT = 30  # seconds
_DRAFTS = ".roomscan-draft"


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
    """Replaces the file. The caller holds its lock."""
    with _as_input_errors(file), _drafts_beside(file.resolve()) as drafts:
        writing.replace(file, text.encode(errors="surrogateescape"), drafts)


@contextlib.contextmanager
def _drafts_beside(file: Path) -> Iterator[Path]:
    """A folder that git ignores, so that a writer that is killed leaves nothing to commit."""
    drafts = file.with_name(_DRAFTS)
    shutil.rmtree(drafts, ignore_errors=True)  # what such a writer left
    drafts.mkdir()
    try:
        (drafts / ".gitignore").write_bytes(b"*\n")
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


@contextlib.contextmanager
def locked(*files: Path) -> Iterator[None]:
    """Keeps every other roomscan from writing in the folders of these files."""
    by_folder = {file.resolve().parent: file for file in files}
    for file in files:
        with _as_input_errors(file):
            writing.check_writable(file)
    with contextlib.ExitStack() as locks:
        # All writers lock in one order, so none waits for another that waits for it.
        for folder, file in sorted(by_folder.items()):
            with _as_input_errors(file):
                folder.mkdir(parents=True, exist_ok=True)
                locks.enter_context(folder_lock(folder, _LOCK_TIMEOUT))
        yield


@contextlib.contextmanager
def _as_input_errors(file: Path) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise InputError(
            f"{file}: a running program has held its folder's lock for {_LOCK_TIMEOUT} seconds; "
            "try again once it has ended"
        ) from None
    except OSError as error:
        raise InputError(f"{file}: cannot be written: {error.strerror}") from None
