"""The private keys of gpg-agent, and the socket on which it offers some of them to SSH."""

import os
import re
from collections.abc import Iterator

from roomscan import rulebook
from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.ssh.identities import agent
from roomscan.model import Sign, UnreadableError
from roomscan.room import home

_KEYGRIP = re.compile(r"[0-9A-F]{40}(?=\.key)")
# A file is one S-expression, or has it in the field `Key`. A binary one gives each word's length.
_KEY_FIELD = re.compile(r"(?im)^Key:(.*+(?:\n[ \t].*+)*+)")
_FORM = re.compile(r"\s*\(\d*:?(protected-|shadowed-|)private-key\s*\(\d*:?[a-z]")
# An imported key is stored as protected, whether or not it has a passphrase.
_IMPORTED_PLAIN = re.compile(r"protection\s*(?:4:)?none")
_FOR_SSH = re.compile(r"(?im)^Use-for-ssh:\s*(?:yes|true|-?[1-9])")
_CARD_LOGIN = re.compile(r"OPENPGP\.3|PIV\.9A")  # the slots that SSH is offered unasked


def parse(document: Document) -> Iterator[Found]:
    if document.store == "gnupg-key":
        yield _key(document)
    # Most systems open this socket for every user, with no key behind it.
    elif os.access(document.source.file or "", os.W_OK) and document.room.once(_has_ssh_key):
        yield agent(document.source.path, document.room)


def _expression(text: str) -> str:
    field = None if text.startswith("(") else _KEY_FIELD.search(text)
    return re.sub(r"\n[ \t]", "", field[1]) if field else text


def _key(document: Document) -> Found:
    source, expression = document.source, _expression(document.text)
    form = _FORM.match(expression)
    if form is None:
        raise UnreadableError("broken-private-key")
    grip = _keygrip(source.path)
    found = Found(
        "gnupg",
        "private key",
        "".join(expression.split()),
        principal=grip,
        identity=grip and f"gnupg {grip}",
        signs=(_protection(form[1], expression),),
        bare=not source.store,
    ).selected(precedence=STORE_DEFAULT)
    if _is_for_ssh(document.text, grip, document.resolve("../sshcontrol"), document.room):
        return found._replace(service="ssh", kind="key in GnuPG").linked(remotes="ssh")
    # One person's key is a file for each of its subkeys.
    return found.linked(family=f"gnupg {source.path.rpartition('/')[0]}" if grip else None)


def _protection(prefix: str, expression: str) -> Sign:
    """`prefix` is what stands before `private-key`."""
    if prefix == "shadowed-":
        return Sign("hardware-key")
    if prefix and not _IMPORTED_PLAIN.search(expression):
        return Sign("passphrase")
    return Sign("no-passphrase")


def _keygrip(path: str) -> str | None:
    """The hash of the public key, after which its file is named."""
    named = _KEYGRIP.match(os.path.basename(path))
    return named[0] if named else None


def _is_for_ssh(text: str, grip: str | None, control: str | None, room: Surroundings) -> bool:
    listed = grip and re.search(rf"(?im)^[ \t]*{grip}", room.read(control) or "")
    return bool(listed or _FOR_SSH.search(text) or _CARD_LOGIN.search(_expression(text)))


def _has_ssh_key(room: Surroundings) -> bool:
    files = (
        source.file or ""
        for template in rulebook.tables("stores")["gnupg-key"]["paths"]
        for source in home.sources(room.machine, template, [])
    )
    return any(
        _is_for_ssh(
            room.read(file) or "", _keygrip(file), f"{os.path.dirname(file)}/../sshcontrol", room
        )
        for file in files
    )
