"""Whether the plan may move a whole file away, in place of removing a key from it."""

import os
import re
from collections.abc import Sequence

from roomscan.model import Location, UnreadableError
from roomscan.system.files import read_whole

# Files that hold one key and nothing else, however many lines that takes.
_ONE_KEY = re.compile(r"id_\w+|.*\.(?:pem|key|p8|ppk|p12|pfx|jks|keystore)")
# Files that are meant for keys, but in which people keep settings too.
_MEANT_FOR_KEYS = re.compile(
    r"\.env(?:\.\w+)?|\w+\.env|\.pgpass|\.?netrc"
    r"|(?:.*[-_.])?(?:credentials|token|auth)(?:\.(?:json|toml|yml|yaml|bak|db))?"
)
# Archives and documents. A jar or a wheel is left out, since a program needs it where it is.
_ARCHIVE = re.compile(r".*\.(?:zip|tar|tgz|gz|bz2|xz|zst|docx|xlsx|pptx|odt|ods|odp)", re.I)
_BLANK_OR_COMMENT = re.compile(rb"[\s{}\xef\xbb\xbf]*(?:#.*)?")


def can_move(path: str, locations: Sequence[Location]) -> bool:
    """Whether nothing but the keys at `locations` is lost if the file at `path` goes.

    `path` is as the report shows it, so an absolute one lies outside both the tree and home.
    """
    *folders, name = path.split("/")
    is_gits_own = any(folder.endswith(".git") for folder in folders)
    if is_gits_own or os.path.isabs(path) or any(at.weight.installed for at in locations):
        return False
    if _ONE_KEY.fullmatch(name) or _ARCHIVE.fullmatch(name):
        return True
    if not _MEANT_FOR_KEYS.fullmatch(name):
        return False
    return all(at.clues.stored for at in locations) or _holds_only(locations)


def _holds_only(locations: Sequence[Location]) -> bool:
    """Whether each line of the file is one of these keys, a comment, or blank."""
    file = locations[0].file
    try:
        content = read_whole(file) if file else None
    except UnreadableError:
        return False
    if content is None:
        return False
    key_lines = {at.line for at in locations}
    return all(
        number in key_lines or _BLANK_OR_COMMENT.fullmatch(line)
        for number, line in enumerate(content.split(b"\n"), 1)
    )
