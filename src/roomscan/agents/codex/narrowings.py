"""Edits to Codex's configuration that take something away from it."""

import os
from collections.abc import Callable, Iterator, Sequence

from roomscan.agents import access, server_escapes
from roomscan.agents.codex import AGENT_ID, RUNTIME, programs, trust
from roomscan.agents.codex.config import ENVIRONMENT, Config, ConfigFiles
from roomscan.agents.codex.environment import SNAPSHOT
from roomscan.agents.codex.sandbox import LEGACY_TABLE, READ_ONLY, WORKSPACE
from roomscan.agents.codex.session import APPROVAL, REVIEWER, CodexSession
from roomscan.agents.coding import keychain, paths, reopen
from roomscan.agents.coding.changes import Changes
from roomscan.agents.coding.layers import Layers, has
from roomscan.agents.files import Settings
from roomscan.model import Edit, Exposure, Location, Narrowing
from roomscan.system.letter_case import real_path
from roomscan.system.programs import on_path

Load = Callable[
    [Sequence[Edit]], list[CodexSession]
]  # the sessions as they would be after some edits

_OWN_LOGIN = RUNTIME.path("login").split("|")[-1]  # where no variable moves it
_PROGRAM_FOLDERS = ("/opt", "/home/linuxbrew", "/nix", "/snap")


def of(load: Load, exposure: Exposure) -> list[Narrowing]:
    found = load(())[0].config.found
    changes, gate = _first_changes(found), _first_changes(found)
    sessions = load(changes.edits)
    preferred = sessions[0].config.found.honoured
    if preferred is None:
        return []
    reopened = exposure
    if sessions[0].config.found.is_for_all_projects(preferred):
        # A key that this file reopened would be open to projects that were not granted it.
        reopened = exposure._replace(needed=frozenset())
    closes_home = reopen.exposes_home(sessions[0].config.machine, exposure)
    for session in sessions:
        _confine(changes, session, preferred, reopened, closes_home)
        _deny_variables(changes, session, preferred, exposure.locations)
        _gate(gate, session, preferred)
    if sessions[0].config.machine.is_windows:
        return gate.gating()  # its sandbox is not credited there
    confined = load(changes.edits)
    for session in confined:
        _deny_what_is_left(changes, session, exposure)
    if sessions[0].escapes.shell and not confined[0].sandbox.network_switch:
        switch = f"permissions.{confined[0].sandbox.selected}.network.enabled"
        changes.cautions.append(
            f"Commands of {AGENT_ID} can then no longer ask to use the network. If a granted key "
            f"needs it, set `{switch} = true`."
        )
    escaping = []
    for session in sessions:
        on_host = bool(session.escapes.servers)
        escaping += server_escapes.among(session.servers, on_host, exposure.locations)

    def switch_off(server: str) -> None:
        # A layer that names a server must define it, so only such a layer is edited.
        at = ("mcp_servers", server)
        for layer in (layer for session in sessions for layer in session.config.having(*at)[:1]):
            changes.put(layer, (*at, "enabled"), False)

    policy = sessions[0].request.policy
    confining = server_escapes.narrowings(changes, closes_home, escaping, switch_off, policy)
    return [*confining, *gate.gating()]


def _first_changes(found: ConfigFiles) -> Changes:
    """What every narrowing starts with: trust in the tree, or a caution that it has none."""
    changes = Changes(AGENT_ID)
    if _may_trust(found):
        changes.put(found.user[-1], trust.setting(found.files.machine.tree), "trusted")
        changes.cautions.append(
            f"This marks the project trusted, since {AGENT_ID} loads {found.project[0].shown} only "
            "then. It will also load whatever others add to that folder."
        )
    elif found.honoured and found.is_for_all_projects(found.honoured):
        changes.cautions.append(
            f"These edits hold for all your projects, and reopen no key. If {AGENT_ID} trusted "
            "this project, they would go to its own file."
        )
    return changes


def _may_trust(found: ConfigFiles) -> bool:
    """Whether to mark the tree trusted, so that the edits can go to its own file.

    Trust would start a project's own servers and hooks, and only a person can vouch for those.
    """
    if not (found.is_undecided and found.user) or found.is_for_all_projects(found.project[0]):
        return False
    with_project, without = Config(found, found.project), Config(found, [])
    has_servers = bool(Layers(found.project).table("mcp_servers"))
    return not has_servers and {*programs.of(with_project)} <= {*programs.of(without)}


def _confine(
    changes: Changes,
    session: CodexSession,
    preferred: Settings,
    exposure: Exposure,
    closes_home: bool,
) -> None:
    for layer, at in session.sandbox.sockets():
        changes.remove(layer, at)
    wanted: dict[tuple[str, ...], str] = {}
    if closes_home or session.sandbox.closes_root:
        # Nothing can be reopened below a denied home, but it can below a denied root.
        listed = {entry.at[3] for entry in session.sandbox.entries}
        opened = (path for path in _needed(session, exposure) if path not in listed)
        wanted = {(":root",): "deny", **{(path,): "read" for path in opened}}
        if session.sandbox.base in (READ_ONLY, None) and ":workspace_roots" not in listed:
            wanted[":workspace_roots", "."] = "read"
    elif not session.sandbox.denies_reads:
        # Any denied path keeps every command in the sandbox. Codex cannot deny one by a link.
        machine = session.config.machine
        login = real_path(paths.resolve(machine, _OWN_LOGIN) or "")
        wanted = {(paths.as_written(machine, login),): "deny"}
    if wanted:
        is_named = session.sandbox.profiles
        profile = (
            session.sandbox.selected if is_named else _new_profile(changes, session, preferred)
        )
        for at, value in wanted.items():
            changes.ensure(
                session.config, preferred, ("permissions", profile, "filesystem", *at), value
            )


