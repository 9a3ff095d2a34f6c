"""One Soot's own powers, grants and gates."""

import os

from roomscan.agents.files import Settings
from roomscan.agents.soot import narrowings
from roomscan.agents.soot.credentials import Credentials, grant_of
from roomscan.agents.soot.packs import Pack, Packs
from roomscan.agents.soot.toolset import Toolset
from roomscan.agents.soot.workspace import Workspace
from roomscan.model import (
    CHANGING_POWERS,
    Agent,
    BlindSpot,
    Exposure,
    Narrowing,
    Opening,
    Place,
    because,
    ordered_powers,
)
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path

_SELECTING_FIELDS = ("use", "packs", "host_use", "host_packs", "tools", "operations")


def _is_whole_disk(folder: str) -> bool:
    return os.path.dirname(folder) == folder


class Soot:
    """Reads one Soot. `listed` is the path of its file, as the entry file gives it."""

    def __init__(
        self, workspace: Workspace, packs: Packs, credentials: Credentials, listed: str
    ) -> None:
        self._workspace, self._credentials = workspace, credentials
        path = workspace.resolve(listed)
        settings = workspace.files.json(path) if path else None
        self._is_file_missing = settings is None
        shown = workspace.machine.show(path) if path else listed
        self._file = file = settings or Settings(path or listed, shown, "", {})
        stem = os.path.splitext(os.path.basename(file.file))[0]
        self.id = file.get(str, "id") or (os.path.basename(file.folder) if stem == "soot" else stem)
        workspace.note_unknown_grants(file, also=["targets"])
        workspace.note_unknown_grants(file, "execution")
        self._selections = [
            packs.select(file, field, text)
            for field in _SELECTING_FIELDS
            for text in file.texts(field)
        ]
        # The selected packs by id, with None for one that is not on disk.
        self._packs: dict[str, Pack | None] = {}
        for selected in self._selections:
            self._packs |= {pack.id: pack for pack in selected.packs}
            self._packs |= {name: packs.get(name) for name in selected.missing}
        if self._is_file_missing:
            cause = because("missing-soot", workspace.entry.shown)
            workspace.blind_spots.append(BlindSpot(shown, cause))
            self._packs = dict.fromkeys(credentials.granted_packs())
        self._toolset = Toolset(
            workspace, self.id, file, None if self._is_file_missing else self._selections
        )
        self.absent_packs = {name for each in self._selections for name in each.missing}
        self._openings = list(self._toolset.openings)
        self._passed = list(credentials.passed(self._toolset.selected, self._packs))

    def agent(self) -> Agent:
        workspace, toolset = self._workspace, self._toolset
        held = {tool.power for tool in toolset.tools}
        self._add_openings_for_passed_home()
        root = self._root()
        declaring = [self._file, workspace.entry]
        declaring += [pack.settings for pack in self._packs.values() if pack and pack.settings]
        grants = (
            *self._credentials.of_soot(self.id, toolset.selected, self._packs, toolset.is_gated),
            *(grant_of(each, toolset.is_gated) for each in self._passed),
            *self._credentials.of_models(),
        )
        operator_token = workspace.setting("token_env")
        return Agent(
            self.id,
            "soot",
            Place(self._file.shown),
            ordered_powers(held),
            toolset.tools,
            grants,
            openings=tuple(self._openings),
            variables=((operator_token, "soot"),) if operator_token else (),
            roots=(root,) if root and not _is_whole_disk(root) else (),
            writes=(root,) if root and held & CHANGING_POWERS else (),
            files=tuple((real_path(each.file), each.shown) for each in declaring),
            assumptions=tuple(dict.fromkeys(toolset.assumptions)),
            hosts=(*toolset.http_hosts, *self._file.texts("execution", "sandbox", "network_allow")),
            may_be_sandboxed=toolset.may_be_sandboxed,
            missing_packs=tuple(dict.fromkeys(toolset.missing_packs)),
        )

    def _add_openings_for_passed_home(self) -> None:
        for each in self._passed:
            if each.variable in ("HOME", "USERPROFILE"):
                step = (
                    f"{self.id} runs {each.to} with {each.variable} passed to it ({each.declared})"
                )
                remedy = f"stop passing {each.variable} to {each.to} in {each.declared.path}"
                self._openings.append(Opening("home", "pack", step, remedy))

    def _root(self) -> str | None:
        """The folder that the Soot's file tools work in. Records it if that holds home, or all."""
        workspace, at = self._workspace, ("tool_hosts", self.id)
        workspace.note_unknown_fields(
            {"workspace", "per_conversation", "http_allow_hosts"}, workspace.entry, *at
        )
        declared = workspace.entry.get(str, *at, "workspace")
        data = workspace.setting("data_dir") or "data"
        path = workspace.resolve(declared or os.path.join(data, "workspaces", self.id))
        root = path and real_path(path)
        home = workspace.machine.home
        if declared and (root is None or _is_whole_disk(root) or (home and is_under(home, root))):
            place = workspace.entry.place(*at, "workspace")
            step = f"{self.id} has a file root that holds home ({place})"
            self._openings.append(Opening("home", "read", step, f"narrow the file root at {place}"))
        if root and _is_whole_disk(root):
            cause = because("root-is-disk", self.id)
            workspace.blind_spots.append(BlindSpot(workspace.entry.shown, cause))
        return root

    def narrowings(self, _exposure: Exposure) -> list[Narrowing]:
        result = list(narrowings.of_selections(self._file, self._selections))
        newest_format = "id" not in self._file.data
        is_in_policy = self.id in self._workspace.policy.agents
        if newest_format and not is_in_policy and self._toolset.has_shell_on_host:
            result.append(narrowings.sandbox(self._file))
        result += narrowings.keep_home(self._workspace, self._passed)
        result += narrowings.gates(self._workspace, self._toolset)
        return result
