"""Writes the [[grant]] for a key, the trust in a server, and a port for the isolated room."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from roomscan.agents.files import Settings
from roomscan.agents.policy import grant_in
from roomscan.authoring import toml_text
from roomscan.authoring.policy_file import PolicyFiles, is_writable
from roomscan.keys.masking import holds_secret
from roomscan.link.scene import Scene
from roomscan.model import UNKNOWN, Agent, Edit, Grant, InputError, Key, Location, Place, Report
from roomscan.model.agents import TRUSTED_SERVERS, Server
from roomscan.model.jobs import is_job_id
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

Fields = dict[str, str]

_IDENTITY = ("agent", "service", "host", "address", "profile", "env", "file", "key", "account")
# Their entries are named after a person, or after a program that hands out a person's logins.
_PERSONAL_SERVICES = ("ssh", "linode", "git")
_PATH_OR_SOCKET = re.compile(r"[/~\\]|[A-Za-z]:[/\\]|unix:|npipe:")
_MOST_CHOICES = 8


class Asked(NamedTuple):
    """A key, and how the person named it. The grant names it in the same way."""

    key: Key
    variable: str | None = None
    places: tuple[Location, ...] = ()


class Granted(NamedTuple):
    key: Key
    file: Path | None  # None: it was granted already


def grant(
    ids: Sequence[str], agents: Sequence[str], local: bool, report: Report, policy: PolicyFiles
) -> list[Granted]:
    """Writes a grant for each key that lacks one.

    With no agent named, it is for all of them; or for the workflow's job whose key it is.
    """
    asked = {each.key.id: each for each in (_asked(word, report, policy.machine) for word in ids)}
    keys = [each.key for each in asked.values()]
    _check_writable("--agent", agents)
    held = {*report.granted}
    everyone = [agent.id for agent in report.agents if not is_job_id(agent.id)]
    named = {key.id: [*agents] or ([key.job] if key.job else []) for key in keys}
    new = [
        key for key in keys if any((name, key.id) not in held for name in named[key.id] or everyone)
    ]
    fields = {key.id: naming(asked[key.id], report.keys, policy) for key in new}
    for key in new:
        if not fields[key.id]:
            raise InputError(f"no [[grant]] can name {key.id}; remove it, or accept its finding")
    files: dict[str, Path] = {}
    names: dict[str, Sequence[str | None]] = {key.id: named[key.id] or (None,) for key in new}
    personal_ids = {key.id for key in new if local or is_personal(key, fields[key.id], policy)}
    for personal in (False, True):
        chosen = [key.id for key in new if (key.id in personal_ids) == personal]
        tables = [{"agent": name, **fields[key]} for key in chosen for name in names[key]]
        if tables:
            files |= dict.fromkeys(chosen, policy.add(personal, "grant", tables, _IDENTITY))
    return [Granted(key, files.get(key.id)) for key in keys]


def servers_to_trust(names: Sequence[str], report: Report) -> list[Server]:
    servers = (server for agent in report.agents for server in agent.servers)
    unknown = {each.name: each for each in servers if each.local and not each.product}
    if not unknown.keys() >= {*names}:
        choices = f"choose from {', '.join(unknown)}" if unknown else "no agent has one"
        raise InputError(f"--trust-server takes a local server that is not a known one; {choices}")
    _check_writable("--trust-server", names)
    return [unknown[name] for name in dict.fromkeys(names)]


def _check_writable(option: str, names: Sequence[str]) -> None:
    if any(map(holds_secret, names)):
        raise InputError(
            f"{option}: that name looks like a secret, so it is not written; rename it"
        )


def trust(server: Server, local: bool, policy: PolicyFiles) -> Path:
    edit = Edit("", "", TRUSTED_SERVERS, [server.name], "add")
    return policy.change(local or server.is_personal, lambda text: toml_text.edited(text, edit))


def let_in_port(port: int, local: bool, policy: PolicyFiles) -> Path:
    """Adds the port to `[isolate] ports`, and returns the file that has it."""
    edit = Edit("", "", ("isolate", "ports"), [port], "add")
    return policy.change(local, lambda text: toml_text.edited(text, edit))


def _asked(word: str, report: Report, machine: Machine) -> Asked:
    """By its id, its finding's, or its place. Only an id is quoted: the rest may be a key."""
    if re.fullmatch("[kf]-[0-9a-f]{12}", word):
        wanted = {word, *(finding.key for finding in report.findings if finding.id == word)}
        matches = [Asked(key) for key in report.keys if wanted & {key.id, *key.former_ids}]
        missing = (
            f"no key has the id {word}; give the options of the audit that showed it, such as "
            "--home or --env-file"
        )
    else:
        matches = (
            _in_variable(word.removeprefix("$"), report.keys)
            or _in_file(word, report.keys, machine)
            or [Asked(key) for key in _job_keys_at(word, report.keys, machine)]
            or _in_profile(word, report.keys)
        )
        missing = (
            "no key has that place; give an id, a FILE:LINE, or a variable's or profile's name "
            "from `roomscan keys`, never the key itself"
        )
    if not matches:
        raise InputError(missing)
    if len(matches) > 1:
        choices = "; ".join(f"{key.id}, the {key.label}" for key, *_ in matches[:_MOST_CHOICES])
        raise InputError(f"{len(matches)} keys lie there, so give an id or FILE:ENTRY: {choices}")
    return matches[0]


