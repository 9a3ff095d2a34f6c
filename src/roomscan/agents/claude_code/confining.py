"""The launch flags that confine Claude Code for one run. Its settings files merge with them."""

import json
import os
import sys

from roomscan.agents.claude_code import RUNTIME
from roomscan.agents.claude_code.flags import ClaudeFlags
from roomscan.agents.claude_code.sandbox import (
    ALLOW_READ,
    ALLOW_WRITE,
    BLOCK_READS,
    BLOCK_WRITES,
    DENY_READ,
    REQUIRED_SETTINGS,
    VARIABLES,
)
from roomscan.agents.coding.confinement import Confinement, as_pattern, with_flags
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.files import apply
from roomscan.model import Edit, InputError

REOPENS_LINKED_FILES = False  # it reopens the target, and the link stays hidden
# On Linux, commands have a network of their own, whose only way out is a proxy.
REACHES_LOOPBACK = sys.platform != "linux"


def keeps_denied(file: str, writable_folder: str) -> bool:
    """Its sandbox lets no command rename a folder above a denied file."""
    return True


def confined(request: Request, launch: Launch, confinement: Confinement) -> Launch:
    """Raises InputError for a flag of the user's that cannot stand beside these."""
    if ClaudeFlags(request.files, launch).settings:
        raise InputError(
            "Claude Code takes only one `--settings`, and roomscan needs it to close the sandbox; "
            f"move yours to {RUNTIME.path('local_settings')}"
        )
    # It loads a changed settings file at once, so a file tool could otherwise reopen the sandbox.
    own_files = (os.path.join(request.files.machine.tree, each) for each in RUNTIME.project_paths())
    unwritable = dict.fromkeys([*own_files, *map(as_pattern, confinement.read_only)])
    denies = [f"Read(/{as_pattern(path)})" for path in confinement.denied]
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
        ("env",): dict(confinement.variables),
    }
    settings: dict[str, object] = {}
    for at, value in values.items():
        apply(Edit("", "", at, value), settings)
    arguments = with_flags(launch.arguments, ["--settings", json.dumps(settings)])
    # Its usual temporary folder is shared with the user's other sessions, and holds their output.
    return Launch(arguments, {**launch.env, "CLAUDE_CODE_TMPDIR": confinement.temporary})
