"""The frozen types that the stages hand to each other. None has a field for a secret."""

import hashlib
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, get_args

Zone = Literal["tree", "home", "env"]
Power = Literal["read", "write", "web", "http", "sandboxed-shell", "host-shell"]
Severity = Literal["error", "warning", "note"]
Verdict = Literal["pass", "fail", "incomplete"]

POWERS: tuple[Power, ...] = get_args(Power)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
CHANGING_POWERS = frozenset({"write", "sandboxed-shell", "host-shell"})
UNKNOWN = "unknown"


class InputError(Exception):
    """Misuse, or a grants or policy file that cannot be understood."""


def make_id(prefix: str, *parts: object) -> str:
    text = "\0".join(map(str, parts)).encode(errors="backslashreplace")
    return f"{prefix}-{hashlib.sha256(text).hexdigest()[:12]}"


class Place(NamedTuple):
    """Where something is declared."""

    path: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Target(NamedTuple):
    """A service, at one host if that is known."""

    service: str
    host: str | None = None

    def __str__(self) -> str:
        return f"{self.service} at {self.host}" if self.host else self.service

    def matches(self, other: "Target") -> bool:
        if self.host and other.host:
            # A plain git login does not say which product runs on its host.
            alike = self.service == other.service or "git" in (self.service, other.service)
            return self.host == other.host and alike and self.service != UNKNOWN
        return self.service == other.service != UNKNOWN


class Location(NamedTuple):
    """One place where a key lies."""

    zone: Zone
    path: str
    line: int | None = None
    commit: str | None = None
    file: str | None = None  # the resolved path on disk; never reported
    variable: str | None = None  # the name that the value is stored under
    names: tuple[str, ...] = ()  # the store's own names for this entry
    live: bool = False  # the store's tool reads this file, so its names select the key
    selected_by: tuple[str, ...] = ()  # variables that name the entry or its file
    precedence: int | None = None  # the lowest for a service is the identity in effect
    sure: bool = True
    installed: bool = False
    quieted: bool = False
    stored_for: str | None = None  # whose names these are, if not those of the key's service
    logout: str | None = None  # the command that removes this entry

    def __str__(self) -> str:
        place = str(Place(self.path, self.line))
        return f"{place} in commit {self.commit[:12]}" if self.commit else place


class Key(NamedTuple):
    """One identity that can be used."""

    id: str
    service: str
    kind: str
    locations: tuple[Location, ...]
    host: str | None = None
    profile: str | None = None
    account: str | None = None
    principal: str | None = None
    expires: str | None = None
    expired: bool = False
    pointer: bool = False
    privilege: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    opens: tuple[Target, ...] = ()
    sources: tuple[str, ...] = ()  # ids of the keys that this one runs as
    family: str | None = None  # keys behind one login make one finding
    bare: bool = False  # a private key that nothing ties to a service
    in_effect: bool = False

    @property
    def packaged(self) -> bool:
        """Most likely some package's test data."""
        if not self.locations[0].installed:
            return False
        return (self.bare or not self.sure) and all(at.installed for at in self.locations)

    @property
    def sure(self) -> bool:
        return any(location.sure for location in self.locations)

    @property
    def facts(self) -> list[str]:
        """What is known of it beyond its label."""
        facts = [f"account {self.account}"] if self.account else []
        if self.principal and self.profile not in (None, self.principal):
            facts.append(self.principal)
        return [*facts, *self.privilege, *self.traits]

    @property
    def label(self) -> str:
        """How a sentence names this key."""
        named_by_kind = self.service == UNKNOWN or self.kind.lower().startswith(self.service)
        words = [self.kind] if named_by_kind else [self.service, self.kind]
        first = self.locations[0]
        name = self.profile or self.principal or (first.zone != "env" and first.variable)
        if name:
            # Straight after such a word, a quoted name would read as the secret itself.
            link = "of " if name == self.principal else "named "
            words.append(f"{link * self.kind.endswith(('password', 'secret', 'token'))}'{name}'")
        if self.host:
            words.append(f"for {self.host}")
        return " ".join(words)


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
    name: str | None = None  # a binding's own name; its service is only inferred
    tool_bound: bool = False
    tools: tuple[str, ...] = ()
    gated: bool = False
    model_provider: bool = False
    optional: bool = False  # may hold no key at all, so nothing is missing without one

    @property
    def label(self) -> str:
        """How a sentence names this grant."""
        words = [] if self.service == UNKNOWN else [self.service]
        if self.name and self.name != self.env:
            words.append(f"binding {self.name}")
        if self.profile:
            words.append(f"profile '{self.profile}'")
        if self.env:
            words.append(f"variable ${self.env}")
        if self.file and not self.name:
            words.append(f"file {self.file}")
        if self.key:
            words.append(f"key {self.key}")
        if self.host:
            words.append(f"at {self.host}")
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


