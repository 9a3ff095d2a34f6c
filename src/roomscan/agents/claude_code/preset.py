"""The stores that Claude Code's sandbox hides by default, and that no project's file reopens.

Only the user's settings or `--settings` can. The first would open a key for every project.
"""

from collections.abc import Collection

from roomscan.agents import access
from roomscan.agents.claude_code import AGENT_ID, RUNTIME
from roomscan.agents.claude_code.sandbox import ALLOW_READ, ENABLED
from roomscan.agents.claude_code.session import ClaudeSession
from roomscan.agents.coding import paths
from roomscan.agents.coding.layers import Layers
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path

_SWITCH = ("sandbox", "credentials", "preset")
_STORES = (
    "~/.aws",
    "~/.azure",
    "~/.config/gcloud",
    "~/.gnupg",
    "~/.okta",
    "~/.ssh",
    "~/.terraform",
    "~/.terraform.d",
    "~/.terraformrc",
    "~/.vault-token",
)


def holds(session: ClaudeSession, path: str) -> bool:
    stores = filter(None, map(session.settings.machine.resolve, _STORES))
    return any(is_under(real_path(path), real_path(store)) for store in stores)


def caution(session: ClaudeSession, key_files: Collection[str]) -> str:
    """How to use the granted keys whose files stay hidden; empty if none does."""
    settings, sandbox = session.settings, session.sandbox
    is_on = bool(session.shells) and settings.get(bool, *ENABLED)
    if not is_on or sandbox.own_layers.get(str, *_SWITCH) == "none":
        return ""
    held = [file for file in key_files if holds(session, file)]
    hidden = _not_reopened(session, sandbox.own_layers, held)
    if not hidden:
        return ""
    names = sorted(paths.as_written(settings.machine, file) for file in hidden)
    local = next((layer.shown for layer in settings.local), RUNTIME.path("local_settings"))
    advice = f"start with `roomscan run -- claude --settings {local}`"
    if _not_reopened(session, Layers(settings.local), hidden):
        advice = f"have {local} list it under `allowRead`, and {advice}"
    return (
        f"The sandbox of {AGENT_ID} hides the granted {', '.join(names)} by default, and takes an "
        f"exception for one project only from a flag. To use it, {advice}."
    )


def _not_reopened(session: ClaudeSession, layers: Layers, files: Collection[str]) -> list[str]:
    """The files that no `allowRead` of these layers covers."""
    rules = [
        rule
        for layer, written in layers.texts(*ALLOW_READ)
        for rule in session.sandbox.paths_of(layer, written, allows=True)
    ]
    return [file for file in files if not any(access.covers(rule, file) for rule in rules)]
