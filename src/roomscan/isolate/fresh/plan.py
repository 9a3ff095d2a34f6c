"""Works out which granted keys are fetched outside, and how. Nothing here runs a tool."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from roomscan.isolate.fresh.context import Context
from roomscan.isolate.fresh.outside import Outside
from roomscan.isolate.fresh.provision import (
    AgentAccess,
    Provision,
    RefusedError,
    Rewrite,
    StandIn,
    Supply,
)
from roomscan.isolate.fresh.sources import aws, azure, docker, gcloud, gh, git, kubernetes, ssh
from roomscan.link.scene import Scene
from roomscan.model import Grant, Key, UnreadableError
from roomscan.system.machine import Machine

_SOURCES = {
    "aws": aws.provide,
    "azure": azure.provide,
    "docker": docker.provide,
    "gcp": gcloud.provide,
    "github": gh.provide,
    "kubernetes": kubernetes.provide,
}


class HandedIn(NamedTuple):
    """What an audit of the room must be told, since it runs before any key is fetched."""

    keys: tuple[Key, ...] = ()
    stand_ins: frozenset[StandIn] = frozenset()

    def among(self, found: Iterable[Key]) -> list[Key]:
        """The room's keys: those that were found there, with the fresh ones for their stand-ins."""
        keys = {key.id: key for key in found if not self._is_stand_in(key)}
        for key in self.keys:
            # An entry that is found inside too keeps its places there.
            places = keys[key.id].locations if key.id in keys else key.locations
            keys[key.id] = key._replace(locations=places)
        return list(keys.values())

    def _is_stand_in(self, key: Key) -> bool:
        """A key with a value is never one, so whatever a copy let through is still reported."""
        places = [at.file or at.path for at in key.locations]
        return key.pointer and all(
            StandIn(place, key.profile, key.host) in self.stand_ins
            or (key.profile and StandIn(place, key.profile) in self.stand_ins)
            for place in places
        )


class FreshPlan:
    """The keys that are handed in, and what the room's settings must say for them to work."""

    def __init__(
        self, machine: Machine, scene: Scene, is_writable: Callable[[str], bool], folder: str
    ) -> None:
        """`scene` is the room outside. `folder` is where the room will find the answers."""
        self.folder = folder
        # By id, the keys whose own entries, caches and sources all stay outside.
        self.keys: dict[str, Key] = {}
        self.refused: dict[str, RefusedError] = {}
        self.supplies: list[Supply] = []
        self.rewrites: list[Rewrite] = []
        self.variables: dict[str, str] = {}
        self.agent: AgentAccess | None = None
        self.programs: dict[str, str] = {}  # by key id, the name of the tool that is asked
        self._stand_ins: set[StandIn] = set()
        granted = {key: grant for each in scene.audited for key, grant in each.granted.items()}
        context = Context(Outside(machine, is_writable), scene, granted, folder)
        if granted:
            self._add(git.helpers_that_run_inside(context))
            for key_id, grant in granted.items():
                self._provide(context, scene.keys[key_id], grant)
            self._filter_agent(context)

    @property
    def handed_in(self) -> HandedIn:
        return HandedIn(tuple(self.keys.values()), frozenset(self._stand_ins))

    @property
    def folders(self) -> list[str]:
        """Those in the room in which roomscan writes while the command runs."""
        if not (self.supplies or self.agent):
            return []
        folders = (os.path.dirname(supply.file) for supply in self.supplies)
        return list(dict.fromkeys([self.folder, *folders]))

    def _provide(self, context: Context, key: Key, grant: Grant) -> None:
        source = _SOURCES.get(key.service)
        try:
            provision = source(context, key, grant) if source else None
            provision = provision or git.provide(context, key, grant)
        except RefusedError as refusal:
            # With its sources in the room, the key's own program can run there.
            if not context.has_granted_sources(key):
                self.refused[key.id] = refusal
            return
        except UnreadableError:
            return  # the audit reports the file
        if provision and _is_meant(grant, provision):
            self._add(provision)
            for supply in provision.supplies:
                self.programs[key.id] = supply.command.name
            # A login that has lapsed may be made again during the run.
            self.keys[key.id] = key._replace(
                locations=tuple(provision.locations), sources=(), expires=None, expired=False
            )

    def _add(self, provision: Provision) -> None:
        self.supplies += provision.supplies
        self.rewrites += provision.rewrites
        self.variables |= provision.variables
        self._stand_ins.update(provision.stand_ins)

    def _filter_agent(self, context: Context) -> None:
        self.agent = ssh.access(context)
        if self.agent is None:
            return
        self.variables[ssh.VARIABLE] = self.agent.socket_inside
        self._stand_ins.add(StandIn(f"${ssh.VARIABLE}"))
        if key := ssh.agent_of_session(context):
            in_variable = tuple(at for at in key.locations if at.zone == "env")
            self.keys[key.id] = key._replace(locations=in_variable)


def _is_meant(grant: Grant, provision: Provision) -> bool:
    """False for a grant of another place of the same key, such as a service account's key file."""
    if grant.resolved_file:
        return any(at.file == grant.resolved_file for at in provision.locations)
    if grant.env:
        return any(grant.env in at.selection.selected_by for at in provision.locations)
    return True
