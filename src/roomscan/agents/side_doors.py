"""The MCP servers by which an agent gets round its sandbox, and the ways to close them."""

from collections.abc import Callable, Iterable, Sequence

from roomscan.agents import access, mcp
from roomscan.agents.coding.changes import Changes
from roomscan.agents.policy import Policy
from roomscan.model import Edit, Location, Narrowing
from roomscan.model.agents import TRUSTED_SERVERS


def among(
    servers: Iterable[mcp.Connection], on_host: bool, exposed: Sequence[Location]
) -> list[mcp.Connection]:
    """`on_host` is false where the policy says that the servers are confined too."""
    return [
        server
        for server in servers
        if (on_host and server.power == "host-shell")
        or any(
            opening.zone == location.zone and not access.hides(opening.access_rules, location)
            for opening in server.openings
            for location in exposed
        )
    ]


def offers(
    changes: Changes,
    closes_home: bool,
    doors: Sequence[mcp.Connection],
    switch_off: Callable[[str], None],
    policy: Policy,
) -> list[Narrowing]:
    """The sandbox alone; then with known doors switched off, and unknown ones vouched for."""
    alone = changes.confining(closes_home)
    unknown = {door.name: door for door in doors if not door.server.product}
    known = list(dict.fromkeys(door.name for door in doors if door.name not in unknown))
    for name in known:
        switch_off(name)
    rest = changes.confining(closes_home, known)
    if not unknown:
        return alone + rest * bool(known)
    text, edits = rest[0][1:] if rest else ("", ())
    trusting = (_trusting(door, policy) for door in unknown.values())
    return [*alone, Narrowing("servers", text, (*edits, *trusting))]


def _trusting(door: mcp.Connection, policy: Policy) -> Edit:
    file, shown = policy.files[door.server.is_personal and len(policy.files) > 1]
    return Edit(file, shown, TRUSTED_SERVERS, [door.name], "add")
