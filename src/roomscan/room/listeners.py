"""Programs that listen on this machine, from the process list. Nothing here connects to one.

A process's arguments may hold a secret, so none leaves this module.
"""

import contextlib
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from roomscan import rulebook
from roomscan.model import Key, Location, Target, make_id
from roomscan.model.isolation import ClosedPort
from roomscan.model.keys import Sign
from roomscan.system.machine import Machine

if TYPE_CHECKING:
    import psutil

SIGN = "listener"

_INTERPRETER = re.compile(r"python[\d.]*|(?:ba|da|z)?sh|node")
_ON_LOOPBACK = ("127.0.0.1", "::1", "0.0.0.0", "::")
_FIRST_UNPRIVILEGED_PORT = 1024


class Listener(NamedTuple):
    """One address at which a program acts with a key."""

    rule: str  # its entry in rules/listeners.yaml
    process_id: int
    port: int | None = None
    socket_id: str = ""  # for a Unix socket: a hash of its path, which often quotes an argument

    @property
    def key(self) -> Key:
        """A pointer to its service. The id outlives a restart of the program."""
        rule = rulebook.table("listeners")[self.rule]
        address = "" if rulebook.is_true(rule, "random_port") else self.port or self.socket_id
        place = f"port {self.port}" if self.port else "a socket"
        return Key(
            make_id("k", rule["service"], self.rule, str(address)),
            rule["service"],
            rule["kind"],
            (Location("home", f"{place} of process {self.process_id}"),),
            pointer=True,
            signs=(Sign(SIGN),),
            opens=(Target(rule["service"]),),
            ambient=True,
        )


def is_listener(key: Key) -> bool:
    return any(sign.code == SIGN for sign in key.signs)


def ids_at(ports: Iterable[int]) -> set[str]:
    """The id of every listener that is known by one of these ports."""
    return {
        Listener(name, 0, port).key.id
        for port in ports
        for name, rule in rulebook.table("listeners").items()
        if not rulebook.is_true(rule, "random_port")
    }


def keys_of_listeners(machine: Machine, listeners: Iterable[Listener] | None) -> list[Key]:
    """One key for each id, with all of its places. With None, the listeners are looked for."""
    if listeners is None:
        listeners = find_listeners(machine)
    by_id: dict[str, Key] = {}
    for key in (listener.key for listener in listeners):
        earlier = by_id[key.id].locations if key.id in by_id else ()
        by_id[key.id] = key._replace(locations=(*earlier, *key.locations))
    return list(by_id.values())


def find_listeners(machine: Machine) -> list[Listener]:
    """None where home is made up or left out: the process list is a part of the machine."""
    if not machine.system:
        return []
    import psutil

    found: list[Listener] = []
    for process in psutil.process_iter():
        # It has ended, or is another user's. For some of Windows' own, psutil raises OSError.
        with contextlib.suppress(psutil.Error, OSError):
            found += _of_process(process)
    return found


def _of_process(process: "psutil.Process") -> Iterator[Listener]:
    words = _without_interpreter(process.cmdline())
    # ssh rewrites its command line, and the kernel cuts a long name short, so both count.
    names = set(map(_program_name, [process.name(), *words[:1]]))
    arguments = " ".join(words[1:])
    taken: set[tuple[int | None, str]] = set()
    for name, rule in rulebook.table("listeners").items():
        if _fits(rule, names, arguments):
            addresses = _addresses(process, rule, arguments) - taken
            taken |= addresses
            yield from (Listener(name, process.pid, *each) for each in sorted(addresses))


def _program_name(path: str) -> str:
    return os.path.basename(path).removesuffix(".exe")


def _without_interpreter(words: Sequence[str]) -> Sequence[str]:
    """A script's command line from the script's own name on, or any other as it is."""
    if words and _INTERPRETER.fullmatch(_program_name(words[0])):
        return list(itertools.dropwhile(lambda word: word.startswith("-"), words[1:]))
    return words


def _fits(rule: dict[str, Any], names: Iterable[str], arguments: str) -> bool:
    if not any(re.fullmatch(rule["programs"], name) for name in names):
        return False
    if "unless" in rule and re.search(rule["unless"], arguments):
        return False
    return re.search(rule.get("arguments", ""), arguments) is not None


def _addresses(
    process: "psutil.Process", rule: dict[str, Any], arguments: str
) -> set[tuple[int | None, str]]:
    """The port and socket id of each place where the process listens as the rule says."""
    if "port_in_arguments" in rule:
        return {(int(port), "") for port in re.findall(rule["port_in_arguments"], arguments)}
    if not _is_own(process):
        return set()
    if rulebook.is_true(rule, "unix_socket"):
        if sys.platform == "win32":
            return set()  # psutil cannot list them there
        paths = {str(each.laddr) for each in process.net_connections("unix") if each.laddr}
        return {(None, socket_id(path)) for path in paths}
    connections = process.net_connections("tcp")
    return {(each.laddr.port, "") for each in connections if each.status == "LISTEN"}


def socket_id(path: str) -> str:
    """The `socket_id` of a listener at this path."""
    # ssh binds a master's socket under a name with a random ending, and then links it.
    return make_id("s", re.sub(r"\.[0-9A-Za-z]{16}\Z", "", path))


def _is_own(process: "psutil.Process") -> bool:
    import psutil

    return process.username() == psutil.Process().username()


def loopback_ports() -> list[ClosedPort]:
    """This machine's ports that answer on loopback: the user's own first, with their programs.

    Other users' count too, as a database's or Docker's do, but not the system's low ports.
    """
    import psutil

    own: dict[int, ClosedPort] = {}
    others: dict[int, ClosedPort] = {}
    for each in psutil.net_connections("tcp"):
        if not (each.status == "LISTEN" and each.laddr and each.laddr.ip in _ON_LOOPBACK):
            continue
        port = each.laddr.port
        with contextlib.suppress(psutil.Error):
            if each.pid and _is_own(process := psutil.Process(each.pid)):
                own[port] = ClosedPort(port, process.name())
        if port >= _FIRST_UNPRIVILEGED_PORT:
            others[port] = ClosedPort(port)
    return [*sorted(own.values()), *sorted(others[port] for port in others.keys() - own.keys())]