def _in_variable(name: str, keys: Sequence[Key]) -> list[Asked]:
    """The keys that the variable holds; or else the one that it selects, as AWS_PROFILE does."""
    of_machine = [key for key in keys if not key.job]
    selected = Scene([], of_machine).selected_by(Grant(UNKNOWN, Place(""), env=name))
    return [Asked(key, variable=name) for key in selected]


def _in_file(place: str, keys: Sequence[Key], machine: Machine) -> list[Asked]:
    """The keys in a file, or in one entry or line of it."""
    path, _, entry = place.rpartition(":")
    whole, file = _real(place, machine), _real(path, machine)

    def is_there(key: Key, at: Location) -> bool:
        entries = (str(at.line), key.profile, at.variable, *at.selection.names)
        return at.file == whole or (at.file == file and entry in entries)

    return _with_places(keys, is_there)


def _in_profile(name: str, keys: Sequence[Key]) -> list[Asked]:
    """The keys that their own tools know by this name."""
    return _with_places(keys, lambda _, at: at.selection.live and name in at.selection.names)


def _with_places(keys: Sequence[Key], is_there: Callable[[Key, Location], bool]) -> list[Asked]:
    asked = (
        Asked(key, places=tuple(at for at in key.locations if is_there(key, at))) for key in keys
    )
    return [each for each in asked if each.places]


def _job_keys_at(place: str, keys: Sequence[Key], machine: Machine) -> list[Key]:
    """The keys of workflows' jobs at FILE:LINE, or with this name as a secret or a variable."""
    path, _, entry = place.rpartition(":")
    file = _real(path, machine)

    def is_there(key: Key, at: Location) -> bool:
        names = (key.profile, *at.selection.selected_by)
        if not path:
            return entry.removeprefix("$") in names
        is_in_file = real_path(os.path.join(machine.tree, at.path)) == file
        return is_in_file and entry in (str(at.line), *names)

    return [key for key in keys if key.job and any(is_there(key, at) for at in key.locations)]


def _real(path: str, machine: Machine) -> str:
    return real_path(machine.resolve(path, os.getcwd()) or os.devnull)


