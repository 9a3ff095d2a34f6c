"""Describes Codex, with the project's files or without them, as far as it trusts the project."""

import functools
from collections.abc import Sequence

from roomscan.agents.codex import AGENT_ID, narrowings
from roomscan.agents.codex.config import ConfigFiles
from roomscan.agents.codex.flags import CodexFlags
from roomscan.agents.codex.session import CodexSession
from roomscan.agents.coding.escapes import declared_sandboxed
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.description import Description
from roomscan.model import Edit

_UNTRUSTED = "the project is not marked trusted, so its .codex files are assumed not to be loaded"


def read(request: Request, launch: Launch | None) -> Description:
    load = functools.partial(_sessions, request, launch)
    sessions = load(())
    found = sessions[0].config.found
    description = sessions[-1].describe()
    if any(layer.data and layer not in sessions[0].config for layer in found.project):
        without_project = sessions[0].describe()._replace(caveat=_UNTRUSTED)
        if len(sessions) > 1:
            description = description._replace(alternatives=[without_project])
        else:
            description = without_project
    return description._replace(
        blind_spots=[spot for session in sessions for spot in session.blind_spots()],
        narrower=functools.partial(narrowings.of, load),
    )


def _sessions(request: Request, launch: Launch | None, edits: Sequence[Edit]) -> list[CodexSession]:
    """The sessions that Codex may start. One without the project's files comes first."""
    files = request.files.edited(edits)
    is_settled = bool(declared_sandboxed(request, AGENT_ID))
    found = ConfigFiles(files, CodexFlags(files.machine, launch), is_settled)
    return [CodexSession(request, config) for config in found.configs()]
