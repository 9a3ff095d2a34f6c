"""The hosts that a sandbox's network must let through, for the granted keys to work."""

import ipaddress
import re
from collections.abc import Iterable, Iterator, Mapping

from roomscan import rulebook, services
from roomscan.keys.stores.logins import split_url
from roomscan.model import Grant, Key, Target

_HOST = re.compile(r"[a-z0-9][a-z0-9.-]*")


def of(granted: Iterable[tuple[Grant, Key]], env: Mapping[str, str]) -> list[str]:
    hosts: list[str] = []
    for grant, key in granted:
        for target in (*key.opens, Target(key.service, key.host or grant.host)):
            hosts += _of_target(target)
            hosts += _of_endpoints(target.service, env)
    # A key's label may be any text, and a runtime ignores all its flags if one host is faulty.
    return sorted({host for host in hosts if _HOST.fullmatch(host.removeprefix("*."))})


def is_local(host: str) -> bool:
    """Whether it is loopback, or an address in a private range."""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return host == "localhost"


def _of_target(target: Target) -> Iterator[str]:
    """All of a vendor's domains, unless the key is for a host of its own."""
    if target.host:
        yield target.host
    if target.host is None or target.host in services.listed(target.service, "host"):
        further = rulebook.table("isolate")["agent_sandbox"]["hosts"].get(target.service, ())
        for domain in (*services.listed(target.service, "hosts"), *further):
            yield from (domain, f"*.{domain}")


def _of_endpoints(service: str, env: Mapping[str, str]) -> Iterator[str]:
    names = rulebook.table("network")["endpoints"].get(service)
    for name, value in env.items() if names else ():
        if re.fullmatch(names, name, re.IGNORECASE) and (host := split_url(value).host):
            yield host
