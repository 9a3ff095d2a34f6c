"""What rules/runtimes.yaml says of a runtime, and the grant of a coding agent's own login."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from roomscan import rulebook, services
from roomscan.model import UNKNOWN, Agent, Grant, Place
from roomscan.rulebook import runtime_paths
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_MODEL_ENTRY = "model"
_LONGEST_NAME = 200
_OUTSIDE_THE_PROJECT = re.compile(r"[$~/]|[A-Z]:")


class Runtime:
    """One entry of rules/runtimes.yaml. A `name` is a name in its `paths`."""

    def __init__(self, runtime_id: str) -> None:
        self.id = runtime_id
        self.fields: dict[str, Any] = rulebook.table("runtimes").get(runtime_id, {})

    def paths(self, *names: str) -> list[str]:
        """The paths of these names, with each `{name}` written out."""
        return [path for name in names for path in runtime_paths.written_out(self.fields, name)]

    def path(self, name: str) -> str:
        (path,) = self.paths(name)
        return path

    def listed_in(self, field: str) -> list[str]:
        """The paths that a field such as `model_files` names."""
        names = self.fields.get(field, [])
        return self.paths(names) if isinstance(names, str) else self.paths(*names)

    def relative(self, *names: str) -> list[str]:
        """The paths without their leading `{folder}/`, for files that count in several folders."""
        written = (path for name in names for path in runtime_paths.as_written(self.fields, name))
        return [path.partition("/")[2] for path in written]

    def project_paths(self) -> list[str]:
        """Every file and pattern that it reads in a project."""
        names = (name for name in self.fields["paths"] if not name.endswith("folder"))
        return [path for path in self.paths(*names) if not _OUTSIDE_THE_PROJECT.match(path)]

    def locate(self, machine: Machine, name: str) -> str | None:
        """Where a path lies on this machine; None if that is outside the room."""
        return path_of(machine, self.path(name))

    def locate_all(self, machine: Machine, *names: str) -> list[str]:
        return [path for each in self.paths(*names) if (path := path_of(machine, each))]


def every_runtime() -> list[Runtime]:
    return [Runtime(runtime_id) for runtime_id in rulebook.table("runtimes")]


@functools.cache
def facts(runtime_id: str) -> dict[str, Any]:
    """How a runtime starts an MCP server, and the paths at which it keeps servers' logins."""
    runtime = Runtime(runtime_id)
    return runtime.fields | {
        "server_logins": runtime.listed_in("server_logins"),
        "login_folder": next(iter(runtime.listed_in("login_folder")), None),
    }


def path_of(machine: Machine, choices: str) -> str | None:
    """The first of `$NAME/a|~/b` that has a value, if it is in the room."""
    for choice in choices.split("|"):
        first, _, rest = choice.partition("/")
        folder = machine.env.get(first[1:]) if first.startswith("$") else first
        if folder:
            path = machine.resolve(f"{folder}/{rest}")
            return path if path and machine.covers(path) else None
    return None


def system_wide(machine: Machine, paths: Iterable[str]) -> list[str]:
    """Those of a runtime's system-wide paths that are this system's, if they are in the room."""
    if not machine.system:
        return []
    if not machine.is_windows:
        return [path for path in paths if path.startswith("/")]
    found = (path_of(machine, path) for path in paths if not path.startswith("/"))
    return list(filter(None, found))


def in_files(machine: Machine, grant: Grant, paths: Iterable[str]) -> Iterator[Grant]:
    """The grant, once for each of these files that is there."""
    for choices in paths:
        path = path_of(machine, choices)
        if path and os.path.isfile(path):
            yield in_file(machine, grant, path)


def in_file(machine: Machine, grant: Grant, path: str) -> Grant:
    return grant._replace(file=machine.show(path), resolved_file=real_path(path))


def own_logins(machine: Machine, agent: Agent) -> list[Grant]:
    """The grants of an agent's login to its model, without which it does not run at all."""
    runtime = Runtime(agent.runtime)
    grant = Grant(UNKNOWN, agent.declared or Place(agent.id), kind="model", optional=True)
    files = runtime.listed_in("model_files")
    stored = list(in_files(machine, grant._replace(profile=_MODEL_ENTRY), files))
    names = runtime.fields.get("model_variables", "").split()
    has_main_login = any(in_files(machine, grant, files[:1]))
    if not has_main_login:
        names += runtime.fields.get("spare_variables", "").split()
    exported = (name for name in names if machine.env.get(name))
    return stored + [grant._replace(service=services.of_name(name), env=name) for name in exported]


def model_variable(machine: Machine, name: str, declared: Place) -> list[Grant]:
    """The grant of a variable that settings name as a model provider's key.

    There is none for another service's variable, so settings cannot grant GH_TOKEN in this way.
    """
    service = services.of_name(name)
    is_for_models = service == UNKNOWN or services.is_a(service, "model-provider")
    if not (is_for_models and machine.env.get(name)):
        return []
    return [Grant(service, declared, env=name, kind="model", optional=True)]


def project_name(tree: str) -> str:
    """The name that Claude Code gives a project's folder. It counts in UTF-16 units."""
    units = memoryview(tree.encode("utf-16-le", "surrogatepass")).cast("H")
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_NAME:
        return name
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits}"
