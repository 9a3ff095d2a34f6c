"""What the importer of a coding agent returns. builder.py makes the `Agent` from it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from roomscan.agents import mcp
from roomscan.agents.coding.escapes import Escapes
from roomscan.agents.coding.flags import Flags
from roomscan.agents.coding.loaded import LoadedFile
from roomscan.agents.declared import Narrower
from roomscan.agents.files import Settings
from roomscan.model import AccessRules, BlindSpot, Deny, Grant, Place, Tool
from roomscan.model.access import ToolLimit
from roomscan.model.agents import Program


class Sandbox(NamedTuple):
    """A runtime's own sandbox, which roomscan credits as far as its settings go."""

    declared: Place
    shell_rules: AccessRules | None  # what it keeps from a command; None if there is no shell
    # Whether the agent's own tools are kept from writing a settings file, by its resolved path.
    protects: Callable[[str], bool]
    loopholes: Sequence[str] = ()  # rules that look like limits on a host shell, and are not
    # Why the variables that it removes are not credited, and the setting that mends that.
    variables_doubt: tuple[str, str] | None = None


class FileTools(NamedTuple):
    """Tools that read files outside the project, and outside any sandbox."""

    reach_home: bool
    reach_variables: bool  # through /proc
    access_rules: AccessRules = AccessRules()


class Description(NamedTuple):
    """One coding agent, under one set of settings."""

    id: str
    declared: Place
    flags: Flags
    tools: Sequence[Tool]  # with those of its servers
    escapes: Escapes
    folders: Sequence[str]  # where it works: the tree, and those that settings add
    writes: Sequence[str]  # folders that its confined tools can write
    settings_files: Sequence[Settings]  # the project's first
    sandbox: Sandbox | None = None
    file_tools: FileTools | None = None
    loaded: Sequence[LoadedFile] = ()  # what its own process sends to the model
    needed_to_start: Sequence[str] = ()  # resolved files; it stops if its sandbox denies one
    servers: Sequence[mcp.Connection] = ()
    # Lists its hooks, plugins and helpers. That reads more files, so it is called only if needed.
    programs: Callable[[], Sequence[Program]] = tuple
    grants: Sequence[Grant] = ()
    denies: Sequence[Deny] = ()
    hosts: Sequence[str] = ()
    tool_limits: Sequence[ToolLimit] = ()
    assumptions: Sequence[str] = ()
    caveat: str = ""  # an assumption that each of its routes repeats
    # Other sets of settings under which it may run. The agent has whatever one of them allows.
    alternatives: Sequence["Description"] = ()
    # These two speak for the alternatives too.
    blind_spots: Sequence[BlindSpot] = ()
    narrower: Narrower | None = None
