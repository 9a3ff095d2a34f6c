"""Finds which coding agents a room has, and has each one's importer describe it."""

import importlib
import os
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from roomscan.agents import other_runtimes
from roomscan.agents.coding import project_folders
from roomscan.agents.coding.launch import Launch, started
from roomscan.agents.declared import Declared, Request
from roomscan.agents.files import Files
from roomscan.agents.runtimes import Runtime

if TYPE_CHECKING:
    from roomscan.agents.description import Description

# By runtime, the module whose `read(request, launch)` returns its description. Each is imported
# only when its runtime is in the room, since imports are most of a small audit's time.
_MODULES = {
    "claude-code": "claude_code.importer",
    "codex": "codex.importer",
    **{name: f"other_runtimes.{name}" for name in other_runtimes.RUNTIMES},
}


def load(request: Request) -> Iterator[Declared]:
    """Each coding agent that the project's files declare, that is named, or that `run` starts."""
    for runtime in map(Runtime, _MODULES):
        if _is_replaced_by_policy(request, runtime):
            continue
        is_wanted = _is_declared(request.files, runtime) or runtime.id in request.named
        launch = started(request, *_commands(request, runtime, is_wanted))
        if is_wanted or launch:
            from roomscan.agents.builder import build

            yield build(request, describe(runtime.id, request, launch))


def suggested(request: Request) -> Iterator[Declared]:
    """The runtime that a file such as .mcp.json points to, for a tree that declares no agent."""
    for runtime in map(Runtime, _MODULES):
        if _is_declared(request.files, runtime, "suggested_by"):
            from roomscan.agents.builder import build

            declared = build(request, describe(runtime.id, request, None))
            agents = tuple(agent._replace(is_suggested=True) for agent in declared.agents)
            yield declared._replace(agents=agents)


def recognises(request: Request, agent_ids: Container[str]) -> bool:
    """Whether the request's command starts one of these agents."""
    runtimes = (Runtime(name) for name in _MODULES if name in agent_ids)
    return any(started(request, *_commands(request, each, is_wanted=True)) for each in runtimes)


def describe(runtime_id: str, request: Request, launch: Launch | None) -> "Description":
    """What a runtime can do when started with these flags and variables, or by its files alone."""
    module = importlib.import_module(f"roomscan.agents.{_MODULES[runtime_id]}")
    description: Description = module.read(request, launch)
    return description


def _is_replaced_by_policy(request: Request, runtime: Runtime) -> bool:
    """Whether a policy's `powers` stand in for the files of a runtime with no credited sandbox."""
    entry = request.policy.agents.get(runtime.id)
    return runtime.id in other_runtimes.RUNTIMES and entry is not None and entry.powers is not None


def _is_declared(files: Files, runtime: Runtime, field: str = "declared_by") -> bool:
    return any(
        _is_there(files, os.path.join(folder, path))
        for folder in project_folders(files.machine)
        for path in runtime.listed_in(field)
    )


def _is_there(files: Files, path: str) -> bool:
    if path.endswith("/"):
        return os.path.isdir(path)
    if os.path.basename(path).startswith("*"):
        return os.path.isdir(os.path.dirname(path)) and any(map(files.text, files.matching(path)))
    return files.text(os.path.normpath(path)) is not None


def _commands(request: Request, runtime: Runtime, is_wanted: bool) -> list[str]:
    """The names that start a runtime. One such as `agent` needs another sign that it is meant."""
    names: list[str] = runtime.fields["commands"]
    common: list[str] = runtime.fields.get("common_commands", [])
    if common and request.command:
        installed = runtime.locate(request.files.machine, "installed")
        if is_wanted or (installed and os.path.exists(installed)):
            return names + common
    return names
