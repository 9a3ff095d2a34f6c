"""Edits to Claude Code's settings that take something away from it."""

import os
from collections.abc import Callable, Sequence

from roomscan.agents import access, side_doors
from roomscan.agents.claude_code import AGENT_ID, home, servers
from roomscan.agents.claude_code.run import Run
from roomscan.agents.claude_code.sandbox import (
    ALLOW_READ,
    ALLOW_WRITE,
    AUTO_ALLOW,
    BLOCK_READS,
    DENY_READ,
    ENABLED,
    EXCLUDED,
    LOCKS,
    NO_FILESYSTEM,
    VARIABLES,
)
from roomscan.agents.coding import paths, reopen
from roomscan.agents.coding.changes import Changes
from roomscan.agents.coding.flags import FlagLayer
from roomscan.agents.files import Files, Settings
from roomscan.model import Edit, Exposure, Location, Narrowing, PathRules
from roomscan.system.files import is_under
from roomscan.system.git import GitError

Load = Callable[[Sequence[Edit]], list[Run]]  # the runs as they would be after some edits

_DENY = ("permissions", "deny")
_OWN_FILES = (
    "Edit(/.claude/settings.json)",
    "Edit(/.claude/settings.local.json)",
    "Edit(/.mcp.json)",
)
# Its sandbox closes these by default, and only the user's own settings can reopen them.
_PRESET = (
    "~/.aws",
    "~/.azure",
    "~/.config/gcloud",
    "~/.gnupg",
    "~/.okta",
    "~/.ssh",
    "~/.terraform",
    "~/.vault-token",
)


def of(load: Load, exposure: Exposure) -> list[Narrowing]:
    changes, gate = Changes(AGENT_ID), Changes(AGENT_ID)
    for layer, _, faults in load(())[0].settings.ignored:
        for at in faults:
            changes.remove(layer, at)
            gate.remove(layer, at)
    runs = load(changes.edits)
    if _shared_file(runs[0]) is None:
        return []
    machine = runs[0].settings.machine
    kept = _to_reopen(runs[0], exposure)
    closes_home = kept is not None and reopen.exposes_home(machine, exposure)
    for run in runs:
        _Editor(changes, run).confine(exposure, closes_home, kept or ())
        _Editor(gate, run).gate()
    for run in load(changes.edits):
        _Editor(changes, run).deny_what_is_left(exposure)
    doors = side_doors.among(runs[-1].servers, bool(runs[-1].ways_out.servers), exposure.locations)
    switch_off = _Editor(changes, runs[0]).switch_off
    offers = side_doors.offers(changes, closes_home, doors, switch_off, runs[0].request.policy)
    return [*offers, *gate.gating()]


def _to_reopen(run: Run, exposure: Exposure) -> list[str] | None:
    """A linked folder can be reopened only whole, and by the link alone. None if that won't do."""
    machine = run.settings.machine
    needed = reopen.needed(machine, exposure, run.sandbox.access_rules())
    links = reopen.links_to(machine, needed)
    folders = {link: target for link, target in links.items() if os.path.isdir(target)}
    exposed = [location.file for location in exposure.locations if location.file]
    if any(is_under(file, target) for file in exposed for target in folders.values()):
        return None
    within = (*folders, *folders.values())
    return [*folders, *(path for path in needed if not any(is_under(path, f) for f in within))]


def _shared_file(run: Run) -> Settings | None:
    """The nearest file whose rules are honoured."""
    settings = run.settings
    choices = (*settings.project, *settings.local, *settings.user, *settings)
    honoured = (each for each in choices if each in run.permissions.layers)
    return next((each for each in honoured if not isinstance(each, FlagLayer)), None)


def _is_tracked(files: Files, layer: Settings) -> bool:
    try:
        return os.path.exists(layer.file) and files.is_tracked(layer.file)
    except GitError:
        return True


