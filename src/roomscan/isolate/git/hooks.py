"""The hooks that git would run in a checkout, wherever its settings put them."""

import glob
import os
from collections.abc import Iterable

from roomscan.isolate import repository
from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.git import settings as git_settings
from roomscan.keys.stores.git.settings import Setting
from roomscan.model import UnreadableError
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine


def _settings(machine: Machine) -> list[Setting]:
    """The user's settings and the checkout's, with every file that they may include."""
    room, checkout = Surroundings(machine), repository.find(machine.tree)
    configs = checkout.configs() if checkout else ()
    includes = [Setting("include", "", "path", config) for config in configs]
    try:
        own = git_settings.with_includes(room, includes, machine.tree)
        return [*git_settings.shared_settings(room), *own]
    except UnreadableError:
        return []  # the audit reports it


def folders(machine: Machine) -> list[str]:
    checkout = repository.find(machine.tree)
    if checkout is None:
        return []
    named = (each.value for each in _settings(machine) if each.key == "core.hookspath")
    paths = [machine.resolve(path, checkout.top) for path in named if path]
    paths += [os.path.join(folder, "hooks") for folder in checkout.folders]
    # `core.hooksPath = .` must not make the whole tree read-only.
    return [path for path in paths if path and path != checkout.top and os.path.isdir(path)]


def in_folders(hook_folders: Iterable[str]) -> list[str]:
    """No hook's name has a dot, and git skips one that cannot be executed."""
    return [
        path
        for folder in hook_folders
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), "*")))
        if "." not in os.path.basename(path) and os.path.isfile(path) and os.access(path, os.X_OK)
    ]


def with_neighbours(hook: str) -> str:
    """What a hook's link leads to: the whole folder if that is one of hooks, which share code."""
    real = real_path(hook)
    folder = os.path.dirname(real)
    is_of_hooks = "hooks" in os.path.basename(folder).lower()
    return folder if is_of_hooks and not os.path.exists(f"{folder}/.git") else real


def ssh_commands(machine: Machine) -> list[str]:
    configured = [each.value for each in _settings(machine) if each.key == "core.sshcommand"]
    return [*configured, machine.env.get("GIT_SSH_COMMAND", "")]
