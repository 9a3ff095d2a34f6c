"""The launch flags that confine Codex for one run: a profile in place of the user's own."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import tomlkit

from roomscan.agents.codex import mounts
from roomscan.agents.codex.config import ENVIRONMENT, Config, ConfigFiles
from roomscan.agents.codex.environment import SNAPSHOT
from roomscan.agents.codex.flags import CodexFlags
from roomscan.agents.codex.sandbox import FULL_ACCESS, READ_ONLY, CodexSandbox
from roomscan.agents.coding import paths
from roomscan.agents.coding.confinement import Confinement, as_pattern, with_flags
from roomscan.agents.coding.launch import Launch
from roomscan.agents.coding.layers import has
from roomscan.agents.declared import Request
from roomscan.model import InputError
from roomscan.system.ancestry import with_folders
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

REOPENS_LINKED_FILES = True

_PROFILE = "roomscan"


def reaches_local_hosts(machine: Machine) -> bool:
    """With the network on, commands share the host's."""
    return True


def keeps_denied(file: str, writable_folder: str, machine: Machine) -> bool:
    """Whether the file stays denied if a command tries to rename a folder above it.

    On Linux a folder with an entry of its own is a mount, which cannot be renamed.
    """
    folder = os.path.dirname(file)
    return folder == writable_folder or (
        machine.platform == "linux" and not paths.GLOB.search(folder)
    )


def confined(request: Request, launch: Launch, confinement: Confinement) -> Launch:
    """Raises InputError for a flag of the user's that cannot stand beside these."""
    command = CodexFlags(request.files.machine, launch)
    if any(layer.get(str, "sandbox_mode") for layer in command.layers):
        raise InputError(
            "a flag that sets Codex's sandbox mode, such as `--sandbox` or `--yolo`, switches off "
            "the profile that closes home; leave it out"
        )
    _refuse_opening_flags(command, request.files.machine)
    configs = ConfigFiles(request.files, command, is_settled=False).configs()
    sandboxes = list(map(CodexSandbox, configs))
    # The profile extends none, since the built-in ones leave /tmp open.
    profile = {
        "filesystem": _filesystem(sandboxes, confinement, request),
        "network": _network(configs[0], sandboxes[0], confinement),
    }
    # An empty value wins over one from its .env. One that the user's own `set` gives is meant for
    # commands, so it stays, and the audit fails on it.
    meant = {name for config in configs for name in config.table(ENVIRONMENT, "set")}
    variables = {name: "" for name in confinement.hidden_variables if name not in meant}
    variables |= {**confinement.variables, **confinement.command_variables}
    variables["TMPDIR"] = confinement.temporary
    settings: dict[str, Any] = {
        "default_permissions": _PROFILE,
        f"permissions.{_PROFILE}": profile,
        # A snapshot of the login shell would export the variables of the user's start-up files.
        ".".join(SNAPSHOT): False,
        # The system's profile would reset PATH, and the user's own is closed.
        "allow_login_shell": False,
        **{f"{ENVIRONMENT}.set.{name}": value for name, value in variables.items()},
    }
    flags = [word for name in settings for word in ("-c", f"{name}={_toml(settings[name])}")]
    return Launch(with_flags(launch.arguments, flags), launch.env)


def _refuse_opening_flags(command: CodexFlags, machine: Machine) -> None:
    """The profile would overrule these in silence, and the user would not get what they asked."""
    if any(has(layer, "default_permissions") for layer in command.layers):
        raise InputError(
            "`-c default_permissions` asks for another profile than the one that closes home; "
            "leave it out, or set it in config.toml, from where its limits are carried over"
        )
    if any(has(layer, "permissions", _PROFILE) for layer in command.layers):
        raise InputError(
            f"`-c permissions.{_PROFILE}` changes the profile that closes home; leave it out"
        )
    for folder in filter(None, map(machine.resolve, command.folders)):
        if paths.holds_home(machine, real_path(folder)):
            raise InputError(
                f"`--add-dir` opens {machine.show(folder)}, and so home; name a narrower folder"
            )


