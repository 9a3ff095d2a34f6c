"""Works out what the agent's sandbox opens and closes. Nothing here starts it.

The room's `Mounts` serve as the record of what is open, so the same code decides what comes in.
"""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping

from roomscan.agents import access
from roomscan.agents.coding.confinement import Confinement
from roomscan.audit.caching import storage_for
from roomscan.audit.inputs import Progress
from roomscan.isolate import obstacles, programs, repository, summary
from roomscan.isolate.admission import Admission
from roomscan.isolate.agent_sandbox import hosts
from roomscan.isolate.agent_sandbox.agent import Confined, SandboxedAgent
from roomscan.isolate.agent_sandbox.contents import Contents
from roomscan.isolate.agent_sandbox.key_folder import KeyFolder
from roomscan.isolate.agent_sandbox.open_folders import OpenFolders
from roomscan.isolate.agent_sandbox.review import KeysAsConfined, SandboxReview
from roomscan.isolate.declaring import Declaring
from roomscan.isolate.fresh import mounting
from roomscan.isolate.fresh.covering import covered
from roomscan.isolate.fresh.provision import RefusedError
from roomscan.isolate.fresh.sources import ssh
from roomscan.isolate.hiding import Hiding
from roomscan.isolate.mounts import Mounts
from roomscan.isolate.network.plan import Network
from roomscan.isolate.recording import Recording
from roomscan.isolate.request import Audited, RoomRequest
from roomscan.isolate.review import Review
from roomscan.isolate.rounds import Overlooked, Round
from roomscan.isolate.survey import Survey
from roomscan.isolate.unreadable import Unreadable, is_socket_at
from roomscan.model.isolation import Isolation
from roomscan.room.listeners import find_listeners
from roomscan.system.ancestry import with_folders
from roomscan.system.files import is_under
from roomscan.system.letter_case import is_ignored_in, real_path
from roomscan.system.machine import Machine

_SYSTEM_FOLDER = "system folder that the agent's sandbox leaves open (whole folder)"
_NO_SOCKET = RefusedError(
    "it needs a socket, and an open socket is a way out of the agent's sandbox",
    "Grant a token or a key file with no passphrase in its place.",
)


