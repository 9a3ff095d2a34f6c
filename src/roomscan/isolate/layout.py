"""Works out what the isolated room holds. Nothing here starts it."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from roomscan import rulebook
from roomscan.audit.caching import storage_for
from roomscan.audit.inputs import Progress, machine_for
from roomscan.checks.instance_role import is_instance_role
from roomscan.isolate import obstacles, runtimes, summary
from roomscan.isolate.admission import Admission
from roomscan.isolate.declaring import Declaring, Watched
from roomscan.isolate.folders import Folders
from roomscan.isolate.fresh.plan import FreshPlan
from roomscan.isolate.git import staging
from roomscan.isolate.hiding import Hiding
from roomscan.isolate.logins import Login
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.needs import Needs
from roomscan.isolate.network import plan
from roomscan.isolate.network.plan import Network
from roomscan.isolate.request import Audited, RoomRequest
from roomscan.isolate.review import Review
from roomscan.isolate.rounds import Overlooked, Round
from roomscan.isolate.started import for_started_agent
from roomscan.isolate.survey import Survey
from roomscan.isolate.tools import Tools
from roomscan.isolate.unreadable import Unreadable
from roomscan.link.scene import Scene
from roomscan.model.isolation import Isolation
from roomscan.room.listeners import Listener, find_listeners, socket_id
from roomscan.rulebook import cache
from roomscan.system import cache_folder
from roomscan.system.ancestry import with_folders
from roomscan.system.cache_folder import Storage
from roomscan.system.files import is_under
from roomscan.system.git import whole_clone
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

_PRIVATE = Mount("private")
_STAND_IN_HOME = "/home/agent"
_SYSTEM_FOLDER = "system folder in the isolated room (whole folder)"


class Layout(NamedTuple):
    mounts: Mounts
    request: RoomRequest  # as it is put inside
    audited: Audited
    review: Review
    import_path: tuple[str, ...]
    watched: tuple[Watched, ...]
    logins: tuple[Login, ...]
    fresh: FreshPlan
    renewed: Mapping[str, str]  # by path, the settings that get fresh keys during the run
    network: Network
    isolation: Isolation
    round: Round
    cache: Storage | None
    declaring: Declaring
    needs: Needs
    guarded: staging.Guarded
    scene: Scene  # as the survey found it, outside


class LayoutBuilder:
    def __init__(self, request: RoomRequest, own_homes: Iterable[str]) -> None:
        """`own_homes` are this user's homes, which stay out of a room with another."""
        self._own_homes = {real_path(each) for each in own_homes} - {os.sep}
        self._machine = machine_for(request.tree, request.home, request.env, request.system)
        cache.choose([self._machine.tree], request.destructive)
        self._request, self._declaring = for_started_agent(request, self._machine)
        self._rules = rulebook.table("isolate")
        self._home = self._machine.home or _STAND_IN_HOME
        self._mounts = Mounts(whole_clone(self._machine.tree, self._machine.home))
        self._folders = Folders(
            self._request, self._machine, self._declaring, self._mounts, self._home, self._own_homes
        )

    def layout(self, overlooked: Overlooked, progress: Progress | None) -> Layout:
        """`overlooked` is what the audits of earlier rooms found, and their surveys did not."""
        machine, mounts, declaring = self._machine, self._mounts, self._declaring
        request = self._request._replace(listeners=tuple(find_listeners(machine)))
        self._folders.mount_system()
        self._folders.mount_tree()
        surveyed = self._folders.mount_agent_folders()
        git = self._folders.mount_repository(surveyed)
        tools = Tools(machine, mounts, self._own_homes)
        self._folders.mount_programs(tools)
        needs = Needs(machine, mounts, declaring)
        self._folders.read += needs.let_in(tools, self._folders.holds_no_home)
        surveyed += tools.settings(self._folders.read)

        settings = map(real_path, declaring.settings)
        storage = self._cache()
        report, values = request.survey([*surveyed, *settings], overlooked, progress, storage)
        with_roots = machine._replace(roots=tuple(declaring.roots))
        survey = Survey(with_roots, report, values, mounts.is_writable)
        admission = Admission(with_roots, mounts, survey)
        env = {**admission.variables(), **admission.fresh.variables, "HOME": self._home}
        admission.granted_files(declaring.logins)
        self._let_in_settings(admission)
        for path in declaring.read_only(admission.scene):
            mounts.protect(path)
        for path in git:
            needs.git_code.protect(path)
        hiding = Hiding(machine, mounts, admission)
        hiding.hide({*map(real_path, declaring.present)}, overlooked.to_empty)
        for folder in sorted(overlooked.histories):
            mounts.put(folder, _PRIVATE)
            admission.hidden.append(folder)
        open_sockets = self._cover_unreadable(with_roots, surveyed, admission, request.listeners)
        guarded = staging.Guarded()
        if request.command:
            hidden = filter(os.path.isabs, admission.hidden)
            stand_ins = hiding.replaced.union(hidden, declaring.needing_placeholders(mounts))
            guarded = staging.guard(machine, mounts, stand_ins, self._home)
        withheld = hiding.withheld()
        renewed = admission.fresh_files()
        request = request._replace(handed_in=admission.fresh.handed_in.among)

        network = self._network(admission, env, request.listeners)
        in_reach = (*filter(network.reaches, request.listeners), *open_sockets)
        return Layout(
            mounts,
            request._replace(home=self._home, env=env, listeners=in_reach),
            self._audited(surveyed, admission),
            self._review(admission, network),
            tuple(tools.import_path()),
            tuple(declaring.watched(mounts, git)),
            tuple(admission.logins),
            admission.fresh,
            renewed,
            network,
            summary.describe(machine, admission, self._folders.read, self._folders.write, network),
            Round(overlooked, withheld, {*filter(survey.unwanted, survey.places)}, hiding.blanked),
            storage,
            declaring,
            needs,
            guarded,
            admission.scene,
        )

    def _cache(self) -> Storage | None:
        """Keeps the room from writing roomscan's cache. Returns it, if the audits may use it."""
        request, mounts, folder = self._request, self._mounts, self._request.cache_folder
        if folder is None:
            return None
        machine = self._machine._replace(roots=tuple(self._declaring.roots))
        real = real_path(folder)
        if machine.in_tree(real):
            mounts.protect(folder)
        elif mounts.shows(real):
            cache_folder.prepared(real)  # only what is there can be covered
            if os.path.isdir(real):
                mounts.pin(mounts.put(folder, _PRIVATE))
        return storage_for(folder, machine, request.destructive) if request.uses_cache else None

    def _system_settings(self) -> list[str]:
        """The system's folders that are read. With a made-up home, they are not of the room."""
        return self._rules["system"]["audited"] if self._machine.system else []

    def _cover_unreadable(
        self,
        machine: Machine,
        surveyed: Iterable[str],
        admission: Admission,
        listeners: Iterable[Listener],
    ) -> list[Listener]:
        """Returns the granted listeners whose sockets stay open."""
        granted = {each.socket_id: each for each in listeners if each.key.id in admission.granted}
        in_reach = []

        def is_granted(socket: str) -> bool:
            if listener := granted.get(socket_id(socket)):
                in_reach.append(listener)
            return listener is not None or admission.grants_socket(socket)

        unreadable = Unreadable(machine, self._mounts, is_granted)
        unreadable.cover_in(self._system_settings(), closed_files_too=True)
        of_the_system = len(unreadable.covered)
        unreadable.cover_in(
            [machine.tree, *machine.roots, *self._folders.read, *self._folders.write, *surveyed]
        )
        admission.hidden += unreadable.covered[of_the_system:]
        return in_reach

    def _audited(self, surveyed: Iterable[str], admission: Admission) -> Audited:
        at_home = (
            path
            for path, mount in self._mounts.in_order()
            if mount.kind != "link" and is_under(path, self._home)
        )
        places = map(self._mounts.place_of, surveyed)
        audited = (*self._folders.read, *self._folders.write, *places, *admission.files, *at_home)
        whole = tuple(dict.fromkeys(filter(None, (*audited, *self._system_settings()))))
        system = (*self._rules["system"]["read"], *self._folders.own_installation)
        folders = {real_path(path) for path in system if os.path.isdir(path)} - {*whole}
        outermost = (each for each in folders if folders.isdisjoint(list(with_folders(each))[1:]))
        unread = dict.fromkeys(sorted(outermost), _SYSTEM_FOLDER)
        return Audited(whole, unread)

    def _network(
        self, admission: Admission, env: Mapping[str, str], listeners: Iterable[Listener]
    ) -> Network:
        contents = plan.Contents(
            self._machine,
            self._mounts,
            env,
            self._request.command,
            admission.granted.values(),
            list(filter(self._declaring.is_own, self._declaring.settings)),
            admission.files,
        )
        network = plan.choose(self._declaring.policy, contents, listeners)
        plan.redirect_resolver(network, self._mounts)
        return network

    def _let_in_settings(self, admission: Admission) -> None:
        declaring = self._declaring
        for file in declaring.settings:
            is_needed = declaring.is_own(file) or admission.holds_granted(file)
            if is_needed or not admission.holds_others(file):
                admission.let_in(file, at_any_rate=True)
        for file in filter(os.path.isfile, declaring.own.read):
            admission.let_in(file)
        # An empty file keeps the agent from putting its own there.
        known = runtimes.stubs(self._machine)
        for path in {*known}.intersection(declaring.absent):
            if self._mounts.kind_at(real_path(path)) == "private":
                self._mounts.pin(self._mounts.put(path, Mount("fixed")))

    def _review(self, admission: Admission, network: Network) -> Review:
        declaring = self._declaring
        roles = filter(is_instance_role, admission.scene.keys.values())
        return Review(
            tuple(obstacles.check(admission.scene, admission.mixed, admission.fresh)),
            tuple(obstacles.if_lost(admission.scene)),
            frozenset(admission.files),
            {each.id: dict(declaring.changeable(each, self._mounts)) for each in declaring.agents},
            frozenset(role.id for role in roles if network.closes_metadata),
        )
