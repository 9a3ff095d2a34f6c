"""Finds Codex's configuration files, and which of them it loads."""

import os
from collections.abc import Iterator

from roomscan.agents.codex import RUNTIME, trust
from roomscan.agents.codex.flags import CodexFlags
from roomscan.agents.coding.flags import FlagLayer
from roomscan.agents.coding.layers import Layers, or_empty
from roomscan.agents.files import Files, Settings
from roomscan.agents.runtimes import system_wide
from roomscan.model import BlindSpot, Place

SYSTEM_FOLDERS = RUNTIME.paths("system")
ENVIRONMENT = "shell_environment_policy"

_KNOWN = {
    (): """approval_policy approvals_reviewer sandbox_mode sandbox_workspace_write
        default_permissions permissions allow_login_shell""",
    ("sandbox_workspace_write",): """writable_roots network_access exclude_tmpdir_env_var
        exclude_slash_tmp""",
    (ENVIRONMENT,): """inherit ignore_default_excludes exclude include_only filters set
        experimental_use_profile""",
}


class Config(Layers):
    """The layers of one run, with those of the project's that it loads."""

    def __init__(self, found: "ConfigFiles", project: list[Settings]) -> None:
        self.found, self.machine = found, found.files.machine
        flags = found.command.layers
        super().__init__([*found.managed, *flags, *project, *found.user, *found.system])
        own = [layer for layer in (*project, *self) if layer.text]
        self.declared = Place((own or found.project)[0].shown)
        beside = (layer.folder for layer in self if not isinstance(layer, FlagLayer))
        # Rules, hooks and subagents lie in these.
        self.folders = list(dict.fromkeys(filter(None, (*beside, found.home))))

    def blind_spots(self) -> Iterator[BlindSpot]:
        for at, known in _KNOWN.items():
            yield from self.unknown(known.split(), at)


class ConfigFiles:
    def __init__(self, files: Files, command: CodexFlags, is_settled: bool) -> None:
        self.files, self.command, machine = files, command, files.machine
        at_launch = machine._replace(env=command.env)
        self.home = RUNTIME.locate(at_launch, "folder") if machine.home else None
        (settings_name,) = RUNTIME.relative("user_settings")
        self.user: list[Settings] = []
        if command.profile:
            self.user += self._layers(self.home, f"{command.profile}.{settings_name}")
        if command.loads_user:
            self.user += self._layers(self.home, settings_name)
        system = next(iter(system_wide(machine, SYSTEM_FOLDERS)), None)
        self.system = self._layers(system, settings_name)
        self.managed = self._layers(system, *RUNTIME.relative("managed_settings"))
        self.requirements = self._layers(system, *RUNTIME.relative("requirements"))
        # A project can neither trust itself nor select a profile.
        own = Layers([*self.managed, *command.layers, *self.user, *self.system])
        for layer in own.having("profile"):
            remedy = "use --profile NAME, with the settings in NAME.config.toml"
            layer.fail(f"Codex does not start with `profile`; {remedy}", "profile")
        project_file = os.path.normpath(RUNTIME.path("project_settings"))
        self.project: list[Settings] = []  # the nearest first, loaded or not
        self._trusted: list[Settings] = []
        self._not_refused: list[Settings] = []
        by_folder = trust.by_folder(machine, own)
        # No file says whether the tree is trusted, and no flag is about to.
        self.is_undecided = by_folder[machine.tree] is None and not command.trusts
        for folder, is_trusted in by_folder.items():
            (layer,) = self._layers(folder, project_file)
            self.project.append(layer)
            if is_trusted is not False:
                self._not_refused.append(layer)
                if is_trusted or is_settled or command.trusts:
                    self._trusted.append(layer)

    def configs(self) -> list[Config]:
        """Until a folder is trusted or refused, a run may load its files or not."""
        if self._trusted == self._not_refused:
            return [Config(self, self._trusted)]
        return [Config(self, self._trusted), Config(self, self._not_refused)]

    @property
    def honoured(self) -> Settings | None:
        """The nearest file that every run loads."""
        return next(iter((*self._trusted, *self.user)), None)

    def is_for_all_projects(self, layer: Settings) -> bool:
        """In a tree that is home, even the project's file is the user's."""
        return layer not in self.project or any(layer.file == each.file for each in self.user)

    def _layers(self, folder: str | None, name: str) -> list[Settings]:
        if not folder:
            return []
        path = os.path.join(folder, name)
        return [or_empty(self.files, path, self.files.toml(path))]
