"""The MCP servers by which an agent gets round its sandbox, and the narrowings that stop that."""

from collections.abc import Callable, Iterable, Sequence

from roomscan.agents import access, mcp
from roomscan.agents.coding.changes import Changes
from roomscan.agents.policy import Policy
from roomscan.model import Edit, Location, Narrowing
from roomscan.model.agents import TRUSTED_SERVERS, Trust


def among(
    servers: Iterable[mcp.Connection], on_host: bool, exposed: Sequence[Location]
) -> list[mcp.Connection]:
    """The servers that have a shell on the host, or that reach one of the exposed keys.

    `on_host` is false where the policy says that the servers are confined too.
    """
    return [
        server
        for server in servers
        if (on_host and server.power == "host-shell") or _reaches(server, exposed)
    ]


def _reaches(server: mcp.Connection, locations: Sequence[Location]) -> bool:
    return any(
        opening.zone == location.zone and not access.hides(opening.access_rules, location)
        for opening in server.openings
        for location in locations
    )


def narrowings(
    changes: Changes,
    closes_home: bool,
    escaping: Sequence[mcp.Connection],
    switch_off: Callable[[str], None],
    policy: Policy,
) -> list[Narrowing]:
    """The sandbox alone; then with known servers switched off, and unknown ones trusted."""
    sandbox_alone = changes.confining(closes_home)
    if not escaping:
        return sandbox_alone
    unknown = {each.name: each for each in escaping if not each.server.product}
    known = list(dict.fromkeys(each.name for each in escaping if each.name not in unknown))
    for name in known:
        switch_off(name)
    without_known = changes.confining(closes_home, known)
    if not unknown:
        return sandbox_alone + without_known
    trust = tuple(_trusting(each, policy) for each in unknown.values())
    if not without_known:
        return [*sandbox_alone, Narrowing("servers", "", trust)]
    (confining,) = without_known
    return [*sandbox_alone, confining._replace(kind="servers", edits=(*confining.edits, *trust))]


def _trusting(connection: mcp.Connection, policy: Policy) -> Edit:
    """The edit that trusts a server: in the local policy, if the server is one person's."""
    if connection.server.is_personal and len(policy.files) > 1:
        file, shown = policy.files[1]
    else:
        file, shown = policy.files[0]
    return Edit(file, shown, TRUSTED_SERVERS, [Trust.of(connection.server)._asdict()], "add")