def _needed(session: CodexSession, exposure: Exposure) -> Iterator[str]:
    """The paths to reopen. Codex starts itself again in the sandbox, so its own are included."""
    machine = session.config.machine
    yield ":minimal"
    yield from filter(os.path.isdir, _PROGRAM_FOLDERS)
    found = reopen.needed(machine, exposure, session.access_rules())
    if program := next(on_path("codex", machine.env.get("PATH", "")), None):
        package, marker, _ = real_path(program).partition(f"node_modules{os.sep}@openai")
        found.append(package + marker)
    yield from (paths.as_written(machine, path) for path in found)


def _deny_what_is_left(changes: Changes, session: CodexSession, exposure: Exposure) -> None:
    """Deny by path the keys in what stays open, such as a writable root or the temporary folder."""
    preferred = session.config.found.honoured
    if not (preferred and session.sandbox.profiles):
        return
    rules = session.access_rules()
    if any(access.is_in_snapshot(rules, at) for at in exposure.locations):
        changes.ensure(session.config, preferred, SNAPSHOT, False)
    left = access.not_hidden([rules._replace(handovers=(), snapshot=())], exposure.locations)
    machine = session.config.machine
    denied = paths.to_deny(machine, exposure._replace(locations=left))
    for path in (*denied, *keychain.to_deny(machine, session.access_rules(), exposure.locations)):
        for name in session.sandbox.names_to_deny(path):
            at = ("permissions", session.sandbox.selected, "filesystem", name)
            changes.ensure(session.config, preferred, at, "deny")
    # An entry for the file itself, or a glob, would win over a folder's deny.
    files = [location.file for location in left if location.file]
    for entry in session.sandbox.entries:
        narrower = (
            rule for rule in entry.rules if rule.allows and (rule.pattern or rule.base in files)
        )
        if any(access.covers(rule, file) for rule in narrower for file in files):
            changes.ensure(session.config, preferred, entry.at, "deny")


def _new_profile(changes: Changes, session: CodexSession, preferred: Settings) -> str:
    """Add a profile in place of the older settings, which cannot deny a path; return its name."""
    config, sandbox = session.config, session.sandbox
    parent = READ_ONLY if sandbox.base == READ_ONLY else WORKSPACE
    name = f"confined-{parent[1:]}"
    selecting = next(layer for layer in config if layer in (preferred, sandbox.selecting))
    changes.put(selecting, ["default_permissions"], name)
    # The profile wins over the older settings. The user's own stay, as other projects need them.
    if has(selecting, "sandbox_mode"):
        changes.remove(selecting, ["sandbox_mode"])
    if selecting in config.found.project and has(selecting, LEGACY_TABLE):
        changes.remove(selecting, [LEGACY_TABLE])

    def heir_of(setting: str) -> Settings:
        """What a project's file allows stays out of the user's, which holds for all projects."""
        origin = config.holder(selecting, LEGACY_TABLE, setting)
        return origin if origin in config.found.project else selecting

    changes.put(selecting, ("permissions", name, "extends"), parent)
    for folder in sandbox.folders[1:]:
        written = paths.as_written(config.machine, folder)
        changes.put(
            heir_of("writable_roots"), ("permissions", name, "workspace_roots", written), True
        )
    if sandbox.network_switch or session.is_unconfined:
        changes.put(heir_of("network_access"), ("permissions", name, "network", "enabled"), True)
    return name


def _deny_variables(
    changes: Changes, session: CodexSession, preferred: Settings, locations: Sequence[Location]
) -> None:
    environment = session.environment
    names = {location.path[1:] for location in locations if location.zone == "env"}
    for location in locations:
        names.update(each.name for each in access.handovers_at(location, environment.from_dotenv))
    environment.exclude(changes, preferred, sorted(names))
    if names:
        changes.ensure(session.config, preferred, SNAPSHOT, False)
    for location in locations:
        for handover in access.handovers_at(location, environment.from_settings):
            at = (ENVIRONMENT, "set", handover.name)
            for layer in session.config.having(*at):
                changes.remove(layer, at)


def _gate(changes: Changes, session: CodexSession, preferred: Settings) -> None:
    """Make every change ask a person."""
    config = session.config
    if session.approval == "never":
        changes.ensure(config, preferred, [APPROVAL], "on-request")
    if config.get(str, REVIEWER) not in (None, "user"):
        changes.ensure(config, preferred, [REVIEWER], "user")
    _make_read_only(changes, session, preferred)
    for server in session.servers:
        for setting, mode in session.approvals(server.name).items():
            if mode == "approve":
                changes.remove(config.having(*setting)[0], setting)


def _make_read_only(changes: Changes, session: CodexSession, preferred: Settings) -> None:
    config, sandbox = session.config, session.sandbox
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
            changes.ensure(config, preferred, entry.at, "read")
    if sandbox.profiles and sandbox.network_switch:
        changes.ensure(config, preferred, sandbox.network_switch, False)
    if sandbox.closes_root and sandbox.base == WORKSPACE:
        tree = ("permissions", sandbox.selected, "filesystem", ":workspace_roots", ".")
        changes.ensure(config, preferred, tree, "read")
