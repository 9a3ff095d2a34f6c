"""What a Soot's selections let it do: its tools, their gates, and where its shell runs."""

from collections.abc import Iterator
from typing import cast

from roomscan.agents.declared import host_shell_openings
from roomscan.agents.files import Settings
from roomscan.agents.soot.packs import PackTool, Selected
from roomscan.agents.soot.workspace import Workspace
from roomscan.model import CHANGING_POWERS, InputError, Opening, Place, Power, Tool

_SANDBOXES = ("", "docker")  # the default one has no name. Any other backend counts as the host.
_NO_SANDBOX = ("host", "none", "off", "disabled")
_SANDBOX_FIELDS = {"backend", "network_allow", "image", "timeout", "memory", "cpus"}


class Toolset:
    def __init__(
        self, workspace: Workspace, soot: str, file: Settings, selections: list[Selected] | None
    ) -> None:
        """`selections` is None for a Soot whose file is missing."""
        self._workspace, self._soot, self._file = workspace, soot, file
        self._selections = selections
        self.selected = list(dict.fromkeys(t for each in selections or () for t in each.tools))
        self.http_hosts = workspace.entry.texts("tool_hosts", soot, "http_allow_hosts")
        self._backend = self._sandbox_backend()
        self.assumptions: list[str] = []
        self.openings: list[Opening] = []
        self.missing_packs: list[str] = []
        self.tools = tuple(dict.fromkeys(self._tools()))

    @property
    def has_shell_on_host(self) -> bool:
        has_shell = any("shell" in tool.powers for tool in self.selected)
        return has_shell and self._backend not in _SANDBOXES

    @property
    def may_be_sandboxed(self) -> bool:
        return self.has_shell_on_host and self._backend not in _NO_SANDBOX

    def _sandbox_backend(self) -> str | None:
        """The sandbox's backend: empty for the default one, and None for no sandbox.

        The policy's `sandboxed` decides where the Soot's own files leave a doubt.
        """
        backend = None
        for settings in (self._workspace.entry, self._file):
            if settings.get(dict, "execution").get("sandbox") is not None:
                self._workspace.note_unknown_fields(
                    _SANDBOX_FIELDS, settings, "execution", "sandbox"
                )
                own = settings.get(str, "execution", "sandbox", "backend").strip().lower()
                backend = own or backend or ""
        described = self._workspace.policy.agents.get(self._soot)
        if described is None or described.sandboxed is None:
            return backend
        if backend not in (*_SANDBOXES, *_NO_SANDBOX):
            return "" if described.sandboxed else "host"
        is_sandboxed = backend in _SANDBOXES
        if described.sandboxed != is_sandboxed:
            raise InputError(
                f"{described.declared}: `sandboxed` contradicts the sandbox block of "
                f"`{self._soot}` ({self._file.place('sandbox')})"
            )
        return backend

    def is_gated(self, operation: str) -> bool:
        """Whether the tool with this id waits for an operator's approval."""
        tool = next((tool for tool in self.selected if tool.id == operation), None)
        approvals = self._workspace.approvals
        approval = approvals.get(operation)
        if tool and tool.native:
            approval = approval or approvals.get(f"{tool.pack}_{tool.name}")
        if approval == "operator":
            return True
        if approval == "auto":
            return False
        return tool is not None and tool.asks

    def _tools(self) -> Iterator[Tool]:
        if self._selections is None:
            yield self._stand_in(
                "its file", self._workspace.entry.place("soots"), "restore its file"
            )
        for selected in self._selections or ():
            place = self._file.place(selected.field, selected.text)
            if selected.field.startswith("host_"):
                self.assumptions.append(f"the host is assumed to allow {selected.text}")
            for tool in selected.tools:
                yield from self._tool(tool, selected, place)
            for name in selected.missing:
                yield from self._missing_pack(name, place)

    def _tool(self, tool: PackTool, selected: Selected, place: Place) -> Iterator[Tool]:
        """One `Tool` for each power of a pack's tool. Records the openings of a host shell."""
        gated = self.is_gated(tool.id)
        if not tool.powers:
            yield Tool(tool.id, place, None, not tool.reads_only, gated)
        for power in tool.powers:
            if power == "http" and not self.http_hosts:
                continue  # with no allowed host, it reaches nothing
            step = f"{self._soot} has host-shell: {tool.id}, from `{selected.text}` ({place})"
            if power == "shell":
                power = "host-shell" if self.has_shell_on_host else "sandboxed-shell"
                step += self._assume_where_shell_runs()
            if power == "host-shell":
                remedy = f"take the shell from {self._soot}, or sandbox it, in {self._file.shown}"
                self.openings += host_shell_openings(step, remedy)
            mutating = power in CHANGING_POWERS or not (tool.native or tool.reads_only)
            yield Tool(tool.id, place, cast("Power", power), mutating, gated)

    def _assume_where_shell_runs(self) -> str:
        """Records any doubt about the sandbox, and returns it as the end of a route's step."""
        if self._backend is None:
            self.assumptions.append("with no sandbox block, its shell runs on the host")
            return "; with no sandbox block, it is assumed to run on the host"
        if self.may_be_sandboxed:
            doubt = f"the sandbox backend `{self._backend}` is not known"
            self.assumptions.append(f"{doubt}, and counts as the host")
            return f"; {doubt}, so it is assumed to run on the host"
        return ""

    def _missing_pack(self, name: str, place: Place) -> Iterator[Tool]:
        """The tools of a pack that is not on disk: as the policy describes it, or a host shell."""
        described = self._workspace.policy.packs.get(name)
        if described is None:
            self.missing_packs.append(name)
            remedy = (
                f"install the pack {name}, or give its powers under [pack.{name}] in roomscan.toml"
            )
            yield self._stand_in(f"the pack {name}", place, remedy)
            return
        for power in described.powers or ():
            if power == "host-shell":
                step = f"{self._soot} has host-shell from the pack {name} ({described.declared})"
                self.openings += host_shell_openings(step, f"drop {name} from {self._file.shown}")
            yield Tool(f"the pack {name}", place, power, power in CHANGING_POWERS)

    def _stand_in(self, what: str, place: Place, remedy: str) -> Tool:
        """A host shell in place of something that cannot be read, since that is the worst case."""
        self.assumptions.append(f"{what} is not on disk, and counts as host-shell")
        step = f"{self._soot} is assumed to have host-shell: {what} is not on disk ({place})"
        self.openings += host_shell_openings(step, remedy)
        return Tool(what, place, "host-shell", mutating=True)
