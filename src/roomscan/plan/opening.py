"""What a narrowing opens. A sandbox that closes home reopens some paths, with all they hold."""

import os
from collections.abc import Iterable, Iterator, Sequence

from roomscan.agents import access
from roomscan.agents.declared import Narrower
from roomscan.link.scene import Scene, Standing
from roomscan.model import Edit, Exposure, Key, Location, Narrowing
from roomscan.system.ancestry import with_folders
from roomscan.system.machine import Machine


def narrowings(
    propose: Narrower, exposure: Exposure, scene: Scene, standing: Standing, machine: Machine
) -> list[Narrowing]:
    """An agent's narrowings, which deny each ungranted key in a folder that they reopen.

    Such a key may have no failing finding, as with a token in a script on PATH.
    """
    proposed = list(propose(exposure))
    edits = [edit for narrowing in proposed for edit in narrowing.edits]
    inside = {at for _, at in _under(set(_named_paths(edits, machine)), scene, standing)}
    more = [at for at in inside - {*exposure.locations} if at.file not in exposure.needed]
    if not more:
        return proposed
    return list(propose(exposure._replace(locations=(*exposure.locations, *sorted(more, key=str)))))


def is_home_open(standing: Standing, machine: Machine) -> bool:
    """Whether the agent can read home as a whole. If it can, the audit has searched all of it."""
    return any(
        way.zone == "home" and not access.hides_file(way.access_rules, machine.home)
        for way in standing.agent.openings
    )


def opened(edits: Sequence[Edit], before: Scene, after: Scene, machine: Machine) -> tuple[str, ...]:
    """The ids of the ungranted keys that these edits bring in reach, or reopen by their path.

    The second kind was in reach already, but no step should name its file as one to be read.
    """
    keys: set[str] = set()
    for now in after.everyone:
        earlier = before.standings.get(now.agent.id)
        if earlier is None:
            # A command that `run` does not know becomes an agent of its own once no other has a
            # host shell. It had one all along, so the edits open nothing to it.
            continue
        keys |= now.reach.keys() - earlier.reach.keys() - now.granted.keys()
        reopened = _reopened_paths(now).intersection(_named_paths(edits, machine))
        for key, at in _under(reopened, after, now):
            if at in now.reach.places.get(key.id, ()):
                keys.add(key.id)
    return tuple(sorted(key for key in keys if _is_secret(after.keys[key])))


def _reopened_paths(standing: Standing) -> set[str]:
    """The paths that this agent's own settings let it read by name."""
    limits = (each for each in standing.agent.tool_limits if each.action == "read")
    rules = [rule for each in limits for group in each.access_rules.paths for rule in group.rules]
    # An edit also names a path in order to deny it, where the runtime opens it by default.
    denied = {rule.base for rule in rules if not (rule.allows or rule.pattern)}
    return {rule.base for rule in rules if rule.allows} - denied


def _is_secret(key: Key) -> bool:
    """Whether to read the key's place is to have a key that works."""
    # A login such as an SSO session counts as a pointer, but its file holds the tokens.
    is_login = bool(key.family) and not key.sources
    return key.sure and (is_login or not key.pointer) and not (key.packaged or key.expired)


def _under(paths: set[str], scene: Scene, standing: Standing) -> Iterator[tuple[Key, Location]]:
    """The agent's ungranted keys at home that lie at or under one of these paths."""
    for key in scene.keys.values() if paths else ():
        if key.id not in standing.granted and _is_secret(key):
            for at in key.locations:
                if at.zone == "home" and at.file and not paths.isdisjoint(with_folders(at.file)):
                    yield key, at


def _named_paths(edits: Iterable[Edit], machine: Machine) -> Iterator[str]:
    """Claude Code has paths as the items of a list, and Codex as the names of settings."""
    for edit in edits:
        for name in edit.value if edit.action == "add" else edit.at[-1:]:
            is_path = isinstance(name, str) and (name.startswith("~") or os.path.isabs(name))
            if is_path and (path := machine.resolve(name)):
                yield os.path.realpath(path)
