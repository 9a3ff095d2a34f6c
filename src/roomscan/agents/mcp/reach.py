"""What a known local server opens on this machine: its files, or a login."""

import os
from collections.abc import Iterator

from roomscan import rulebook
from roomscan.agents.coding import paths
from roomscan.agents.declared import through_proc
from roomscan.agents.mcp import grants
from roomscan.agents.mcp.setup import Setup
from roomscan.model import AccessRules, Opening, PathRule, PathRules, VariableRules
from roomscan.model.agents import Fallback


def folders(setup: Setup) -> list[str]:
    """Those that a server of files is given."""
    if setup.power not in ("folders", "files"):
        return []
    container = setup.command.container
    if not container and setup.power == "files":
        return [os.sep]
    given = container.mounts if container else setup.command.arguments
    machine = setup.entry.machine
    start = machine.resolve(setup.entry.folder or ".")
    found = (machine.resolve(each, start) for each in given if each[:1] != "-")
    return [os.path.realpath(folder) for folder in found if folder and os.path.exists(folder)]


def fallback(setup: Setup) -> Fallback | None:
    """None if the server takes no login, or its entry says which."""
    login = _login(setup)
    is_told = grants.profiles(setup) or grants.key_files(setup) or _is_given_a_key(setup)
    if not login or is_told:
        return None
    service, selector = setup.known["login"], login.get("selector")
    env = setup.entry.machine.env
    if not selector or any(env.get(each) and setup.inherits(each) for each in setup.listed("keys")):
        return Fallback(service)
    return Fallback(service, (setup.inherits(selector) and env.get(selector)) or login["default"])


def openings(setup: Setup) -> Iterator[Opening]:
    entry = setup.entry
    start = f"has the server {entry.name} ({entry.declared})"
    if any(paths.holds_home(entry.machine, folder) for folder in folders(setup)):
        remedy = f"keep the server {entry.name} out of home, or remove it"
        yield (files := Opening("home", "read", f"{start}, which reads files at home", remedy))
        if os.sep in folders(setup):
            yield through_proc(files)
    login, picks = _login(setup), rulebook.is_true(setup.known, "picks")
    # A key in a variable does not keep a call from naming a profile.
    is_pinned = not setup.listed("profile") and not fallback(setup)
    if not login or not (fallback(setup) or (picks and not is_pinned)):
        return
    service = setup.known["login"]
    if picks:
        step = f"{start}, whose calls can pick any {service} login of this machine"
        remedy = f"replace the server {entry.name} with one that keeps to one key"
    else:
        step = f"{start}, which is given no key and takes this machine's {service} login"
        remedy = f"give the server {entry.name} a key or profile of its own"
    only = VariableRules(only=tuple(login["variables"].split()))
    yield Opening("home", "server", step, remedy, AccessRules((_store(setup, login),)))
    if fallback(setup) and any(map(setup.inherits, setup.listed("keys") or only.only)):
        yield Opening("env", "server", step, remedy, AccessRules(variables=only))


def _login(setup: Setup) -> dict[str, str]:
    if not setup.listed("login") or (setup.listed("login_with") and not setup.is_on("login_with")):
        return {}
    login: dict[str, str] = rulebook.table("mcp-logins")[setup.known["login"]]
    return login


def _is_given_a_key(setup: Setup) -> bool:
    handed = {each.handed_as for each in setup.entry.references()}
    env = setup.entry.machine.env
    keys = setup.listed("keys")
    return any(setup.values(name) or (name in handed and env.get(name)) for name in keys)


def _store(setup: Setup, login: dict[str, str]) -> PathRules:
    machine, written = setup.entry.machine, login["paths"].split()
    for name in login.get("moved", "").split():
        inherited = [machine.env.get(name, "")] * setup.inherits(name)
        for value in (*setup.values(name), *inherited):
            written += filter(None, value.split(os.pathsep))
    places = (os.path.realpath(path) for path in map(machine.resolve, written) if path)
    opened = (PathRule(place, "", allows=True) for place in places)
    return PathRules((PathRule(os.sep, "", allows=False), *opened), "any-allow")
