"""Each `format` of a simple store: how it is read, and how its copy is written."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from roomscan.keys.stores.formats import (
    assignments,
    hcl,
    ini,
    lines,
    loose,
    structured,
    xml_fields,
)
from roomscan.keys.stores.formats.edits import Edits
from roomscan.keys.stores.formats.lines import Assignment

_RCLONE_ENCRYPTED = "RCLONE_ENCRYPT_V0:"


class FileFormat(NamedTuple):
    read: Callable[[str], object]  # gives nested mappings and lists
    # Gives the edited text without comments. None if the reader keeps too little to rebuild it.
    write: Callable[[str, Edits], str] | None = None


def _ini(sections_in: Callable[[str], ini.RawSections], has_inline_comments: bool) -> FileFormat:
    return FileFormat(
        lambda text: ini.unquoted(sections_in(text)),
        lambda text, edits: ini.written(
            sections_in(text), edits, has_inline_comments=has_inline_comments
        ),
    )


def _assignments(assignments_in: Callable[[str], Iterable[Assignment]]) -> FileFormat:
    return FileFormat(
        lambda text: lines.as_fields(assignments_in(text)),
        lambda text, edits: lines.written(assignments_in(text), edits),
    )


_FLAT_INI = _ini(ini.flat_sections, has_inline_comments=True)
_LITERAL_INI = _ini(ini.flat_sections, has_inline_comments=False)


def _rclone(text: str) -> object:
    if lines.read(text)[:1] == [_RCLONE_ENCRYPTED]:
        return {"encrypted": _RCLONE_ENCRYPTED}
    return _FLAT_INI.read(text)


def _php_constants(text: str) -> dict[str, str]:
    calls = re.findall(r"""(?i)define\(\s*["'](\w+)["']\s*,\s*(["'])(.*?)(?<!\\)\2""", text)
    return {name: value for name, _, value in calls}


def _pem(text: str) -> dict[str, str]:
    """Each block's content as text, by its label."""
    joined = "".join(lines.read(text))
    blocks = re.findall(r"-----BEGIN ([A-Z ]{1,40})-----([\w+/=]*+)", joined)
    return {label.replace(" ", "_"): loose.from_base64(body) for label, body in blocks}


FORMATS = {
    "json": FileFormat(structured.load_jsonc, structured.write_json),
    "yaml": FileFormat(structured.load_yaml, structured.write_yaml),
    "toml": FileFormat(structured.load_toml, structured.write_toml),
    "xml": FileFormat(xml_fields.read, xml_fields.write),
    "ini": _FLAT_INI,
    "configparser": _ini(ini.raw_sections, has_inline_comments=False),
    "rclone": FileFormat(_rclone, _LITERAL_INI.write),
    "libpq": _LITERAL_INI,
    "s3cmd": _ini(ini.s3cmd_sections, has_inline_comments=False),
    # The reader merges WireGuard's repeated `[Peer]` sections, so a copy would lose peers.
    "wireguard": FileFormat(_FLAT_INI.read),
    "properties": _assignments(assignments.properties),
    "npmrc": _assignments(assignments.npmrc),
    "dotenv": _assignments(assignments.dotenv),
    "lines": FileFormat(lines.read, lines.write),
    "hcl": FileFormat(hcl.read),
    "pem": FileFormat(_pem),
    "php": FileFormat(_php_constants),
}
