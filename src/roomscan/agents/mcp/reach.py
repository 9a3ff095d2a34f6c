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
from roomscan.system import shares
from roomscan.system.letter_case import real_path


def folders(setup: Setup) -> list[str]:
    """The folders that a file server can read."""
    if setup.power not in ("folders", "files"):
        return []
    container = setup.command.container
    if not container and setup.power == "files":
        return [os.sep]
    given = container.mounts if container else setup.command.arguments
    machine = setup.entry.machine
    start = machine.resolve(setup.entry.folder or ".")
    found = (machine.resolve(each, start) for each in given if not each.startswith("-"))
    named = filter(None, found)
    return [real_path(each) for each in named if os.path.exists(each) or shares.is_stand_in(each)]


def fallback(setup: Setup) -> Fallback | None:
    """The machine's login that the server falls back on. None if it needs none, or has one."""
    login = _login(setup)
    names_its_login = grants.profiles(setup) or grants.key_files(setup) or _is_given_a_key(setup)
    if not login or names_its_login:
        return None
    service, selector = setup.known["login"], login.get("selector")
    env = setup.entry.machine.env
    if not selector or any(env.get(each) and setup.inherits(each) for each in setup.listed("keys")):
        return Fallback(service)
    selected = env.get(selector) if setup.inherits(selector) else None
    return Fallback(service, selected or login["default"])


def openings(setup: Setup) -> Iterator[Opening]:
    """The ways through the server into home and env. Each step lacks the agent's id."""
    start = f"has the server {setup.entry.name} ({setup.entry.declared})"
    yield from _through_files(setup, start)
    yield from _through_login(setup, start)


def _through_files(setup: Setup, start: str) -> Iterator[Opening]:
    entry, served = setup.entry, folders(setup)
    if any(paths.holds_home(entry.machine, folder) for folder in served):
        remedy = f"keep the server {entry.name} out of home, or remove it"
        opening = Opening("home", "read", f"{start}, which reads files at home", remedy)
        yield opening
        if os.sep in served:
            yield through_proc(opening)


def _through_login(setup: Setup, start: str) -> Iterator[Opening]:
    login = _login(setup)
    if not login:
        return
    falls_back = fallback(setup) is not None
    calls_pick_login = rulebook.is_true(setup.known, "picks")
    # Where a server has profiles, a key in a variable does not keep a call from naming another.
    if not falls_back and not (calls_pick_login and setup.listed("profile")):
        return
    name, service = setup.entry.name, setup.known["login"]
    if calls_pick_login:
        step = f"{start}, whose calls can pick any {service} login of this machine"
        remedy = f"replace the server {name} with one that keeps to one key"
    else:
        step = f"{start}, which is given no key and takes this machine's {service} login"
        remedy = f"give the server {name} a key or profile of its own"
    yield Opening("home", "server", step, remedy, AccessRules((_login_paths(setup, login),)))
    variables = tuple(login["variables"].split())
    if falls_back and any(map(setup.inherits, setup.listed("keys") or variables)):
        only_those = AccessRules(variables=VariableRules(only=variables))
        yield Opening("env", "server", step, remedy, only_those)


def _login(setup: Setup) -> dict[str, str]:
    """The entry in rules/mcp-logins.yaml for the login that the server can take; or empty."""
    if not setup.listed("login") or (setup.listed("login_with") and not setup.is_on("login_with")):
        return {}
    login: dict[str, str] = rulebook.table("mcp-logins")[setup.known["login"]]
    return login


def _is_given_a_key(setup: Setup) -> bool:
    handed = {each.handed_as for each in setup.entry.references()}
    env = setup.entry.machine.env
    keys = setup.listed("keys")
    return any(setup.values(name) or (name in handed and env.get(name)) for name in keys)


def _login_paths(setup: Setup, login: dict[str, str]) -> PathRules:
    """Rules that hide every file but the login's own, wherever a variable has moved them."""
    machine, written = setup.entry.machine, login["paths"].split()
    for name in login.get("moved", "").split():
        values = setup.values(name)
        if setup.inherits(name):
            values.append(machine.env.get(name, ""))
        for value in values:
            written += filter(None, machine.paths_in_list(value))
    places = (real_path(path) for path in map(machine.resolve, written) if path)
    opened = (PathRule(place, "", allows=True) for place in places)
    return PathRules((PathRule(os.sep, "", allows=False), *opened), "any-allow")
