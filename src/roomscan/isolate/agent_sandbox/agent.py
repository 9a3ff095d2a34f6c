"""The one agent that a run confines, and the command that starts it so."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from roomscan.agents import access, importers
from roomscan.agents.claude_code import confining as claude_code
from roomscan.agents.codex import confining as codex
from roomscan.agents.coding import spelling
from roomscan.agents.coding.confinement import Confinement
from roomscan.agents.coding.flags import COMMAND_LINE
from roomscan.agents.coding.launch import find_launch
from roomscan.agents.declared import Request
from roomscan.agents.description import Description
from roomscan.agents.files import Files
from roomscan.agents.runtimes import Runtime
from roomscan.isolate.declaring import Declaring
from roomscan.isolate.request import RoomRequest
from roomscan.model import AccessRules, InputError, PathRule
from roomscan.model.agents import Server
from roomscan.system.files import is_under
from roomscan.system.machine import Machine

_CONFINING = {"claude-code": claude_code, "codex": codex}
_ONLY_THOSE = "--isolate-with agent needs the sandbox of Claude Code or Codex"


class Confined(NamedTuple):
    """A command with its added flags, and what the agent can do under them."""

    command: tuple[str, ...]
    env: Mapping[str, str]
    descriptions: Sequence[Description]  # one for each set of files that it may load
    machine: Machine

    def __repr__(self) -> str:
        return "Confined(…)"

    def rules(self, action: str) -> list[AccessRules]:
        """Those of each tool that reads files, or of each that writes them."""
        limits = (limit for each in self.descriptions for limit in each.tool_limits)
        return [
            limit.access_rules
            for limit in limits
            if limit.action == action and limit.access_rules.paths
        ]

    def opened(self, action: str) -> list[PathRule]:
        groups = (group for each in self.rules(action) for group in each.paths)
        return [rule for group in groups for rule in group.rules if rule.allows]

    def cure(self) -> str | None:
        """A sentence on how to close the first way out of the sandbox, if there is one."""
        for description in self.descriptions:
            for escape in description.escapes.shell:
                return f"Remove the setting at {escape.declared}, which opens the sandbox."
            for server in (each.server for each in description.servers if each.escape(each.name)):
                if description.escapes.servers:
                    return _cure_for(server)
        return None

    def _shell_rules(self) -> Iterator[AccessRules]:
        rule_sets = (each.sandbox.shell_rules for each in self.descriptions if each.sandbox)
        return filter(None, rule_sets)

    def hides_from_commands(self, file: str) -> bool:
        """Whether a tool may fail to open its file. A tool tries no other spelling."""
        return any(access.hides_file(rules, file) for rules in self._shell_rules())

    def shows_by_another_spelling(self, file: str) -> bool:
        """Whether a command gets round the file's deny with a name in another letter case."""
        return any(
            access.hides_file(rules, file)
            and not access.hides_file(spelling.for_any_spelling(self.machine, rules), file)
            for rules in self._shell_rules()
        )

    def cannot_do_without(self) -> set[str]:
        """The files that it loads whatever is denied, and those with which a deny would stop it."""
        loaded = (file for description in self.descriptions for file in description.loaded)
        needed = (file for description in self.descriptions for file in description.needed_to_start)
        return {*needed, *(each.file for each in loaded if not each.obeys_deny)}

    def wildcard_that_opens(self, file: str) -> str | None:
        """As the user's settings have it."""
        rules = (rule for rule in self.opened("read") if rule.pattern)
        return next((rule.written for rule in rules if access.covers(rule, file)), None)

    def hides(self, file: str) -> bool:
        """Whether no tool can read the file, under any spelling."""
        is_denied = all(access.hides_file(each, file) for each in self.rules("read"))
        return is_denied and not self.shows_by_another_spelling(file)


def _cure_for(server: Server) -> str:
    switch_off = f"Switch off the server {server.name} at {server.declared}"
    if server.product:
        return f"{switch_off}."
    trust = shlex.join(["roomscan", "grant", "--trust-server", server.name])
    return f"{switch_off}; or, if none of its tools runs commands or reads files, run `{trust}`."


def narrowed(request: RoomRequest, machine: Machine) -> RoomRequest:
    """The request for its one agent. With no command, it gets the one that starts that agent."""
    if request.command:
        started = [name for name in _CONFINING if find_launch(request.command, _names(name), {})]
        if not started or {*request.agents} - {started[0]}:
            raise InputError(f"{_ONLY_THOSE}, and the command must start the one that is audited")
        return request._replace(agents=(started[0],))
    audited = [agent.runtime for agent in Declaring(request, machine).agents]
    chosen = [name for name in audited if name in _CONFINING]
    if len(chosen) != 1:
        raise InputError(f"{_ONLY_THOSE}; name one with --agent claude-code or --agent codex")
    return request._replace(agents=(chosen[0],), command=(_names(chosen[0])[0],))


def _names(runtime_id: str) -> list[str]:
    names: list[str] = Runtime(runtime_id).fields["commands"]
    return names


class SandboxedAgent:
    def __init__(self, request: RoomRequest, declaring: Declaring) -> None:
        """`request` is as `narrowed` returns it."""
        (self.id,) = request.agents
        self.runtime = _CONFINING[self.id]
        self._machine, self._command = declaring.machine, request.command
        files, named = Files(self._machine), frozenset(request.agents)
        self._request = Request(files, declaring.policy, request.config, named, request.command)

    def confined(self, confinement: Confinement, env: Mapping[str, str]) -> Confined:
        """Raises InputError if the user's own flags or settings reopen the sandbox as a whole."""
        given = find_launch(self._command, _names(self.id), dict(env))
        assert given
        start = len(self._command) - len(given.arguments)
        if given.unclear or self._command[start:] != given.arguments or self._is_in_script(start):
            raise InputError(
                f"roomscan cannot add flags to {self.id} in this command; start it directly"
            )
        launch = self.runtime.confined(self._request, given, confinement)
        description = importers.describe(self.id, self._request, launch)
        confined = Confined(
            (*self._command[:start], *launch.arguments),
            launch.env,
            [description, *description.alternatives],
            self._machine,
        )
        for reason in self._reopenings(confined):
            raise InputError(f"the sandbox of {self.id} cannot be closed: {reason}")
        return confined

    def _is_in_script(self, start: int) -> bool:
        """Whether the agent is named in the text of `sh -c`, which takes no further flags."""
        return start > 1 and bool(re.fullmatch("-[a-z]*c", self._command[start - 2]))

    def _reopenings(self, confined: Confined) -> Iterator[str]:
        home = self._machine.home or os.sep
        for description in confined.descriptions:
            for escape in description.escapes.all:
                if escape.declared == COMMAND_LINE and escape not in description.escapes.servers:
                    yield f"{escape.reason}; leave it out"
        for rule in (*confined.opened("read"), *confined.opened("write")):
            if is_under(home, rule.base):
                opened = self._machine.show(os.path.join(rule.base, rule.pattern))
                yield f"a flag or setting opens {opened}, and so home; name a narrower folder"
        any_file = os.path.join(home, ".unlisted")
        if confined.shows_by_another_spelling(any_file):
            yield (
                "the file system of home ignores letter case, and Linux hides a folder under one "
                "spelling only; use a home on a Linux file system"
            )
        elif not confined.hides(any_file):
            yield "home stays open, since managed settings or the tree's name overrule the flags"
