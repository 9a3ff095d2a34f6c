"""Edits to Claude Code's settings that take something away from it."""

import os
from collections.abc import Callable, Iterator, Sequence

from roomscan.agents import access, server_escapes
from roomscan.agents.claude_code import AGENT_ID, RUNTIME, home, preset, servers
from roomscan.agents.claude_code.permissions import as_specifier
from roomscan.agents.claude_code.sandbox import (
    ALLOW_READ,
    ALLOW_WRITE,
    AUTO_ALLOW,
    BLOCK_READS,
    DENY_READ,
    ENABLED,
    EXCLUDED,
    NO_FILESYSTEM,
    REQUIRED_SETTINGS,
    VARIABLES,
)
from roomscan.agents.claude_code.session import ClaudeSession
from roomscan.agents.coding import keychain, paths, reopen
from roomscan.agents.coding.changes import Changes
from roomscan.agents.coding.flags import FlagLayer
from roomscan.agents.files import Files, Settings
from roomscan.model import AccessRules, Edit, Exposure, Location, Narrowing, PathRules
from roomscan.model.changes import NOTICE
from roomscan.system.files import is_under
from roomscan.system.git import GitError
from roomscan.system.letter_case import real_path

Load = Callable[
    [Sequence[Edit]], list[ClaudeSession]
]  # the sessions as they would be after some edits

_DENY = ("permissions", "deny")
_USUAL_SNAPSHOTS = RUNTIME.path("snapshots").split("|")[-1]  # where no variable moves them
_OWN_FILES = [f"Edit(/{path})" for path in RUNTIME.listed_in("room_guards")]


def of(load: Load, exposure: Exposure) -> list[Narrowing]:
    changes, gate = Changes(AGENT_ID), Changes(AGENT_ID)
    for layer, _, faults in load(())[0].settings.ignored:
        for at in faults:
            changes.remove(layer, at)
            gate.remove(layer, at)
    sessions = load(changes.edits)
    if _shared_file(sessions[0]) is None:
        return []
    machine = sessions[0].settings.machine
    reopened = exposure
    if _own_file(sessions[0]) is None:
        # A key that the user's settings reopened would be open to projects not granted it.
        reopened = exposure._replace(needed=frozenset())
    kept = _to_reopen(sessions[0], reopened)
    closes_home = kept is not None and reopen.exposes_home(machine, exposure)
    if kept is None:
        kept = _files_to_reopen(sessions[0], reopened)
    for session in sessions:
        _Editor(changes, session).confine(exposure, closes_home, kept)
        _Editor(gate, session).gate()
    confined = load(changes.edits)
    for session in confined:
        _Editor(changes, session).deny_what_is_left(exposure)
    if caution := preset.caution(confined[0], exposure.needed):
        changes.cautions.append(caution)
    changes.cautions += _tools_behind_links(sessions[0], exposure) if closes_home else ()
    widest = sessions[-1]
    if widest.shells and machine.is_windows:
        return gate.gating()  # there is no sandbox to switch on, and no rule binds the shell
    on_host = bool(widest.escapes.servers)
    confining = server_escapes.narrowings(
        changes,
        closes_home,
        server_escapes.among(widest.servers, on_host, exposure.locations),
        _Editor(changes, sessions[0]).switch_off,
        widest.request.policy,
    )
    notice = Narrowing(NOTICE, "", (), preset.caution(sessions[0], exposure.needed))
    return [*confining, *gate.gating(), *([notice] if notice.caution else [])]


def _to_reopen(session: ClaudeSession, exposure: Exposure) -> list[str] | None:
    """The paths to reopen once home is closed; None if that would reopen an exposed key.

    Claude Code can reopen a linked folder only whole, and only by the link.
    """
    machine = session.settings.machine
    needed = reopen.needed(machine, exposure, session.sandbox.access_rules())
    links = reopen.links_to(machine, needed)
    folders = {link: target for link, target in links.items() if os.path.isdir(target)}
    exposed = [location.file for location in exposure.locations if location.file]
    if any(is_under(file, target) for file in exposed for target in folders.values()):
        return None
    within = (*folders, *folders.values())
    return [*folders, *(path for path in needed if not any(is_under(path, f) for f in within))]


