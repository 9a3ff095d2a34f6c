"""roomscan.toml: what an agent's own files cannot say. roomscan.local.toml adds one person's."""

import contextlib
import datetime
import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar, get_args

from roomscan import services
from roomscan.agents.files import Files, Settings, nearest
from roomscan.model import (
    POWERS,
    SEVERITIES,
    UNKNOWN,
    Check,
    Deny,
    Grant,
    InputError,
    Place,
    Power,
    Target,
    Waiver,
    ordered_powers,
)
from roomscan.model.agents import Trust
from roomscan.model.base import Zone
from roomscan.model.keys import CHOSEN, GUESSABLE
from roomscan.model.report import Cover
from roomscan.system.folders import up_to_the_top
from roomscan.system.git import GitError
from roomscan.system.letter_case import is_ignored_in, real_path
from roomscan.system.machine import Machine
from roomscan.system.worktrees import in_main_checkout

T = TypeVar("T", bound=str)

FILE_NAME = "roomscan.toml"
LOCAL_NAME = "roomscan.local.toml"
KEY_ID = re.compile("k-[0-9a-f]{12}")

# `Settings.tables` checks the three lists.
_PERSONAL: dict[str, type] = dict.fromkeys(("grant", "deny", "accept"), object)
_PERSONAL |= {"isolate": dict, "mcp": dict}
_SHARED: dict[str, type] = {"exclude": list, "agent": dict, "pack": dict}
_HOST = re.compile(r"(?:\w+://)?([\w-]+(?:\.[\w-]+)*)\.?(?::\d+)?(?:/[^@]*)?")
_SELECTORS = ("profile", "env", "file", "key")
_AGENT = {"powers": list, "gated": list, "sandboxed": bool}
_BOUNDS = ("host", "address", "stored_in", "only", "account", "principal")
_GRANT = dict.fromkeys(("agent", "service", *_SELECTORS, *_BOUNDS), str)
_DENY = dict.fromkeys(("agent", "service", "host"), str)
_ISOLATE = {"read": list, "write": list, "ports": list, "network": str}
_LAST_PORT = 65535
_COVER = {"check": str, "severity": str, "agents": dict, "keys": list, "zone": str}
_ACCEPT: dict[str, type] = dict.fromkeys(("id", "key", "path", "value", "reason"), str)
_ACCEPT |= {"until": datetime.date, **_COVER}
_VALUE_MARK = re.compile(f"{GUESSABLE}|{CHOSEN}|v-[0-9a-f]{{4}}")


class AgentEntry(NamedTuple):
    declared: Place
    powers: tuple[Power, ...] | None = None
    gated: tuple[Power, ...] = ()
    sandboxed: bool | None = None


class Folder(NamedTuple):
    """A further folder of the isolated room."""

    written: str
    path: str | None  # absolute, with links kept; None if it needs a home that is off
    declared: Place


class Policy(NamedTuple):
    agents: dict[str, AgentEntry]
    packs: dict[str, AgentEntry]
    file: tuple[str, str] | None = None  # resolved, as shown
    exclude: tuple[str, ...] = ()
    grants: tuple[tuple[str | None, Grant], ...] = ()  # None: for every agent
    denies: tuple[tuple[str | None, Deny], ...] = ()
    waivers: tuple[Waiver, ...] = ()
    isolate_read: tuple[Folder, ...] = ()
    isolate_write: tuple[Folder, ...] = ()
    local: tuple[str, str] | None = None  # likewise, roomscan.local.toml
    files: tuple[tuple[str, str], ...] = ()  # all that count, even those that are not there yet
    folder: str = ""  # where its relative paths start: the tree, or a folder above it
    # Absent ones below it, which would take its place; those above it, whose denies hold; and for a
    # linked worktree, the main checkout's roomscan.local.toml.
    others: tuple[tuple[str, str], ...] = ()
    trusted_servers: Mapping[Trust, Place] = {}
    outer_denies: tuple[tuple[str | None, Deny], ...] = ()  # may name an agent that is not here
    isolate_ports: Mapping[int, Place] = {}  # of the host's loopback, to let into the room
    host_network: Place | None = None  # where the room is told to share the host's network


