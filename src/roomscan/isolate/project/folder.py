"""A project's folder in the user's state folder. No room can see it."""

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from roomscan.model import InputError
from roomscan.system import writing
from roomscan.system.ancestry import with_folders
from roomscan.system.cache_folder import NAME
from roomscan.system.files import is_under
from roomscan.system.git import enclosing_repository
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine


def top_of(machine: Machine) -> str:
    """The project that the tree belongs to: its checkout, unless that is one of all home."""
    top = enclosing_repository(machine.tree)
    if top is None or (machine.home and is_under(machine.home, top)):
        return machine.tree
    return top


def state_folder(home: str | None, env: Mapping[str, str]) -> str | None:
    """roomscan's folder in the state folder of this home and environment, if they have one."""
    if home is None:
        return None
    variables = {"HOME": os.path.abspath(home)}
    chosen, other_home = env.get("XDG_STATE_HOME", ""), env.get("HOME", "")
    # With --home, an inherited variable may still point into the user's own home.
    is_in_other_home = os.path.isabs(other_home) and is_under(chosen, other_home)
    if is_under(chosen, variables["HOME"]) or (os.path.isabs(chosen) and not is_in_other_home):
        variables["XDG_STATE_HOME"] = chosen
    import platformdirs

    with _as_environment(variables):
        return platformdirs.user_state_dir(NAME, appauthor=False)


@contextlib.contextmanager
def _as_environment(variables: Mapping[str, str]) -> Iterator[None]:
    """platformdirs takes no environment but the process's own."""
    before = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def project_folder(state: str | None, machine: Machine) -> Path | None:
    """None where nothing can be recorded, or where the project itself could write the record."""
    top = top_of(machine)
    if state is None or is_under(real_path(state), top):
        return None
    return Path(state, "projects", short_hash(top))


def state_of(project: Path) -> Path:
    """The state folder in which a project's folder lies."""
    return project.parent.parent


def can_record(project: Path) -> bool:
    """Whether the folder can be this user's own. Root must leave nothing in another's home."""
    nearest = next(filter(os.path.exists, with_folders(str(project))))
    is_writable = os.path.isdir(nearest) and os.access(nearest, os.W_OK)
    if sys.platform == "win32":
        return is_writable  # no owner is reported there
    return is_writable and os.stat(nearest).st_uid == os.geteuid()


def short_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def make(folder: Path) -> None:
    """Makes the folder and those above it, for this user alone."""
    for each in reversed((folder, *folder.parents)):
        if not each.exists():
            each.mkdir(0o700, exist_ok=True)


def save(file: Path, record: object) -> None:
    make(file.parent)
    writing.replace(file, json.dumps(record, indent=1).encode())


def load(file: Path) -> dict[str, Any]:
    """An empty record if there is no such file. Raises InputError for a damaged one."""
    try:
        return dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError):
        raise InputError(f"{file}: this record cannot be read; delete it to go on") from None
