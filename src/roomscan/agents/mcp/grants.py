"""The keys that a server's entry hands to it."""

import contextlib
import hashlib
import os
import re
from collections.abc import Iterator

from roomscan import services
from roomscan.agents import runtimes
from roomscan.agents.mcp.entry import Reference
from roomscan.agents.mcp.setup import Setup
from roomscan.model import UNKNOWN, Grant, InputError
from roomscan.secret_names import is_secret_name
from roomscan.system import shares

_PROFILE = re.compile(r"[\w.@+=/-]{1,64}")
_NEVER_KEYS = frozenset({"HOME", "PATH", "PWD", "USER", "CLAUDE_PROJECT_DIR"})
_BRIDGE_LOGINS = "$MCP_REMOTE_CONFIG_DIR/mcp-remote-v1/{0}|~/.mcp-auth/mcp-remote-v1/{0}"


def of_server(setup: Setup, is_ambient: bool) -> list[Grant]:
    """The grants that a server's entry makes.

    `is_ambient` is true for a server that takes the machine's own login. It is given no key, so its
    grants name no service, and other keys for that service do not count as second keys.
    """
    entry = setup.entry
    grant = Grant(UNKNOWN, entry.declared, kind="server", optional=True, server=entry.name)
    for_service = grant if is_ambient else grant._replace(service=setup.service)
    grants = [
        *_by_variable(setup, grant),
        *(for_service._replace(profile=name, optional=False) for name in profiles(setup)),
        *(runtimes.in_file(entry.machine, grant, path) for path in _files(setup) if path),
        *_inline_keys(setup, for_service),
        *_logins(setup, grant),
    ]
    return list(dict.fromkeys(grants))


def profiles(setup: Setup) -> list[str]:
    """The profiles that the entry tells a known server to use."""
    given = next(filter(None, map(setup.values, setup.listed("profile"))), [])
    return [name for name in " ".join(given).split() if _PROFILE.fullmatch(name)]


def key_files(setup: Setup) -> list[str | None]:
    """The key files that the entry tells a known server to use."""
    given = (value for name in setup.listed("key_files") for value in setup.values(name))
    machine = setup.entry.machine
    paths = (path for value in given for path in machine.paths_in_list(value) if path)
    return [machine.resolve(path) for path in paths]


def _by_variable(setup: Setup, grant: Grant) -> Iterator[Grant]:
    """A grant for each variable that reaches the server, with a service if it may hold a key."""
    # If the server takes a login, an exported key for it is the machine's and not the server's.
    key_names = [] if setup.listed("login") else setup.listed("keys")
    references = [*setup.entry.references(), *_inherited(setup, key_names)]
    for variable, handed_as, has_default in references:
        if variable in _NEVER_KEYS:
            continue
        if not any(each in key_names or is_secret_name(each) for each in (variable, handed_as)):
            yield grant._replace(env=variable)
            continue
        if handed_as in key_names:
            service = setup.service
        else:
            service = _first_known(
                services.of_name(variable), setup.target.service, services.of_name(handed_as)
            )
        host = setup.target.host if service == UNKNOWN else None
        yield grant._replace(service=service, host=host, env=variable, optional=has_default)


def _inherited(setup: Setup, key_names: list[str]) -> list[Reference]:
    """Variables that come from the agent's environment: by `docker run -e`, or as known keys."""
    entry, container = setup.entry, setup.command.container
    names = list(container.env) if container else []
    names += [name for name in key_names if entry.machine.env.get(name)]
    return [
        Reference(name, name) for name in names if setup.inherits(name) and entry.is_variable(name)
    ]


def _first_known(*names: str) -> str:
    return next((name for name in names if name != UNKNOWN), UNKNOWN)


def _files(setup: Setup) -> list[str | None]:
    """The files in the room that the server is handed, or is known to keep its keys in."""
    machine, container = setup.entry.machine, setup.command.container
    named = [*(container.env_files if container else ()), *setup.listed("stores")]
    named += setup.values("--env-file") + setup.values("--header-file")
    paths = [
        *setup.entry.handed_files(),
        *key_files(setup),
        *map(machine.resolve, filter(None, named)),
    ]
    in_room = (path for path in paths if path and machine.covers(path))
    return [path for path in in_room if os.path.isfile(path) or shares.is_stand_in(path)]


def _inline_keys(setup: Setup, grant: Grant) -> Iterator[Grant]:
    """Grants for keys written in the entry, as rules/stores/ai-tools.yaml names them."""
    entry = setup.entry
    project = entry.at[1] if entry.at[0] == "projects" else ""
    grant = grant._replace(profile=f"server {entry.name} {project}".strip())
    for layer in entry.layers:
        if layer.text:
            yield runtimes.in_file(entry.machine, grant, layer.file)


def _logins(setup: Setup, grant: Grant) -> Iterator[Grant]:
    """Grants for the OAuth login that the client, or mcp-remote, stores for a remote server."""
    entry = setup.entry
    if setup.is_bridged:
        # mcp-remote names a login's files after the address.
        address = (setup.url or "").encode(errors="replace")
        name = hashlib.md5(address, usedforsecurity=False).hexdigest()
        paths = (_BRIDGE_LOGINS.format(f"{name}_{end}.json") for end in ("tokens", "client_info"))
        yield from runtimes.in_files(entry.machine, grant, paths)
    elif setup.host:
        host = services.of_host(setup.host).host
        # Where a variable in the URL has no known value, only the host can be compared.
        is_whole = setup.url and not re.search(r"[${]", setup.url)
        endpoint = (services.endpoint(setup.url or "") if is_whole else None) or setup.host
        login = grant._replace(profile=f"login {entry.name}", host=host, address=endpoint)
        project = re.sub(r"[^A-Za-z0-9]+", "-", entry.machine.tree).strip("-")
        paths = (each.format(project=project) for each in entry.facts.get("server_logins", ()))
        yield from runtimes.in_files(entry.machine, login, paths)
        yield from (
            runtimes.in_file(entry.machine, grant, path) for path in _logins_by_address(setup)
        )


def _logins_by_address(setup: Setup) -> Iterator[str]:
    """The token files in the client's login folder whose companion file has this server's URL."""
    entry, end = setup.entry, ".tokens.json"
    choices = entry.facts.get("login_folder")
    folder = choices and runtimes.path_of(entry.machine, choices)
    for path in entry.files.in_folder(folder, end) if folder else ():
        with contextlib.suppress(InputError):
            about = entry.files.json(path.removesuffix(end) + ".json")
            if about and about.get(str, "serverUrl").rstrip("/") == (setup.url or "").rstrip("/"):
                yield path