def _filesystem(
    sandboxes: Sequence[CodexSandbox], confinement: Confinement, request: Request
) -> dict[str, str]:
    """The user's own limits stay. The first sandbox is the one that is sure to be loaded."""
    machine, own = request.files.machine, sandboxes[0]
    is_read_only = own.base == READ_ONLY or (own.base is None and not own.writes)
    folders = [each for each in own.folders if not paths.holds_home(machine, each)]
    entries = {":root": "deny", ":minimal": "read"}
    entries |= dict.fromkeys(confinement.reads, "read")
    entries |= dict.fromkeys(folders, "read" if is_read_only else "write")
    for path, access in _entries(own):
        if access in ("read", "write") and not paths.holds_home(machine, path):
            entries[path] = access
    entries |= dict.fromkeys([*confinement.writes, confinement.temporary], "write")
    if machine.platform == "linux":
        entries |= dict.fromkeys(_folders_to_pin(confinement.denied, entries), "write")
    entries |= dict.fromkeys(confinement.read_only, "read")
    for path, access in (entry for sandbox in sandboxes for entry in _entries(sandbox)):
        if access not in ("read", "write") and not paths.holds_home(machine, path):
            entries[path] = "deny"
    denied = list(confinement.denied)
    if machine.platform == "linux":
        # A path that is opened by a link's name shows the same files again.
        mounted = mounts.of_paths(filter(os.path.isabs, _having("read", entries)))
        for path in filter(os.path.isabs, _having("deny", entries)):
            entries |= dict.fromkeys(mounted.names_of(path), "deny")
        denied += [name for path in denied for name in mounted.names_of(path)]
    return entries | dict.fromkeys(map(as_pattern, denied), "deny")


def _having(access: str, entries: dict[str, str]) -> list[str]:
    return [path for path in entries if entries[path] == access]


def _entries(sandbox: CodexSandbox) -> Iterator[tuple[str, str]]:
    """The path and access of each entry, but for those that stand for the system's folders."""
    for entry in sandbox.entries:
        if entry.at[3] not in (":root", ":minimal", ":tmpdir", ":slash_tmp"):
            for rule in entry.rules:
                yield os.path.join(rule.base, rule.pattern).rstrip(os.sep) or os.sep, entry.access


def _folders_to_pin(denied: Sequence[str], entries: dict[str, str]) -> Iterator[str]:
    """The writable folders above denied files. See `keeps_denied`."""
    for folder in (each for file in denied for each in with_folders(os.path.dirname(file))):
        nearest = max((path for path in entries if is_under(folder, path)), key=len, default="")
        if entries.get(nearest) == "write":
            yield folder


def _network(config: Config, sandbox: CodexSandbox, confinement: Confinement) -> dict[str, Any]:
    """The user's settings, with the granted services let through."""
    network: dict[str, Any] = {}
    for name in reversed(sandbox.profiles):
        at = ("permissions", name, "network")
        for layer in reversed([each for each in config if has(each, *at)]):
            for field, value in layer.get(dict, *at).items():
                is_table = isinstance(value, dict)
                network[field] = {**network.get(field, {}), **value} if is_table else value
    was_on = bool(sandbox.network_switch) or sandbox.base == FULL_ACCESS
    network["enabled"] = was_on or confinement.needs_network
    if "domains" in network:
        network["domains"] = dict.fromkeys(confinement.hosts, "allow") | network["domains"]
    return network


def _toml(value: object) -> str:
    """The value on one line, as `-c` takes it."""
    if isinstance(value, dict):
        pairs = (f"{_toml(name)}={_toml(each)}" for name, each in value.items())
        return "{" + ",".join(pairs) + "}"
    return str(tomlkit.item(value).as_string())