def folder_for(files: Files) -> str:
    """The nearest folder with a policy, up to the top of the repository; or else the tree."""
    tree, personal, inherited = files.machine.tree, [], []
    for folder in up_to_the_top(tree):
        if _has(files, folder, LOCAL_NAME):
            personal.append(folder)
        if _local_of_main(files, folder):
            inherited.append(folder)
        if _has(files, folder, FILE_NAME):
            break
    else:
        folder = (personal or inherited or [tree])[-1]
    if personal and personal[0] != folder:
        stray = files.machine.show(os.path.join(personal[0], LOCAL_NAME))
        raise InputError(f"{stray}: is read only beside the policy; move it to {folder}")
    return folder


def _local_of_main(files: Files, folder: str) -> Settings | None:
    """Git copies no untracked file to a linked worktree, so the main checkout's holds there too."""
    main = in_main_checkout(folder)
    if main is None or not os.path.lexists(path := os.path.join(main, LOCAL_NAME)):
        return None
    return _local(files, path)


def _has(files: Files, folder: str, name: str) -> bool:
    """Whether the folder has this policy file. One that would not be read is an error."""
    path, show = os.path.join(folder, name), files.machine.show
    with contextlib.suppress(OSError):
        for spelt in os.listdir(folder):
            if spelt != name and spelt.lower().lstrip(".") == name:
                raise InputError(f"{show(os.path.join(folder, spelt))}: must be spelt {name}")
    if os.path.islink(path) and not os.path.exists(path):
        raise InputError(f"{show(path)}: is a link that leads nowhere")
    return files.toml(path) is not None


def load(files: Files, path: str | None) -> Policy:
    """The file at `path`, or else those that apply to the tree."""
    machine = files.machine
    folder = machine.tree if path else folder_for(files)
    paths = [path] if path else [os.path.join(folder, name) for name in (FILE_NAME, LOCAL_NAME)]
    shared, local = files.toml(paths[0]), None if path else _local(files, paths[1])
    below = itertools.takewhile(lambda each: each != folder, up_to_the_top(machine.tree))
    above = () if path else up_to_the_top(folder)[1:]
    outer = [*filter(None, (files.toml(os.path.join(each, FILE_NAME)) for each in above))]
    others = [*(os.path.join(each, FILE_NAME) for each in below), *(each.file for each in outer)]
    inherited = None if path else _local_of_main(files, folder)
    if inherited:
        others.append(inherited.file)
    both = [each for each in (shared, inherited, local) if each]
    if shared:
        shared.check("the file", _SHARED | _PERSONAL)

    def tables(kind: str) -> Iterator[Settings]:
        return (table for each in both for table in each.tables(kind))

    def denies(layers: list[Settings]) -> tuple[tuple[str | None, Deny], ...]:
        listed = (table for each in layers for table in each.tables("deny"))
        return tuple((each.data.get("agent"), deny) for each in listed for deny in _denies(each))

    def folders(name: str) -> tuple[Folder, ...]:
        return tuple(entry for each in both for entry in _folders(each, name, machine, folder))

    return Policy(
        dict(_entries(shared, "agent", _AGENT)),
        dict(_entries(shared, "pack", {"powers": list}, ["powers"])),
        (shared.file, shared.shown) if shared else None,
        tuple(shared.texts("exclude") if shared else ()),
        tuple(
            (each.data.get("agent"), grant_in(each, machine, folder)) for each in tables("grant")
        ),
        denies(both),
        tuple(_waiver(each, machine, folder) for each in tables("accept")),
        folders("read"),
        folders("write"),
        (local.file, local.shown) if local else None,
        tuple((each, machine.show(each)) for each in (*paths, *others)),
        folder,
        tuple((each, machine.show(each)) for each in others),
        {trust: place for each in both for trust, place in _trusted_servers(each)},
        denies(outer),
        {port: place for each in both for port, place in _ports(each)},
        _host_network(both),
    )