def _tools_behind_links(session: ClaudeSession, exposure: Exposure) -> Iterator[str]:
    """A caution for each linked folder on PATH that holds a key, and so is not reopened."""
    exposed = [location.file for location in exposure.locations if location.file]
    machine = session.settings.machine
    on_path = reopen.folders_on_path(machine) if session.shells else []
    for folder in dict.fromkeys(on_path):
        real = real_path(folder)
        is_behind_link = reopen.is_at_home(machine, folder) and real not in on_path
        if is_behind_link and any(is_under(file, real) for file in exposed):
            yield (
                f"Commands of {AGENT_ID} then find no tool in {paths.as_written(machine, folder)}, "
                "since it opens no link with a denied file behind it. Put "
                f"{paths.as_written(machine, real)} on PATH too."
            )


def _files_to_reopen(session: ClaudeSession, exposure: Exposure) -> list[str]:
    """The paths to reopen one by one, by link and by target. That works only in an open home."""
    if session.settings.is_on_anywhere(*BLOCK_READS):
        return []
    return reopen.needed(session.settings.machine, exposure, session.sandbox.access_rules())


def _shared_file(session: ClaudeSession) -> Settings | None:
    """The nearest file whose rules are honoured."""
    settings = session.settings
    choices = (*settings.project, *settings.local, *settings.user, *settings)
    honoured = (each for each in choices if each in session.permissions.layers)
    return next((each for each in honoured if not isinstance(each, FlagLayer)), None)


def _own_file(session: ClaudeSession) -> Settings | None:
    """The file that can reopen a path for this project alone.

    Once reads are blocked, a file that git tracks cannot reopen one.
    """
    settings = session.settings
    local = next((each for each in settings.local if each in session.permissions.layers), None)
    return None if local is None or _is_tracked(settings.files, local) else local


def _is_tracked(files: Files, layer: Settings) -> bool:
    try:
        return os.path.exists(layer.file) and files.is_tracked(layer.file)
    except GitError:
        return True


