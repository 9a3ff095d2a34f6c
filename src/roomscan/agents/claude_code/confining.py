"""The launch flags that confine Claude Code for one run. Its settings files merge with them."""

import json
import os

from roomscan.agents.claude_code import RUNTIME, home, loaded
from roomscan.agents.claude_code.flags import ClaudeFlags
from roomscan.agents.claude_code.permissions import Permissions
from roomscan.agents.claude_code.sandbox import (
    ALLOW_READ,
    ALLOW_WRITE,
    AUTO_ALLOW,
    BLOCK_READS,
    BLOCK_WRITES,
    DENY_READ,
    ENABLED,
    REQUIRED_SETTINGS,
    VARIABLES,
)
from roomscan.agents.claude_code.settings import ClaudeSettings
from roomscan.agents.coding.confinement import Confinement, as_pattern, with_flags
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.files import apply
from roomscan.model import Edit, InputError
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

REOPENS_LINKED_FILES = False  # it reopens the target, and the link stays hidden


def reaches_local_hosts(machine: Machine) -> bool:
    """On Linux, commands have a network of their own, and bypass its proxy for local addresses."""
    return machine.platform != "linux"


def keeps_denied(file: str, writable_folder: str, machine: Machine) -> bool:
    """Its sandbox lets no command rename a folder above a denied file. A skill loads anyway."""
    return not loaded.is_customisation(file)


def confined(request: Request, launch: Launch, confinement: Confinement) -> Launch:
    """Raises InputError for a flag of the user's that cannot stand beside these."""
    command = ClaudeFlags(request.files, launch)
    if command.settings:
        raise InputError(
            "Claude Code takes only one `--settings`, and roomscan needs it to close the sandbox; "
            f"move yours to {RUNTIME.path('local_settings')}"
        )
    if command.flags.has("--background"):
        raise InputError("a session that `--background` starts outlives roomscan, and its keys")
    # It loads a changed settings file at once, so a file tool could otherwise reopen the sandbox.
    own_files = (os.path.join(request.files.machine.tree, each) for each in RUNTIME.project_paths())
    unwritable = dict.fromkeys([*own_files, *map(as_pattern, confinement.read_only)])
    own = ClaudeSettings(request.files, command)
    # The snapshot of the user's shell holds its aliases and functions, and any key in them.
    denied = [*confinement.denied, *filter(None, [home.snapshots(own)])]
    denied += home.session_variables(own)
    denies = [f"Read(/{as_pattern(path)})" for path in denied]
    denies.append(_deny_of_shared_temporary(request.files.machine))
    denies += [f"Edit(/{path})" for path in unwritable]
    hidden = [{"name": name, "mode": "deny"} for name in confinement.hidden_variables]
    values: dict[tuple[str, ...], object] = {
        **{at: needed for at, needed, _ in REQUIRED_SETTINGS},
        BLOCK_READS: True,
        BLOCK_WRITES: True,
        ("permissions", "deny"): denies,
        DENY_READ: list(confinement.closed),
        ALLOW_READ: [*confinement.reads, *confinement.writes, confinement.temporary],
        ALLOW_WRITE: list(confinement.writes),
        VARIABLES: hidden,
        ("sandbox", "network", "allowedDomains"): list(confinement.hosts),
        ("env",): {**confinement.variables, "CLAUDE_ENV_FILE": confinement.script},
    }
    if not own.get(bool, *ENABLED) and Permissions(own).is_gated("Bash"):
        values[AUTO_ALLOW] = False  # turning the sandbox on would otherwise drop the shell's prompt
    settings: dict[str, object] = {}
    for at, value in values.items():
        apply(Edit("", "", at, value), settings)
    arguments = with_flags(launch.arguments, ["--settings", json.dumps(settings)])
    # The usual temporary folder holds other sessions' output, and is closed. The socket of its
    # network proxy lies in TMPDIR, which commands must therefore be able to read.
    temporary = dict.fromkeys(("CLAUDE_CODE_TMPDIR", "TMPDIR"), confinement.temporary)
    return Launch(arguments, {**launch.env, **temporary})


def _deny_of_shared_temporary(machine: Machine) -> str:
    """Its sandbox reopens this folder of all sessions after a deny on it, but not what it holds."""
    folder = real_path(RUNTIME.path("shared_temporary"))
    if any(is_under(path, folder) for path in (machine.tree, machine.home or os.sep)):
        raise InputError(
            f"Claude Code's sandbox opens all of {folder} or none of it; work in another folder"
        )
    return f"Read(/{as_pattern(folder)}/*)"
