"""Finds Codex's configuration files, and which of them it loads."""

import os
from collections.abc import Iterator

from roomscan.agents.codex import RUNTIME
from roomscan.agents.codex.flags import CodexFlags
from roomscan.agents.coding import project_folders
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
    """The layers of one run, with or without the project's."""

    def __init__(self, found: "ConfigFiles", with_project: bool) -> None:
        self.found, self.machine = found, found.files.machine
        project = found.project if with_project else []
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
        self._folders = project_folders(machine)
        project_file = os.path.normpath(RUNTIME.path("project_settings"))
        self.project = [
            layer for folder in self._folders for layer in self._layers(folder, project_file)
        ]
        # A project can neither trust itself nor select a profile.
        own = Layers([*self.managed, *command.layers, *self.user, *self.system])
        for layer in own.having("profile"):
            remedy = "use --profile NAME, with the settings in NAME.config.toml"
            layer.fail(f"Codex does not start with `profile`; {remedy}", "profile")
        self.trusted = self._trust(own)
        if self.trusted is None and (is_settled or command.trusts):
            self.trusted = True

    def configs(self) -> list[Config]:
        """Until the project is trusted or refused, a run may load its files or not."""
        choices = [False, True] if self.trusted is None else [self.trusted]
        return [Config(self, with_project) for with_project in choices]

    @property
    def honoured(self) -> Settings | None:
        """The nearest file that every run loads."""
        return self.project[0] if self.trusted else next(iter(self.user), None)

    def _trust(self, own: Layers) -> bool | None:
        for folder in (self._folders[0], self._folders[-1]):
            level = own.choice(("trusted", "untrusted"), "projects", folder, "trust_level")
            if level:
                return level == "trusted"
        return None

    def _layers(self, folder: str | None, name: str) -> list[Settings]:
        if not folder:
            return []
        path = os.path.join(folder, name)
        return [or_empty(self.files, path, self.files.toml(path))]
