"""The audited agents, and the files that decide what they are granted."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from roomscan.agents import declared
from roomscan.agents.coding import project_folders
from roomscan.agents.files import Files, Settings
from roomscan.agents.runtimes import every_runtime
from roomscan.audit.inputs import declarations
from roomscan.isolate import runtimes
from roomscan.isolate.mounts import Mounts
from roomscan.isolate.project import folder as project_folder
from roomscan.isolate.request import RoomRequest
from roomscan.link.scene import Scene
from roomscan.model import CHANGING_POWERS, Agent, InputError
from roomscan.system.files import is_under, read_whole
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine
from roomscan.system.tracked import tracked

_SETTINGS = (".json", ".jsonc", ".toml")


class WatchedPath(NamedTuple):
    """A path that decides what later runs get, and that the room cannot make read-only."""

    path: str
    shown: str
    resolved: str | None  # None: it must not appear at all

    @property
    def has_changed(self) -> bool:
        if self.resolved is None:
            return os.path.lexists(self.path) and not self._is_empty_git_settings()
        return real_path(self.path) != self.resolved

    def _is_empty_git_settings(self) -> bool:
        """Claude Code's sandbox makes this file, so that it can protect it. It sets nothing."""
        is_plain = os.path.isfile(self.path) and not os.path.islink(self.path)
        is_gits = os.path.basename(self.path) == "config.worktree"
        return is_gits and is_plain and os.path.getsize(self.path) == 0


class WatchedFolder:
    """A folder in which a new file, such as `rules/x.rules`, decides what later runs get."""

    def __init__(self, project: str, pattern: str, machine: Machine) -> None:
        """A pattern covers the files at any depth below its first `*` that end as it does."""
        self.path = os.path.normpath(os.path.join(project, pattern.partition("*")[0]))
        self._ending = pattern.rpartition("*")[2]
        self._machine = machine
        self._resolved = real_path(self.path)
        self._before = self._files()

    @property
    def has_changed(self) -> bool:
        return bool(self._new_files())

    @property
    def shown(self) -> str:
        """The first new file, and how many more there are."""
        first, *others = map(self._machine.show, self._new_files())
        return f"{first} (and {len(others)} more)" if others else first

    def _new_files(self) -> list[str]:
        if real_path(self.path) != self._resolved:
            return [self.path]  # a new link may lead anywhere, so it is named and not followed
        return sorted(self._files() - self._before)

    def _files(self) -> set[str]:
        found = set()
        for folder, subfolders, names in os.walk(self.path):
            for path in (os.path.join(folder, name) for name in (*subfolders, *names)):
                if os.path.islink(path) or (path.endswith(self._ending) and os.path.isfile(path)):
                    found.add(path)
        return found


Watched = WatchedPath | WatchedFolder


def holds_key(file: str, scene: Scene) -> bool:
    real = real_path(file)
    return any(at.file == real for key in scene.keys.values() for at in key.locations)


