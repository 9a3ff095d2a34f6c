"""Whether a key opens anything beyond the checkout that holds it, and the clues to what."""

import enum
import re

from roomscan import services
from roomscan.keys.compose import Compose
from roomscan.keys.detect.named import guessing, names, production
from roomscan.keys.detect.named.file_kinds import file_kind_of
from roomscan.keys.detect.named.ties import ANY_ADDRESS, is_model_stand_in
from roomscan.keys.detect.strength import Strength, is_jumble, strength_of
from roomscan.keys.found import Evidence, Found, Ties
from roomscan.model import UNKNOWN, Clues
from roomscan.room.source import Source
from roomscan.rulebook import listed

_LOOPBACK = (
    r"(?:.*\.)?localhost|127(?:\.\d+){3}|\[?::1\]?|host\.docker\.internal"
    r"|\(local|\."  # SQL Server's
)
_NO_LOGIN_THERE = (
    r"(?:.*\.)?(?:example\.(?:com|net|org)|(?:your|some)-?domain\.com)|.*\.(?:example|invalid|tld)"
    r"|your\..*\.(?:here|(?:host|domain)\.com)|1\.2\.3\.4|0\.0\.0\.0"
    r"|8\.8\.8\.8|8\.[48]\.4\.4|1\.1\.1\.1|1\.0\.0\.1|9\.9\.9\.9"  # public resolvers
)
_UNLOCKS_FILE = r"(?i)(?:key|trust)[_.-]?store|jks|pkcs|p12|pfx|(?<![a-z])ca[_.-]pass"
_LOCAL_SECTIONS = ("development", "test")  # of a store such as Rails' database.yml
_CONTAINER = r"[a-z][a-z\d-]*"
_UNSHOWN = "unshown.host"  # stands for a vendor's own host, or one that may be part of a password


class Locality(enum.Enum):
    OUTSIDE = enum.auto()  # it is strong, or something ties it to a host elsewhere
    UNTIED = enum.auto()  # guessable and tied to nothing, but with no sign that it is local
    LOCAL = enum.auto()
    SERVER = enum.auto()  # local, and the password of a server that the checkout defines


def locality_of(source: Source, found: Found, compose: Compose) -> Locality:
    """In production nothing is local, since there even loopback is another machine."""
    if found.local:
        is_deployed = found.in_production and file_kind_of(source).is_trusted
        return Locality.OUTSIDE if is_deployed else Locality.LOCAL
    found = _with_ties_of_store(source, found)
    if not _may_be_local(found) or _is_in_production(source, found):
        return Locality.OUTSIDE
    ties = found.ties or Ties()
    outside = _outside_hosts(source, found, compose)
    is_for_server = ties.starts_server or compose.gives_to_server(source.path, found.variable or "")
    # Beside a container's own settings, a plain word is the name of another container.
    only_containers = not found.host and all(re.fullmatch(_CONTAINER, host) for host in outside)
    if is_for_server and (only_containers or not outside):
        return Locality.SERVER
    if outside:
        return Locality.OUTSIDE
    if any(_is_here(host, source, compose) for host in _own_hosts(found)):
        return Locality.LOCAL
    if found.ties is None or source.zone == "env":
        return Locality.OUTSIDE  # another entry or variable may name its host
    return Locality.LOCAL if _is_dummy(found) or ties.repeats_user else Locality.UNTIED


def clues_of(source: Source, found: Found, service: str, compose: Compose) -> Clues:
    """What a key's value and surroundings say about what it opens."""
    value = found.secret or ""
    is_generated = strength_of(value) >= Strength.DOUBTFUL or is_jumble(value)
    # Anyone can make a private key or sign a JWT, so those shapes name no provider.
    has_provider = found.service != UNKNOWN and not found.bare
    return Clues(
        shaped=found.evidence is Evidence.SHAPE and has_provider,
        stored=found.evidence is Evidence.STORE and not found.bare,
        generated=found.evidence is Evidence.SHAPE or (is_generated and not _is_dummy(found)),
        vendor=names.is_hosted(service),
        # A name with no dot is a container's, or means nothing beyond one network.
        outside_host=any("." in host for host in _outside_hosts(source, found, compose)),
        production=_is_in_production(source, found),
    )


def _with_ties_of_store(source: Source, found: Found) -> Found:
    """A store's entry that names no host may be local, if it is for development."""
    if source.zone != "tree" or found.profile not in _LOCAL_SECTIONS or found.ties or found.host:
        return found
    return found._replace(ties=Ties(repeats_user=found.secret == found.principal))


def _may_be_local(found: Found) -> bool:
    """Whether it is weak, has no shape, and something is known of its surroundings."""
    if found.evidence is Evidence.SHAPE or not found.secret:
        return False
    if not (found.ties or found.host or found.links.opens):
        return False
    if _is_password(found) and found.service in listed("never-local"):
        return False
    if found.ties and found.ties.extends_user:
        return True
    return _is_dummy(found) or is_model_stand_in(found) or guessing.is_guessable(found.secret)


def _is_password(found: Found) -> bool:
    return found.kind.endswith(("password", "phrase"))


def _is_dummy(found: Found) -> bool:
    if not found.secret:
        return False
    return guessing.is_dummy(found.secret, found.variable or "", _is_password(found))


def _is_in_production(source: Source, found: Found) -> bool:
    # A template often says `production`, and its values are still to be replaced.
    if found.in_production and not file_kind_of(source).illustrates:
        return True
    return production.is_named_in(f"{source.path} {found.variable or ''} {found.profile or ''}")


def _stated_host(found: Found) -> str | None:
    if not found.host or found.host == ANY_ADDRESS:
        return None
    return services.at(UNKNOWN, found.host).host or _UNSHOWN


def _own_hosts(found: Found) -> list[str]:
    """The hosts that a key is surely for."""
    opened = [target.host or _UNSHOWN for target in found.links.opens]
    if host := _stated_host(found):
        return [host, *opened]
    return [*found.ties.own, *opened] if found.ties else opened


def _outside_hosts(source: Source, found: Found, compose: Compose) -> list[str]:
    """The hosts that a key may be for, other than loopback and the checkout's own servers."""
    hosts = _own_hosts(found)
    if is_model_stand_in(found) and any(_is_here(host, source, compose) for host in hosts):
        return []  # no provider would take it
    # Real servers have stock passwords, but no provider issues a key such as `test-key`.
    is_for_no_host = not _is_password(found) or re.search(_UNLOCKS_FILE, found.variable or "")
    if found.ties and not _stated_host(found) and not (is_for_no_host and _is_dummy(found)):
        hosts += found.ties.near
    return [host for host in hosts if not (_is_here(host, source, compose) or _says_nothing(host))]


def _is_here(host: str, source: Source, compose: Compose) -> bool:
    if re.fullmatch(_LOOPBACK, host):
        return True
    if "." in host:
        return compose.links_to(source.path, host)
    return compose.defines(source.path, host)


def _says_nothing(host: str) -> bool:
    """A container called `db` or `redis`, or `example.com`, is no sign, and no tie either."""
    is_kind = host in (*listed("databases"), "rabbitmq") or services.of_scheme(host) != UNKNOWN
    return is_kind or re.fullmatch(_NO_LOGIN_THERE, host) is not None
