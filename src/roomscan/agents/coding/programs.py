"""Hooks, plugins and helpers, which a coding agent starts outside its sandbox."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence

from roomscan import shell
from roomscan.agents.files import Settings
from roomscan.model import BlindSpot, because
from roomscan.model.agents import Program
from roomscan.secret_names import is_secret_name
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

# A fixed message or sound. Any other program may run or show a file that the agent has written.
_NOTICE = re.compile(
    r"""(?:\s*+(?:echo|printf|exit|tput|afplay|aplay|paplay|say|notify-send
                 |osascript(?=\ -e\ ['"](?:display|beep)))
         (?:\ ++(?:[12]?>\ ?(?:&[12]|/dev/(?:null|tty))
                  |(?:[\w/.,:=@%+-]|'[^']*+'|"(?:[^"$`\\]|\\.)*+")++))*+
         \ *+(?:\|\|\ *true\ *\Z|[;\n]|&&?|\Z))++\s*+""",
    re.VERBOSE,
)
_TREE = re.compile(r"PROJECT_DIR|show-toplevel|\$\{?PWD")
_LOGIN_IN_URL = re.compile("(?<=://)[^/@]*@")


def checksum(words: Sequence[str]) -> str:
    """A checksum of a command without its secrets.

    So a rotated secret changes nothing, and no guess at one can be tried against the checksum.
    """
    kept = []
    is_value_of_secret_flag = False
    for word in words:
        name = word.partition("=")[0]
        is_secret = is_secret_name(name.lstrip("-")) and "." not in name
        if not is_value_of_secret_flag:
            kept.append(name if is_secret else _LOGIN_IN_URL.sub("", word))
        is_value_of_secret_flag = is_secret and bool(re.fullmatch(r"-[\w-]+", word))
    return hashlib.sha256(ascii(kept).encode()).hexdigest()[:12]


def of_hooks(layer: Settings) -> Iterator[Program]:
    for command in commands_in(layer.data.get("hooks")):
        if not _NOTICE.fullmatch(command) or "shell script" in command:
            yield Program(layer.shown, "hooks", checksum(shell.words(command)))


def of_plugins(layer: Settings, setting: str) -> Iterator[Program]:
    table = layer.data.get(setting)
    if not isinstance(table, dict):
        return
    for name, value in table.items():
        is_on = value.get("enabled", True) if isinstance(value, dict) else value
        if is_on:
            yield Program(layer.shown, setting, checksum([name]))


def in_tree(
    layer: Settings, at: Sequence[str], commands: Iterable[str], machine: Machine
) -> Iterator[Program]:
    """The helpers that name a file of the project. Others run nothing that the agent can edit."""
    for command in commands:
        words = shell.words(command)
        named = (machine.resolve(re.sub(r"^\$\{?HOME\}?", "~", word)) for word in words)
        files = (real_path(path) for path in named if path and os.path.isfile(path))
        if _TREE.search(command) or any(map(machine.in_tree, files)):
            yield Program(layer.shown, ".".join(at), checksum(words))


def commands_in(value: object) -> Iterator[str]:
    """Each `command` at any depth, with its `args`."""
    pending = [value]
    for each in pending:
        if isinstance(each, dict):
            pending += each.values()
            if isinstance(command := each.get("command"), str):
                arguments = each.get("args")
                yield " ".join([command, *map(str, arguments if type(arguments) is list else ())])
        elif isinstance(each, list):
            pending += each


def blind_spots(programs: Iterable[Program]) -> Iterator[BlindSpot]:
    return (BlindSpot(each.file, because("host-programs", each.setting)) for each in programs)