class Declaring:
    """The agents and their files. It notes each file that an importer asks for."""

    def __init__(self, request: RoomRequest, machine: Machine) -> None:
        self.machine = machine
        self.is_destructive = request.destructive
        project = project_folder.project_folder(request.state_folder, machine)
        # Where what the files say is recorded before a run. None: that cannot be done.
        self.project = project if project and project_folder.can_record(project) else None
        self._left_to_git: set[str] = set()
        self._consulted: dict[str, bool] = {}  # whether each is there
        files = Files(machine, self._noting)
        found = declarations(files, request.config, request.policy, request.agents, request.command)
        self._files, self.policy = files, found.policy
        self.every_agent_id = [agent.id for agent in found.agents]
        self.agents = [
            agent for agent in found.agents if not request.agents or agent.id in request.agents
        ]
        self.roots = sorted({root for agent in self.agents for root in agent.roots})
        self.own = runtimes.of(
            self.agents, declared.Request(files, found.policy, request.config, frozenset())
        )
        self.present = [file for file, is_there in self._consulted.items() if is_there]
        self.absent = [file for file in self._consulted if not os.path.lexists(file)]
        # An importer also looks at files that declare nothing, such as ~/.zshrc.
        self.settings = [
            file for file in self.present if file.endswith(_SETTINGS) or self.is_own(file)
        ]
        self.logins = [file for file in self.own.logins if file not in self._consulted]

    def _noting(self, file: str) -> bytes | None:
        content = read_whole(file)
        self._consulted[file] = content is not None
        return content

    def is_own(self, file: str) -> bool:
        """Whether it is an audited agent's file, which is never left out: its denies would go."""
        named = {path for agent in self.agents for path, _ in (*agent.files, *self.policy.files)}
        return (
            real_path(file) in named
            or any(is_under(file, folder) for folder in self.own.folders)
            or file in self.own.logins
        )

    def parsed_settings(self) -> Iterator[Settings]:
        """The audited agents' own settings files."""
        of_servers = {server.declared.path for agent in self.agents for server in agent.servers}
        for file in self.settings:
            is_theirs = self.is_own(file) or self.machine.show(file) in of_servers
            parse = self._files.toml if file.endswith(".toml") else self._files.jsonc
            with contextlib.suppress(InputError):
                if is_theirs and file.endswith(_SETTINGS) and (parsed := parse(file)):
                    yield parsed

    def read_only(self, scene: Scene) -> list[str]:
        """The files to protect. Git must be able to update a tracked one, if it can be recorded."""
        if self.project and not self.is_destructive:
            top = project_folder.top_of(self.machine)
            plain = (
                file
                for file in self.present
                if is_under(file, top) and not holds_key(file, scene)
                if real_path(file) == file and os.stat(file).st_nlink == 1
            )
            self._left_to_git = tracked(plain, self.machine.tree)
        return [file for file in self.present if file not in self._left_to_git]

    def needing_placeholders(self, mounts: Mounts) -> list[str]:
        """With --destructive, the absent files that an agent might create and obey in one run."""
        if not (self.project and self.is_destructive):
            return []
        policies = {file for file, _ in self.policy.files}
        files = {file for agent in self.agents for file in self._writable(agent, mounts)}
        return sorted(file for file in files - policies if not os.path.lexists(file))

    def changeable(self, agent: Agent, mounts: Mounts) -> Iterator[tuple[str, bool]]:
        """The files that it could change unnoticed, as shown, and whether each is there."""
        for file in self._writable(agent, mounts):
            exists = os.path.lexists(file)
            is_recorded = file in self._left_to_git or (self.project and not exists)
            if not is_recorded:
                yield self.machine.show(file), exists

    def _writable(self, agent: Agent, mounts: Mounts) -> Iterator[str]:
        if CHANGING_POWERS.isdisjoint(agent.powers):
            return
        # An agent's files are resolved, but it is a link on the way that could be swapped.
        resolved = {file for file, _ in agent.files}
        linked = (file for file in self._consulted if real_path(file) in resolved)
        policies = (file for file, _ in self.policy.files)
        for file in dict.fromkeys((*linked, *sorted(resolved), *policies, *self.own.declares)):
            if mounts.can_change(file):
                yield file

    def watched(self, mounts: Mounts, git_settings: Iterable[str]) -> Iterator[Watched]:
        """The paths to look at again after the run, to name what the command has created."""
        # A link at one of these would have its target let in.
        leading_in = (
            *self.roots,
            *self.own.read,
            *(source for source, _ in self.own.state),
            *(folder.path for folder in (*self.policy.isolate_read, *self.policy.isolate_write)),
            *(grant.resolved_file for agent in self.agents for grant in agent.grants),
        )
        targets: dict[str, str | None] = {path: real_path(path) for path in leading_in if path}
        in_project = [
            (folder, path)
            for folder in project_folders(self.machine)
            for runtime in every_runtime()
            for path in runtime.project_paths()
        ]
        settings = [os.path.join(folder, path) for folder, path in in_project if "*" not in path]
        unread = (path for path in (*git_settings, *settings) if not os.path.lexists(path))
        for path, resolved in (targets | dict.fromkeys((*self.absent, *unread))).items():
            if mounts.is_writable(path):
                yield WatchedPath(path, self.machine.show(path), resolved)
        for folder, pattern in in_project:
            if "*" in pattern and mounts.is_writable(folder):
                yield WatchedFolder(folder, pattern, self.machine)
