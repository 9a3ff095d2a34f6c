"""Claude Code as the wider of what it loads and what its files say."""

import functools
from collections.abc import Sequence

from roomscan.agents.claude_code import narrowings
from roomscan.agents.claude_code.command import Command
from roomscan.agents.claude_code.run import Run
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.coding.launch import Launch
from roomscan.agents.coding.sandbox import confinable
from roomscan.agents.coding.widest import noting, widest
from roomscan.agents.declared import Declared, Request
from roomscan.model import Edit


def declared(request: Request, launch: Launch | None) -> Declared:
    load = functools.partial(_runs, request, launch)
    runs = load(())
    agent = runs[0].agent()
    # Another version may load an ignored file, and so may a session that starts further up.
    for run in runs[1:]:
        reason = run.settings.ignored[0].reason
        is_said = any(reason in opening.step for opening in agent.openings)
        written = run.agent()
        tool_limits = (
            each._replace(tool=f"{each.tool}, as written") for each in written.tool_limits
        )
        agent = widest(written, agent if is_said else noting(agent, reason))._replace(
            tool_limits=(*agent.tool_limits, *tool_limits)
        )
    spots = (spot for run in runs for spot in run.blind_spots())
    return confinable(request, agent, spots, functools.partial(narrowings.of, load))


def _runs(request: Request, launch: Launch | None, edits: Sequence[Edit]) -> list[Run]:
    files = request.files.edited(edits)
    command = Command(files, launch)
    loaded = ClaudeSettings(files, command)
    written = [ClaudeSettings(files, command, as_written=True)] if loaded.ignored else []
    return [Run(request, settings) for settings in (loaded, *written)]
