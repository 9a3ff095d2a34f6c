"""What an agent's own sandbox is to open and close for one run, whatever the runtime."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from roomscan.agents.coding import paths


class Confinement(NamedTuple):
    """Home is closed, and the tree stays open. Every path is absolute."""

    temporary: str  # the run's own folder for temporary files
    script: str  # a file of shell that exports `command_variables`
    closed: Sequence[str] = ()  # further folders, below which `reads` and `writes` still open
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()
    read_only: Sequence[str] = ()  # in folders that can be written
    denied: Sequence[str] = ()  # in folders that can be read
    variables: Mapping[str, str] = MappingProxyType({})  # none holds a key
    command_variables: Mapping[str, str] = MappingProxyType({})  # never set outside the sandbox
    hidden_variables: Sequence[str] = ()  # those that its own settings would set
    hosts: Sequence[str] = ()  # that commands must reach; `*.` stands for any subdomain
    needs_network: bool = False  # true too for a granted key whose host is not known


def as_pattern(path: str) -> str:
    """The path for a rule that takes wildcards. One in its own name becomes `?`, and so matches."""
    return paths.GLOB.sub("?", path).replace("]", "?").replace("\\", "?")


def with_flags(arguments: Sequence[str], flags: Sequence[str]) -> tuple[str, ...]:
    """The flags come last, where they win, but before a `--`, after which they would be text."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return (*arguments[:end], *flags, *arguments[end:])