def _local(files: Files, path: str) -> Settings | None:
    local = files.toml(path)
    if local is None:
        return None
    # Once committed, the file would grant keys to everyone without a change to the shared policy.
    try:
        if files.is_tracked(path):
            local.fail(f"is personal, but git tracks it; run `git rm --cached {LOCAL_NAME}`")
    except GitError as error:
        local.fail(f"counts only if git does not track it, and {error}")
    for name in local.data:
        if name in _SHARED:
            local.fail(f"`{name}` is for the whole team; move it to {FILE_NAME}", name)
    local.check("the file", _PERSONAL)
    return local


def _entries(
    shared: Settings | None, kind: str, fields: dict[str, type], required: Sequence[str] = ()
) -> Iterator[tuple[str, AgentEntry]]:
    if shared is None:
        return
    for name in shared.get(dict, kind):
        table = shared.table(kind, name)
        table.check(f"[{kind}.{name}]", fields, required)
        powers = _powers(table, "powers") if "powers" in table.data else None
        gated, sandboxed = _powers(table, "gated"), table.data.get("sandboxed")
        yield name, AgentEntry(table.place(), powers, gated, sandboxed)


def _choice(table: Settings, field: str, noun: str, name: str, choices: Sequence[T]) -> T:
    """The one of `choices` that `name` spells, in any letter case."""
    spelt = name.strip().lower()
    by_name = {str(choice): choice for choice in choices}
    if spelt not in by_name:
        table.fail(f"unknown {noun} `{name}`{nearest(spelt, choices)}", field)
    return by_name[spelt]


def _powers(table: Settings, field: str) -> tuple[Power, ...]:
    return ordered_powers(
        _choice(table, field, "power", name, POWERS) for name in table.texts(field)
    )


def _target(table: Settings) -> Target:
    choices = sorted({*services.known(), UNKNOWN})
    service = _choice(table, "service", "service", table.data.get("service", UNKNOWN), choices)
    return services.at(service, table.data.get("host"))


def _key_id(table: Settings, field: str = "key") -> str | None:
    key = table.get(str, field)
    if key and not KEY_ID.fullmatch(key):
        table.fail(f"`{field}` must be an id from `roomscan keys`, never the key itself", field)
    return key or None


def grant_in(table: Settings, machine: Machine, folder: str) -> Grant:
    table.check("[[grant]]", _GRANT, ["service"])
    values = table.data
    if not any(name in values for name in _SELECTORS):
        table.fail("[[grant]] must name its key by `profile`, `env`, `file` or `key`")
    if "stored_in" in values and ("file" in values or values.keys().isdisjoint(("profile", "env"))):
        table.fail("`stored_in` goes with `profile` or `env`, and not with `file`", "stored_in")
    # With `stored_in`, the variable selects an entry of a store, which other fields may describe.
    is_value_of_variable = "env" in values and "stored_in" not in values
    if is_value_of_variable and ("profile" in values or "file" in values):
        table.fail("`env` cannot go with `profile` or `file`; write one [[grant]] for each", "env")
    if "env" in values and not re.fullmatch(r"[\w.-]+", values["env"]):
        table.fail("`env` must be a variable's name, with no $ and no value", "env")
    if "only" in values and (is_value_of_variable or "key" in values):
        table.fail("`only` goes with `file` or `profile`, and not with `key`", "only")
    key, (service, host) = _key_id(table), _target(table)

    def resolved(field: str) -> str | None:
        path = machine.resolve(values[field], folder) if field in values else None
        return path and real_path(path)

    return Grant(
        service,
        table.place(),
        host,
        values.get("profile"),
        machine.variable_name(values["env"]) if "env" in values else None,
        values.get("file"),
        resolved("file"),
        key,
        values.get("account"),
        only=_key_id(table, "only"),
        address=values.get("address"),
        stored_in=values.get("stored_in"),
        resolved_stored_in=resolved("stored_in"),
        principal=values.get("principal"),
    )


def _denies(table: Settings) -> list[Deny]:
    """A deny with no service is on every key for its host, and on a vendor whose host that is."""
    table.check("[[deny]]", _DENY)
    targets = [_target(table)]
    if table.data.get("service", UNKNOWN).strip().lower() == UNKNOWN:
        if not (host := _HOST.fullmatch(table.get(str, "host").strip().lower())):
            table.fail("[[deny]] needs a known `service`, or one `host` with no wildcard")
        targets.insert(0, Target(UNKNOWN, host[1]))
    return [Deny(target, table.place()) for target in dict.fromkeys(targets)]


