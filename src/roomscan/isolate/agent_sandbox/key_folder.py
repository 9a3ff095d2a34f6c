"""The private folder of one run. It lies in roomscan's state folder, which no agent may read."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from filelock import FileLock

from roomscan.isolate.project import folder as project_folder
from roomscan.system.letter_case import real_path

_RUNS = "keys"
_LOCK = "lock"
_TEMPORARY = "temporary"  # a file that names the run's temporary folder


class KeyFolder:
    def __init__(self, path: str) -> None:
        self._path = path
        self.keys = os.path.join(path, "copies")  # the agent can read this, and not write it
        self.script = os.path.join(self.keys, "variables.sh")
        self.fresh = os.path.join(self.keys, "fresh")
        # Its path must be short, for sockets, and have no space, as the state folder of macOS has.
        self.temporary = real_path(tempfile.mkdtemp(prefix="roomscan-", dir="/tmp"))
        _create(os.path.join(path, _TEMPORARY), os.fsencode(self.temporary))

    def place_for(self, file: str) -> str:
        """Where a file's copy lies. Folders are mirrored, so that relative paths in it hold."""
        return self.keys + file

    def fill(self, contents: Mapping[str, bytes]) -> None:
        """Replaces all that is in `keys`. `contents` is by place."""
        shutil.rmtree(self.keys, ignore_errors=True)
        project_folder.make(Path(self.fresh))
        for place, content in contents.items():
            project_folder.make(Path(place).parent)
            _create(place, content)

    def remove(self) -> None:
        _remove(self._path)


@contextlib.contextmanager
def made(state: str) -> Iterator[KeyFolder]:
    """A new folder, which goes when the context ends. So does any that a killed run has left."""
    runs = Path(real_path(state), _RUNS)
    project_folder.make(runs)
    with contextlib.ExitStack() as stack:
        # While this is held, no other start takes the new folder for one that was left.
        with FileLock(runs / _LOCK, mode=0o600):
            _remove_abandoned(runs)
            path = tempfile.mkdtemp(prefix="", dir=runs)
            stack.enter_context(_lock_of(Path(path)))
            stack.callback(_remove, path)
        yield KeyFolder(path)


def _create(path: str, content: bytes) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(content)


def _lock_of(run: Path) -> FileLock:
    return FileLock(run / _LOCK, blocking=False, mode=0o600)


def _remove_abandoned(runs: Path) -> None:
    for run in filter(Path.is_dir, runs.iterdir()):
        # It is in use if its lock is taken, and is being removed if that cannot be opened.
        with contextlib.suppress(OSError), _lock_of(run):
            _remove(str(run))


def _remove(run: str) -> None:
    with contextlib.suppress(OSError):
        temporary = os.fsdecode(Path(run, _TEMPORARY).read_bytes())
        # After a restart, another user may have made something of that name.
        if os.lstat(temporary).st_uid == os.geteuid() and not os.path.islink(temporary):
            _make_removable(temporary)
            shutil.rmtree(temporary, ignore_errors=True)
    shutil.rmtree(run, ignore_errors=True)


def _make_removable(top: str) -> None:
    """A command may have made folders read-only, as Go does with its modules."""
    for folder, subfolders, _ in os.walk(top):
        for path in (os.path.join(folder, name) for name in subfolders):
            if not os.path.islink(path):
                with contextlib.suppress(OSError):
                    os.chmod(path, 0o700)
