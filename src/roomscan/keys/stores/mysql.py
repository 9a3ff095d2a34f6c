"""MySQL option files, and the login file that mysql_config_editor obfuscates."""

import glob
import re
from collections.abc import Iterator

from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores import carriers
from roomscan.keys.stores.copying import NamedFile, StoreCopy, Wanted
from roomscan.keys.stores.document import Document
from roomscan.keys.stores.formats import ini, lines
from roomscan.model import UnreadableError
from roomscan.system import shares
from roomscan.system.files import text_of

_DIRECTIVE = re.compile(r"(?m)^[ \t]*!(\w+)[ \t]*(.*)")
_PASSWORD = re.compile(r"(?:loose[-_])?password[123]?")
_KEY_START, _KEY_END, _BLOCK = 4, 24, 16


def parse(document: Document) -> Iterator[Found]:
    is_login_file = document.store == "mysql-login"
    text = _reveal(document.data) if is_login_file else document.text
    for directive, path in _DIRECTIVE.findall(text):
        _include(document, directive, path.strip())
    return (found for found, _ in _passwords(document, _groups(text)))


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """Every group without the passwords that nobody granted, and then the includes."""
    groups, edits = _groups(document.text), wanted.edits()
    for found, address in _passwords(document, groups):
        if not wanted.keeps(found):
            edits.removed.add(address)
    for group, options in groups.items():
        for name, value in options.items():
            # For MySQL, a comment after a value with no quotes needs no space before it.
            is_password = _PASSWORD.fullmatch(name)
            if value and "#" in value and value[0] not in "\"'" and not is_password:
                edits.replaced[group, name] = value.partition("#")[0].rstrip()
    text = ini.written(groups, edits)
    needs = []
    for directive, written_path in _DIRECTIVE.findall(document.text):
        path = lines.without_comment(written_path)
        if directive == "include":
            text += f"!include {path}\n"
            needs.append(NamedFile(path, "mysql"))
        elif folder := document.resolve(path):
            # The folder may not come in, and the client stops at one that it cannot open.
            files = sorted(glob.glob(f"{glob.escape(folder)}/*.cnf"))
            text += "".join(f"!include {file}\n" for file in files)
            needs += [NamedFile(file, "mysql") for file in files]
    return StoreCopy(text.encode(), needs)


def _groups(text: str) -> ini.RawSections:
    return ini.flat_sections(_DIRECTIVE.sub("", text), bare_names=True)


def _passwords(document: Document, raw: ini.RawSections) -> Iterator[tuple[Found, tuple[str, str]]]:
    """Each key, with its group and option."""
    is_login_file = document.store == "mysql-login"
    sections = ini.unquoted(raw)
    groups = {name.lower(): options for name, options in sections.items()}
    for group, options in sections.items():
        login = groups.get("client", {}) | options
        for name, password in options.items():
            # MySQL expands nothing, so only a file outside its own place can be a template.
            is_real = password and (document.source.store or carriers.literal(password))
            if is_real and _PASSWORD.fullmatch(name):
                found = Found(
                    "mysql",
                    "password",
                    password,
                    host=carriers.host_of(login.get("host", "")),
                    profile=group,
                    principal=login.get("user"),
                ).selected(
                    precedence=_precedence(document, group, is_login_file),
                    logout=_logout(group, password) if is_login_file else None,
                )
                yield found, (group, name)


def _precedence(document: Document, group: str, is_login_file: bool) -> int | None:
    """None for a group that the client does not read. It reads the login file last."""
    suffixes = ("", document.room.env.get("MYSQL_GROUP_SUFFIX", "").lower())
    if group.lower() not in (name + suffix for name in ("client", "mysql") for suffix in suffixes):
        return None
    return STORE_DEFAULT - 1 if is_login_file else STORE_DEFAULT


def _logout(group: str, password: str) -> str | None:
    is_safe = group != password and re.fullmatch(r"[\w.-]+", group)
    return f"mysql_config_editor remove --login-path={group}" if is_safe else None


def _include(document: Document, directive: str, path: str) -> None:
    if target := document.resolve(path):
        is_listed = directive == "includedir" and not shares.is_stand_in(target)
        files = glob.glob(f"{glob.escape(target)}/*.cnf") if is_listed else [target]
        for file in files:
            document.room.follow(file, "mysql", document.source.live)


def _reveal(data: bytes) -> str:
    """The file begins with its own AES key. Each line follows, encrypted, after its length."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    key = bytearray(_BLOCK)
    for index, byte in enumerate(data[_KEY_START:_KEY_END]):
        key[index % _BLOCK] ^= byte
    decryptor = Cipher(algorithms.AES(bytes(key)), modes.ECB()).decryptor()
    lines: list[bytes] = []
    position = _KEY_END
    while position < len(data):
        size = int.from_bytes(data[position : position + 4], "little")
        position += 4 + size
        if not size or size % _BLOCK or position > len(data):
            raise UnreadableError("damaged-record", len(lines) + 1)
        padded = decryptor.update(data[position - size : position])
        lines.append(padded[: -padded[-1]])
    return text_of(b"".join(lines))
