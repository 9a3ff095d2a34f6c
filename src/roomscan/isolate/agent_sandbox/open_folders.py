"""What stays open to the agent apart from keys: the tree, tools, and what its settings name."""

import os

from roomscan import rulebook
from roomscan.agents.coding.confinement import Confinement
from roomscan.isolate.agent_sandbox.agent import SandboxedAgent
from roomscan.isolate.agent_sandbox.key_folder import KeyFolder
from roomscan.isolate.declaring import Declaring
from roomscan.isolate.folders import Folders, own_homes
from roomscan.isolate.mounts import Mounts, links_on_way
from roomscan.isolate.needs import Needs
from roomscan.isolate.request import RoomRequest
from roomscan.isolate.tools import Tools
from roomscan.model import InputError
from roomscan.system import cache_folder
from roomscan.system.ancestry import with_folders
from roomscan.system.files import is_under
from roomscan.system.git import whole_clone
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine


class OpenFolders:
    """Raises InputError if what is open would defeat the isolation."""

    def __init__(
        self,
        request: RoomRequest,
        machine: Machine,
        declaring: Declaring,
        agent: SandboxedAgent,
        key_folder: KeyFolder,
    ) -> None:
        self._request, self._machine, self._declaring = request, machine, declaring
        self._agent, self._key_folder = agent, key_folder
        self._rules, self._homes = rulebook.table("isolate"), own_homes()
        self.mounts = Mounts(whole_clone(machine.tree, machine.home))
        home = machine.home or os.sep
        self.folders = Folders(request, machine, declaring, self.mounts, home, self._homes)
        self.needs = Needs(machine, self.mounts, declaring)
        self.git_settings = self._mount()
        self._close_own_folders()

    def _mount(self) -> list[str]:
        """Records what is open apart from keys. Returns the paths of git's settings."""
        mounts, folders, machine = self.mounts, self.folders, self._machine
        system = (*self._rules["system"]["read"], *self._rules["agent_sandbox"]["system"])
        self.system = [real_path(path) for path in system if mounts.share(path)]
        folders.mount_tree()
        # What the runtime and the user's settings open, once home is closed.
        self.with_home_closed = self._agent.confined(self.closing(), machine.env)
        for rule in self.with_home_closed.opened("write"):
            if mounts.kind_at(rule.base) != "write" and rule.base != self._key_folder.temporary:
                folders.write.append(mounts.bind(rule.base, "write"))
        opened = [rule.base for rule in self.with_home_closed.opened("read")]
        self.by_settings = [
            path for path in opened if path != self._key_folder.temporary and mounts.share(path)
        ]
        repository_parts: list[str] = []
        git_settings = folders.mount_repository(repository_parts)
        tools = Tools(machine, mounts, self._homes)
        folders.mount_programs(tools, with_roomscan=False)
        folders.read += self.needs.let_in(tools, folders.holds_no_home)
        skills = (each for each in self._declaring.own.read if folders.holds_no_home(each))
        folders.read += [*repository_parts, *map(real_path, filter(mounts.share, skills))]
        return git_settings

    def closing(self) -> Confinement:
        """The confinement that only closes, and opens nothing."""
        machine, rules = self._machine, self._rules
        variables = (machine.env.get(name, "") for name in rules["variables"]["private"])
        folders = [*rules["agent_sandbox"]["closed"], *variables, *self._homes]
        folders.append(self._request.state_folder or "")
        real = {real_path(path) for path in folders if os.path.isabs(path)}
        closed = (
            path
            for path in sorted(real - {os.sep, *self.system})
            if os.path.isdir(path) and not machine.in_tree(path)
            if not is_under(path, machine.home or os.sep)
        )
        return Confinement(self._key_folder.temporary, self._key_folder.script, closed=list(closed))

    def _close_own_folders(self) -> None:
        """The state folder holds other runs' keys and records. A forged cache would hide a key."""
        request, mounts = self._request, self.mounts
        state = real_path(request.state_folder or os.sep)
        if mounts.shows(state) or any(is_under(path, state) for path, _ in mounts.in_order()):
            raise InputError(
                f"the agent's settings or `[isolate]` open {self._machine.show(state)}, where "
                "roomscan keeps the keys of each run; name a narrower folder, or set XDG_STATE_HOME"
            )
        if request.cache_folder and mounts.is_writable(request.cache_folder):
            if not self._machine.in_tree(real_path(request.cache_folder)):
                cache_folder.prepared(real_path(request.cache_folder))  # or it cannot be protected
            mounts.protect(request.cache_folder)

    def keeps_denied(self, file: str) -> bool:
        """Whether a rule that denies the file holds, whatever a command renames."""
        writable = [self._machine.tree, *self._machine.roots, *self.folders.write]
        folder = next((each for each in with_folders(file) if each in writable), None)
        return folder is None or bool(self._agent.runtime.keeps_denied(file, folder, self._machine))

    def with_real_folders(self, search_path: str) -> str:
        """A PATH that finds the same tools, though the sandbox hides a link on the way to some.

        Claude Code opens no link with a denied file behind it, and neither agent is given one
        that leads to more than is open.
        """
        folders = []
        for folder in search_path.split(os.pathsep):
            folders.append(folder)
            if os.path.isabs(folder) and os.path.isdir(folder):
                real = real_path(folder)
                if self.mounts.shows(real) and not all(
                    map(self.mounts.shows, links_on_way(folder))
                ):
                    folders.append(real)
        return os.pathsep.join(dict.fromkeys(folders))

    def to_read(self) -> list[str]:
        """All that is open beside the tree and the system, which the audit reads whole."""
        folders = self.folders
        return list(dict.fromkeys([*folders.read, *folders.write, *self.by_settings]))