class SandboxLayout:
    """One round's layout. Making it fills the folder of keys."""

    def __init__(
        self,
        request: RoomRequest,
        machine: Machine,
        folder: KeyFolder,
        overlooked: Overlooked,
        progress: Progress | None,
    ) -> None:
        """`request` is as `agent.narrowed` returns it."""
        self.declaring = declaring = Declaring(request, machine)
        self._machine = machine = machine._replace(roots=tuple(declaring.roots))
        self.folder, self._agent = folder, SandboxedAgent(request, declaring)
        self._request = request._replace(listeners=tuple(find_listeners(machine)))
        self.open = OpenFolders(request, machine, declaring, self._agent, folder)
        self.mounts = mounts = self.open.mounts
        self.cache = None
        if request.uses_cache and request.cache_folder:
            self.cache = storage_for(request.cache_folder, machine, request.destructive)

        settings = list(map(real_path, declaring.settings))
        report, values = self._request.survey(settings, overlooked, progress, self.cache)
        survey = Survey(machine, report, values, mounts.is_writable, folder.fresh)
        self.admission = admission = Admission(machine, mounts, survey)
        self.scene, self.fresh = survey.scene, survey.fresh
        self._env = admission.variables()
        admission.granted_files(logins=())
        self._hiding = Hiding(machine, mounts, admission)
        self._hiding.hide({*map(real_path, declaring.present)}, overlooked.to_empty)
        self._refuse_sockets()
        self._contents = Contents(
            machine, mounts, admission, folder, self._agent.runtime.REOPENS_LINKED_FILES
        )
        self.renewed = self._fill_folder()
        self.denied = list(dict.fromkeys([*self._to_deny(), *sorted(overlooked.histories)]))
        surveyed = {*filter(survey.unwanted, survey.places)}
        self.round = Round(overlooked, self._hiding.withheld(), surveyed, self._hiding.blanked)
        for path in declaring.read_only(self.scene):
            mounts.protect(path)
        for path in self.open.git_settings:
            self.open.needs.git_code.protect(path)

    def _refuse_sockets(self) -> None:
        """No socket is opened, so there is no filtered ssh-agent either."""
        fresh, fetched = self.fresh, self.admission.fetched_by_agent()
        for key in (self.scene.keys[key_id] for key_id in fetched):
            places = (
                at.file or self._machine.env.get(at.path[1:], "").removeprefix("unix://")
                for at in key.locations
            )
            needs_agent = fresh.agent is not None and key.principal in fresh.agent.if_absent
            if needs_agent or all(map(is_socket_at, places)):
                fresh.refused[key.id] = _NO_SOCKET
        fresh.agent = None
        fresh.variables.pop(ssh.VARIABLE, None)
        self._env.pop(ssh.VARIABLE, None)

    def _fill_folder(self) -> dict[str, str]:
        """Returns, by place, the text of each file that gets fresh keys during the run."""
        admission, contents, fresh = self.admission, self._contents, self.fresh
        rewritten = mounting.rewritten(fresh, self.mounts, admission.let_in)
        own = {*map(real_path, self.declaring.own.logins)}
        files = [
            file
            for file in filter(os.path.isfile, (*admission.files, *self.open.by_settings))
            if not (file in own or self.declaring.is_own(file))
        ]
        contents.add(files, rewritten)
        self.folder.fill(contents.files)
        moved = {file: contents.places[real_path(file)] for file in rewritten}
        fresh.supplies = [
            each._replace(file=moved.get(each.file, each.file)) for each in fresh.supplies
        ]
        if sys.platform == "linux" and programs.find("bwrap", self.mounts):
            fresh.supplies = [
                each._replace(command=covered(each.command, self.mounts)) for each in fresh.supplies
            ]
        supplied = {each.file for each in fresh.supplies}
        return {moved[file]: text for file, text in rewritten.items() if moved[file] in supplied}

    def _to_deny(self) -> Iterator[str]:
        """The files with ungranted keys in what stays open. Any other such file fails the audit."""
        survey, checkout = self.admission.survey, repository.find(self._machine.tree)
        git_folders = checkout.folders if checkout else ()
        for file in sorted(self._hiding.replaced - self.open.with_home_closed.cannot_do_without()):
            is_needed = survey.portion(file).granted and file not in self._contents.pointed
            is_gits = any(is_under(file, folder) for folder in git_folders)
            if not (is_needed or is_gits) and self.open.keeps_denied(file):
                yield file
        # Claude Code's sandbox also leaves open what is no part of the room, such as /var.
        for file in filter(os.path.isabs, survey.places):
            is_apart = self.mounts.kind_at(file) is None
            if is_apart and survey.unwanted(file) and not self.open.with_home_closed.hides(file):
                yield file
        sockets = Unreadable(self._machine, self.mounts, is_granted=lambda _: False)
        sockets.cover_in([self._machine.tree, *self._machine.roots, *self.open.to_read()])
        yield from sockets.covered

    def record(self, stack: contextlib.ExitStack, is_run: bool) -> Recording:
        """Call it before `request`: it may add files that must be read-only."""
        recording = Recording(self.declaring, self.open.needs, self.scene, stack)
        if is_run and self.declaring.project:
            recording.start(self._request, self.mounts)
        return recording

    def request(self) -> tuple[RoomRequest, Confined]:
        """What is audited, and the command to start. Only its commands get some variables."""
        variables = {**self.fresh.variables, **self._contents.variables}
        env = {**self._env, **variables, "HOME": self._machine.home or ""}
        if "PATH" in env:
            env["PATH"] = self.open.with_real_folders(env["PATH"])
        confined = self._agent.confined(self._confinement(variables), env)
        self._refuse_what_settings_deny(confined)
        (agent,) = self.declaring.agents
        # A server that reads files does so outside the sandbox.
        has_file_server = any(
            tool.name.startswith("mcp__") and tool.power in ("read", "write")
            for tool in agent.tools
        )
        denied = frozenset(self.denied)

        def is_kept_from_it(file: str) -> bool:
            is_behind_link = not self._machine.in_tree(file) and confined.hides(file)
            return not has_file_server and (file in denied or is_behind_link)

        handed_in = self.fresh.handed_in
        places = self._contents.places
        moved = {each._replace(place=places.get(each.place, "")) for each in handed_in.stand_ins}
        keys = KeysAsConfined(
            handed_in._replace(stand_ins=handed_in.stand_ins | moved),
            is_kept_from_it,
            {copy: file for file, copy in places.items()},
            tuple(self.scene.keys.values()),
        )
        env = {**confined.env, **self._contents.writable}
        audited = self._request._replace(command=confined.command, env=env, handed_in=keys.among)
        return audited, confined

    def _refuse_what_settings_deny(self, confined: Confined) -> None:
        """A deny of the user's own can win over the flag that opens a granted key."""
        contents, fetched = self._contents, self.admission.fetched_by_agent()
        read_by_tools = {file: file for file in contents.reopened}
        read_by_tools |= {file: contents.places[file] for file in contents.pointed}
        for file, path in read_by_tools.items():
            if confined.hides_from_commands(path):
                why = f"the agent's own settings deny {self._machine.show(file)}"
                refusal = RefusedError(why, "Remove that rule, or the grant.")
                granted = self.admission.survey.portion(file).granted
                self.fresh.refused |= {key.id: refusal for key, _ in granted if key.id in fetched}

    def _confinement(self, variables: Mapping[str, str]) -> Confinement:
        mounts, contents = self.mounts, self._contents
        listed, writable = mounts.in_order(), contents.writable
        links = [path for path, mount in listed if mount.kind == "link" and contents.can_open(path)]
        read_only = [
            path
            for path, mount in listed
            if mount.kind == "read" and mounts.kind_at(os.path.dirname(path)) == "write"
        ]
        reads = [
            *self.open.system,
            *self.open.folders.read,
            *contents.reopened,
            *links,
            self.folder.keys,
        ]
        policy_writes = (each.path for each in self.declaring.policy.isolate_write if each.path)
        return self.open.closing()._replace(
            reads=list(dict.fromkeys(reads)),
            writes=[*map(real_path, filter(os.path.exists, policy_writes)), *writable.values()],
            read_only=read_only,
            denied=self.denied,
            variables=variables,
            command_variables=writable,
            hidden_variables=sorted(set(self._set_by_settings())),
            hosts=self.hosts(),
            needs_network=bool(self.admission.fetched_by_agent()),
        )

    def _set_by_settings(self) -> Iterator[str]:
        """The variables through which the agent's own settings hand commands an ungranted key."""
        survey = self.admission.survey
        handovers = [
            each for rules in self.open.with_home_closed.rules("read") for each in rules.handovers
        ]
        for file in {each.file for each in handovers}:
            for _, at in survey.unwanted(file):
                names = (each.name for each in access.handovers_at(at, handovers))
                yield from (name for name in names if name.isascii() and name.isidentifier())

    def hosts(self) -> list[str]:
        granted = self.admission.fetched_by_agent().items()
        return hosts.of([(grant, self.scene.keys[key]) for key, grant in granted], self._env)

    def audited(self) -> Audited:
        whole = (*self.open.to_read(), *self._contents.reopened, self.folder.keys)
        system = (*self.open.system, *self.open.folders.own_installation)
        return Audited(whole, dict.fromkeys(_outermost(system), _SYSTEM_FOLDER))

    def review(self) -> SandboxReview:
        declaring, admission = self.declaring, self.admission
        fetched = admission.fetched_by_agent()
        mixed = [(key, at) for key, at in admission.mixed if key.id in fetched]
        mounts = self._for_any_spelling()
        of_room = Review(
            tuple(obstacles.check(self.scene, mixed, self.fresh)),
            tuple(obstacles.if_lost(self.scene)),
            frozenset([*self._contents.files, *self._contents.reopened]),
            {each.id: dict(declaring.changeable(each, mounts)) for each in declaring.agents},
            out_of_reach=frozenset(),
        )
        confined = self.open.with_home_closed
        return SandboxReview(of_room, confined.cure(), confined.wildcard_that_opens)

    def _for_any_spelling(self) -> Mounts:
        """The mounts, less the read-only ones that a name in another letter case gets round."""
        if self._machine.platform != "linux":
            return self.mounts
        holding = Mounts(self._machine.tree)
        for path, mount in self.mounts.in_order():
            is_got_round = mount.kind == "read" and is_ignored_in(os.path.dirname(path))
            if mount.kind in ("read", "write") and not is_got_round:
                holding.bind(path, mount.kind)
        return holding

    def isolation(self) -> Isolation:
        admission, folders = self.admission, self.open.folders
        variables = [each for each in admission.hidden if each.startswith("$")]
        admission.hidden = [*variables, *self.denied]
        read = [*folders.read, *self._contents.reopened]
        isolation = summary.describe(self._machine, admission, read, folders.write, Network(False))
        return isolation._replace(network="agent", sandbox=self._agent.id, hosts=(*self.hosts(),))

    def unreachable_hosts(self) -> list[str]:
        """The granted hosts that a command does not reach unless it is told to use the proxy."""
        if self._agent.runtime.reaches_local_hosts(self._machine):
            return []
        return list(filter(hosts.is_local, self.hosts()))


def _outermost(folders: Iterable[str]) -> list[str]:
    every = set(folders)
    return sorted(each for each in every if every.isdisjoint(list(with_folders(each))[1:]))
