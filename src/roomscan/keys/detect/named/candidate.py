"""What an extractor hands to the judge."""

import enum
from typing import NamedTuple

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named.file_kinds import FileKind, Syntax
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.model import UNKNOWN
from roomscan.secret_names import Role, role_of

_DEFAULT_VALUE = pattern(
    r"\$\{(?:\w+:[-=]|[A-Z][A-Z\d_]*[:-]|\w+\.[\w.-]+:)(?!\d+:\d+\})([^${}?][^{}]*)\}"
)


class Notation(enum.StrEnum):
    """What suggests that a value is a secret."""

    ASSIGNMENT = "assignment"  # the name that it is given to
    VENDOR_NAME = "vendor-name"  # DATADOG=…
    MARKED_SECRET = "marked-secret"  # a Kubernetes Secret, or a sensitive Terraform output
    ARGUMENT = "argument"  # its position in a command, a call or an SQL statement
    AFTER_SUPERUSER = "after-superuser"  # any call with ("root", "…")
    COMPARISON = "comparison"  # strcmp(password, "…")
    NETRC = "netrc"
    URL_PASSWORD = "url-password"
    URL_USER = "url-user"
    BASIC = "basic"
    BEARER = "bearer"
    COOKIE = "cookie"  # one of several, with a name of its own
    COOKIE_VARIABLE = "cookie-variable"  # SESSION_COOKIE=…


class Candidate(NamedTuple):
    """A value that may be a secret, with all that the verdict on it depends on."""

    notation: Notation
    value: str
    file_kind: FileKind
    name: str = ""
    loose: bool = False  # the notation may be chance: a comment, or two words side by side
    user: str = ""
    host: str = ""
    before: str = ""  # the end of the word that stands directly before the name
    exported: bool = False  # by a shell
    in_description: bool = False  # within the text of a field such as `description`
    among_labels: bool = False  # most settings round it are text for people
    vendor: str = UNKNOWN  # whose command, call or settings file holds it

    @property
    def role(self) -> Role | None:
        return role_of(self.name)

    @property
    def strength(self) -> Strength:
        return strength_of(self.value)

    @property
    def has_vague_name(self) -> bool:
        return self.role in (Role.KEY, Role.MENTION)

    @property
    def is_variable(self) -> bool:
        """Whether the name is that of an environment variable or a constant."""
        return self.file_kind.syntax is Syntax.ENV or self.name.isupper()

    @property
    def has_digit(self) -> bool:
        return any(map(str.isdigit, self.value))


def assigned(name: str, value: str, file_kind: FileKind, loose: bool = False) -> Candidate:
    """The candidate for `name = value`. Of `${OTHER:-default}`, the value is the default."""
    if value.startswith("${") and (default := _DEFAULT_VALUE().fullmatch(value)):
        value = default[1]
    return Candidate(Notation.ASSIGNMENT, value, file_kind, name, loose)
