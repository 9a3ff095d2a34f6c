"""The fields by which a [[grant]] names one key, and whether they name a person."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from roomscan.agents.files import Settings
from roomscan.agents.policy import grant_in
from roomscan.authoring.policy_file import PolicyFiles, is_writable
from roomscan.link.scene import Scene
from roomscan.model import Agent, InputError, Key, Location
from roomscan.system.machine import Machine

Fields = dict[str, str]

_PATHS = ("file", "stored_in")
# Their entries are named after a person, or after a program that hands out a person's logins.
_PERSONAL_SERVICES = ("ssh", "linode", "git")
_PATH_OR_SOCKET = re.compile(r"[/~\\]|[A-Za-z]:[/\\]|unix:|npipe:")
# A tool empties these files, and fills them again from the entry that lasts.
_CACHE = re.compile(r"/cache/|/access_tokens\.db$")


class Asked(NamedTuple):
    """A key, and how the person named it. The grant names it in the same way."""

    key: Key
    variable: str | None = None
    places: tuple[Location, ...] = ()


def naming(asked: Asked, keys: Sequence[Key], policy: PolicyFiles) -> Fields:
    """The first fields that pick out this key and no other; empty if none do."""
    key = asked.key
    for selector in _selectors(asked, policy):
        fields = {"service": key.service, **selector}
        if not all(is_writable(value, is_path=name in _PATHS) for name, value in fields.items()):
            continue
        try:
            wanted = grant_in(Settings("", "", "", fields), policy.machine, policy.folder)
        except InputError:
            continue
        (standing,) = Scene([Agent("", "policy", grants=(wanted,))], keys).everyone
        if [*standing.granted] != [key.id]:
            continue
        if any(name in fields for name in _PATHS) and "key" not in fields:
            # These fields would also fit a key that is added to that file later.
            fields["only"] = key.id
        return fields
    return {}


def _selectors(asked: Asked, policy: PolicyFiles) -> Iterator[Fields]:
    """First the way that was asked for. A name outlives a rotation, so the id comes last."""
    key = asked.key
    pinned = _pins(key)
    if asked.variable:
        yield from _by_variable(key, asked.variable, pinned, policy)
    yield from _by_profile(key, asked.places, pinned, policy)
    yield from _by_file(key, asked.places, pinned, policy)
    yield from _by_profile(key, key.locations, pinned, policy)
    for at in key.locations:
        if at.zone == "env":
            yield from _by_variable(key, at.path[1:], pinned, policy)
    yield from _by_file(key, key.locations, pinned, policy)
    yield {"key": key.id}


def _pins(key: Key) -> Fields:
    """What makes the key's identity, and stays the same when its value is rotated."""
    pins = {
        "host": key.host or _host_of_helper(key),
        "account": key.account,
        "principal": key.acts_as,
    }
    pinned = {name: value for name, value in pins.items() if value and is_writable(value)}
    may_hold_secret = any(value and name not in pinned for name, value in pins.items())
    # A pointer's id comes from what it points to, such as the command that a helper runs.
    if may_hold_secret or (key.pointer and not key.acts_as):
        pinned["key"] = key.id
    return pinned


def _by_variable(key: Key, name: str, pinned: Fields, policy: PolicyFiles) -> Iterator[Fields]:
    if any(at.path == f"${name}" for at in key.locations):
        yield {"env": name, **pinned}
        return
    # The variable only selects the key, and could be set to select any other.
    selected = [at for at in key.locations if name in at.selection.selected_by]
    for entry in _by_profile(key, selected, pinned, policy):
        yield {"env": name, **entry}
    for at in selected:
        yield {"env": name, "stored_in": _store_path(at, policy), **pinned}


def _by_profile(
    key: Key, places: Sequence[Location], pinned: Fields, policy: PolicyFiles
) -> Iterator[Fields]:
    """By the name under which a tool reads the key from its own file."""
    entries = (at for at in places if at.file and at.selection.live and at.selection.names)
    for at in sorted(entries, key=lambda at: bool(_CACHE.search(at.path))):
        name = key.profile if key.profile in at.selection.names else at.selection.names[0]
        if name and key.profile:
            store = _store_path(at, policy)
            yield {"profile": name, "stored_in": store, **pinned, **_address(key, at)}


def _store_path(at: Location, policy: PolicyFiles) -> str:
    """At home, the path that the tool opens: teammates have that one, but not a link's target."""
    return at.path if at.path.startswith("~/") else policy.written(at.file or at.path)


def _by_file(
    key: Key, places: Sequence[Location], pinned: Fields, policy: PolicyFiles
) -> Iterator[Fields]:
    for at in places:
        if at.file and not at.in_history:
            file = {"file": policy.written(at.file)}
            # In a store, the name on a key's line is only that of a field, such as `token`.
            on_its_line = None if at.clues.stored else at.assigned_to
            for name in filter(None, (*at.selection.names[:1], at.variable, on_its_line)):
                yield {**file, "profile": name, **pinned, **_address(key, at)}
            yield file | pinned | _address(key, at)


def _address(key: Key, at: Location) -> Fields:
    """The pin on a kubeconfig user's clusters, or on an entry that has no name but its user's."""
    needs_address = key.service == "kubernetes" or key.profile in (None, key.principal)
    if at.selection.address and needs_address:
        return {"address": at.selection.address}
    return {}


def _host_of_helper(key: Key) -> str | None:
    """For a git helper that answers any host: that of the remotes, if they have only one."""
    hosts = {target.host for target in key.opens if target.host}
    return hosts.pop() if key.service == "git" and key.pointer and len(hosts) == 1 else None


def is_personal(key: Key, fields: Fields, policy: PolicyFiles) -> bool:
    """Whether the grant names a person, or something that only their machine has."""
    user = os.path.basename(policy.machine.home or "")
    names = [fields[name] for name in ("profile", "account", "principal") if name in fields]
    if any("@" in name or user in re.findall(r"[^\W_]+", name) for name in names):
        return True
    # Everyone's tools keep their stores at the same paths from home.
    store = fields.get("stored_in", "").removeprefix("~/")
    if user in re.findall(r"[^\W_]+", store):
        return True
    if any(_PATH_OR_SOCKET.match(value) for value in (fields | {"stored_in": store}).values()):
        return True
    if "file" in fields:
        return False
    if "env" in fields:
        return _is_personal_variable(key, fields["env"], policy.machine)
    if "profile" in fields:
        return _is_login(key) or key.service in _PERSONAL_SERVICES
    return "key" in fields and all(at.zone != "tree" or at.weight.ignored for at in key.locations)


def _is_login(key: Key) -> bool:
    """Whether the key acts as a user, and not as a role or service account that a team shares."""
    if not key.principal:
        return False
    is_shared = key.sources or key.kind.endswith("role") or key.principal.startswith("system:")
    return "@" in key.principal or not is_shared


def _is_personal_variable(key: Key, name: str, machine: Machine) -> bool:
    """Whether the variable only leads to a key: to a socket, a file or a profile of one's own.

    In the team's policy, such a grant would give whatever each teammate has there.
    """
    if not any(at.path == f"${name}" for at in key.locations):
        return True
    is_path = _PATH_OR_SOCKET.match(machine.env.get(name, "")) is not None
    return key.pointer and (is_path or key.service in _PERSONAL_SERVICES)
