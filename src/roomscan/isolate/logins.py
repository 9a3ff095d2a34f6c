"""Carries a refreshed token between an agent's login file and its copy in the room.

The file itself cannot be mounted: Codex saves it by renaming, which a mount point refuses.
"""

import contextlib
import os
import stat
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from roomscan.keys.copies.own_login import LoginSync
from roomscan.model import UnreadableError
from roomscan.system import writing
from roomscan.system.files import read_whole

_SECONDS = 0.2
_LARGEST = 1 << 20


class Login(NamedTuple):
    file: str  # outside
    place: str  # inside
    sync: LoginSync

    def __repr__(self) -> str:
        return f"Login({self.file!r})"


class Carrier:
    """`folder` is a descriptor of the copy's folder, whose content is the command's to forge."""

    def __init__(self, login: Login, folder: int) -> None:
        self._file, self._sync, self._folder = login.file, login.sync, folder
        self._name = os.path.basename(login.place)
        self._in_step: tuple[bytes, bytes] | None = None  # inside and outside, at the last carry
        self._is_behind = False  # the room has a change that a later try may still save
        self._was_refused = False

    @property
    def unsaved(self) -> str | None:
        """The file, if a change that was made in the room did not reach it."""
        return self._file if self._is_behind or self._was_refused else None

    def carry(self) -> None:
        try:
            inside = self._read_inside()
        except OSError as error:
            # A logout deletes the copy, which leaves nothing to save.
            if not isinstance(error, FileNotFoundError):
                self._is_behind = True
            return
        self._is_behind = inside != self._sync.agreed
        # On any failure `_is_behind` stays as it is, and so the end of the run reports it.
        with contextlib.suppress(OSError, UnreadableError, RecursionError):
            self._exchange(inside, read_whole(self._file) or b"")

    def _exchange(self, inside: bytes, outside: bytes) -> None:
        if (inside, outside) == self._in_step:
            return
        result = self._sync.reconcile(inside, outside)
        if result is None:
            return
        if result.outside != outside:
            writing.replace(Path(self._file), result.outside)
        self._is_behind = False
        self._was_refused |= not result.is_all_saved
        self._sync.agreed = inside
        if result.inside != inside:
            self._write_inside(result.inside)
            self._sync.agreed = result.inside
        self._in_step = result.inside, result.outside

    def _open(self, name: str, flags: int) -> int:
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=self._folder)

    def _read_inside(self) -> bytes:
        with open(self._name, "rb", opener=self._open) as file:
            return file.read(_LARGEST) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else b""

    def _write_inside(self, content: bytes) -> None:
        draft = f".{os.urandom(8).hex()}"
        with open(draft, "xb", opener=self._open) as file:
            file.write(content)
        os.replace(draft, self._name, src_dir_fd=self._folder, dst_dir_fd=self._folder)


@contextlib.contextmanager
def kept_in_step(carriers: Sequence[Carrier]) -> Iterator[None]:
    """Carries each login while the block runs, and once more when it ends."""
    has_ended = threading.Event()

    def watch() -> None:
        is_last = False
        while carriers and not is_last:
            is_last = has_ended.wait(_SECONDS)
            for carrier in carriers:
                carrier.carry()

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()