class _Editor:
    def __init__(self, changes: Changes, session: ClaudeSession) -> None:
        self._changes, self._session = changes, session
        self._settings = settings = session.settings
        self._shared = _shared_file(session) or settings.command.rules
        # One person's paths stay out of the file that the team commits.
        is_project = self._shared in settings.project
        self._personal = settings.local[0] if is_project and settings.local else self._shared

    def confine(self, exposure: Exposure, closes_home: bool, kept: Sequence[str]) -> None:
        settings = self._settings
        if self._shared in settings.of_repository:
            self._changes.add(self._shared, _DENY, _OWN_FILES)
        if closes_home and not settings.is_on_anywhere(*BLOCK_READS):
            self._changes.put(self._shared, BLOCK_READS, True)
        if closes_home or self._snapshot_holds(exposure.locations):
            self._close_snapshot()
        if self._session.shells:
            self._close_escapes()
            self._deny_variables(exposure.locations)
            self._reopen(kept, closes_home or settings.is_on_anywhere(*BLOCK_READS))

    def switch_off(self, server: str) -> None:
        self._changes.add(self._shared, _DENY, [servers.rule_for(server)])

    def deny_what_is_left(self, exposure: Exposure) -> None:
        """Deny by path the keys outside home, and those in what stays open of it."""
        tool_limits = [each._replace(snapshot=(), handovers=()) for each in self._read_rules()]
        left = exposure._replace(locations=access.not_hidden(tool_limits, exposure.locations))
        denied = paths.to_deny(self._settings.machine, left)
        shell_rules = self._session.sandbox.access_rules()
        denied += keychain.to_deny(self._settings.machine, shell_rules, exposure.locations)
        reads = [f"Read({as_specifier(path)})" for path in denied]
        self._changes.add(self._personal, _DENY, reads)
        if self._session.shells:
            self._changes.add(self._personal, DENY_READ, denied)
            self._drop_exceptions(denied, left.locations)

    def gate(self) -> None:
        """Add `ask` rules, which win over every allow rule and mode."""
        unasked = [tool for tool in self._session.tools() if tool.mutating and not tool.gated]
        names: list[str] = []
        for tool in unasked:
            if tool.name.startswith("mcp__"):
                names.append("mcp__*")
            else:
                names += ("Edit", "Write") if tool.power == "write" else self._session.shells
        self._changes.add(self._shared, ("permissions", "ask"), list(dict.fromkeys(names)))
        if any(tool.power == "sandboxed-shell" for tool in unasked):
            self._changes.ensure(self._settings, self._shared, AUTO_ALLOW, False)

    def _read_rules(self) -> list[AccessRules]:
        return [each.access_rules for each in self._session.tool_limits() if each.action == "read"]

    def _snapshot_holds(self, locations: Sequence[Location]) -> bool:
        rule_sets = self._read_rules()
        return any(access.is_in_snapshot(rules, at) for rules in rule_sets for at in locations)

    def _close_snapshot(self) -> None:
        """A `Read` deny binds both the shell and the file tools."""
        folder = home.snapshots(self._settings)
        if folder and any(rules.snapshot for rules in self._read_rules()):
            written = paths.as_written(self._settings.machine, folder)
            holder = self._shared if written == _USUAL_SNAPSHOTS else self._personal
            self._changes.add(holder, _DENY, [f"Read({as_specifier(written)})"])

    def _close_escapes(self) -> None:
        changes, settings, session = self._changes, self._settings, self._session
        if not settings.get(bool, *ENABLED) and all(
            map(session.permissions.is_gated, session.shells)
        ):
            # Turning the sandbox on would otherwise drop the shell's prompt.
            changes.ensure(settings, self._shared, AUTO_ALLOW, False)
        for at, needed, _ in REQUIRED_SETTINGS:
            if settings.get(bool, *at) is not needed:
                changes.ensure(settings, self._shared, at, needed)
        for layer, _ in settings.texts(*EXCLUDED):
            changes.remove(layer, EXCLUDED)
        for layer, at in session.sandbox.escape_settings():
            changes.remove(layer, at)
        for layer in session.sandbox.own_layers:
            if layer.get(bool, *NO_FILESYSTEM):
                changes.remove(layer, NO_FILESYSTEM)

    def _reopen(self, kept: Sequence[str], closes_home: bool) -> None:
        session, machine = self._session, self._settings.machine
        holder = _own_file(session) or next(iter(self._settings.user), self._personal)
        for path in kept:
            if preset.holds(session, path) or (closes_home and reopen.is_at_home(machine, path)):
                self._changes.add(holder, ALLOW_READ, [paths.as_written(machine, path)])

    def _drop_exceptions(self, denied: Sequence[str], locations: Sequence[Location]) -> None:
        """Drop the entries that would win over the new denies, by being at least as narrow."""
        machine = self._settings.machine
        denies = tuple(
            rule for path in denied for rule in paths.path_rules(machine, path, os.sep, False)
        )
        files = [each.file for each in locations if access.is_denied(PathRules(denies), each.file)]

        def reopens(layer: Settings, written: str) -> bool:
            rules = PathRules(
                (*denies, *self._session.sandbox.paths_of(layer, written, allows=True))
            )
            return not all(access.is_denied(rules, file) for file in files)

        for at in (ALLOW_READ, ALLOW_WRITE):
            for layer in self._settings.having(*at):
                wider = [each for each in layer.texts(*at) if reopens(layer, each)]
                self._changes.drop(layer, at, wider)

    def _deny_variables(self, locations: Sequence[Location]) -> None:
        names = {location.path[1:] for location in locations if location.zone == "env"}
        handovers = self._session.sandbox.handovers
        names.update(each.name for at in locations for each in access.handovers_at(at, handovers))
        # One name of another form would make Claude Code ignore the whole file.
        valid = sorted(name for name in names if name.isascii() and name.isidentifier())
        self._changes.add(
            self._shared, VARIABLES, [{"name": each, "mode": "deny"} for each in valid]
        )
