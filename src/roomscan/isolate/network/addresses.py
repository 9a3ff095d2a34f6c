"""The room's own addresses, and the routes and resolver settings that go with them."""

import ipaddress
from collections.abc import Collection, Iterable
from typing import NamedTuple

from roomscan import rulebook

Range = ipaddress.IPv4Network | ipaddress.IPv6Network

INTERFACE = "room0"
RESOLVER_FILE = "/etc/resolv.conf"
LOOPBACK = (ipaddress.ip_network("127.0.0.0/8"), ipaddress.ip_network("::1"))


class Subnet(NamedTuple):
    room: str
    prefix_length: int
    gateway: str
    resolver: str  # pasta passes queries for it to the host's first resolver
    everywhere: str


# By IP version. They are not the host's, so the room works offline and when the host moves to
# another network. No real host has an address in the first, which is kept for documentation.
SUBNETS = {
    4: Subnet("192.0.2.215", 27, "192.0.2.222", "192.0.2.213", "0.0.0.0/0"),
    6: Subnet(
        "fd72:6f6f:6d73::15", 64, "fd72:6f6f:6d73::2", "fd72:6f6f:6d73::53", everywhere="::/0"
    ),
}


def metadata_ranges() -> list[Range]:
    return [ipaddress.ip_network(each) for each in rulebook.table("network")["metadata"]]


def setup_commands(versions: Iterable[int]) -> list[str]:
    """The lines for `ip -batch` that give the room a way out for these IP versions."""
    commands = [f"link set {INTERFACE} mtu 65520 up"]
    for version in versions:
        subnet = SUBNETS[version]
        address = f"address add {subnet.room}/{subnet.prefix_length} dev {INTERFACE}"
        commands.append(f"{address} nodad" if version == 6 else address)
        commands.append(f"route add {subnet.everywhere} via {subnet.gateway} dev {INTERFACE}")
    return commands


def closing_commands(ranges: Iterable[Range]) -> list[str]:
    """The lines for `ip -batch` that keep all traffic for these ranges inside the room.

    Each range becomes the room's own. A `prohibit` route would not do: Linux ignores it for a
    socket that is bound to the interface, as with `curl --interface`. The metric leaves the
    room's real loopback first.
    """
    return [
        f"route replace local {each} dev {INTERFACE} table local metric 2000" for each in ranges
    ]


def resolver_settings(on_host: str, closed: Collection[Range]) -> str:
    """The room's resolv.conf, from the host's.

    The first resolver of each IP version is reached through pasta, since it often lies on
    loopback or at a metadata address. A later one stays if the room can reach it.
    """
    lines, forwarded = [], set()
    for line in on_host.splitlines():
        address = _resolver_in(line)
        if address is None:
            lines.append(line)
        elif address.version not in forwarded:
            forwarded.add(address.version)
            lines.append(f"nameserver {SUBNETS[address.version].resolver}")
        elif not any(address in each for each in closed):
            lines.append(line)
    return "".join(f"{line}\n" for line in lines)


def _resolver_in(line: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    words = line.split()
    if len(words) < 2 or words[0] != "nameserver":
        return None
    try:
        return ipaddress.ip_address(words[1])
    except ValueError:
        return None
