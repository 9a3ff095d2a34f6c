"""Edits to a Soot's files that take something away from it."""

import json
from collections.abc import Iterator

from roomscan.agents.files import Settings
from roomscan.agents.soot.credentials import PassedVariable
from roomscan.agents.soot.packs import PackTool, Selected
from roomscan.agents.soot.toolset import Toolset
from roomscan.agents.soot.workspace import Workspace
from roomscan.model import Narrowing

_SHELLS = {"shell", "host-shell"}


def _has_shell(tool: PackTool) -> bool:
    return not _SHELLS.isdisjoint(tool.powers)


def of_selections(soot: Settings, selections: list[Selected]) -> Iterator[Narrowing]:
    """A narrowing of each kind that would change what the Soot selects."""
    for kind in ("read-only", "no-shell", "known-packs"):
        changes = {
            (selected.field, selected.text): narrower
            for selected in selections
            if (narrower := _narrower(selected, kind)) != selected.text
        }
        if not changes:
            continue
        edits = []
        for field in dict.fromkeys(field for field, _ in changes):
            items = (changes.get((field, item), item) for item in soot.texts(field))
            edits.append(soot.edit([field], [item for item in items if item]))
        words = [
            f"select `{new}` in place of `{old}`" if new else f"drop `{old}` from `{field}`"
            for (field, old), new in changes.items()
        ]
        # A Soot with no shell gives up `write` only where that alone helps.
        has_shell = any(_has_shell(tool) for each in selections for tool in each.tools)
        if kind == "read-only" and not has_shell:
            kind = "no-write"
        yield Narrowing(kind, f"{' and '.join(words)} in {soot.shown}", tuple(edits))


def _narrower(selected: Selected, kind: str) -> str | None:
    """The selection that should stand in this one's place; None to drop it."""
    has_shell = any(map(_has_shell, selected.tools))
    if kind == "known-packs":
        if selected.missing:
            return None
        kind = "read-only" if has_shell else "no-shell"
    if kind == "read-only":
        has_unwanted = has_shell or any("write" in tool.powers for tool in selected.tools)
        kept = [tool for tool in selected.tools if tool.reads_only]
    else:
        has_unwanted = has_shell
        kept = [tool for tool in selected.tools if not _has_shell(tool)]
    if not has_unwanted:
        return selected.text
    # Only an entry of `packs` can select a part of a pack, and not of one with recipes.
    if not kept or not selected.field.endswith("packs") or selected.packs[0].has_recipes:
        return None
    pack = selected.packs[0]
    if kept == [tool for tool in pack.tools if tool.reads_only]:
        return f"{pack.id}:read"
    return f"{pack.id}:tools={','.join(tool.name for tool in kept)}"


def sandbox(soot: Settings) -> Narrowing:
    """Puts the Soot's shell in Docker. Only generation C, the newest format, has a sandbox."""
    at = ("execution", "sandbox", "backend")
    text = f'set `{".".join(at)}` to `"docker"` in {soot.shown}'
    return Narrowing("sandbox", text, (soot.edit(at, "docker"),))


def gates(workspace: Workspace, toolset: Toolset) -> Iterator[Narrowing]:
    """Asks an operator's approval for each tool that changes something and has no gate."""
    known = {tool.id for tool in toolset.selected}  # not a stand-in for a missing pack
    ungated = (tool.name for tool in toolset.tools if tool.mutating and not tool.gated)
    if names := [name for name in dict.fromkeys(ungated) if name in known]:
        at, entry = workspace.approvals_at, workspace.entry
        lines = json.dumps(dict.fromkeys(names, "operator"))[1:-1]
        edits = tuple(entry.edit([*at, name], "operator") for name in names)
        yield Narrowing("gate", f"add `{lines}` to `{'.'.join(at)}` in {entry.shown}", edits)


def keep_home(workspace: Workspace, passed: list[PassedVariable]) -> Iterator[Narrowing]:
    """Stops passing HOME to pack programs."""
    entry = workspace.entry
    lists = list(dict.fromkeys(each.at for each in passed if each.variable == "HOME" and each.at))
    if lists:
        names = " and ".join(f"`{'.'.join(at)}`" for at in lists)
        edits = (entry.edit(at, ["HOME"])._replace(action="remove") for at in lists)
        yield Narrowing("keep-home", f"remove HOME from {names} in {entry.shown}", tuple(edits))