class _Editor:
    def __init__(self, changes: Changes, run: Run) -> None:
        self._changes, self._run = changes, run
        self._settings = settings = run.settings
        self._shared = _shared_file(run) or settings.command.rules
        # One person's paths stay out of the file that the team commits.
        is_project = self._shared in settings.project
        self._personal = settings.local[0] if is_project and settings.local else self._shared

    def confine(self, exposure: Exposure, closes_home: bool, kept: Sequence[str]) -> None:
        settings = self._settings
        if self._shared in settings.of_repository:
            self._changes.add(self._shared, _DENY, _OWN_FILES)
        if closes_home and not settings.is_on_anywhere(*BLOCK_READS):
            self._changes.put(self._shared, BLOCK_READS, True)
        if self._run.shells:
            self._close_hatches()
            self._deny_variables(exposure.locations)
            self._reopen(kept, closes_home or settings.is_on_anywhere(*BLOCK_READS))

    def switch_off(self, server: str) -> None:
        self._changes.add(self._shared, _DENY, [servers.rule_for(server)])

    def deny_what_is_left(self, exposure: Exposure) -> None:
        """Keys outside home, and those in what stays open of it."""
        rule_sets = [each.access_rules for each in self._run.tool_limits() if each.action == "read"]
        snapshots = home.snapshots(self._settings)
        if snapshots and any(
            access.is_copied(s, at) for s in rule_sets for at in exposure.locations
        ):
            written = paths.as_written(self._settings.machine, snapshots)
            self._changes.add(self._personal, DENY_READ, [written])
        tool_limits = [access_rules._replace(copies=(), handovers=()) for access_rules in rule_sets]
        left = exposure._replace(locations=access.not_hidden(tool_limits, exposure.locations))
        denied = paths.to_deny(self._settings.machine, left)
        reads = [f"Read({'' if path.startswith('~') else '/'}{path})" for path in denied]
        self._changes.add(self._personal, _DENY, reads)
        if self._run.shells:
            self._changes.add(self._personal, DENY_READ, denied)
            self._drop_exceptions(denied, left.locations)

    def gate(self) -> None:
        """An ask rule wins over every allow rule and mode."""
        unasked = [tool for tool in self._run.agent().tools if tool.mutating and not tool.gated]
        names: list[str] = []
        for tool in unasked:
            if tool.name.startswith("mcp__"):
                names.append("mcp__*")
            else:
                names += ("Edit", "Write") if tool.power == "write" else self._run.shells
        self._changes.add(self._shared, ("permissions", "ask"), list(dict.fromkeys(names)))
        if any(tool.power == "sandboxed-shell" for tool in unasked):
            self._changes.ensure(self._settings, self._shared, AUTO_ALLOW, False)

    def _close_hatches(self) -> None:
        changes, settings, run = self._changes, self._settings, self._run
        if not settings.get(bool, *ENABLED) and all(map(run.permissions.is_gated, run.shells)):
            # Turning the sandbox on would otherwise drop the shell's prompt.
            changes.ensure(settings, self._shared, AUTO_ALLOW, False)
        for at, needed, _ in LOCKS:
            if settings.get(bool, *at) is not needed:
                changes.ensure(settings, self._shared, at, needed)
        for layer, _ in settings.texts(*EXCLUDED):
            changes.remove(layer, EXCLUDED)
        for layer, at in run.sandbox.leaks():
            changes.remove(layer, at)
        for layer in run.sandbox.own_layers:
            if layer.get(bool, *NO_FILESYSTEM):
                changes.remove(layer, NO_FILESYSTEM)

    def _reopen(self, kept: Sequence[str], closes_home: bool) -> None:
        """Once reads are blocked, a file that git tracks cannot reopen a path."""
        settings, machine = self._settings, self._settings.machine
        user = next(iter(settings.user), self._personal)
        is_own = self._personal in settings.local and not _is_tracked(
            settings.files, self._personal
        )
        personal = self._personal if is_own else user
        for path in kept:
            written = paths.as_written(machine, path)
            if written.startswith(_PRESET):
                self._changes.add(user, ALLOW_READ, [written])
            elif closes_home and reopen.is_at_home(machine, path):
                self._changes.add(personal, ALLOW_READ, [written])

    def _drop_exceptions(self, denied: Sequence[str], locations: Sequence[Location]) -> None:
        """Entries that would win over the new denies, by being at least as narrow."""
        machine = self._settings.machine
        denies = tuple(
            rule for path in denied for rule in paths.path_rules(machine, path, os.sep, False)
        )
        files = [each.file for each in locations if access.is_denied(PathRules(denies), each.file)]

        def reopens(layer: Settings, written: str) -> bool:
            rules = PathRules((*denies, *self._run.sandbox.paths_of(layer, written, allows=True)))
            return not all(access.is_denied(rules, file) for file in files)

        for at in (ALLOW_READ, ALLOW_WRITE):
            for layer in self._settings.having(*at):
                wider = [each for each in layer.texts(*at) if reopens(layer, each)]
                self._changes.drop(layer, at, wider)

    def _deny_variables(self, locations: Sequence[Location]) -> None:
        names = {location.path[1:] for location in locations if location.zone == "env"}
        handovers = self._run.sandbox.handovers
        names.update(each.name for at in locations for each in access.handovers_at(at, handovers))
        # One name of another form would make Claude Code ignore the whole file.
        valid = sorted(name for name in names if name.isascii() and name.isidentifier())
        self._changes.add(
            self._shared, VARIABLES, [{"name": each, "mode": "deny"} for each in valid]
        )
