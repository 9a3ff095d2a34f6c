"""Tells one build of roomscan, with its rules and libraries, from another."""

import functools
import hashlib
import importlib.util
import os
import sys
import time
from collections.abc import Iterator

from roomscan import rulebook
from roomscan.system import stamps

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
FOLDERS = (_PACKAGE, rulebook.FOLDER)  # of roomscan's own code and rules
_LOADED_NS = time.time_ns()


@functools.cache
def identity() -> str | None:
    """A digest that changes with any of them. None if the files are newer than the running code."""
    try:
        files = sorted([*_files_in(_PACKAGE), *_files_in(rulebook.FOLDER)])
        statuses = [os.stat(file) for file in files]
        libraries = _libraries()
    except OSError:
        return None
    if any(status.st_ctime_ns > _LOADED_NS for status in statuses):
        return None
    facts = ascii((sys.version, libraries, [stamps.stamp_of(status) for status in statuses]))
    return hashlib.sha256(facts.encode()).hexdigest()


def _files_in(folder: str) -> Iterator[str]:
    with os.scandir(folder) as listing:
        for entry in listing:
            if entry.name.endswith((".py", ".yaml")):
                yield entry.path
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from _files_in(entry.path)


def _libraries() -> list[str]:
    """The name and version of everything that is installed beside hyperscan."""
    spec = importlib.util.find_spec("hyperscan")
    if spec is None or spec.origin is None:
        raise FileNotFoundError
    names = os.listdir(os.path.dirname(os.path.dirname(spec.origin)))
    return sorted(name for name in names if name.endswith(".dist-info"))
