"""Joins the room's network namespace to the outside, through the system's pasta.

pasta runs beside the room and not round it, so signals and the exit status never pass through it.
"""

import contextlib
import fcntl
import ipaddress
import json
import os
import socket
import subprocess
from collections.abc import Collection, Iterator, Sequence
from typing import BinaryIO, NamedTuple

from roomscan.isolate import programs
from roomscan.isolate.mounts import Mounts
from roomscan.isolate.network import addresses
from roomscan.isolate.network.addresses import Range
from roomscan.model import InputError

_OTHER_CURE = 'or share the host\'s network with `network = "host"` under [isolate] in the policy'
_NS_GET_USERNS = 0xB701
_RTMGRP_IPV4_ROUTE, _RTMGRP_IPV6_ROUTE = 0x40, 0x400
# pasta's defaults open the host's loopback twice over: by its ports, and at the gateway.
_CLOSED = ("--no-map-gw", "-t", "none", "-u", "none", "-U", "none")
_NO_AUTOCONFIGURATION = ("--no-dhcp", "--no-dhcpv6", "--no-ra")
_GATEWAY_MAC = "02:72:6f:6f:6d:01"


class NetworkPrograms(NamedTuple):
    pasta: str
    ip: str
    nsenter: str
    setpriv: str


def _find_programs(mounts: Mounts) -> NetworkPrograms:
    """Raises InputError for one that is missing."""

    def find(name: str, package: str, *also_in: str) -> str:
        if program := programs.find(name, mounts, *also_in):
            return program
        raise InputError(
            f"--isolate needs `{name}` for the room's own network, and none is on PATH outside "
            f"the tree; install the package `{package}`, use the sandbox of Claude Code or Codex "
            f"with `--isolate-with agent`, {_OTHER_CURE}"
        )

    # A plain user's PATH often lacks the folders of the administrator's programs.
    system = ("/usr/sbin", "/sbin", "/usr/bin", "/bin")
    return NetworkPrograms(
        find("pasta", "passt"),
        find("ip", "iproute2", *system),
        find("nsenter", "util-linux", *system),
        find("setpriv", "util-linux", *system),
    )


