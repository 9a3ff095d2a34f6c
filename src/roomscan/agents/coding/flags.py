"""A coding agent's launch flags, which are the highest layer of its settings."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from roomscan.agents.coding.escapes import SandboxEscape
from roomscan.agents.coding.launch import Launch
from roomscan.agents.files import Settings
from roomscan.model import Place
from roomscan.system.machine import Machine

COMMAND_LINE = Place("the command line")

_SHOWABLE = re.compile(r"--[a-z][a-z-]{0,47}|-[a-zA-Z]")


class FlagSyntax(NamedTuple):
    """Known flags, set apart by spaces. `--cd|-C` gives a flag another name."""

    switches: str = ""
    valued: str = ""  # take one value
    optional: str = ""  # take the next word, unless it is a flag
    lists: str = ""  # take every word up to the next flag


class Flags:
    """The parsed flags of a launch, if there is one. Ask for a flag by its first name."""

    def __init__(self, launch: Launch | None, syntax: FlagSyntax) -> None:
        self.launch = launch
        self.words: list[str] = []  # subcommands and prompts
        self._given: dict[str, list[str]] = {}
        self._unknown: list[str] = []
        self._known = {
            name: (names.partition("|")[0], kind)
            for kind, listed in syntax._asdict().items()
            for names in listed.split()
            for name in names.split("|")
        }
        pending = list(reversed(launch.arguments if launch else ()))
        while pending:
            word = pending.pop()
            if word == "--":
                self.words += reversed(pending)
                break
            if _is_flag(word):
                self._take(word, pending)
            else:
                self.words.append(word)

    def has(self, *names: str) -> bool:
        return any(name in self._given for name in names)

    def values(self, name: str) -> list[str]:
        return self._given.get(name, [])

    def last(self, name: str) -> str | None:
        return next(reversed(self.values(name)), None)

    def escapes(self, *unread: str) -> Iterator[SandboxEscape]:
        """An escape for each unknown flag, and each of `unread`, whose effect is not read."""
        if self.launch and self.launch.unclear:
            reason = "what starts it is not understood, and is assumed to lift its limits"
            yield SandboxEscape(reason, COMMAND_LINE, assumed=True)
        for flag in (*self._unknown, *filter(self.has, unread)):
            name = f"`{flag}`" if _SHOWABLE.fullmatch(flag) else "a flag"
            reason = f"{name} is not understood, and is assumed to lift its limits"
            yield SandboxEscape(reason, COMMAND_LINE, assumed=True)

    def _take(self, word: str, pending: list[str]) -> None:
        name, equals, value = word.partition("=")
        attached = [value] if equals else []
        if name not in self._known and word[:2] in self._known:
            # `-sVALUE`, or several short switches in one word.
            name, attached = word[:2], [word[2:]]
            if self._known[name][1] == "switches":
                pending.append(f"-{attached.pop()}")
        first, kind = self._known.get(name, (name, ""))
        if not kind or (kind == "switches" and attached):
            self._unknown.append(name)
            return
        values = self._given.setdefault(first, [])
        values += attached
        if attached or kind == "switches":
            return
        if pending and (kind != "optional" or not _is_flag(pending[-1])):
            values.append(pending.pop())
        while kind == "lists" and pending and not _is_flag(pending[-1]):
            values.append(pending.pop())


class FlagLayer(Settings):
    """Settings that the command line gives. No edit can change them."""

    def __init__(self, machine: Machine, data: dict[str, Any]) -> None:
        shown = COMMAND_LINE.path
        super().__init__(os.path.join(machine.tree, shown), shown, "", data)


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"
