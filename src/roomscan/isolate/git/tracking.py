"""Outside the room: saves the tracking of branches in git's real config, and nothing else."""

import contextlib
import json
import os
import re
import socket
from collections import defaultdict
from collections.abc import Collection

from roomscan import rulebook
from roomscan.checks import wording
from roomscan.keys.masking import masked
from roomscan.keys.stores.git.settings import Setting, settings_in, written
from roomscan.model import UnreadableError
from roomscan.report.page import printable

_LARGEST_REQUEST = 4 << 20
_SECONDS = 10
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
_BRANCH_HEADER = re.compile(r'\s*\[branch "[^\n]*"\]\s*')

Name = tuple[str, str, str]  # section, subsection, name
Values = dict[Name, list[str]]


def serve(listener: socket.socket, configs: Collection[str]) -> None:
    """Answers each request with null, or with why it was refused. The room is not trusted."""
    while True:
        connection, _ = listener.accept()
        with connection, contextlib.suppress(OSError, ValueError, RecursionError):
            connection.settimeout(_SECONDS)
            with connection.makefile("rb") as stream:
                request = json.loads(stream.read(_LARGEST_REQUEST))
            match request:
                case {"config": str(file), "before": str(old), "after": str(new)}:
                    if file in configs:
                        connection.sendall(json.dumps(_change(file, old, new)).encode())


def _change(config: str, before: str, after: str) -> str | None:
    """Git in the room holds the config's lock meanwhile."""
    try:
        changes = differences(before, after)
        # Written in place: a new file would take the read-only mount from every running room.
        with open(os.open(config, os.O_RDWR | os.O_NOFOLLOW), "r+b") as file:
            text = os.fsdecode(file.read())
            remotes = {name for section, name, _ in _values(text) if section == "remote"}
            if refused := [name for name in changes if not _is_kept(name, changes[name], remotes)]:
                return _refusal(refused)
            edited = os.fsencode(_edited(text, changes))
            file.seek(0)
            file.write(edited)
            file.truncate()
    except (OSError, UnreadableError):
        return "git's config could not be edited from the isolated room; run this outside."
    return None


def _values(text: str) -> Values:
    values: Values = defaultdict(list)
    for each in settings_in(text):
        values[each.section, each.subsection, each.name].append(each.value)
    return dict(values)


def differences(before: str, after: str) -> Values:
    """Each setting that differs, with its new values. Raises UnreadableError."""
    old, new = _values(before), _values(after)
    return {name: new.get(name, []) for name in old | new if old.get(name) != new.get(name)}


def is_tracking(name: Name) -> bool:
    section, branch, setting = name
    is_listed = setting in rulebook.table("workday")["git"]["branch-settings"]
    return section == "branch" and bool(branch) and is_listed


def _is_kept(name: Name, values: list[str], remotes: Collection[str]) -> bool:
    _, branch, setting = name
    if not is_tracking(name) or _CONTROL_CHARACTER.search(branch) or "\0" in "".join(values):
        return False
    # A URL in place of a remote's name would send a later push, made outside, elsewhere.
    return not setting.endswith("remote") or all(each in (".", *remotes) for each in values)


def shown(names: Collection[Name]) -> str:
    """A subsection is left out, since it may be a URL with a login."""
    dotted = (f"{section}.*.{name}" if sub else f"{section}.{name}" for section, sub, name in names)
    # Git's wrapper in the room prints this too, and has no masking of its own.
    return printable(masked(wording.listing(dotted)))


def _refusal(names: Collection[Name]) -> str:
    return (
        f"{shown(names)} cannot be changed in the isolated room, since git also obeys its config "
        "outside. Only a branch's tracking of a known remote is kept. Run this outside, or give "
        "the setting or URL on git's command line."
    )


def _edited(text: str, changes: Values) -> str:
    """The text with these settings replaced. Raises UnreadableError where lines are shared."""
    dropped = {
        each.line
        for each in settings_in(text)
        if (each.section, each.subsection, each.name) in changes
    }
    lines = [line for number, line in enumerate(text.split("\n"), 1) if number not in dropped]
    edited = "\n".join(_without_empty_branches(lines)).rstrip("\n") + "\n"
    for (section, branch, name), values in changes.items():
        for value in values:
            edited = _appended(edited, Setting(section, branch, name, value, written_value=value))
    if differences(text, edited) != {
        name: values for name, values in changes.items() if _values(text).get(name, []) != values
    }:
        raise UnreadableError("not-git-config")
    return edited


def _without_empty_branches(lines: list[str]) -> list[str]:
    def is_empty_branch(line: str, following: str) -> bool:
        return bool(_BRANCH_HEADER.fullmatch(line)) and following.lstrip().startswith("[")

    lines = "\n".join(lines).rstrip("\n").split("\n")
    pairs = zip(lines, [*lines[1:], "["], strict=True)
    return [line for line, following in pairs if not is_empty_branch(line, following)]


def _appended(text: str, setting: Setting) -> str:
    """The setting joins the last section, if that is its own."""
    header, _, line = written([setting]).partition("\n")
    headers = [each for each in text.split("\n") if each.lstrip().startswith("[")]
    return text + line if headers[-1:] == [header] else f"{text}{header}\n{line}"
