"""Edits to Codex's configuration that take something away from it."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence

from roomscan.agents import access, side_doors
from roomscan.agents.codex import AGENT_ID
from roomscan.agents.codex.config import ENVIRONMENT
from roomscan.agents.codex.environment import SNAPSHOT
from roomscan.agents.codex.run import APPROVAL, REVIEWER, Run
from roomscan.agents.codex.sandbox import LEGACY_TABLE, READ_ONLY, WORKSPACE
from roomscan.agents.coding import paths, reopen
from roomscan.agents.coding.changes import Changes
from roomscan.agents.files import Settings
from roomscan.model import Edit, Exposure, Location, Narrowing

Load = Callable[[Sequence[Edit]], list[Run]]  # the runs as they would be after some edits

_OWN_LOGIN = "~/.codex/auth.json"
_PROGRAM_FOLDERS = ("/opt", "/home/linuxbrew", "/nix", "/snap")


def of(load: Load, exposure: Exposure) -> list[Narrowing]:
    runs = load(())
    preferred = runs[0].config.found.honoured
    if preferred is None:
        return []
    changes, gate = Changes(AGENT_ID), Changes(AGENT_ID)
    closes_home = reopen.exposes_home(runs[0].config.machine, exposure)
    for run in runs:
        _confine(changes, run, preferred, exposure, closes_home)
        _deny_variables(changes, run, preferred, exposure.locations)
        _gate(gate, run, preferred)
    for run in load(changes.edits):
        _deny_what_is_left(changes, run, exposure)
    doors = [
        door
        for run in runs
        for door in side_doors.among(run.servers, bool(run.ways_out.servers), exposure.locations)
    ]

    def switch_off(server: str) -> None:
        # A layer that names a server must define it, so only such a layer is edited.
        at = ("mcp_servers", server)
        for layer in (layer for run in runs for layer in run.config.having(*at)[:1]):
            changes.put(layer, (*at, "enabled"), False)

    offers = side_doors.offers(changes, closes_home, doors, switch_off, runs[0].request.policy)
    return [*offers, *gate.gating()]


def _confine(
    changes: Changes, run: Run, preferred: Settings, exposure: Exposure, closes_home: bool
) -> None:
    for layer, at in run.sandbox.sockets():
        changes.remove(layer, at)
    wanted: dict[tuple[str, ...], str] = {}
    if closes_home or run.sandbox.closes_root:
        # Nothing can be reopened below a denied home, but it can below a denied root.
        listed = {entry.at[3] for entry in run.sandbox.entries}
        opened = (path for path in _needed(run, exposure) if path not in listed)
        wanted = {(":root",): "deny", **{(path,): "read" for path in opened}}
        if run.sandbox.base in (READ_ONLY, None) and ":workspace_roots" not in listed:
            wanted[":workspace_roots", "."] = "read"
    elif not run.sandbox.denies_reads:
        # Any denied path keeps every command in the sandbox. Codex cannot deny one by a link.
        machine = run.config.machine
        login = os.path.realpath(paths.resolve(machine, _OWN_LOGIN) or "")
        wanted = {(paths.as_written(machine, login),): "deny"}
    if wanted:
        is_named = run.sandbox.profiles
        profile = run.sandbox.selected if is_named else _new_profile(changes, run, preferred)
        for at, value in wanted.items():
            changes.ensure(
                run.config, preferred, ("permissions", profile, "filesystem", *at), value
            )


def _needed(run: Run, exposure: Exposure) -> Iterator[str]:
    """Codex starts itself again inside the sandbox, so its own files must be there too."""
    machine = run.config.machine
    yield ":minimal"
    yield from filter(os.path.isdir, _PROGRAM_FOLDERS)
    found = reopen.needed(machine, exposure, run.access_rules())
    if program := shutil.which("codex", path=machine.env.get("PATH", "")):
        package, marker, _ = os.path.realpath(program).partition(f"node_modules{os.sep}@openai")
        found.append(package + marker)
    yield from (paths.as_written(machine, path) for path in found)


def _deny_what_is_left(changes: Changes, run: Run, exposure: Exposure) -> None:
    """Keys in what stays open, such as a writable root or the temporary folder."""
    preferred = run.config.found.honoured
    if not (preferred and run.sandbox.profiles):
        return
    left = access.not_hidden([run.access_rules()._replace(handovers=())], exposure.locations)
    for path in paths.to_deny(run.config.machine, exposure._replace(locations=left)):
        at = ("permissions", run.sandbox.selected, "filesystem", path)
        changes.ensure(run.config, preferred, at, "deny")
    # An entry for the file itself, or a glob, would win over a folder's deny.
    files = [location.file for location in left if location.file]
    for entry in run.sandbox.entries:
        narrower = (
            rule for rule in entry.rules if rule.allows and (rule.pattern or rule.base in files)
        )
        if any(access.covers(rule, file) for rule in narrower for file in files):
            changes.put(entry.layer, entry.at, "deny")


def _new_profile(changes: Changes, run: Run, preferred: Settings) -> str:
    """Only a named profile can deny a path. It takes over from the older settings."""
    config, sandbox = run.config, run.sandbox
    parent = READ_ONLY if sandbox.base == READ_ONLY else WORKSPACE
    name = f"confined-{parent[1:]}"
    selecting = next(layer for layer in config if layer in (preferred, sandbox.selecting))
    changes.put(selecting, ["default_permissions"], name)
    for older in ("sandbox_mode", LEGACY_TABLE):
        for layer in config.having(older):
            changes.remove(layer, [older])
    changes.put(selecting, ("permissions", name, "extends"), parent)
    for folder in sandbox.folders[1:]:
        written = paths.as_written(config.machine, folder)
        changes.put(selecting, ("permissions", name, "workspace_roots", written), True)
    if sandbox.network_switch or run.is_unconfined:
        changes.put(selecting, ("permissions", name, "network", "enabled"), True)
    return name


def _deny_variables(
    changes: Changes, run: Run, preferred: Settings, locations: Sequence[Location]
) -> None:
    names = sorted({location.path[1:] for location in locations if location.zone == "env"})
    run.environment.exclude(changes, preferred, names)
    if names:
        changes.ensure(run.config, preferred, SNAPSHOT, False)
    for location in locations:
        for _, name, _ in access.handovers_at(location, run.handovers):
            for layer in run.config.having(ENVIRONMENT, "set", name):
                changes.remove(layer, (ENVIRONMENT, "set", name))


def _gate(changes: Changes, run: Run, preferred: Settings) -> None:
    """In a read-only sandbox, every change has to ask."""
    config, sandbox = run.config, run.sandbox
    if run.approval == "never":
        changes.ensure(config, preferred, [APPROVAL], "on-request")
    if config.get(str, REVIEWER) not in (None, "user"):
        changes.ensure(config, preferred, [REVIEWER], "user")
    if sandbox.base not in (None, READ_ONLY):
        if sandbox.profiles:
            at = ("permissions", sandbox.profiles[-1], "extends")
            changes.ensure(config, preferred, at, READ_ONLY)
        elif sandbox.is_legacy:
            changes.ensure(config, preferred, ["sandbox_mode"], "read-only")
        else:
            changes.ensure(config, preferred, ["default_permissions"], READ_ONLY)
    for entry in sandbox.entries:
        if entry.access == "write":
            changes.put(entry.layer, entry.at, "read")
    if sandbox.profiles and sandbox.network_switch:
        changes.ensure(config, preferred, sandbox.network_switch, False)
    if sandbox.closes_root and sandbox.base == WORKSPACE:
        tree = ("permissions", sandbox.selected, "filesystem", ":workspace_roots", ".")
        changes.ensure(config, preferred, tree, "read")
    for server in run.servers:
        for setting, mode in run.approvals(server.name).items():
            if mode == "approve":
                changes.remove(config.having(*setting)[0], setting)
