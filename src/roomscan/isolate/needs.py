"""What the day's work needs from outside the tree: hooks, scripts and certificate authorities."""

import glob
import os
import re
import shutil
from collections.abc import Callable, Iterator
from typing import NamedTuple

from roomscan import rulebook, shell
from roomscan.agents.files import Settings
from roomscan.isolate import runtimes
from roomscan.isolate.declaring import Declaring
from roomscan.isolate.git import hooks
from roomscan.isolate.git.tracked_code import States, TrackedCode
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.tools import Tools
from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.ssh import settings as ssh_settings
from roomscan.model import Place
from roomscan.system.ancestry import with_folders
from roomscan.system.files import is_under, read_small
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_HOME_VARIABLE = re.compile(r"^\$\{?HOME\}?(?=/)")
_PATH_IN_SCRIPT = re.compile(r"(?:~|\$\{?HOME\}?|(?<![\w.}/]))/[\w./+@-]+")
_CONTROL_PATH = re.compile(r"(?i)ControlPath[= ]['\"]?([^\s'\"]+)")
_SERVER_TABLES = ("mcpServers", "mcp_servers", "mcp", "servers")
_LONGEST_HOOK = 64 << 10


class DeclaredCommand(NamedTuple):
    """One that an agent's settings start. Its words may hold a key, and are never shown."""

    server: str | None  # None for a hook or helper
    words: list[str]
    declared: Place

    def __repr__(self) -> str:
        return f"DeclaredCommand({self.declared!r})"


