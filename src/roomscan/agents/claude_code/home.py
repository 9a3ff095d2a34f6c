"""What Claude Code leaves open of home when it blocks reads there."""

import os
import re

from roomscan.agents.claude_code import RUNTIME
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.runtimes import project_name
from roomscan.model import InputError
from roomscan.system.letter_case import real_path

_SNAPSHOTS = RUNTIME.relative("snapshots")
_SESSION_VARIABLES = RUNTIME.relative("session_variables")
_OWN = RUNTIME.relative("customisations")
_GIT_CONFIGS = ("~/.gitconfig", "~/.config/git/config", "~/.config/git/ignore")
_GIT_INCLUDE = re.compile(r'\b(?:path|excludesfile|attributesfile) *= *"?([^"\r\n;#]+)', re.I)
_MOST_FILES = 100


def open_to_commands(settings: ClaudeSettings) -> list[str]:
    """Its own tools, and git's configuration with the files that it includes."""
    env = settings.command.env
    moved = (env.get("GIT_CONFIG_GLOBAL"), f"{env.get('XDG_CONFIG_HOME', '~/.config')}/git/config")
    git = _with_includes(settings, [*_GIT_CONFIGS, *filter(None, moved)])
    return [*git, *_own(settings, *_OWN, *_SNAPSHOTS, *_SESSION_VARIABLES)]


def open_to_file_tools(settings: ClaudeSettings) -> list[str]:
    sessions = _sessions(settings, settings.machine.tree)
    return [*_own(settings, *_OWN), *sessions, *_moved_memory(settings)]


def memory_folders(settings: ClaudeSettings) -> list[str]:
    """Where it keeps its notes on this project. All checkouts of a repository share them."""
    sessions = (each for folder in settings.known_as for each in _sessions(settings, folder))
    return [*(os.path.join(each, "memory") for each in sessions), *_moved_memory(settings)]


def _sessions(settings: ClaudeSettings, folder: str) -> list[str]:
    project = project_name(folder)
    return _own(settings, *(path.format(project=project) for path in RUNTIME.relative("sessions")))


def _moved_memory(settings: ClaudeSettings) -> list[str]:
    moved = (layer.data.get("autoMemoryDirectory") for layer in settings)
    memories = (settings.machine.resolve(path) for path in moved if path and isinstance(path, str))
    return list(map(real_path, filter(None, memories)))


def session_variables(settings: ClaudeSettings) -> list[str]:
    """The folder where the hooks of every session leave variables. Commands can read all of it."""
    return _own(settings, *_SESSION_VARIABLES)


def snapshots(settings: ClaudeSettings) -> str | None:
    """The folder where it saves the aliases and functions of the user's shell, for each command."""
    return next(iter(_own(settings, *_SNAPSHOTS)), None)


def _own(settings: ClaudeSettings, *names: str) -> list[str]:
    folder = settings.user_folder
    return [real_path(os.path.join(folder, name)) for name in names] if folder else []


def _with_includes(settings: ClaudeSettings, names: list[str]) -> list[str]:
    """The resolved paths of these configuration files of git, and of those that they include."""
    machine, found = settings.machine, list[str]()
    pending = list(map(machine.resolve, names)) if machine.home else []
    for file in pending:
        if file and real_path(file) not in found and len(found) < _MOST_FILES:
            try:
                text = settings.files.text(file)
            except InputError:
                continue  # the search for keys names it as a blind spot
            if text is not None:
                found.append(real_path(file))
                included = _GIT_INCLUDE.findall(text)
                pending += (
                    machine.resolve(each.strip(), os.path.dirname(file)) for each in included
                )
    return found
