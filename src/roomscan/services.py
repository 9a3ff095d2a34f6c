"""Which service a name, a host or a URL scheme stands for."""

import functools
import re

from roomscan import rulebook
from roomscan.model import UNKNOWN, Target, make_id

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_URL = re.compile(
    r"(?P<scheme>\w+)://(?:[^/?#]*@)?(?P<host>[\w.-]+|\[[\w:.]+\])(?::(?P<port>\d+))?"
    r"(?P<path>(?:/[^?#]*)?)(?:\?(?P<query>[^#]*))?(?:#|$)"
)
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_LONGEST_NAME = 4  # words
_LONGEST_DOMAIN = 6  # labels


def words(name: str) -> list[str]:
    """A name's words in lower case: `apiKey`, `API_KEY` and `api-key` all give api, key."""
    return " ".join(_WORD.findall(name)).lower().split()


@functools.cache
def known() -> frozenset[str]:
    """The name of every service that a rule mentions."""
    rules = [*rulebook.tables("tokens").values(), *rulebook.tables("stores").values()]
    named = {rule["service"] for rule in rules if "service" in rule}
    return frozenset(named | rulebook.table("services").keys()) - {UNKNOWN}


@functools.cache
def listed(service: str, field: str) -> tuple[str, ...]:
    """One of a service's lists in rules/services.yaml."""
    return tuple(rulebook.table("services").get(service, {}).get(field, "").split())


def is_a(service: str, what: str) -> bool:
    """Whether the service has a role such as `model-provider`, under `is` in its rule."""
    return what in listed(service, "is")


@functools.cache
def _index(field: str) -> dict[str, str]:
    """The services, by each item of one of their lists."""
    table = rulebook.table("services")
    return {item: service for service in table for item in listed(service, field)}


@functools.cache
def _spellings() -> dict[str, str]:
    """The services, by each way that a variable's name may spell them."""
    plain = (service for service in known() if not is_a(service, "common-word"))
    return {service.replace("-", ""): service for service in plain} | _index("names")


@functools.lru_cache(maxsize=4096)
def of_name(name: str) -> str:
    """The service that a variable's name mentions first."""
    if service := _index("env").get(name):
        return service
    parts = words(name)
    for start in range(len(parts)):
        for end in range(min(len(parts), start + _LONGEST_NAME), start, -1):
            if service := _spellings().get("".join(parts[start:end])):
                return service
    return UNKNOWN


def of_scheme(scheme: str) -> str:
    return _index("schemes").get(scheme.lower().partition("+")[0], UNKNOWN)


def of_command(program: str) -> str:
    return _index("commands").get(program, UNKNOWN)


def of_host(host: str, otherwise: str = UNKNOWN) -> Target:
    """The service at a host. All of a vendor's own hosts count as one."""
    labels = host.lower().rstrip(".").split(".")
    for start in range(max(0, len(labels) - _LONGEST_DOMAIN), len(labels)):
        if service := _index("hosts").get(".".join(labels[start:])):
            main_hosts = listed(service, "host")
            return Target(service, main_hosts[0] if main_hosts else None)
    for label in labels:
        if service := _index("labels").get(label):
            return Target(service, ".".join(labels))
    return Target(otherwise, ".".join(labels))


def at(service: str, host: str | None) -> Target:
    """A service at a host as someone wrote it, in the form that targets are compared in."""
    if not host:
        return Target(service)
    authority, _, path = re.sub(r"^[\w+]+://", "", host.lower()).partition("/")
    host = re.sub(r"(?<!:):\d+$", "", authority.rpartition("@")[2])
    if "@" in path and ("@" in authority or ":" in host):
        return Target(service)  # the slash may be in a password, and the host a piece of it
    vendor = of_host(host, service)
    return vendor if service in (UNKNOWN, vendor.service) else Target(service, host)


def endpoint(url: str) -> str | None:
    """One spelling for a server's URL: its host, and a digest of its port, path and query.

    A path or a query may hold a token, so neither is kept.
    """
    parts = _URL.match(url.strip())
    if parts is None:
        return None
    port = parts["port"] or _DEFAULT_PORTS.get(parts["scheme"].lower())
    rest = make_id("e", port, parts["path"].rstrip("/"), parts["query"] or "")
    return f"{parts['host'].lower()}/{rest}"


def precedence(service: str, variable: str) -> int | None:
    """Where a variable stands among those that the service's own tool reads."""
    variables = listed(service, "env")
    return variables.index(variable) if variable in variables else None
