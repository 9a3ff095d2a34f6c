"""Which keys of the user's ssh-agents the room may sign with."""

import os
import stat

from roomscan.isolate.fresh.context import Context
from roomscan.isolate.fresh.provision import AgentAccess
from roomscan.keys.stores.ssh import settings as ssh_settings
from roomscan.model import Key

VARIABLE = "SSH_AUTH_SOCK"
_NEEDS_AGENT = ("passphrase", "hardware-key")


def agent_of_session(context: Context) -> Key | None:
    """The key that stands for the agent at $SSH_AUTH_SOCK, if that is granted."""
    keys = context.granted_keys("ssh")
    return next((key for key in keys if f"${VARIABLE}" in (at.path for at in key.locations)), None)


def access(context: Context) -> AgentAccess | None:
    """None if there is no agent, or it could hold nothing that is granted."""
    granted: dict[str, Key] = {}
    others: dict[str, Key] = {}
    for key in context.scene.keys.values():
        if key.principal and key.principal.startswith("SHA256:"):
            (granted if key.id in context.granted else others)[key.principal] = key
    is_agent_granted = agent_of_session(context) is not None
    sockets = _sockets(context, with_configured=not is_agent_granted)
    if not (sockets and (granted or is_agent_granted)):
        return None
    if_absent = {
        fingerprint: f"The {key.label} is not in ssh-agent. Outside the room, run "
        f"`ssh-add {key.locations[0].path}`; the room then has it."
        for fingerprint, key in granted.items()
        if any(sign.code in _NEEDS_AGENT for sign in key.signs)
    }
    if_present = {
        fingerprint: f"ssh-agent holds the {key.label}, which nobody granted, so the room cannot "
        f"sign with it. `roomscan grant {key.id}` lets it in."
        for fingerprint, key in others.items()
    }
    return AgentAccess(
        sockets,
        os.path.join(context.folder, "ssh-agent"),
        frozenset(granted),
        frozenset(others) if is_agent_granted else None,
        if_absent,
        if_present if is_agent_granted else {},
    )


def _sockets(context: Context, with_configured: bool) -> tuple[str, ...]:
    """The session's agent, and those that `IdentityAgent` names. The room can replace none."""
    outside = context.outside
    paths = [outside.machine.env.get(VARIABLE, "")]
    for option in outside.stores.once(ssh_settings.user_options) if with_configured else ():
        if option.name == "identityagent":
            paths.append(outside.machine.resolve(option.values[0].replace("%d", "~")) or "")
    return tuple(
        path
        for path in dict.fromkeys(paths)
        if os.path.isabs(path) and outside.is_trusted(path) and _is_socket(path)
    )


def _is_socket(path: str) -> bool:
    return os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode)
