"""Lets the host's loopback reach a server that is started in the room.

pasta's own `-t auto` would open the port at every address of the host. Here the room's first
process connects to the server and hands the socket out, and roomscan copies bytes outside. No
socket ever goes in: one of the host's could be connected anew, to anything on the host.
"""

import contextlib
import errno
import os
import selectors
import socket
import threading
import time

from roomscan.isolate.channel import Channel

MOST_PORTS = 64

_LOOPBACK = {"127.0.0.1": socket.AF_INET, "::1": socket.AF_INET6}
_TABLES = ("/proc/self/net/tcp", "/proc/self/net/tcp6")
_LISTENING = "0A"
_LIST_PORTS = 0  # any other request is a port to connect to
_SECONDS_BETWEEN_LOOKS = 0.3
_SECONDS_TO_CONNECT = 5
_CHUNK = 1 << 16


def answer(channel: Channel) -> None:
    """Inside: answers a `Publisher` until it is gone."""
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            request = channel.receive_number()
            if request == _LIST_PORTS:
                for number in (*_listening_ports(), 0):
                    channel.send_number(number)
            elif server := _connected(request):
                with server:
                    channel.send_number(request)
                    channel.send_descriptor(server.fileno())
            else:
                channel.send_number(0)


def _listening_ports() -> set[int]:
    ports = set()
    for table in filter(os.path.exists, _TABLES):
        with open(table) as rows:
            for _, address, _, state, *_ in map(str.split, rows):
                if state == _LISTENING:
                    ports.add(int(address.rpartition(":")[2], 16))
    return ports


def _connected(port: int) -> socket.socket | None:
    for address in _LOOPBACK:
        with contextlib.suppress(OSError):
            return socket.create_connection((address, port), _SECONDS_TO_CONNECT)
    return None


class Publisher:
    """Outside: listens on loopback at each port that is listened on inside."""

    def __init__(self, channel: Channel, let_in: frozenset[int]) -> None:
        """`let_in` are the host's own ports, at which pasta listens inside."""
        self._channel, self._let_in = channel, let_in
        self._selector = selectors.DefaultSelector()
        self._published: dict[int, list[socket.socket]] = {}
        self.unpublished: set[int] = set()  # taken on the host, or past the limit

    def run(self) -> None:
        """Until the room ends."""
        with contextlib.suppress(EOFError, OSError):
            while True:
                self._follow(self._ports_inside())
                next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
                while (left := next_look - time.monotonic()) > 0:
                    for key, _ in self._selector.select(left):
                        self._accept(*key.data)
        self._follow(set())

    def _ports_inside(self) -> set[int]:
        self._channel.send_number(_LIST_PORTS)
        numbers = iter(self._channel.receive_number, 0)
        return {number for number in numbers if 0 < number < 1 << 16} - self._let_in

    def _follow(self, ports: set[int]) -> None:
        for port in self._published.keys() - ports:
            for listener in self._published.pop(port):
                self._selector.unregister(listener)
                listener.close()
        for port in sorted(ports - self._published.keys()):
            listeners = _listen(port) if len(self._published) < MOST_PORTS else []
            self._published[port] = listeners
            for listener in listeners:
                self._selector.register(listener, selectors.EVENT_READ, (listener, port))
            if not listeners:
                self.unpublished.add(port)

    def _accept(self, listener: socket.socket, port: int) -> None:
        try:
            client, _ = listener.accept()
        except OSError:
            return
        self._channel.send_number(port)
        if not self._channel.receive_number():
            client.close()
            return
        server = socket.socket(fileno=self._channel.receive_descriptor())
        threading.Thread(target=_relay, args=(client, server), daemon=True).start()


def _listen(port: int) -> list[socket.socket]:
    """On both loopback addresses, or on none: `localhost` must not lead to two servers."""
    listeners = []
    for address, family in _LOOPBACK.items():
        try:
            listeners.append(socket.create_server((address, port), family=family))
            listeners[-1].setblocking(False)
        except OSError as error:
            if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):  # a host with no IPv6
                for listener in listeners:
                    listener.close()
                return []
    return listeners


def _relay(client: socket.socket, server: socket.socket) -> None:
    with client, server:
        for end in (client, server):
            end.setblocking(True)
            with contextlib.suppress(OSError):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        answers = threading.Thread(target=_copy, args=(server, client), daemon=True)
        answers.start()
        _copy(client, server)
        answers.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(_CHUNK):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)