class Needs:
    def __init__(self, machine: Machine, mounts: Mounts, declaring: Declaring) -> None:
        self._machine, self._mounts = machine, mounts
        self._rules = rulebook.table("workday")
        self._commands = [
            command for file in declaring.parsed_settings() for command in self._commands_in(file)
        ]
        self._hook_folders = hooks.folders(machine)
        self._hooks = hooks.in_folders(self._hook_folders)
        self.git_code = TrackedCode(machine.tree, mounts, not declaring.is_destructive)
        self.writable_hooks: States = {}
        self.scripts: list[tuple[str, Place]] = []  # let in for a command, which is declared there

    def let_in(self, tools: Tools, holds_no_home: Callable[[str], bool]) -> list[str]:
        """Mounts each read-only. Returns those that were not in yet, for the audit to read."""
        machine, mounts, shared = self._machine, self._mounts, []

        def share(path: str) -> bool:
            is_plain = os.path.isfile(path) or os.path.isdir(path)
            is_new = is_plain and holds_no_home(path) and mounts.share(path)
            if is_new:
                shared.append(real_path(path))
            return is_new

        for path in runtimes.existing(machine, self._rules["certificates"]):
            share(path)
            for link in filter(os.path.islink, glob.glob(os.path.join(glob.escape(path), "*"))):
                if os.path.isfile(link) and not mounts.is_writable(link):
                    share(link)
        for path in (*self._hook_folders, *map(hooks.with_neighbours, self._hooks), *self._hooks):
            share(path)
            self.git_code.protect(path)
        self.writable_hooks = dict(self.git_code.at_start)
        for command in self._commands:
            for path in self._scripts_of(command):
                wanted = (self._package_of(path), *tools.of_program(path), path)
                self.scripts += [(each, command.declared) for each in wanted if share(each)]
        self._mount_ssh_socket_folders()
        return shared

    def _mount_ssh_socket_folders(self) -> None:
        """Empty ones, so that ssh can make a master socket of its own at its `ControlPath`."""
        for folder in self._ssh_socket_folders():
            if self._mounts.kind_at(real_path(folder)) in (None, "private"):
                self._mounts.put(folder, Mount("private"))

    def _commands_in(self, file: Settings) -> Iterator[DeclaredCommand]:
        pending: list[tuple[tuple[str, ...], object]] = [((), file.data)]
        for at, value in pending:
            if isinstance(value, list):
                pending += ((at, each) for each in value)
            elif isinstance(value, dict) and not self._is_other_project(at):
                pending += (((*at, str(name)), each) for name, each in value.items())
                is_off = value.get("enabled") is False or value.get("disabled") is True
                if not is_off and (words := _words_of(value)):
                    server = at[-1] if len(at) > 1 and at[-2] in _SERVER_TABLES else None
                    yield DeclaredCommand(server, words, Place(file.shown))

    def _is_other_project(self, at: tuple[str, ...]) -> bool:
        return len(at) == 2 and at[0] == "projects" and not is_under(self._machine.tree, at[1])

    def _resolved(self, word: str) -> str | None:
        path = _HOME_VARIABLE.sub("~", word)
        return self._machine.resolve(path) if path.startswith(("/", "~/", "../")) else None

    def _scripts_of(self, command: DeclaredCommand) -> Iterator[str]:
        """The programs and packages that it names. Data, such as a document, stays out."""
        endings = tuple(self._rules["scripts"]["endings"])
        for word in command.words:
            path = self._resolved(word.rpartition("=")[2])
            # An agent may have made a link in the tree, to have a file let in on its next run.
            if path is None or self._mounts.is_writable(path):
                continue
            is_script = path.endswith(endings) or os.access(path, os.X_OK)
            if (os.path.isfile(path) and is_script) or self._is_package(path):
                yield path

    def _is_package(self, folder: str) -> bool:
        markers = self._rules["scripts"]["package-markers"]
        return any(os.path.isfile(os.path.join(folder, name)) for name in markers)

    def _package_of(self, script: str) -> str:
        """The nearest package that holds a script and not the tree, or else the script itself."""
        real = real_path(script)
        apart = (each for each in with_folders(real) if not is_under(self._machine.tree, each))
        return next(filter(self._is_package, apart), real)

    def _ssh_socket_folders(self) -> Iterator[str]:
        """Where ssh makes the socket of a shared connection. It fails if the folder is missing."""
        room = Surroundings(self._machine)
        options = ssh_settings.user_options(room)
        paths = [each.values[0] for each in options if each.name == "controlpath"]
        for command in hooks.ssh_commands(self._machine):
            paths += _CONTROL_PATH.findall(command)
        for folder in filter(None, map(os.path.dirname, paths)):
            yield from filter(os.path.isdir, ssh_settings.files_at(room, folder))

    def obstacles(self, env: dict[str, str]) -> Iterator[str]:
        """A sentence for each server or hook that cannot work in the room, with its cure."""
        for command in self._commands:
            what = f"The server {command.server}" if command.server else "A hook or helper"
            if cause := self._cause(command, env):
                yield f"{what} in {command.declared} {cause}."
        for hook in self._hooks:
            text = read_small(hook, _LONGEST_HOOK).decode(errors="replace")
            paths = filter(None, map(self._resolved, _PATH_IN_SCRIPT.findall(text)))
            if cause := self._left_outside(filter(os.path.isfile, paths)):
                yield f"Git's hook {self._machine.show(hook)} {cause}."

    def _cause(self, command: DeclaredCommand, env: dict[str, str]) -> str | None:
        program = command.words[0]
        if os.path.basename(program) in self._rules["scripts"]["container-programs"]:
            if "DOCKER_HOST" in env or "CONTAINER_HOST" in env:
                return None
            return "starts a container, which the room cannot; run it outside, and give its URL"
        is_bare_name = bool(re.fullmatch(r"[\w.+-]+", program))
        if command.server and is_bare_name and not shutil.which(program, path=env.get("PATH")):
            return "starts a program that is not on PATH; install it, or give its full path"
        paths = (self._resolved(word.rpartition("=")[2]) for word in command.words)
        return self._left_outside(path for path in paths if path and os.path.exists(path))

    def _left_outside(self, paths: Iterator[str]) -> str | None:
        for real in map(real_path, paths):
            is_there = self._mounts.shows(real) or self._mounts.content_at(real) is not None
            if not (
                is_there or self._mounts.is_private(real) or real.startswith(("/dev", "/proc"))
            ):
                shown = self._machine.show(real)
                return f"needs {shown}, which stays outside; add it to `[isolate] read`"
        return None


def _words_of(entry: dict[str, object]) -> list[str]:
    command, arguments = entry.get("command"), entry.get("args")
    if isinstance(command, list):
        return list(map(str, command))
    if not isinstance(command, str):
        return []
    return [command, *map(str, arguments)] if isinstance(arguments, list) else shell.words(command)
