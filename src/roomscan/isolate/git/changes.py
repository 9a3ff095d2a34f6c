"""Finds the settings that git's config gained during a run, and that could run a program outside.

The config is open to the room for a moment whenever git outside replaces it. Nothing tells who made
a change, so a person confirms each one that is not known to be harmless.
"""

import hashlib
import json
import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from roomscan import rulebook
from roomscan.checks import wording
from roomscan.isolate.git import tracking
from roomscan.isolate.repository import text_of
from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.git import remotes
from roomscan.keys.stores.git.settings import Setting, settings_in, with_includes
from roomscan.keys.stores.logins import split_url
from roomscan.model import Check, Finding, Place, UnreadableError
from roomscan.system.machine import Machine

# A value may be a password, which a mark of this many digits cannot confirm. The room does not
# know the salt, so it cannot search for another value with the same mark.
_MARK_DIGITS = 4
_BROKEN = Setting("a line that cannot be parsed", "", "", "")


def recorded(configs: Iterable[str], machine: Machine) -> dict[str, Any]:
    """What `widenings` later compares these configs with."""
    salt = os.urandom(16).hex()
    files = [each for config in configs for each in (config, f"{config}.worktree")]
    marks = {file: [_mark(each, salt) for each in _risky(file, machine)] for file in files}
    return {"salt": salt, "marks": marks}


def widenings(record: Mapping[str, Any], machine: Machine, since: str) -> Iterator[Finding]:
    for file, before in record["marks"].items():
        place = Place(machine.show(file))
        for setting in _risky(file, machine):
            if (mark := _mark(setting, record["salt"])) not in before:
                yield wording.finding(
                    Check.WIDENED_GRANT,
                    f"{place} {mark}",
                    "error",
                    [],
                    f"Since {since}, a change sets {_shown(setting)} in {place}.",
                    [f"git obeys {place} outside the room too"],
                    "",
                    declared=place,
                )


def _shown(setting: Setting) -> str:
    if setting is _BROKEN:
        return setting.section
    return tracking.shown([(setting.section, setting.subsection, setting.name)])


def _mark(setting: Setting, salt: str) -> str:
    digest = hashlib.sha256(json.dumps([salt, setting.subsection, setting.value]).encode())
    return f"{setting.key} {digest.hexdigest()[:_MARK_DIGITS]}"


def _risky(file: str, machine: Machine) -> list[Setting]:
    """The settings of a config and its includes that are not known to be harmless."""
    own: list[Setting] = []
    try:
        own.extend(settings_in(text_of(file)))
    except UnreadableError:
        own.append(_BROKEN)
    settings = with_includes(Surroundings(machine), own, os.path.dirname(file))
    names = [each.subsection for each in settings if each.key == "remote.url"]
    return [each for each in settings if not _is_harmless(each, names)]


def _is_harmless(setting: Setting, remote_names: Sequence[str]) -> bool:
    rules = rulebook.table("git-settings")
    if setting.key in rules["addresses"]:
        return setting.value in (".", *remote_names) or _is_on_network(setting.value)
    if setting.section == "alias":
        return _is_harmless_alias(setting.value, remote_names)
    is_tracking = tracking.is_tracking((setting.section, setting.subsection, setting.name))
    return is_tracking or not {setting.key, setting.section}.isdisjoint(rules["harmless"])


def _is_harmless_alias(value: str, remote_names: Sequence[str]) -> bool:
    rules = rulebook.table("git-settings")
    try:
        command, *words = shlex.split(value)
    except ValueError:
        return False
    names = ("".join(word.partition("=")[:2]) for word in words)
    known = {*rules["alias-words"], *remote_names}
    # Git and a shell read a backslash in quotes differently.
    return command in rules["alias-commands"] and known.issuperset(names) and "\\" not in value


def _is_on_network(url: str) -> bool:
    """False for a folder, whose hooks a push would run, and for `ext::COMMAND`."""
    return "::" not in url and bool(remotes.ssh_alias(url) or split_url(url).scheme == "https")
