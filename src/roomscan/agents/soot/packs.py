"""Turns a Soot's selections into tools, in all three generations of the pack format."""

import json
import os
import re
from typing import Any, NamedTuple

from roomscan import rulebook
from roomscan.agents.files import Settings
from roomscan.agents.soot.workspace import Workspace

_CREDENTIAL = re.compile(r"\{\{cred:([^}]+)\}\}")


class PackTool(NamedTuple):
    id: str  # a native tool's name, or `<pack>_<tool>`
    name: str
    pack: str
    powers: tuple[str, ...] = ()
    reads_only: bool = False
    native: bool = False
    asks: bool = False  # the pack itself wants an approval
    credentials: frozenset[str] = frozenset()
    env: tuple[str, ...] = ()


class Pack(NamedTuple):
    id: str
    settings: Settings | None  # None for a built-in one
    capabilities: dict[str, list[PackTool]]  # by name; "" has the tools outside any capability

    @property
    def tools(self) -> list[PackTool]:
        return [tool for tools in self.capabilities.values() for tool in tools]

    @property
    def has_recipes(self) -> bool:
        """Whether its tools are grouped in capabilities, which a recipe (`use`) selects."""
        return self.settings is not None and "capabilities" in self.settings.data


class Selected(NamedTuple):
    """What one entry of a Soot's file gives it."""

    field: str
    text: str
    tools: list[PackTool]
    packs: list[Pack]
    missing: list[str]  # packs that are neither on disk nor built in


def native(name: str, pack: str = "") -> PackTool | None:
    """The tool of this name that Soot itself provides, or None."""
    table = rulebook.table("soot")
    powers = table["native_tools"].get(table["later_names"].get(name, name), "").split()
    if not powers:
        return None
    reads_only = set(powers) <= {"read", "web"}
    return PackTool(name, name, pack, tuple(powers), reads_only, native=True)


class Packs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._loaded: dict[str, Pack | None] = {}

    def get(self, name: str) -> Pack | None:
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        return self._loaded[name]

    def _load(self, name: str) -> Pack | None:
        """The pack on disk, or else the built-in one; None if there is neither."""
        for folder in self._workspace.pack_folders:
            if settings := self._workspace.files.json(os.path.join(folder, name, "pack.json")):
                return self._from_file(name, settings)
        return _built_in(name)

    def _from_file(self, name: str, settings: Settings) -> Pack:
        self._workspace.note_unknown_grants(settings)
        known = {"credentials", "env", "env_info", "hosts", "runtime"}
        self._workspace.note_unknown_fields(known, settings, "needs")
        capabilities = {
            capability: self._tools(name, settings, ("capabilities", capability, "tools"))
            for capability in settings.get(dict, "capabilities")
        }
        capabilities[""] = self._tools(name, settings, ("tools",))
        return Pack(name, settings, capabilities)

    def _tools(self, pack: str, settings: Settings, at: tuple[str, ...]) -> list[PackTool]:
        tools = []
        for entry in settings.get(list, *at):
            if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
                settings.fail("each tool needs a `name`", *at)
            name, run = entry["name"], entry.get("run")
            if run is not None and not isinstance(run, dict):
                settings.fail("`run` must be a table of names and values", name, "run")
            tool = native(name, pack) if run is None else _operation(pack, name, run)
            if tool is None:
                self._workspace.not_understood(settings, "tools", name)
            else:
                tools.append(tool)
        return tools

    def select(self, soot: Settings, field: str, text: str) -> Selected:
        """What `text`, one item of the list `field` in a Soot's file, gives that Soot."""
        selected = Selected(field, text, [], [], [])
        if field == "tools":
            if tool := native(text):
                selected.tools.append(tool)
            else:
                self._workspace.not_understood(soot, field, text)
        elif field == "operations":
            self._select_operation(text, selected)
        elif field.endswith("use"):
            self._select_capability(soot, text, selected)
        else:
            self._select_pack(soot, text, selected)
        return selected

    def _add(self, name: str, selected: Selected) -> Pack | None:
        """The pack of this name, which is recorded in `selected` as found or as missing."""
        pack = self.get(name.strip())
        if pack is None:
            selected.missing.append(name.strip())
        else:
            selected.packs.append(pack)
        return pack

    def _select_operation(self, operation: str, selected: Selected) -> None:
        # An operation is `<pack>_<tool>`, and both names may hold `_`, so each split is tried.
        for split in re.finditer("_", operation):
            pack = self.get(operation[: split.start()])
            if pack and (tools := [tool for tool in pack.tools if tool.id == operation]):
                selected.packs.append(pack)
                selected.tools.extend(tools)
                return
        selected.missing.append(operation)

    def _select_capability(self, where: Settings, reference: str, selected: Selected) -> None:
        name, _, capability = reference.partition("/")
        if pack := self._add(name, selected):
            if pack.has_recipes and capability not in pack.capabilities:
                where.fail(f"the pack `{name}` has no capability `{capability}`", reference)
            if capability and capability in pack.capabilities:
                selected.tools.extend(pack.capabilities[capability])
            else:
                selected.tools.extend(pack.tools)

    def _select_pack(self, soot: Settings, text: str, selected: Selected) -> None:
        name, _, option = text.partition(":")
        pack = self._add(name, selected)
        if pack is None or not (pack.tools or pack.has_recipes):
            return
        if option == "read":
            selected.tools.extend(tool for tool in pack.tools if tool.reads_only)
        elif option.startswith("tools="):
            self._select_tools(soot, pack, option.removeprefix("tools=").split(","), selected)
        elif pack.settings and pack.has_recipes and not option:
            if "use" not in pack.settings.data:
                soot.fail(f"the pack `{name}` has no recipe (`use`); select a capability", text)
            for item in pack.settings.texts("use"):
                reference = item if "/" in item else f"{name}/{item}"
                self._select_capability(pack.settings, reference, selected)
        else:
            if option:
                self._workspace.not_understood(soot, selected.field, text)
            selected.tools.extend(pack.tools)

    def _select_tools(
        self, soot: Settings, pack: Pack, names: list[str], selected: Selected
    ) -> None:
        # Some native tools were renamed, and either name selects one.
        later_names = rulebook.table("soot")["later_names"]
        by_name = {}
        for each in pack.tools:
            by_name[later_names.get(each.name, each.name) if each.native else each.name] = each
        for name in filter(None, map(str.strip, names)):
            if tool := by_name.get(name) or by_name.get(later_names.get(name)):
                selected.tools.append(tool)
            else:
                self._workspace.not_understood(soot, selected.field, selected.text)


def _built_in(name: str) -> Pack | None:
    listed = rulebook.table("soot")["packs"].get(name)
    if listed is None:
        return None
    capabilities = {}
    for capability, tools in listed.items():
        capabilities[capability] = [
            native(tool, name) or PackTool(f"{name}_{tool}", tool, name) for tool in tools.split()
        ]
    return Pack(name, None, capabilities)


def _operation(pack: str, name: str, run: dict[str, Any]) -> PackTool:
    """A tool that the pack defines itself, with a `run` table."""
    operation = f"{pack}_{name}"
    env = run.get("env")
    return PackTool(
        operation,
        name,
        pack,
        tuple(rulebook.table("soot")["operations"].get(operation, "").split()),
        run.get("mode") == "read",
        asks=run.get("approval") == "operator" and not run.get("preauthorized"),
        credentials=frozenset(_CREDENTIAL.findall(json.dumps(run))),
        env=tuple(map(str, env)) if isinstance(env, list) else (),
    )
