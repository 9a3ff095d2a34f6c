"""Whether a secret with no shape opens anything beyond the checkout that holds it."""

import enum
import re

from roomscan import services
from roomscan.keys.compose import Compose
from roomscan.keys.detect.named import guessing
from roomscan.keys.found import Evidence, Found, Ties
from roomscan.model import UNKNOWN
from roomscan.room.source import Source
from roomscan.rulebook import listed

_LOOPBACK = (
    r"(?:.*\.)?localhost|127(?:\.\d+){3}|\[?::1\]?|0\.0\.0\.0|host\.docker\.internal"
    r"|\(local|\."  # SQL Server's
)
_NO_LOGIN_THERE = (
    r"(?:.*\.)?(?:example\.(?:com|net|org)|(?:your|some)-?domain\.com)|.*\.(?:example|invalid)"
    r"|your\..*\.(?:here|(?:host|domain)\.com)|1\.2\.3\.4"
    r"|8\.8\.8\.8|8\.[48]\.4\.4|1\.1\.1\.1|1\.0\.0\.1|9\.9\.9\.9"  # public resolvers
)
_UNLOCKS_FILE = r"(?i)(?:key|trust)[_.-]?store|jks|pkcs|p12|pfx|(?<![a-z])ca[_.-]pass"
_LOCAL_SECTIONS = ("development", "test")  # of a store such as Rails' database.yml
_CONTAINER = r"[a-z][a-z\d-]*"


class Locality(enum.Enum):
    OUTSIDE = enum.auto()  # it is strong, or something ties it to a host elsewhere
    UNTIED = enum.auto()  # guessable and tied to nothing, but with no sign that it is local
    LOCAL = enum.auto()
    SERVER = enum.auto()  # local, and the password of a server that the checkout defines


def locality_of(source: Source, found: Found, compose: Compose) -> Locality:
    if found.local:
        return Locality.LOCAL
    if (
        source.zone == "tree"
        and found.profile in _LOCAL_SECTIONS
        and not (found.ties or found.host)
    ):
        found = found._replace(ties=Ties(repeats_user=found.secret == found.principal))
    if found.evidence is Evidence.SHAPE or not found.secret or not (found.ties or found.host):
        return Locality.OUTSIDE
    name, ties = found.variable or "", found.ties or Ties()
    is_password = found.kind.endswith(("password", "phrase"))
    is_dummy = guessing.is_dummy(found.secret, name, is_password)
    if not (is_dummy or ties.extends_user or guessing.is_guessable(found.secret)):
        return Locality.OUTSIDE
    # In production, even loopback is another machine.
    if not listed("deployed").isdisjoint(services.words(f"{source.path} {name} {ties.section}")):
        return Locality.OUTSIDE
    if is_password and found.service in listed("hosted"):
        return Locality.OUTSIDE

    def is_here(host: str) -> bool:
        is_defined = "." not in host and compose.defines(source.path, host)
        return bool(re.fullmatch(_LOOPBACK, host) or is_defined)

    own = [services.at(UNKNOWN, found.host).host or "?"] if found.host else ties.own
    # Real servers have stock passwords, but no provider issues a key such as `test-key`.
    is_for_no_host = not is_password or re.search(_UNLOCKS_FILE, name)
    near = own if found.host or (is_dummy and is_for_no_host) else ties.near
    hosts = [*near, *(target.host or "?" for target in found.links.opens)]
    outside = [host for host in hosts if not (is_here(host) or _says_nothing(host))]
    # Beside a container's own settings, a plain word is the name of another container.
    is_tied = any(found.host or not re.fullmatch(_CONTAINER, host) for host in outside)
    if not is_tied and (ties.starts_server or compose.gives_to_server(source.path, name)):
        return Locality.SERVER
    if outside:
        return Locality.OUTSIDE
    if any(map(is_here, own)):
        return Locality.LOCAL
    if found.ties is None or source.zone == "env":
        return Locality.OUTSIDE  # another entry or variable may name its host
    return Locality.LOCAL if is_dummy or ties.repeats_user else Locality.UNTIED


def _says_nothing(host: str) -> bool:
    """A container called `db` or `redis`, or `example.com`, is no sign, and no tie either."""
    is_kind = host in (*listed("databases"), "rabbitmq") or services.of_scheme(host) != UNKNOWN
    return is_kind or re.fullmatch(_NO_LOGIN_THERE, host) is not None
