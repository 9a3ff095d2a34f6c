"""The isolated room that a verdict was reached in."""

from typing import Literal, NamedTuple

NetworkMode = Literal["own", "host", "agent"]  # the last is as the agent's own sandbox makes it
# Why a port of the host's loopback is let in: `[isolate] ports` names it, a granted key is for
# it, or a setting points the agent at it, as for its model, an MCP server or a proxy.
PortReason = Literal["policy", "key", "setting"]


class OpenPort(NamedTuple):
    number: int
    reason: PortReason


class ClosedPort(NamedTuple):
    """A port that answers on the host's loopback, and not in the room."""

    number: int
    program: str | None = None  # known only for the user's own processes


class Isolation(NamedTuple):
    """What the room lets in and what it hides. Paths are as the report shows them."""

    keys: tuple[str, ...] = ()  # the labels of the granted keys that are let in
    accepted_keys: tuple[str, ...] = ()  # the labels of ungranted keys that a waiver leaves in
    quieted_keys: tuple[str, ...] = ()  # likewise, for a pragma
    read: tuple[str, ...] = ()  # folders that are let in, beside the tree and the system
    write: tuple[str, ...] = ()
    git_history: bool = False  # whether the tree comes with its history
    hidden: tuple[str, ...] = ()  # variables, and files in folders that are let in
    keys_left_at_home: int = 0  # in known stores; the rest of home is not searched
    network: NetworkMode = "own"
    open_ports: tuple[OpenPort, ...] = ()
    closed_ports: tuple[ClosedPort, ...] = ()
    metadata_closed: bool = True  # false on the host's network, or with a granted instance role
    sandbox: str | None = (
        None  # the agent whose own sandbox does the hiding, in place of bubblewrap
    )
    hosts: tuple[str, ...] = ()  # those that its network lets through for the granted keys
