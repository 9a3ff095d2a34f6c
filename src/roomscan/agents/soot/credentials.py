"""The four places where a workspace declares credentials."""

import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from roomscan import rulebook, services
from roomscan.agents.files import Settings
from roomscan.agents.soot.packs import Pack, PackTool
from roomscan.agents.soot.workspace import Workspace
from roomscan.model import UNKNOWN, Grant, Place
from roomscan.secret_names import is_secret_name
from roomscan.system.letter_case import real_path

_PACK_GRANTS = (("pack_grants",), ("grants", "packs"))
_SOURCES_OF_PATHS = ("workspace", "data_pool")


class PassedVariable(NamedTuple):
    """A host variable that pack programs inherit."""

    variable: str
    to: str  # the id of a pack or of one tool
    tools: tuple[str, ...]
    declared: Place
    at: tuple[str, ...] | None  # the list in the entry file that passes it


class _Credential(NamedTuple):
    """One declaration of a named credential."""

    name: str
    source: Any  # a table, or text such as `env:NAME`, `file:PATH` or `operator`
    tools: list[str]  # the ids of the tools that get it
    settings: Settings
    at: tuple[str, ...]


class Credentials:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._entry = entry = workspace.entry
        env = workspace.machine.env
        soot_home = workspace.machine.resolve(env.get("SOOT_HOME") or "~/.soot")
        ai_config = workspace.setting("ai_config") or entry.get(str, "ai", "config")
        paths = [ai_config and workspace.resolve(ai_config)]
        if soot_home and workspace.machine.covers(soot_home):
            paths.append(os.path.join(soot_home, "config.json"))
        self._model_files = [entry]
        for path in paths:
            if path and (settings := workspace.files.json(path)):
                self._model_files.append(settings)
        self._folder = self._credentials_folder(default=soot_home)

    def _credentials_folder(self, default: str | None) -> str | None:
        """Where Soot keeps the credentials that an operator has typed in."""
        for settings in self._model_files:
            folder = settings.get(str, "credentials_dir")
            folder = folder or settings.get(str, "ai", "credentials_dir")
            if folder:
                return self._workspace.machine.resolve(folder, settings.folder)
        return default

    def granted_packs(self) -> list[str]:
        return [pack for at in _PACK_GRANTS for pack in self._entry.get(dict, *at)]

    def of_models(self) -> Iterator[Grant]:
        """A grant for each model provider's key."""
        for settings in self._model_files:
            for at in (("providers",), ("ai", "providers")):
                for provider in settings.get(dict, *at):
                    if variable := settings.get(str, *at, provider, "key_env"):
                        service = services.of_name(f"{provider} {variable}")
                        place = settings.place("providers", provider, "key_env")
                        yield Grant(service, place, env=variable, name=variable, kind="model")

    def of_soot(
        self,
        soot: str,
        tools: list[PackTool],
        packs: dict[str, Pack | None],
        is_gated: Callable[[str], bool],
    ) -> list[Grant]:
        """A grant for each credential that the Soot's tools get.

        `packs` has the selected packs by id, with None for one that is not on disk.
        """
        grants: dict[tuple[str, str | None, str | None], Grant] = {}
        for credential in self._declared(soot, tools, packs):
            grant = self._binding(soot, credential)
            # A credential that is declared for several packs is one grant, for all of their tools.
            identity = (credential.name, grant.env, grant.file)
            first = grants.get(identity, grant)
            all_tools = tuple(dict.fromkeys((*first.tools, *credential.tools)))
            gated = any(map(is_gated, all_tools))
            grants[identity] = first._replace(tools=all_tools, gated=gated)
        return sorted(grants.values(), key=lambda grant: grant.label)

    def _declared(
        self, soot: str, tools: list[PackTool], packs: dict[str, Pack | None]
    ) -> Iterator[_Credential]:
        entry = self._entry
        own = entry.get(dict, "credentials", soot)
        for name in own:
            at = ("credentials", soot, name)
            known = {"env", "file", "workspace", "operations", "lazy"}
            self._workspace.note_unknown_fields(known, entry, *at)
            # With no `operations`, it is assumed to go to each tool that asks for it.
            asking = [tool.id for tool in tools if name in tool.credentials]
            used_by = entry.texts(*at, "operations") or asking
            yield _Credential(name, entry.get(dict, *at), used_by, entry, at)
        for pack_id, pack in packs.items():
            yield from self._of_pack(pack_id, pack, tools, set(own))

    def _of_pack(
        self, pack_id: str, pack: Pack | None, tools: list[PackTool], given: set[str]
    ) -> Iterator[_Credential]:
        """What the entry file grants a pack, and then what else the pack says that it needs.

        `given` has the names of the Soot's own credentials, which meet such a need too.
        """
        entry = self._entry
        granted = set()
        for base in _PACK_GRANTS:
            known = {"credentials", "env", "runtime"}
            self._workspace.note_unknown_fields(known, entry, *base, pack_id)
            for name, source in entry.get(dict, *base, pack_id, "credentials").items():
                granted.add(name)
                if (used_by := _tools_using(name, pack, tools)) is not None:
                    yield _Credential(name, source, used_by, entry, (*base, pack_id, name))
        if pack is None or pack.settings is None:
            return
        for name in pack.settings.get(dict, "needs", "credentials"):
            if name in given or name in granted:
                continue
            at = ("needs", "credentials", name)
            need = pack.settings.get(dict, *at)
            source = "workspace" if need.get("default") else need.get("from") or "operator"
            if (used_by := _tools_using(name, pack, tools)) is not None:
                yield _Credential(name, source, used_by, pack.settings, at)

    def _binding(self, soot: str, credential: _Credential) -> Grant:
        """The grant for one credential, with the variable or file that holds it, but no tools."""
        name, source, _, where, at = credential
        if isinstance(source, dict):
            kind = next((kind for kind in ("env", "file", "workspace") if source.get(kind)), None)
            source = f"{kind}:{source[kind]}" if kind else "operator"
        kind, _, target = str(source).partition(":")
        holds_path = kind in _SOURCES_OF_PATHS or name in rulebook.table("soot")["not_secret"]
        service = services.of_name(name)
        if service == UNKNOWN and kind == "env":
            service = services.of_name(target)
        grant = Grant(
            UNKNOWN if holds_path else service,
            where.place(*at),
            name=name,
            kind="binding",
            optional=holds_path,
        )
        if kind == "env" and target:
            return grant._replace(env=target)
        if kind == "file" and target:
            path = self._workspace.resolve(target)
        elif kind == "operator":
            path = self._folder and os.path.join(self._folder, "tool-credentials", soot, name)
        else:
            if kind not in _SOURCES_OF_PATHS:
                self._workspace.not_understood(where, *at)
            return grant
        if path is None or "\0" in path:
            return grant
        shown = self._workspace.machine.show(path)
        return grant._replace(file=shown, resolved_file=real_path(path))

    def passed(
        self, tools: list[PackTool], packs: dict[str, Pack | None]
    ) -> Iterator[PassedVariable]:
        """The host variables that the programs of these packs and tools inherit."""
        entry = self._entry
        for pack_id, pack in packs.items():
            own = tuple(tool.id for tool in tools if tool.pack == pack_id and not tool.native)
            for base in _PACK_GRANTS:
                at = (*base, pack_id, "env")
                for variable in entry.texts(*at):
                    yield PassedVariable(variable, pack_id, own, entry.place(*at, variable), at)
            # An entry file with an `id` is a source, whose grants are kept by its host and cannot
            # be seen here. So what its packs ask for is taken as given.
            if pack and pack.settings and "id" in entry.data:
                for variable in pack.settings.texts("needs", "env"):
                    yield PassedVariable(
                        variable, pack_id, own, pack.settings.place("needs", variable), None
                    )
        for tool in tools:
            at = ("operation_env", tool.id)
            for variable in entry.texts(*at):
                yield PassedVariable(variable, tool.id, (tool.id,), entry.place(*at, variable), at)
            pack = packs.get(tool.pack)
            for variable in tool.env:
                if pack and pack.settings:
                    place = pack.settings.place(tool.name, variable)
                else:
                    place = entry.place()
                yield PassedVariable(variable, tool.id, (tool.id,), place, None)


def grant_of(passed: PassedVariable, is_gated: Callable[[str], bool]) -> Grant:
    """The grant of whatever key a passed variable holds. It may hold none."""
    is_secret = is_secret_name(passed.variable)
    return Grant(
        services.of_name(passed.variable) if is_secret else UNKNOWN,
        passed.declared,
        env=passed.variable,
        name=passed.variable,
        kind="binding",
        tools=passed.tools,
        gated=any(map(is_gated, passed.tools)),
        optional=not is_secret,
    )


def _tools_using(name: str, pack: Pack | None, selected: list[PackTool]) -> list[str] | None:
    """The selected tools that take a credential; None if only unselected tools do."""
    if pack is None:
        return []
    own = [tool for tool in selected if tool.pack == pack.id]
    if not any(name in tool.credentials for tool in pack.tools):
        return [tool.id for tool in own]
    return [tool.id for tool in own if name in tool.credentials] or None
