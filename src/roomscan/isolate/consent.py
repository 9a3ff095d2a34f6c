"""What a room would let in on the word of tracked files alone, and what a person said to that."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from roomscan.agents.runtimes import Runtime
from roomscan.isolate import repository
from roomscan.isolate.declaring import Declaring
from roomscan.isolate.needs import Needs
from roomscan.isolate.project import folder
from roomscan.isolate.project.exposure import WritableByRooms
from roomscan.link.scene import Scene
from roomscan.model import Agent, Grant, Place
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine
from roomscan.system.tracked import tracked


class Admitted(NamedTuple):
    """Something of the user's that comes into the room."""

    identity: tuple[str | None, ...]  # a key keeps it when it is rotated
    description: str
    declared: Place


class Consent:
    def __init__(self, project: Path | None, admitted: Iterable[Admitted], machine: Machine):
        self._file = _of_repository(project, machine) / "consent.json" if project else None
        self._answers = folder.load(self._file) if self._file else {}
        by_identity: dict[str, list[Admitted]] = defaultdict(list)
        for each in admitted:
            by_identity[folder.short_hash(each.identity)].append(each)
        self._admitted = by_identity
        places = {each.declared.path for same in by_identity.values() for each in same}
        of_others = _tracked_in_project(places, machine)
        if project:
            of_others |= _open_to_other_rooms(places, project, machine)
        self._unanswered = {
            name: same[0]
            for name, same in by_identity.items()
            if not self._answers.get(name) and all(each.declared.path in of_others for each in same)
        }

    @property
    def questions(self) -> list[str]:
        """A line for each thing that only a tracked file asks for, and that has had no yes."""
        return [f"{each.description} ({each.declared})" for each in self._unanswered.values()]

    @property
    def was_refused(self) -> bool:
        return any(self._answers.get(name) is False for name in self._unanswered)

    def record(self, answer: bool | None) -> None:
        """`answer` is None if nobody was asked. What the user's own files grant counts as a yes."""
        answers = dict.fromkeys(self._admitted.keys() - self._unanswered.keys(), True)
        if answer is not None:
            answers |= dict.fromkeys(self._unanswered, answer)
        if self._file and not answers.items() <= self._answers.items():
            folder.save(self._file, self._answers | answers)


def _of_repository(project: Path, machine: Machine) -> Path:
    """The project's folder; for a linked worktree, that of the checkout which it belongs to."""
    checkout = repository.find(machine.tree)
    if checkout is None or len(checkout.folders) < 2:
        return project
    return project.with_name(folder.short_hash(checkout.folders[-1].removesuffix("/.git")))


def _open_to_other_rooms(places: Iterable[str], project: Path, machine: Machine) -> set[str]:
    exposed = set(map(real_path, WritableByRooms(folder.state_of(project), machine).files))
    paths = {place: machine.resolve(place) for place in places}
    return {place for place, path in paths.items() if path and real_path(path) in exposed}


def _tracked_in_project(places: Iterable[str], machine: Machine) -> set[str]:
    """A link counts if it is tracked, or if what it leads to is."""
    top = folder.top_of(machine)
    names = {
        place: {path, real_path(path)}
        for place in places
        if (path := machine.resolve(place)) and is_under(path, top)
    }
    in_git = tracked({name for each in names.values() for name in each}, machine.tree)
    return {place for place in names if names[place] & in_git}


def admitted(
    scene: Scene, declaring: Declaring, needs: Needs, machine: Machine
) -> Iterator[Admitted]:
    yield from _keys(scene)
    top, policy = folder.top_of(machine), declaring.policy
    folders = [("read", each.path, each.declared) for each in policy.isolate_read]
    folders += [("write", each.path, each.declared) for each in policy.isolate_write]
    folders += [("read", path, declared) for path, declared in needs.scripts]
    for agent in declaring.agents:
        folders += [("write", root, agent.declared or Place(agent.id)) for root in agent.roots]
    for access, path, declared in folders:
        if path and os.path.exists(path) and not is_under(real := real_path(path), top):
            yield Admitted((access, real), f"{machine.show(real)}, to {access}", declared)
    for port, declared in policy.isolate_ports.items():
        yield Admitted(("port", str(port)), f"port {port} of the host's loopback", declared)
    if policy.host_network:
        yield Admitted(("network",), "the host's network", policy.host_network)


def _keys(scene: Scene) -> Iterator[Admitted]:
    for standing in scene.audited:
        for grant, keys in standing.matches:
            for key in () if is_usual_login(grant, standing.agent) else keys:
                place = key.locations[0].path
                identity = ("key", key.service, key.host, key.profile, place)
                yield Admitted(identity, f"the {key.label} in {place}", grant.declared)


def is_usual_login(grant: Grant, agent: Agent) -> bool:
    """Whether it is the agent's own login, and not a variable that its settings call one."""
    fields = Runtime(agent.runtime).fields
    variables = f"{fields.get('model_variables', '')} {fields.get('spare_variables', '')}".split()
    return grant.is_own_login and grant.env in (None, *variables)
