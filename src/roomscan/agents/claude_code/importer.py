"""Describes Claude Code, both with the files that it loads and with those that it ignores."""

import functools
from collections.abc import Sequence

from roomscan.agents.claude_code import narrowings
from roomscan.agents.claude_code.flags import ClaudeFlags
from roomscan.agents.claude_code.session import ClaudeSession
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.description import Description
from roomscan.model import Edit


def read(request: Request, launch: Launch | None) -> Description:
    load = functools.partial(_sessions, request, launch)
    sessions = load(())
    description = sessions[0].describe()
    if len(sessions) > 1:
        description = _with_ignored_files(description, sessions[1])
    return description._replace(
        blind_spots=[spot for session in sessions for spot in session.blind_spots()],
        narrower=functools.partial(narrowings.of, load),
    )


def _with_ignored_files(loaded: Description, as_written: ClaudeSession) -> Description:
    """Another version may load an ignored file, and so may a session that starts further up."""
    written = as_written.describe()
    limits = (each._replace(tool=f"{each.tool}, as written") for each in written.tool_limits)
    return written._replace(
        tool_limits=[*loaded.tool_limits, *limits],
        alternatives=[loaded._replace(caveat=as_written.settings.ignored[0].reason)],
    )


def _sessions(
    request: Request, launch: Launch | None, edits: Sequence[Edit]
) -> list[ClaudeSession]:
    """The session that Claude Code starts; then, if it ignores a file, one that loads it."""
    files = request.files.edited(edits)
    command = ClaudeFlags(files, launch)
    loaded = ClaudeSettings(files, command)
    written = [ClaudeSettings(files, command, as_written=True)] if loaded.ignored else []
    return [ClaudeSession(request, settings) for settings in (loaded, *written)]
