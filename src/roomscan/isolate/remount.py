"""Starts and ends the process that keeps the room's file mounts in place."""

import contextlib
import itertools
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence

from roomscan.checks import wording
from roomscan.isolate import remounter
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.system.ancestry import with_folders
from roomscan.system.machine import Machine

NAMESPACE = "/proc/self/ns/mnt"  # as the room's first process opens it
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from roomscan.isolate.remounter import main; main(int(sys.argv[1]))"
)


class FileMounts:
    """The mounts that hide a file, or make a path read-only, in a folder from outside."""

    def __init__(self, machine: Machine, mounts: Mounts) -> None:
        self._machine = machine
        self._process: subprocess.Popen[bytes] | None = None
        self._job = [
            (path, mount.kind, _top_of(path, mounts))
            for path, mount in mounts.in_order()
            if _can_be_lost(path, mount, mounts)
        ]
        if self._job:
            mounts.put(remounter.COPIES, Mount("private"))

    def __bool__(self) -> bool:
        return bool(self._job)

    def keep(self, namespace: int, import_path: Sequence[str]) -> None:
        """Returns once the files are watched. Call it before the command starts."""
        python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", _START]
        self._process = process = subprocess.Popen(
            [*python, str(namespace), *import_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[namespace],
            env={},
            cwd=os.sep,
            start_new_session=True,  # out of reach of the terminal's signals
        )
        assert process.stdin and process.stdout
        with contextlib.suppress(BrokenPipeError):
            process.stdin.write(json.dumps(self._job).encode() + b"\n")
            process.stdin.flush()
        process.stdout.readline()

    def remarks(self) -> Iterator[str]:
        """Ends the process, and names what it could not keep."""
        if self._process is None:
            return
        output, _ = self._process.communicate()
        if self._process.returncode != 0:
            yield (
                "The room's hidden and read-only files could not be watched. If you replaced one "
                "from outside during the run, the room could read and write it."
            )
        elif lost := json.loads(output):
            files = wording.listing(map(self._machine.show, lost))
            yield f"Replaced from outside during the run, and open to the room from then: {files}."


def _can_be_lost(path: str, mount: Mount, mounts: Mounts) -> bool:
    folder = mounts.kind_at(os.path.dirname(path))
    if mount.kind == "read":
        return folder == "write"
    is_stand_in = mount.kind in ("fixed", "sink") and os.path.isfile(mounts.source_of(path))
    return is_stand_in and folder in ("read", "write")


def _top_of(path: str, mounts: Mounts) -> str:
    """The highest folder above a path that is the same inside and outside, with all between."""
    folders = with_folders(os.path.dirname(path))
    *_, top = itertools.takewhile(lambda each: mounts.kind_at(each) in ("read", "write"), folders)
    return top
