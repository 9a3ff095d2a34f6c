"""What an agent's runtime keeps outside the tree: its login, settings and state."""

import glob
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from roomscan.agents.declared import Request
from roomscan.agents.runtimes import Runtime, every_runtime, path_of, project_name
from roomscan.agents.soot import workspace
from roomscan.model import Agent
from roomscan.room import home
from roomscan.system.machine import Machine


class RuntimeFiles(NamedTuple):
    folders: list[str]  # the runtimes' own, which are not let in whole
    logins: list[str]  # files that may hold its login, or those of its servers
    read: list[str]
    write: list[str]
    state: list[tuple[str, str]]  # this project's folder, and its place inside
    declares: list[str]  # files in the tree that would count if they were there


def of(agents: Iterable[Agent], request: Request) -> RuntimeFiles:
    machine, audited = request.files.machine, {agent.runtime for agent in agents}
    own = RuntimeFiles([], [], [], [], [], [])
    for runtime in every_runtime():
        if runtime.id not in audited:
            continue
        own.logins.extend(_located(machine, runtime, "model_files"))
        own.logins.extend(_located(machine, runtime, "server_logins"))
        for path in runtime.listed_in("room_guards"):
            own.declares.append(os.path.join(machine.tree, path))
        if machine.home:
            own.folders.extend(runtime.locate_all(machine, "folder"))
            own.read.extend(_located(machine, runtime, "room_reads"))
            own.write.extend(_located(machine, runtime, "room_writes"))
            own.state.extend(_state(machine, runtime))
    if "soot" in audited and (found := workspace.find(request)):
        own.read.extend([found.entry.folder, *found.pack_folders])
        if data := found.resolve(found.setting("data_dir") or "data"):
            own.state.append((data, data))
    return own


def stubs(machine: Machine) -> list[str]:
    """The settings for which an empty file stands in, if an importer looks for them in vain."""
    templates = (
        choice
        for runtime in every_runtime()
        for choices in runtime.listed_in("room_stubs")
        for choice in choices.split("|")
    )
    return list(expanded(machine, templates))


def _located(machine: Machine, runtime: Runtime, field: str) -> list[str]:
    return [path for each in runtime.listed_in(field) if (path := path_of(machine, each))]


def _state(machine: Machine, runtime: Runtime) -> Iterator[tuple[str, str]]:
    """This project's folder of sessions, and its place in the room."""
    for choices in runtime.listed_in("room_state"):
        if source := path_of(machine, choices.format(project=project_name(machine.tree))):
            inside = _located(machine, runtime, "room_state_at")
            yield source, inside[0] if inside else source


def expanded(machine: Machine, templates: Iterable[str]) -> Iterator[str]:
    for template in templates:
        yield from (os.path.normpath(os.path.join(*at)) for at in home.expand(machine, template))


def existing(machine: Machine, templates: Iterable[str]) -> Iterator[str]:
    """The paths that these stand for, with their links kept."""
    for template in templates:
        for base, rest in home.expand(machine, template):
            yield from sorted(glob.glob(os.path.join(glob.escape(base), rest).rstrip(os.sep)))
