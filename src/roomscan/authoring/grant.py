"""Writes the [[grant]] for a key, the trust in a server, and a port for the isolated room."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from roomscan.authoring import toml_text
from roomscan.authoring.naming import Asked, Fields, is_personal, naming
from roomscan.authoring.policy_file import PolicyFiles
from roomscan.authoring.toml_text import Table
from roomscan.keys.masking import holds_secret
from roomscan.link.scene import Scene
from roomscan.model import UNKNOWN, Agent, Edit, Grant, InputError, Key, Location, Place, Report
from roomscan.model.agents import TRUSTED_SERVERS, Server, Trust
from roomscan.model.jobs import is_job_id
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_SELECTORS = ("profile", "env", "file")
_BOUNDS = ("stored_in", "host", "address")
_PINS = ("account", "principal", "key")
_MOST_CHOICES = 8


class Granted(NamedTuple):
    key: Key
    file: Path | None  # None: it was granted already


def grant(
    ids: Sequence[str], agents: Sequence[str], local: bool, report: Report, policy: PolicyFiles
) -> list[Granted]:
    """Writes a grant for each key that lacks one, and renews one whose pins are out of date.

    With no agent named, it is for all of them; or for the workflow's job whose key it is.
    """
    asked = {each.key.id: each for each in (_asked(word, report, policy.machine) for word in ids)}
    keys = [each.key for each in asked.values()]
    _check_writable("--agent", agents)
    tables: dict[bool, list[Table]] = defaultdict(list)  # by whether they are personal
    is_local: dict[str, bool] = {}  # by the id of each key that gets a table
    for key in keys:
        names = [*agents] or ([key.job] if key.job else [])
        fields = naming(asked[key.id], report.keys, policy)
        if all(_has_grant(agent, key, fields, report) for agent in _agents_called(names, report)):
            continue
        if not fields:
            raise InputError(f"no [[grant]] can name {key.id}; remove it, or accept its finding")
        is_local[key.id] = local or is_personal(key, fields, policy)
        holders: Sequence[str | None] = names or (None,)
        tables[is_local[key.id]] += ({"agent": name, **fields} for name in holders)
    files = {
        personal: policy.change(personal, functools.partial(_with_grants, tables[personal]))
        for personal in sorted(tables)
    }
    return [Granted(key, files[is_local[key.id]] if key.id in is_local else None) for key in keys]


def _agents_called(names: Sequence[str], report: Report) -> list[Agent]:
    """With no names, all the agents of this machine."""
    by_id = {agent.id: agent for agent in report.agents}
    if names:
        return [by_id.get(name) or Agent(name, "policy") for name in names]
    return [agent for agent in report.agents if not is_job_id(agent.id)]


def _has_grant(agent: Agent, key: Key, fields: Fields, report: Report) -> bool:
    """Whether the agent has the key, by a grant that these fields would not bring up to date."""
    if (agent.id, key.id) not in report.granted:
        return False
    of_policy = (each for each in agent.grants if not each.handed_over)
    earlier = [each for each in of_policy if _is_same_entry(each._asdict(), fields)]
    return not earlier or any(_is_up_to_date(each, key, fields) for each in earlier)


def _is_up_to_date(earlier: Grant, key: Key, fields: Fields) -> bool:
    if earlier.key:
        return key.has_id(earlier.key)
    if earlier.principal and earlier.principal != key.acts_as:
        return False
    values = earlier._asdict()
    return all(values[name] == fields[name] for name in (*_BOUNDS, *_PINS) if name in fields)


def _is_same_entry(earlier: Table, new: Table) -> bool:
    """Whether an earlier grant names the new one's entry, though it may say less of it."""
    selectors = _SELECTORS if any(map(new.get, _SELECTORS)) else (*_SELECTORS, "key")
    # Beside a variable, a profile only narrows what that selects.
    bounds = (*_BOUNDS, "profile") if new.get("env") else _BOUNDS
    equal = ("service", *(name for name in selectors if name not in bounds))
    return all(earlier.get(name) == new.get(name) for name in equal) and all(
        earlier.get(name) in (None, new.get(name)) for name in bounds
    )


def _with_grants(tables: Sequence[Table], text: str) -> str:
    for table in tables:
        # The earlier key's pins go, where the new key has none of their kind.
        dropped = {name: None for name in (*_PINS, "only") if name not in table}
        replaces = functools.partial(_replaces, table)
        text = toml_text.with_table(text, "grant", {**table, **dropped}, replaces)
    return text


def _replaces(new: Table, earlier: Table) -> bool:
    """A grant of a file with no name in it may be for another of that file's keys, so it stays."""
    if earlier.get("agent") != new["agent"] or not _is_same_entry(earlier, new):
        return False
    is_named = new.get("profile") or new.get("env")
    return bool(is_named) or all(earlier.get(name) == new.get(name) for name in ("only", "key"))


def servers_to_trust(names: Sequence[str], report: Report) -> list[Server]:
    """Each audited agent's server of these names. A name must mean one command."""
    unknown: dict[str, list[Server]] = defaultdict(list)
    for server in (server for agent in report.agents for server in agent.servers):
        if server.local and not server.product:
            unknown[server.name].append(server)
    if not unknown.keys() >= {*names}:
        choices = f"choose from {', '.join(unknown)}" if unknown else "no agent has one"
        raise InputError(f"--trust-server takes a local server that is not a known one; {choices}")
    _check_writable("--trust-server", names)
    for name in names:
        by_agent = {each.agent: each for each in unknown[name]}
        if len(by_agent) > 1 and len({each.program for each in unknown[name]}) > 1:
            places = ", ".join(f"{agent}'s at {each.declared}" for agent, each in by_agent.items())
            raise InputError(f"different servers are named {name}: {places}; give one --agent")
    return [server for name in dict.fromkeys(names) for server in unknown[name]]


def _check_writable(option: str, names: Sequence[str]) -> None:
    if any(map(holds_secret, names)):
        raise InputError(
            f"{option}: that name looks like a secret, so it is not written; rename it"
        )


def trust(server: Server, local: bool, policy: PolicyFiles) -> Path:
    """Trusts the server for its own agent, and while its command stays as it is."""
    entry = toml_text.inline_table(Trust.of(server)._asdict())
    edit = Edit("", "", TRUSTED_SERVERS, [entry], "add")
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
            _in_variable(machine.variable_name(word.removeprefix("$")), report.keys)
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
        entries = (str(at.line), key.profile, at.variable, at.assigned_to, *at.selection.names)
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
