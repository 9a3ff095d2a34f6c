"""The audited agents, and the files that decide what they are granted."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from roomscan.agents import declared
from roomscan.agents.files import Files
from roomscan.audit.inputs import declarations
from roomscan.isolate import runtimes
from roomscan.isolate.mounts import Mounts
from roomscan.isolate.request import RoomRequest
from roomscan.model import CHANGING_POWERS, Agent
from roomscan.system.files import is_under, read_whole
from roomscan.system.machine import Machine

_SETTINGS = (".json", ".jsonc", ".toml")


class Watched(NamedTuple):
    """A path that decides what later runs get, and that the room cannot make read-only."""

    path: str
    shown: str
    resolved: str | None  # None: it must not appear at all

    @property
    def has_changed(self) -> bool:
        if self.resolved is None:
            return os.path.lexists(self.path)
        return os.path.realpath(self.path) != self.resolved


class Declaring:
    """Notes each file that the importers ask for, so that no list of them is kept here."""

    def __init__(self, request: RoomRequest, machine: Machine) -> None:
        self._machine = machine
        self._consulted: dict[str, bool] = {}  # whether each is there
        files = Files(machine, self._noting)
        found = declarations(files, request.config, request.policy, request.agents, request.command)
        self.policy = found.policy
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
        """An audited agent's file is never left out: its denies would go with it."""
        named = {path for agent in self.agents for path, _ in (*agent.files, *self.policy.files)}
        return (
            os.path.realpath(file) in named
            or any(is_under(file, folder) for folder in self.own.folders)
            or file in self.own.logins
        )

    def changeable(self, agent: Agent, mounts: Mounts) -> Iterator[tuple[str, bool]]:
        """The files that it could still write, as shown, and whether each is there."""
        if CHANGING_POWERS.isdisjoint(agent.powers):
            return
        # An agent's files are resolved, but it is a link on the way that could be swapped.
        resolved = {file for file, _ in agent.files}
        linked = (file for file in self._consulted if os.path.realpath(file) in resolved)
        policies = (file for file, _ in self.policy.files)
        for file in dict.fromkeys((*linked, *sorted(resolved), *policies, *self.own.declares)):
            if mounts.can_change(file):
                yield self._machine.show(file), os.path.lexists(file)

    def watched(self, mounts: Mounts, git_settings: Iterable[str]) -> Iterator[Watched]:
        # A link at one of these would have its target let in.
        leading_in = (
            *self.roots,
            *self.own.read,
            *(source for source, _ in self.own.state),
            *(folder.path for folder in (*self.policy.isolate_read, *self.policy.isolate_write)),
            *(grant.resolved_file for agent in self.agents for grant in agent.grants),
        )
        targets: dict[str, str | None] = {
            path: os.path.realpath(path) for path in leading_in if path
        }
        absent = (*self.absent, *(path for path in git_settings if not os.path.lexists(path)))
        for path, resolved in (targets | dict.fromkeys(absent)).items():
            if mounts.is_writable(path):
                yield Watched(path, self._machine.show(path), resolved)