def _trusted_servers(settings: Settings) -> Iterator[tuple[Trust, Place]]:
    table = settings.table("mcp")
    table.check("[mcp]", {"trusted": list})
    for index, item in enumerate(table.get(list, "trusted")):
        if isinstance(item, str):
            yield Trust(item), table.place("trusted", item)
        elif isinstance(item, dict):
            entry = table.holding(item, "trusted", index)
            entry.check("a trusted server", dict.fromkeys(Trust._fields, str), ["name"])
            yield Trust(**item), entry.place()
        else:
            table.fail("`trusted` must hold names, or tables with a `name`", "trusted")


def _waiver(table: Settings, machine: Machine, folder: str) -> Waiver:
    values = table.data
    names = ["key", "path"] if "key" in values or "path" in values else ["id"]
    table.check("[[accept]]", _ACCEPT, [*names, "reason"])
    if "id" in values and "id" not in names:
        table.fail("`id` cannot go with `key` and `path`; write one [[accept]] for each", "id")
    until, path = values.get("until"), values.get("path")
    ignores_case = False
    # The report gives paths from the tree, which may lie below the policy's folder.
    if path and not path.startswith("$"):
        resolved = machine.resolve(path, folder)
        path = machine.show(resolved) if resolved else path
        ignores_case = is_ignored_in(resolved and os.path.dirname(resolved))
    waived = _key_id(table) or values["id"]
    value = values.get("value")
    if value and not _VALUE_MARK.fullmatch(value):
        table.fail("`value` must be as `roomscan accept` wrote it, never the key itself", "value")
    covers = _cover(table)
    if value and not (covers or path):
        table.fail("`value` goes with `key` and `path`, or with `check`", "value")
    last_day = str(until) if until else None
    return Waiver(
        waived,
        values["reason"],
        table.place(),
        last_day,
        path=path,
        covers=covers,
        value=value,
        ignores_case=ignores_case,
    )


def _cover(table: Settings) -> Cover | None:
    """What a finding's waiver covers; None if it does not say."""
    if _COVER.keys().isdisjoint(table.data):
        return None
    table.check("[[accept]]", _ACCEPT, ["id", "check", "severity", "agents"])

    def chosen(field: str, choices: Sequence[T]) -> T:
        return _choice(table, field, field, table.data[field], choices)

    agents, keys = table.table("agents"), table.texts("keys")
    if not all(map(KEY_ID.fullmatch, keys)):
        table.fail("`keys` must hold ids from `roomscan keys`, never the keys themselves", "keys")
    return Cover(
        chosen("check", list(Check)),
        chosen("severity", SEVERITIES),
        tuple((name, _powers(agents, name)) for name in sorted(agents.data)),
        tuple(keys),
        chosen("zone", get_args(Zone)) if "zone" in table.data else None,
    )


def _folders(settings: Settings, name: str, machine: Machine, folder: str) -> Iterator[Folder]:
    table = settings.table("isolate")
    table.check("[isolate]", _ISOLATE)
    for written in table.texts(name):
        if not written.strip():
            table.fail(f"`{name}` holds an empty path", name)
        yield Folder(written, machine.resolve(written, folder), table.place(name, written))


def _ports(settings: Settings) -> Iterator[tuple[int, Place]]:
    table = settings.table("isolate")
    for port in table.get(list, "ports"):
        if type(port) is not int or not 1 <= port <= _LAST_PORT:
            table.fail(f"`ports` must hold port numbers, from 1 to {_LAST_PORT}", "ports")
        yield port, table.place("ports")


def _host_network(layers: Sequence[Settings]) -> Place | None:
    """Where `network = "host"` is set. The last layer that has the setting decides."""
    place = None
    for layer in layers:
        table = layer.table("isolate")
        if "network" in table.data:
            chosen = _choice(table, "network", "network", table.data["network"], ("own", "host"))
            place = table.place("network") if chosen == "host" else None
    return place
