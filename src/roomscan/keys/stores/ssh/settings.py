"""OpenSSH's client configuration: which keys and agents it names, and what its aliases mean."""

import fnmatch
import glob
import re
from collections.abc import Iterator
from typing import NamedTuple

from roomscan import shell
from roomscan.keys.stores import pointers
from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.formats import lines
from roomscan.model import UnreadableError
from roomscan.room.source import source_at
from roomscan.system import shares
from roomscan.system.letter_case import real_path

_LINE = re.compile(r"\s*+(\w++)(?:\s*+=|\s)(.*)")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_MOST_WILD_PARTS = 2  # each one more multiplies the folders to be listed


class Directive(NamedTuple):
    keyword: str
    arguments: str  # as they are written, without a comment
    line: int


class SshOption(NamedTuple):
    name: str
    values: list[str]
    hosts: list[str]  # the patterns of its Host block
    line: int


def directives_in(text: str) -> Iterator[Directive]:
    for number, line in enumerate(text.split("\n"), 1):
        match = _LINE.match(line)
        if match and (arguments := lines.without_comment(" " + match[2], "#").strip()):
            yield Directive(match[1], arguments, number)


def options_in(text: str, hosts: list[str] | None = None) -> Iterator[SshOption]:
    hosts = hosts or ["*"]
    for keyword, arguments, number in directives_in(text):
        name, values = keyword.lower(), shell.words(arguments)
        if not values:
            continue
        if name == "host":
            hosts = [value.lower() for value in values]
        elif name == "match":
            # Other conditions cannot be weighed offline, so they are taken to hold.
            named = pointers.option([value.lower() for value in values], "host", "originalhost")
            hosts = (named or "*").split(",")
        else:
            yield SshOption(name, values, hosts, number)


def files_at(room: Surroundings, path: str, base: str | None = None) -> list[str]:
    """The files that a path may mean. A token such as %h stands for any name."""
    path = _VARIABLE.sub(lambda match: room.env.get(match[1], "*"), path.replace("${HOME}", "~"))
    path = re.sub(r"%\w", "*", path.replace("%d", "~"))
    resolved = room.machine.resolve(path, base)
    if resolved is None or source_at(room.machine, resolved) is None:
        return []
    if ("*" not in path and "?" not in path) or shares.is_stand_in(resolved):
        return [resolved]
    if sum("*" in part or "?" in part for part in path.split("/")) > _MOST_WILD_PARTS:
        raise UnreadableError("too-many-wildcards", _MOST_WILD_PARTS)
    patterns = (each.replace("[", "[[]") for each in room.machine.in_each_home(resolved))
    return [file for pattern in patterns for file in sorted(glob.glob(pattern))]


def included_files(room: Surroundings, option: SshOption) -> list[str]:
    folder = room.machine.resolve("~/.ssh")
    paths = option.values if folder and option.name == "include" else []
    return [file for path in paths for file in files_at(room, path, folder)]


def user_options(room: Surroundings) -> list[SshOption]:
    """The user's options in the order in which ssh meets them, with each `Include` in its place."""
    options = []
    pending = [SshOption("include", ["config"], ["*"], 0)]  # the next one is last
    read: set[str] = set()
    while pending:
        option = pending.pop()
        options.append(option)
        included: list[SshOption] = []
        for file in included_files(room, option):
            if (real := real_path(file)) not in read:
                read.add(real)
                included += options_in(room.read(file) or "", option.hosts)
        pending += reversed(included)
    return options


def value_for(options: list[SshOption], alias: str, *names: str) -> str | None:
    """The first value that one of these options has for an alias, which is the one ssh takes."""
    applying = (each for each in options if each.name in names and _applies(each.hosts, alias))
    return next((each.values[0] for each in applying), None)


def host_names(options: list[SshOption], alias: str) -> list[str]:
    """Every HostName that may apply to an alias."""
    return [
        option.values[0].replace("%h", alias).lower()
        for option in options
        if option.name == "hostname" and _applies(option.hosts, alias)
    ]


def _applies(patterns: list[str], alias: str) -> bool:
    matching = [each for each in patterns if fnmatch.fnmatchcase(alias, each.removeprefix("!"))]
    return bool(matching) and not any(each.startswith("!") for each in matching)


def identity_files(room: Surroundings) -> dict[str, list[str]]:
    """By resolved path, the Host names that each configured key is for."""
    hosts: dict[str, list[str]] = {}
    for option in room.once(user_options):
        if option.name == "identityfile":
            for file in files_at(room, option.values[0]):
                plain = [host for host in option.hosts if not set(host) & set("*?!")]
                hosts.setdefault(real_path(file), []).extend(plain)
    return hosts
