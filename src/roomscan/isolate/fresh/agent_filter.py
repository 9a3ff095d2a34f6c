"""An ssh-agent for the room, which lists and signs with the granted keys of the real ones.

Messages are those of the SSH agent protocol, and of OpenSSH's PROTOCOL.agent.
"""

import base64
import contextlib
import socket
import threading
from collections.abc import Iterator, Sequence

from roomscan.isolate.fresh.provision import AgentAccess
from roomscan.keys.detect.reveal.private_key import fingerprint

_FAILURE, _SUCCESS = b"\x05", b"\x06"
_LIST, _LISTED, _SIGN, _SIGNED, _EXTENSION = b"\x0b", b"\x0c", b"\x0d", b"\x0e", b"\x1b"
# Without it, an agent refuses every key that is tied to destinations.
_SESSION_BIND = b"session-bind@openssh.com"
_CERTIFICATE = b"-cert-v01@openssh.com"
_LONGEST_MESSAGE = 256 * 1024  # as in OpenSSH
_MOST_CLIENTS = 64
_LIST_SECONDS = 5
_SIGN_SECONDS = 120  # a person may have to confirm, or touch a key


def serve(server: socket.socket, access: AgentAccess) -> None:
    """Answers the room's clients until the socket is shut down."""
    places = threading.BoundedSemaphore(_MOST_CLIENTS)

    def attend(client: socket.socket) -> None:
        try:
            with client, _agents(access, _SIGN_SECONDS) as agents:
                while True:
                    _send(client, _reply(_receive(client), agents, access))
        except (OSError, EOFError):
            pass  # the client or an agent has gone
        finally:
            places.release()

    with contextlib.suppress(OSError):
        while places.acquire():
            threading.Thread(target=attend, args=(server.accept()[0],), daemon=True).start()


def remarks(access: AgentAccess) -> Iterator[str]:
    """What a person should know of the keys that the agents hold now."""
    if not (access.if_absent or access.if_present):
        return
    held = set()
    with contextlib.suppress(OSError, EOFError), _agents(access, _LIST_SECONDS) as agents:
        held = {_fingerprint(key) for key, _ in _identities(agents)}
    yield from (text for each, text in access.if_absent.items() if each not in held)
    yield from (text for each, text in access.if_present.items() if each in held)


@contextlib.contextmanager
def _agents(access: AgentAccess, seconds: float) -> Iterator[list[socket.socket]]:
    """A connection to each agent that answers. A session is bound to one connection."""
    with contextlib.ExitStack() as stack:
        agents = []
        for path in access.sockets:
            agent = stack.enter_context(socket.socket(socket.AF_UNIX))
            agent.settimeout(seconds)
            with contextlib.suppress(OSError):
                agent.connect(path)
                agents.append(agent)
        yield agents


def _reply(request: bytes, agents: Sequence[socket.socket], access: AgentAccess) -> bytes:
    kind, (first, _) = request[:1], _string(request[1:])
    if kind == _LIST:
        allowed = [each for each in _identities(agents) if access.allows(_fingerprint(each[0]))]
        fields = b"".join(_framed(field) for identity in allowed for field in identity)
        return _LISTED + len(allowed).to_bytes(4) + fields
    if kind == _SIGN and access.allows(_fingerprint(first)):
        # An agent also takes other spellings of a key, which have other fingerprints.
        holders = (each for each in agents if first in dict(_identities([each])))
        replies = (_exchange(agent, request) for agent in holders)
        return next((reply for reply in replies if reply.startswith(_SIGNED)), _FAILURE)
    if kind == _EXTENSION and first == _SESSION_BIND:
        replies_of_all = [_exchange(agent, request) for agent in agents]
        return _SUCCESS if _SUCCESS in replies_of_all else _FAILURE
    return _FAILURE


def _identities(agents: Sequence[socket.socket]) -> Iterator[tuple[bytes, bytes]]:
    """Each public key with its comment."""
    for agent in agents:
        reply = _exchange(agent, _LIST)
        rest = reply[5:] if reply.startswith(_LISTED) else b""
        while rest:
            key, rest = _string(rest)
            comment, rest = _string(rest)
            yield key, comment


def _fingerprint(key: bytes) -> str:
    """That of a public key, or of the key that a certificate is for."""
    kind, _ = _string(key)
    if not kind.endswith(_CERTIFICATE):
        return fingerprint(key)
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization

    with contextlib.suppress(ValueError, UnsupportedAlgorithm):
        certificate = serialization.load_ssh_public_identity(kind + b" " + base64.b64encode(key))
        if isinstance(certificate, serialization.SSHCertificate):
            form = serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
            key = base64.b64decode(certificate.public_key().public_bytes(*form).split()[1])
    return fingerprint(key)


def _exchange(agent: socket.socket, request: bytes) -> bytes:
    _send(agent, request)
    return _receive(agent)


def _send(peer: socket.socket, message: bytes) -> None:
    peer.sendall(_framed(message))


def _receive(peer: socket.socket) -> bytes:
    size = int.from_bytes(_exactly(peer, 4))
    if size > _LONGEST_MESSAGE:
        raise EOFError
    return _exactly(peer, size)


def _exactly(peer: socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        part = peer.recv(size - len(data))
        if not part:
            raise EOFError
        data += part
    return bytes(data)


def _framed(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data


def _string(data: bytes) -> tuple[bytes, bytes]:
    """The string at the start of the data, and the rest."""
    end = 4 + int.from_bytes(data[:4])
    return data[4:end], data[end:]
