"""SSH private keys, agents, and the client configuration that points to them."""

import base64
import os
import re
from collections.abc import Iterator
from typing import Any

from roomscan import services
from roomscan.keys.detect import passes
from roomscan.keys.detect.reveal.private_key import fingerprint
from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores.copying import NamedFile, StoreCopy, Wanted
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.ssh import settings as ssh_settings
from roomscan.model import UnreadableError

_DEFAULT_KEY = re.compile(r"~/\.ssh/id_(?:rsa|dsa|xmss|(?:ecdsa|ed25519)(?:_sk)?)")
_ARMOUR = re.compile(r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File")
_GIT_HOSTS = ("github", "gitlab", "bitbucket")


def parse(document: Document) -> Iterator[Found]:
    if document.store == "ssh-config":
        yield from _config(document)
    elif document.store == "ssh-agent":
        yield agent(document.source.path, document.room)
    elif _ARMOUR.search(document.text):
        yield from _private_keys(document)


def from_variables(room: Surroundings, entry: dict[str, Any], /) -> Iterator[Found]:
    if path := room.env.get("SSH_AUTH_SOCK"):
        yield agent(path, room)._replace(variable="SSH_AUTH_SOCK")


def agent(path: str, room: Surroundings) -> Found:
    machine = room.machine
    socket = machine.resolve(path) or path
    # The session's agent has a new path after each login, so its id cannot come from that.
    of_session = socket == machine.resolve(room.env.get("SSH_AUTH_SOCK", ""))
    of_session = of_session or machine.show(socket).startswith("~/.ssh/agent/")
    identity = "ssh agent" if of_session else f"ssh agent {room.id_path(socket)}"
    return (
        Found("ssh", "agent", identity=identity)
        .linked(remotes="ssh")
        .selected(precedence=STORE_DEFAULT)
    )


def _config(document: Document) -> Iterator[Found]:
    room, live = document.room, document.source.live
    for option in ssh_settings.options_in(document.text):
        value = option.values[0]
        if document.resolve("."):
            for file in ssh_settings.included_files(room, option):
                room.follow(file, "ssh-config", live)
            for file in ssh_settings.files_at(room, value) if option.name == "identityfile" else ():
                room.follow(file, "ssh-key", live)
        if found := _pointer(option, room):
            yield found.placed(line=option.line)


def _pointer(option: ssh_settings.SshOption, room: Surroundings) -> Found | None:
    """The agent or smart card that an option names."""
    value = option.values[0]
    if value.lower() == "none" or value in ("SSH_AUTH_SOCK", "$SSH_AUTH_SOCK"):
        return None
    if option.name == "identityagent":
        return agent(value.replace("%d", "~"), room)
    if option.name == "pkcs11provider":
        found = Found("ssh", "smart card", identity=f"ssh card {value}").linked(remotes="ssh")
        return found.selected(precedence=STORE_DEFAULT)
    return None


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """The client's configuration without the agents and smart cards that nobody granted."""
    ungranted = set()
    needs = []
    for option in ssh_settings.options_in(document.text):
        found = _pointer(option, document.room)
        if found and not wanted.keeps(found):
            ungranted.add(option.line)
        for name in option.values if option.name == "include" else ():
            # A relative name starts at ~/.ssh, whichever file gives it.
            path = name if name.startswith("~") else os.path.join("~/.ssh", name)
            needs.append(NamedFile(path, "ssh-config", is_pattern=True))
    text = "".join(
        f"{each.keyword} {each.arguments}\n"
        for each in ssh_settings.directives_in(document.text)
        if each.line not in ungranted and not wanted.strays.are_in(each.arguments)
    )
    return StoreCopy(text.encode(), needs)


def _private_keys(document: Document) -> Iterator[Found]:
    source, room = document.source, document.room
    tokens = passes.in_text(source, document.text)
    keys = [found for found in tokens if found.bare and not found.kind.startswith("PGP")]
    if not keys and "PGP" not in document.text:
        raise UnreadableError("broken-private-key")
    aliases = room.once(ssh_settings.identity_files).get(source.file or "")
    options = room.once(ssh_settings.user_options)
    targets = {
        services.of_host(host)
        for alias in aliases or ()
        for host in ssh_settings.host_names(options, alias) or [alias]
    }
    offered = aliases is not None or _DEFAULT_KEY.fullmatch(source.path)
    for found in keys:
        yield (
            found._replace(
                service="ssh",
                bare=False,
                profile=os.path.basename(source.path),
                principal=found.principal or _pem_fingerprint(document),
            )
            .linked(
                remotes="ssh",
                opens=tuple(
                    sorted((each for each in targets if each.service in _GIT_HOSTS), key=str)
                ),
            )
            .selected(names=tuple(aliases or ()), precedence=STORE_DEFAULT if offered else None)
        )


def _pem_fingerprint(document: Document) -> str | None:
    """The fingerprint of a key in an older form, which lacks its public key in the clear."""
    public = document.room.read(f"{document.source.file}.pub") or _public_key(document.text)
    try:
        return fingerprint(base64.b64decode(public.split()[1]))
    except (IndexError, ValueError):
        return None


def _public_key(pem: str) -> str:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization

    try:
        key = serialization.load_pem_private_key(
            pem.encode(), None, unsafe_skip_rsa_key_validation=True
        )
        form = serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
        return key.public_key().public_bytes(*form).decode()
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return ""
