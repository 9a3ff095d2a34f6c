"""What roomscan outside and roomscan inside tell each other, over a socket."""

import os
import pickle
import socket
import struct
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from roomscan.isolate.request import Audited, RoomRequest
    from roomscan.isolate.review import Review

_NUMBER = struct.Struct("=i")


class InsideRequest(NamedTuple):
    """What the room's first process is to audit, and how it is to start the command."""

    request: "RoomRequest"
    audited: "Audited"
    review: "Review"
    login_folders: tuple[str, ...]  # each goes outside as a descriptor, just before the start
    early_folders: tuple[str, ...]  # likewise, but with the verdict
    error_stream: int  # the command's; until it starts, bubblewrap's own is in its place
    closed_streams: tuple[int, ...]  # standard streams that the command gets closed
    blocked_signals: frozenset[int]  # the command's signal mask
    borrows_cache: bool  # whether roomscan outside answers calls to the cache, until the verdict
    tells_progress: bool = False  # whether the audit sends `FilesRead` as it goes


class FilesRead(NamedTuple):
    so_far: int


class Channel:
    """Objects pass only before the command starts. From then on the inside is not trusted."""

    def __init__(self, end: socket.socket) -> None:
        self._end = end

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        self._end.sendall(_NUMBER.pack(len(data)) + data)

    def receive(self) -> Any:
        """Raises EOFError once the other end is gone."""
        return pickle.loads(self._read(self.receive_number()))

    def ask(self, message: object) -> Any:
        self.send(message)
        return self.receive()

    def send_number(self, number: int) -> None:
        self._end.sendall(_NUMBER.pack(number))

    def receive_number(self) -> int:
        number: int = _NUMBER.unpack(self._read(_NUMBER.size))[0]
        return number

    def send_descriptor(self, descriptor: int) -> None:
        socket.send_fds(self._end, [b"."], [descriptor])

    def receive_descriptor(self) -> int:
        _, descriptors, _, _ = socket.recv_fds(self._end, 1, 1)
        if not descriptors:
            raise EOFError
        os.set_inheritable(descriptors[0], False)
        return descriptors[0]

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            try:
                part = self._end.recv(size - len(data))
            except ConnectionError:
                part = b""
            if not part:
                raise EOFError
            data += part
        return bytes(data)
