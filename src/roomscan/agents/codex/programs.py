"""What Codex starts outside its sandbox, besides its own MCP servers."""

import contextlib
import os
import shlex
from collections.abc import Iterator

from roomscan.agents.codex import RUNTIME
from roomscan.agents.codex.config import Config
from roomscan.agents.coding import programs
from roomscan.agents.files import Settings
from roomscan.model import InputError
from roomscan.model.agents import Program


def of(config: Config) -> Iterator[Program]:
    for layer in config:
        yield from programs.of_plugins(layer, "plugins")
        notify = shlex.join(layer.texts("notify"))
        yield from programs.in_tree(layer, ["notify"], [notify], config.machine)
        yield from programs.of_hooks(layer)
    for file in _beside(config):
        yield from programs.of_hooks(file)
        for command in programs.commands_in(file.data.get("mcp_servers")):
            yield Program(file.shown, "mcp_servers", programs.checksum(command.split()))


def _beside(config: Config) -> Iterator[Settings]:
    """The files of hooks and of subagents."""
    files = config.found.files
    for folder in config.folders:
        hooks = os.path.join(folder, *RUNTIME.relative("hooks"))
        subagents = files.matching(os.path.join(folder, *RUNTIME.relative("subagents")))
        for path in (hooks, *subagents):
            with contextlib.suppress(InputError):  # a file that does not parse starts nothing
                if file := files.json(path) if path == hooks else files.toml(path):
                    yield file
