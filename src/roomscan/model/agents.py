"""Agents: what they can do, and what they were granted."""

from typing import Literal, NamedTuple

from roomscan.model.access import AccessRules, ToolLimit
from roomscan.model.base import UNKNOWN, Place, Power, Target, Zone, is_outside_the_tree

# policy: the agent fetches the key by itself. The runtime hands over the others: a binding to a
# Soot's tool, a server's key to an MCP server, and a model key to the model's provider. A workflow
# hands a step's key to the agent that the step runs.
GrantKind = Literal["policy", "binding", "server", "model", "step"]


class Grant(NamedTuple):
    """A key that an agent is meant to have."""

    service: str
    declared: Place
    host: str | None = None
    profile: str | None = None
    env: str | None = None
    file: str | None = None  # as the report shows it
    resolved_file: str | None = None
    key: str | None = None
    account: str | None = None
    kind: GrantKind = "policy"
    name: str | None = None  # under which the runtime hands it over
    tools: tuple[str, ...] = ()
    gated: bool = False
    optional: bool = False  # may hold no key at all, so nothing is missing without one
    server: str | None = None  # the MCP server that it goes to
    only: str | None = None  # the id of the one key meant, if the other fields fit several
    address: str | None = None  # of a store's entry, as `Selection` has it; or a server's host
    stored_in: str | None = None  # the one file in which `profile` or `env` may select the key
    resolved_stored_in: str | None = None
    principal: str | None = None  # a pin on the key's role or user

    @property
    def handed_over(self) -> bool:
        """Whether the runtime hands the key over. Such a grant covers all that its place holds."""
        return self.kind != "policy"

    @property
    def tool_bound(self) -> bool:
        return self.kind in ("binding", "server")

    @property
    def is_own_login(self) -> bool:
        """Whether it is a coding agent's login to its model, which limits no other key."""
        return self.kind == "model" and self.optional

    @property
    def label(self) -> str:
        """How a sentence names this grant."""
        if self.name and self.key:  # a key of a workflow's job
            return self.name
        words = [] if self.service == UNKNOWN else [self.service]
        # In a client's file, the profile is only the entry of the server or the login.
        is_entry = self.kind in ("server", "model") and self.file
        if self.name and self.name != self.env:
            words.append(f"binding {self.name}")
        if self.profile and not is_entry:
            words.append(f"profile '{self.profile}'")
        if self.env:
            words.append(f"variable ${self.env}")
        if self.file and not self.handed_over:
            words.append(f"file {self.file}")
        if self.key:
            words.append(f"key {self.key}")
        if self.address and not self.handed_over:
            words.append(f"at {self.address}")
        elif self.host:
            words.append(f"at {self.host}")
        if self.server:
            words.append(f"for the server {self.server}" if words else f"the server {self.server}")
        return " ".join(words)


class Deny(NamedTuple):
    """No key for this service, beyond those granted."""

    target: Target
    declared: Place


class Tool(NamedTuple):
    name: str
    declared: Place
    power: Power | None = None
    mutating: bool = False
    gated: bool = False


class Fallback(NamedTuple):
    """The login that a server takes because its entry names none."""

    service: str
    profile: str | None = None  # None for the identity in effect


# The policy's list of unknown servers that a person vouches for. Only a person may add to it.
TRUSTED_SERVERS = ("mcp", "trusted")


class Server(NamedTuple):
    """An MCP server that an agent can call."""

    name: str
    declared: Place
    product: str | None = None  # its entry in rules/mcp-servers.yaml
    host: str | None = None  # of a remote one
    local: bool = False
    read_only: bool = False
    fallback: Fallback | None = None
    program: str = ""  # a checksum of what an unknown one starts
    agent: str = ""  # the id of the agent whose settings declare it

    @property
    def is_personal(self) -> bool:
        """Whether it is declared outside the tree."""
        return is_outside_the_tree(self.declared.path)


class Trust(NamedTuple):
    """An entry of the policy's trusted servers. A field that is None fits any server."""

    name: str
    agent: str | None = None
    command: str | None = None  # as `Server.program` has it

    @classmethod
    def of(cls, server: Server) -> "Trust":
        """The trust in this very server, and in no other of its name."""
        return cls(server.name, server.agent, server.program)

    def covers(self, other: "Trust") -> bool:
        return (
            self.name == other.name
            and self.agent in (None, other.agent)
            and self.command in (None, other.command)
        )


class Program(NamedTuple):
    """A hook, plugin or helper, which runs outside the agent's sandbox."""

    file: str  # as shown
    setting: str
    checksum: str


class Opening(NamedTuple):
    """A way from an agent into home or env."""

    zone: Zone
    power: str
    step: str  # the route's first step, with whatever was assumed
    remedy: str  # what closes it, as a clause
    access_rules: AccessRules = AccessRules()
    to_keyring: bool = False  # it also leads to a keyring's logins, whose own files are hidden


class Agent(NamedTuple):
    id: str
    runtime: str
    declared: Place | None = None
    powers: tuple[Power, ...] = ()  # with those of its teammates
    tools: tuple[Tool, ...] = ()
    grants: tuple[Grant, ...] = ()
    denies: tuple[Deny, ...] = ()
    openings: tuple[Opening, ...] = ()
    team: tuple[str, ...] = ()  # with itself; empty if it works alone
    variables: tuple[tuple[str, str], ...] = ()  # name and service of keys that its files mention
    roots: tuple[str, ...] = ()  # folders that join the tree zone
    writes: tuple[str, ...] = ()  # folders that its confined tools can write
    files: tuple[tuple[str, str], ...] = ()  # where its grants are declared: resolved, as shown
    assumptions: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()  # where its confined tools may connect
    servers: tuple[Server, ...] = ()
    tool_limits: tuple[ToolLimit, ...] = ()
    programs: tuple[Program, ...] = ()  # only for an agent that has no host shell
    is_suggested: bool = False  # nothing declares it, and it takes the assumed agent's place
    # Doubts that the policy can settle.
    may_be_sandboxed: bool = False
    missing_packs: tuple[str, ...] = ()

    @property
    def teammates(self) -> tuple[str, ...]:
        return tuple(name for name in self.team if name != self.id)
