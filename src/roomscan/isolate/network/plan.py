"""Works out what the room's network lets in. Nothing here starts it."""

import contextlib
import ipaddress
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from roomscan.agents.policy import Policy
from roomscan.checks.instance_role import is_instance_role
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.network import addresses, ports, ssh
from roomscan.model import Key, UnreadableError
from roomscan.model.isolation import OpenPort, PortReason
from roomscan.room.listeners import Listener
from roomscan.system.files import decode, read_whole
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine


class Network(NamedTuple):
    is_own: bool
    open_ports: tuple[OpenPort, ...] = ()
    closes_metadata: bool = False

    @property
    def port_numbers(self) -> frozenset[int]:
        return frozenset(port.number for port in self.open_ports)

    @property
    def closed_ranges(self) -> list[addresses.Range]:
        """Beside the host's own addresses."""
        return addresses.metadata_ranges() if self.closes_metadata else []

    def reaches(self, listener: Listener) -> bool:
        """Whether it answers in the room by its port. A socket is a matter for the mounts."""
        return listener.port is not None and (not self.is_own or listener.port in self.port_numbers)


class Contents(NamedTuple):
    """What the room holds that may name a port of the host's loopback."""

    machine: Machine
    mounts: Mounts
    env: Mapping[str, str]
    command: Sequence[str]
    granted: Collection[Key]
    agent_settings: Collection[str]
    single_files: Collection[str]  # let in one by one: stores, and the settings of tools

    def text_of(self, file: str) -> str:
        """As the room has it, so a copy shows only the entries that were kept."""
        real = real_path(file)
        content = self.mounts.content_at(real)
        try:
            if content is None and self.mounts.shows(real):
                content = read_whole(real)
            return decode(content or b"")
        except UnreadableError:
            return ""  # the audit reports it


def choose(policy: Policy, contents: Contents, listeners: Iterable[Listener]) -> Network:
    if policy.host_network:
        return Network(is_own=False)
    granted = {key.id for key in contents.granted}
    of_listeners = [each.port for each in listeners if each.port and each.key.id in granted]
    by_reason: dict[PortReason, list[int]] = {
        "setting": [*_of_settings(contents)],
        "key": [*_of_keys(contents), *of_listeners],
        "policy": [*policy.isolate_ports],
    }
    reasons = {number: reason for reason, numbers in by_reason.items() for number in numbers}
    # A granted key must go on working, and an instance role lies at the metadata address.
    needs_metadata = any(map(is_instance_role, contents.granted))
    open_ports = tuple(OpenPort(*pair) for pair in sorted(reasons.items()))
    return Network(True, open_ports, closes_metadata=not needs_metadata)


def _of_settings(contents: Contents) -> Iterator[int]:
    yield from ports.of_variables(contents.env)
    for text in (*contents.command, *map(contents.text_of, contents.agent_settings)):
        yield from ports.of_agent_settings(text)
    for file in contents.single_files:
        yield from ports.of_tool_settings(contents.text_of(file))


def _of_keys(contents: Contents) -> Iterator[int]:
    yield from ports.of_endpoints({key.service for key in contents.granted}, contents.env)
    for key in filter(ports.is_for_loopback, contents.granted):
        if key.service == "ssh" and key.host is None:
            # A private key names no server. Its hosts are those of the repository's remotes.
            yield from ssh.ports_of_remotes(contents.machine)
        else:
            yield from ports.of_key(key, [*_entries(key, contents)], contents.env)


def _entries(key: Key, contents: Contents) -> Iterator[str]:
    """The texts that hold a granted key in the room, with as little else as can be."""
    for at in key.locations:
        if at.zone == "env" and not at.is_echo:
            yield contents.env.get(at.path.removeprefix("$"), "")
        elif at.file and at.file in contents.single_files:
            yield contents.text_of(at.file)
        elif at.file and at.line and not at.in_history:
            # A file such as .env also names ports that have nothing to do with this key.
            yield "".join(contents.text_of(at.file).split("\n")[at.line - 1 : at.line])


def redirect_resolver(network: Network, mounts: Mounts) -> None:
    """Gives the room a resolv.conf whose resolvers it can reach."""
    if not network.is_own:
        return
    link_local = ipaddress.ip_network("fe80::/10")  # names an interface that the room lacks
    closed = [*addresses.LOOPBACK, link_local, *network.closed_ranges]
    with contextlib.suppress(FileNotFoundError):
        on_host = os.fsdecode(Path(addresses.RESOLVER_FILE).read_bytes())
        settings = os.fsencode(addresses.resolver_settings(on_host, closed))
        mounts.put(addresses.RESOLVER_FILE, Mount("fixed", content=settings, mode=0o644))
