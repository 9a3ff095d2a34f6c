"""One server as one agent has it. Nothing here holds a secret."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from roomscan import services
from roomscan.agents.coding import paths, programs
from roomscan.agents.coding.escapes import SandboxEscape
from roomscan.agents.files import Files, Settings
from roomscan.agents.mcp import grants, reach
from roomscan.agents.mcp.entry import ServerEntry
from roomscan.agents.mcp.setup import Setup
from roomscan.agents.policy import Policy
from roomscan.model import UNKNOWN, Agent, Deny, Grant, Opening, Place, Power, Target, Tool
from roomscan.model.agents import Program, Server, Trust


class Connection(NamedTuple):
    server: Server
    grants: tuple[Grant, ...]
    targets: tuple[Target, ...]  # the services that count as denied if one of its tools is
    openings: tuple[Opening, ...]  # `equip` puts the agent's id before each one's step
    roots: tuple[str, ...]
    power: Power | None
    programs: tuple[Program, ...]  # the helper commands that make its HTTP headers
    denies: tuple[Deny, ...] = ()
    trusted: Place | None = None  # where the policy vouches for it

    @property
    def name(self) -> str:
        return self.server.name

    def limited(self, denied: Place | None = None, asks: bool = False) -> "Connection":
        """The connection under the agent's rules for the server's tools.

        `denied` is where a rule denies some of them, and `asks` is true if one needs an approval.
        """
        is_gated = asks or denied is not None
        return self._replace(
            grants=tuple(each._replace(gated=each.gated or is_gated) for each in self.grants),
            denies=tuple(Deny(each, denied) for each in self.targets) if denied else self.denies,
        )

    def under(self, policy: Policy) -> "Connection":
        """The connection without its assumed power, if the policy trusts the server.

        A known server keeps its power, whatever the policy says.
        """
        needed = Trust.of(self.server)
        places = (at for trust, at in policy.trusted_servers.items() if trust.covers(needed))
        place = next(places, None)
        is_unknown = self.power and not self.server.product
        return self._replace(power=None, trusted=place) if place and is_unknown else self

    def escape(self, label: str) -> SandboxEscape | None:
        if self.power != "host-shell":
            return None
        why = "can run any code" if self.server.product else "is assumed to reach everything"
        reason = f"the server {label} runs outside the sandbox, and {why}"
        return SandboxEscape(reason, self.server.declared, assumed=True)

    def tool(self, label: str, gated: bool, on_host: bool) -> Tool:
        """The server as a tool. `on_host` is false if the policy says that it is confined too."""
        power = self.power if on_host or self.power != "host-shell" else None
        return Tool(label, self.server.declared, power, not self.server.read_only, gated)


def read(files: Files, runtime: str, layers: Sequence[Settings], *at: str) -> Connection:
    """The server at `at` in these layers, of which the highest comes first."""
    setup = Setup(ServerEntry(files, runtime, layers, at))
    fallback = reach.fallback(setup)
    server = Server(
        setup.entry.name,
        setup.entry.declared,
        setup.product,
        setup.host,
        setup.is_local,
        setup.is_read_only,
        fallback,
        "" if setup.product else setup.checksum,
        runtime,
    )
    handed = grants.of_server(setup, is_ambient=fallback is not None)
    targets = [setup.target]
    if not setup.product:
        # A known host decides: a server at api.github.com is GitHub's, whatever it is called.
        by_name = services.of_name(server.name) if setup.target.service == UNKNOWN else UNKNOWN
        targets += (Target(each) for each in (by_name, *_services(handed)))
    return Connection(
        server,
        tuple(handed),
        tuple(dict.fromkeys(each for each in targets if each != Target(UNKNOWN))),
        tuple(reach.openings(setup)),
        paths.roots(files.machine, reach.folders(setup)),
        _power(setup),
        tuple(programs.in_tree(layers[0], at, setup.entry.helpers, files.machine)),
    )


def _services(handed: Iterable[Grant]) -> list[str]:
    """The services of a server's keys. It may call a model without being about that provider."""
    return [each.service for each in handed if not services.is_a(each.service, "model-provider")]


def _power(setup: Setup) -> Power | None:
    if not setup.is_local:
        return None
    if not setup.product or setup.power == "shell":
        return "host-shell"
    if setup.power == "folders" and not setup.is_read_only:
        return "write"
    return "read" if setup.power else None


def denies_by_name(server: str, declared: Place) -> list[Deny]:
    """The deny for a server that no file describes, if its name is that of a service."""
    service = services.of_name(server.removeprefix("claude_ai_"))
    return [] if service == UNKNOWN else [Deny(Target(service), declared)]


def equip(agent: Agent, connections: Sequence[Connection]) -> Agent:
    """The agent with its servers, and all that they bring. The importer adds their tools."""
    openings = (
        opening._replace(step=f"{agent.id} {opening.step}")
        for each in connections
        for opening in each.openings
    )
    denies = (*agent.denies, *(deny for each in connections for deny in each.denies))
    roots = (*agent.roots, *(root for each in connections for root in each.roots))
    trusted = (
        f"the server {each.name} is trusted to run no command and read no file ({each.trusted})"
        for each in connections
        if each.trusted
    )
    return agent._replace(
        assumptions=(*agent.assumptions, *trusted),
        servers=(*agent.servers, *(each.server for each in connections)),
        grants=(*agent.grants, *(grant for each in connections for grant in each.grants)),
        denies=tuple(dict.fromkeys(denies)),
        # Openings through a server's login come last, since they use a key but do not show it.
        openings=(*agent.openings, *sorted(openings, key=lambda each: each.power == "server")),
        roots=tuple(dict.fromkeys(roots)),
    )
