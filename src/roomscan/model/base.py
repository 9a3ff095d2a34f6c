"""The words and places that the rest of the model is made of."""

import hashlib
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

Zone = Literal["tree", "home", "env"]
Power = Literal["read", "write", "web", "http", "sandboxed-shell", "host-shell"]
Severity = Literal["error", "warning", "note"]
Certainty = Literal["sure", "guess", "local"]
Verdict = Literal["pass", "fail", "incomplete"]

POWERS: tuple[Power, ...] = get_args(Power)
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
CERTAINTIES: tuple[Certainty, ...] = get_args(Certainty)
CHANGING_POWERS = frozenset({"write", "sandboxed-shell", "host-shell"})
UNKNOWN = "unknown"


class InputError(Exception):
    """Misuse, or a grants or policy file that cannot be understood."""


def ordered_powers(powers: Iterable[object]) -> tuple[Power, ...]:
    held = set(powers)
    return tuple(power for power in POWERS if power in held)


def make_id(prefix: str, *parts: object) -> str:
    text = "\0".join(map(str, parts)).encode(errors="backslashreplace")
    return f"{prefix}-{hashlib.sha256(text).hexdigest()[:12]}"


def is_outside_the_tree(shown: str) -> bool:
    """Whether a path, as the report shows it, starts at home, at the root or at a drive."""
    return shown.startswith(("~", "/")) or shown[1:3] == ":/"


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
        if self.host and self.service == UNKNOWN:
            return self.host
        return f"{self.service} at {self.host}" if self.host else self.service

    @property
    def domains(self) -> list[str]:
        """The host, and each domain above it: `api.corp.test`, `corp.test` and `test`."""
        labels = self.host.split(".") if self.host else []
        return [".".join(labels[start:]) for start in range(len(labels))]

    def covers(self, other: "Target") -> bool:
        """Like `matches`, for a deny, whose host stands for every host under it too."""
        if self.host in other.domains:
            return self.matches(Target(other.service, self.host))
        return self.matches(other)

    def matches(self, other: "Target") -> bool:
        if self.host and other.host:
            # A plain git login does not say which product runs on its host.
            alike = self.service == other.service or "git" in (self.service, other.service)
            return self.host == other.host and alike and self.service != UNKNOWN
        return self.service == other.service != UNKNOWN