def naming(asked: Asked, keys: Sequence[Key], policy: PolicyFiles) -> Fields:
    """The first fields that pick out this key and no other; empty if none do."""
    key = asked.key
    for selector in _selectors(asked, policy):
        fields = {"service": key.service, **selector}
        if not all(is_writable(value, is_path=name == "file") for name, value in fields.items()):
            continue
        try:
            wanted = grant_in(Settings("", "", "", fields), policy.machine, policy.folder)
        except InputError:
            continue
        (standing,) = Scene([Agent("", "policy", grants=(wanted,))], keys).everyone
        if [*standing.granted] != [key.id]:
            continue
        if ("file" in fields or "address" in fields) and "key" not in fields:
            # These fields would also fit a key that is added there later.
            fields["only"] = key.id
        return fields
    return {}


def _selectors(asked: Asked, policy: PolicyFiles) -> Iterator[Fields]:
    """First the way that was asked for. A name outlives a rotation, so the id comes last."""
    key = asked.key
    pins = {"host": key.host or _host_of_helper(key), "account": key.account}
    pinned = {name: value for name, value in pins.items() if value and is_writable(value)}
    if any(value and name not in pinned for name, value in pins.items()):
        pinned["key"] = key.id  # stands in for a pin that may hold a secret
    if asked.variable:
        yield {"env": asked.variable, **pinned}
    # A profile would grant the store's entry, and outlast the copy that was asked for.
    if not any(at.selection.live and at.selection.names for at in asked.places):
        yield from _by_file(key, asked.places, pinned, policy)
    if key.profile:
        yield {"profile": key.profile, **pinned, **_address(key, key.locations[0])}
    yield from _by_file(key, asked.places, pinned, policy)
    for at in key.locations:
        if at.zone == "env":
            yield {"env": at.path[1:], **pinned}
    yield from _by_file(key, key.locations, pinned, policy)
    yield {"key": key.id}


def _by_file(
    key: Key, places: Sequence[Location], pinned: Fields, policy: PolicyFiles
) -> Iterator[Fields]:
    for at in places:
        if at.file and not at.in_history:
            file = {"file": policy.written(at.file)}
            for name in filter(None, (*at.selection.names[:1], at.variable)):
                yield {**file, "profile": name, **pinned, **_address(key, at)}
            yield file | pinned | _address(key, at)


def _address(key: Key, at: Location) -> Fields:
    """The pin on an entry that has no name but its user's, which other entries may have too."""
    if at.selection.address and key.profile in (None, key.principal):
        return {"address": at.selection.address}
    return {}


def _host_of_helper(key: Key) -> str | None:
    """For a git helper that answers any host: that of the remotes, if they have only one."""
    hosts = {target.host for target in key.opens if target.host}
    return hosts.pop() if key.service == "git" and key.pointer and len(hosts) == 1 else None


def is_personal(key: Key, fields: Fields, policy: PolicyFiles) -> bool:
    """Whether the grant names a person, or something that only their machine has."""
    user = os.path.basename(policy.machine.home or "")
    names = [fields[name] for name in ("profile", "account") if name in fields]
    if any("@" in name or user in re.findall(r"[^\W_]+", name) for name in names):
        return True
    if any(_PATH_OR_SOCKET.match(value) for value in fields.values()):
        return True
    if "file" in fields:
        return False
    if "env" in fields:
        return _is_personal_variable(key, fields["env"], policy.machine)
    if "profile" in fields:
        is_login = key.profile == key.principal and not key.sources
        return is_login or "@" in (key.principal or "") or key.service in _PERSONAL_SERVICES
    return "key" in fields and all(at.zone != "tree" or at.weight.ignored for at in key.locations)


def _is_personal_variable(key: Key, name: str, machine: Machine) -> bool:
    """Whether the variable only leads to a key: to a socket, a file or a profile of one's own.

    In the team's policy, such a grant would give whatever each teammate has there.
    """
    if not any(at.path == f"${name}" for at in key.locations):
        return True
    is_path = _PATH_OR_SOCKET.match(machine.env.get(name, "")) is not None
    return key.pointer and (is_path or key.service in _PERSONAL_SERVICES)