class Opening(NamedTuple):
    """A way from an agent into home or env."""

    zone: Zone
    power: str
    step: str  # the route's first step, with whatever was assumed
    remedy: str  # what closes it, as a clause
    hides: Callable[[Location], bool] | None = None


class Edit(NamedTuple):
    """Set one value in a JSON or TOML settings file, or add or remove items of a list."""

    file: str  # resolved path
    shown: str
    at: tuple[str, ...]
    value: Any
    action: Literal["set", "add", "remove"] = "set"


class Narrowing(NamedTuple):
    """A change to an agent's own files that takes something away from it."""

    kind: str  # narrowings of one kind are tried together
    text: str
    edits: tuple[Edit, ...]


class Exposure(NamedTuple):
    """What a narrowing should close, and what it should leave open."""

    locations: tuple[Location, ...]
    needed: frozenset[str] = frozenset()  # resolved files that hold the agent's granted keys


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
    narrowings: Callable[[Exposure], list[Narrowing]] | None = None
    # Doubts that the policy can settle.
    may_be_sandboxed: bool = False
    missing_packs: tuple[str, ...] = ()

    @property
    def teammates(self) -> tuple[str, ...]:
        return tuple(name for name in self.team if name != self.id)


class Waiver(NamedTuple):
    id: str
    reason: str
    declared: Place
    until: str | None = None
    state: Literal["used", "unused", "lapsed"] = "unused"


class Finding(NamedTuple):
    id: str
    check: str
    severity: Severity
    agents: tuple[str, ...]
    summary: str
    route: tuple[str, ...]
    fix: str
    keys: tuple[str, ...] = ()
    location: Location | None = None  # the key's end
    declared: Place | None = None  # the grant's end
    subject: str = ""  # what it is about, whoever the agents are

    @property
    def key(self) -> str | None:
        return self.keys[0] if self.keys else None


class BlindSpot(NamedTuple):
    path: str
    reason: str

    @property
    def id(self) -> str:
        return make_id("b", self.path, self.reason)


class Step(NamedTuple):
    """One step of the plan."""

    step: str
    closes: tuple[str, ...]
    commands: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    removes: tuple[Location, ...] = ()
    breaks: tuple[str, ...] = ()  # ids of granted keys that an agent can no longer use
    caution: str = ""  # the same, as a sentence


class Coverage(NamedTuple):
    """What was read, and what was left out on purpose."""

    zones: tuple[str, ...] = ()
    files: int = 0
    size: int = 0
    home_files: int = 0
    variables: int = 0
    history_blobs: int = 0
    skipped: tuple[tuple[str, int], ...] = ()
    excluded: tuple[str, ...] = ()
    quieted: int = 0


class Report(NamedTuple):
    verdict: Verdict
    agents: tuple[Agent, ...] = ()
    keys: tuple[Key, ...] = ()
    findings: tuple[Finding, ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()
    plan: tuple[Step, ...] = ()
    waivers: tuple[Waiver, ...] = ()
    granted: tuple[tuple[str, str], ...] = ()  # agent id, key id
    reached: tuple[tuple[str, str, str], ...] = ()  # agent id, power or "tree", key id
    coverage: Coverage = Coverage()
    destructive: bool = False

    @property
    def exit_code(self) -> int:
        return {"pass": 0, "fail": 1, "incomplete": 3}[self.verdict]

    def holders(self) -> dict[str, list[str]]:
        """By key id, the agents that were granted it."""
        holders: dict[str, list[str]] = {}
        for agent, key_id in self.granted:
            holders.setdefault(key_id, []).append(agent)
        return holders

    @property
    def failing_severities(self) -> tuple[Severity, ...]:
        return ("error", "warning") if self.destructive else ("error",)

    def fails(self, finding: Finding) -> bool:
        return finding.severity in self.failing_severities