class Uplink:
    """The way out of one room. `namespace` is a descriptor of the room's network namespace."""

    def __init__(self, found: NetworkPrograms, namespace: int, owner: int) -> None:
        """`owner` is a descriptor of the user namespace that may configure that network."""
        self._programs, self._namespace, self._owner = found, namespace, owner
        self._process: subprocess.Popen[bytes] | None = None
        self._versions = [4]
        self._closed: set[Range] = set()
        # Opened before the host's addresses are first read, so that no change is missed.
        self._route_changes = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)
        self._route_changes.bind((0, _RTMGRP_IPV4_ROUTE | _RTMGRP_IPV6_ROUTE))

    def start(self, ports: Collection[int], closed: Sequence[Range], errors: BinaryIO) -> None:
        """Raises InputError if the network cannot be built."""
        on_host = self._host_addresses()
        if any(each.version == 6 for each in on_host):
            self._versions.append(6)
        # pasta of 2023 carries IPv6 only if it is pointed at an interface with such an address.
        link_local = [
            interface
            for each, interface in on_host.items()
            if each.version == 6 and each.is_link_local
        ]
        self._start_pasta(link_local[0] if link_local else "lo", ports, errors)
        self._configure(addresses.setup_commands([4, 6] if link_local else [4]))
        self._close([*addresses.LOOPBACK, *closed, *on_host])

    def _start_pasta(self, interface: str, ports: Collection[int], errors: BinaryIO) -> None:
        words = ["--foreground", "--quiet", *_CLOSED, *_NO_AUTOCONFIGURATION]
        words += ["-T", ",".join(map(str, ports)) or "none"]
        words += ["--interface", interface, "--ns-ifname", addresses.INTERFACE, "-M", _GATEWAY_MAC]
        for subnet in (addresses.SUBNETS[version] for version in self._versions):
            words += ["--address", subnet.room, "--gateway", subnet.gateway]
            words += ["--dns-forward", subnet.resolver]
        if 6 not in self._versions:
            words.append("--ipv4-only")
        # pasta closes every descriptor but the standard streams. It writes its id once it is ready.
        words += ["--netns-only", "--netns", "/proc/self/fd/0", "--no-netns-quit"]
        words += ["--runas", "0:0", "--pid", "/proc/self/fd/1"]
        ends_with_us = [self._programs.setpriv, "--pdeathsig", "KILL"]
        self._process = subprocess.Popen(
            [*self._as_owner(), *ends_with_us, self._programs.pasta, *words],
            stdin=self._namespace,
            stdout=subprocess.PIPE,
            stderr=errors,
            pass_fds=[self._owner],
            env={},
            cwd=os.sep,
            start_new_session=True,  # out of reach of the terminal's signals
        )
        if not (self._process.stdout and self._process.stdout.readline()):
            self._process.wait()
            errors.seek(0)
            raise _failure("pasta", errors.read(), "let this user open /dev/net/tun")

    def _as_owner(self, *options: str) -> list[str]:
        """The start of a command that has the right to configure the room's network."""
        if not os.path.samestat(os.fstat(self._owner), os.stat("/proc/self/ns/user")):
            options = (*options, f"--user=/proc/self/fd/{self._owner}", "--preserve-credentials")
        return [self._programs.nsenter, *options] if options else []

    def _host_addresses(self) -> dict[Range, str]:
        """Each address at which the host answers, with its interface."""
        listing = self._run([self._programs.ip, "-json", "route", "show", "table", "all"])
        return {
            ipaddress.ip_network(route["dst"]): route["dev"]
            for route in json.loads(listing)
            if route.get("table") == "local" and route.get("type") in ("local", "anycast")
            if route["dst"] != "default"
        }

    def _close(self, ranges: Sequence[Range]) -> None:
        new = {each for each in ranges if each.version in self._versions} - self._closed
        if new:
            self._configure(addresses.closing_commands(new))
            self._closed |= new

    def _configure(self, commands: Sequence[str]) -> None:
        in_room = self._as_owner(f"--net=/proc/self/fd/{self._namespace}")
        self._run([*in_room, self._programs.ip, "-batch", "-"], "\n".join(commands) + "\n")

    def _run(self, command: Sequence[str], given: str = "") -> bytes:
        done = subprocess.run(
            command,
            input=given.encode(),
            capture_output=True,
            pass_fds=[self._owner, self._namespace],
            env={},
            cwd=os.sep,
            start_new_session=True,
            check=False,
        )
        if done.returncode != 0:
            raise _failure("ip", done.stderr, "let this user configure a network namespace")
        return done.stdout

    def close_new_addresses(self) -> None:
        """Runs for ever, closing each address that the host gains, such as a new VPN's.

        If that fails, it cuts the room off.
        """
        try:
            while True:
                with contextlib.suppress(OSError):  # too many changes to queue are a change too
                    self._route_changes.recv(1)
                self._close([*self._host_addresses()])
        except (InputError, OSError, ValueError):
            self.cut()

    @property
    def is_lost(self) -> bool:
        return self._process is not None and self._process.poll() is not None

    def cut(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


@contextlib.contextmanager
def uplink(mounts: Mounts, namespace: int) -> Iterator[Uplink]:
    """One that has not been started yet, and that is cut at the end."""
    link = Uplink(_find_programs(mounts), namespace, fcntl.ioctl(namespace, _NS_GET_USERNS))
    try:
        yield link
    finally:
        link.cut()


def _failure(program: str, errors: bytes, cure: str) -> InputError:
    lines = errors.decode(errors="replace").splitlines()
    said = "; ".join([line for line in lines if line and "syslog" not in line][-2:])
    return InputError(
        f"the isolated room's network could not be built ({program}: {said or 'it ended'}); "
        f"{cure}, {_OTHER_CURE}"
    )
