"""Reads the files that declare agents: from disk, from a git revision, or with edits tried out."""

import copy
import datetime
import functools
import glob
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

from roomscan.agents.outline import Name, Names, Outline
from roomscan.model import BlindSpot, Edit, InputError, Place, UnreadableError
from roomscan.system import jsonc, shares
from roomscan.system.files import decode, read_whole
from roomscan.system.git import Git, GitError, enclosing_repository
from roomscan.system.machine import Machine

T = TypeVar("T")
Reader = Callable[[str], bytes | None]
Lister = Callable[[str], Iterable[str]]

_TYPE_NAMES = {
    dict: "a table of names and values",
    list: "a list",
    str: "text in quotes",
    bool: "true or false",
    datetime.date: "a date with no quotes, such as 2027-06-30",
}


class Settings:
    """One parsed file, or one table in it, which can say where a value stands."""

    def __init__(self, file: str, shown: str, text: str, data: dict[str, Any]) -> None:
        self.file, self.shown, self.text, self.data = file, shown, text, data
        self.folder = os.path.dirname(file)
        self._within: Names = ()
        # Made when first needed, and shared with every copy.
        self._outline = functools.cache(functools.partial(Outline, text))

    def holding(self, data: dict[str, Any], *within: Name) -> "Settings":
        """The same file with other values: one of its tables, or what an edit would leave."""
        other = copy.copy(self)
        other.data, other._within = data, (*self._within, *within)
        return other

    def place(self, *names: str) -> Place:
        return Place(self.shown, self._outline().line((*self._within, *names)))

    def fail(self, cause: str, *names: str) -> NoReturn:
        raise InputError(f"{self.place(*names)}: {cause}")

    def get(self, kind: type[T], *names: str) -> T:
        """The value at a path of names; an empty one if it is absent or null."""
        value: Any = self.data
        for depth, name in enumerate(names, 1):
            value = value.get(name)
            wanted = kind if depth == len(names) else dict
            if value is None:
                return kind()
            if type(value) is not wanted:
                self.fail(
                    f"`{'.'.join(names[:depth])}` must be {_TYPE_NAMES[wanted]}", *names[:depth]
                )
        result: T = value
        return result

    def texts(self, *names: str) -> list[str]:
        items = [item for item in self.get(list, *names) if item is not None]
        if not all(isinstance(item, str) for item in items):
            self.fail(f"`{'.'.join(names)}` must be a list of text", *names)
        return items

    def table(self, *names: str) -> "Settings":
        return self.holding(self.get(dict, *names), *names)

    def tables(self, name: str) -> Iterator["Settings"]:
        """Each table of a list."""
        items = self.data.get(name, [])
        if type(items) is not list or not all(type(item) is dict for item in items):
            self.fail(f"`{name}` must be written as [[{name}]]", name)
        return (self.holding(item, name, index) for index, item in enumerate(items))

    def check(self, title: str, fields: Mapping[str, type], required: Sequence[str] = ()) -> None:
        """Refuse an unknown name, a value of the wrong type, or a missing name."""
        for name in self.data:
            if name not in fields:
                self.fail(f"unknown key `{name}` in {title}{nearest(name, [*fields])}", name)
            value = self.get(fields[name], name) if fields[name] is not object else None
            if isinstance(value, str) and not value.strip():
                self.fail(f"`{name}` is empty", name)
        for name in required:
            if name not in self.data:
                self.fail(f"{title} needs `{name}`")

    def edit(self, at: Sequence[str], value: object) -> Edit:
        return Edit(self.file, self.shown, (*map(str, self._within), *at), value)


class Files:
    def __init__(
        self, machine: Machine, read: Reader = read_whole, versioned: Lister | None = None
    ) -> None:
        """`versioned` names the files that git has in a folder, on disk or not."""
        self.machine = machine
        self._read, self._versioned = read, versioned
        self._parsed: dict[str, Settings | None] = {}
        self._tracked: dict[str, bool] = {}
        self.unopened_shares: set[BlindSpot] = set()

    def edited(self, edits: Sequence[Edit]) -> "Files":
        """The same files as they would be after these edits."""
        if not edits:
            return self
        files = Files(self.machine, self._read, self._versioned)
        files._parsed, files._tracked = dict(self._parsed), self._tracked
        for file in {edit.file for edit in edits}:
            before = files._parsed.get(file) or Settings(file, self.machine.show(file), "", {})
            after = before.holding(copy.deepcopy(before.data))
            for edit in edits:
                if edit.file == file:
                    apply(edit, after.data)
            files._parsed[file] = after
        return files

    def in_folder(self, folder: str, suffix: str) -> list[str]:
        """The paths in a folder that end so. The revision that is being read may lack some."""
        names = glob.glob("*", root_dir=self.off_shares(folder))
        if self._versioned:
            names += self._versioned(folder)
        return sorted({os.path.join(folder, name) for name in names if name.endswith(suffix)})

    def matching(self, pattern: str) -> list[str]:
        """The same for a pattern of the form `folder/*.suffix`."""
        folder, name = os.path.split(pattern)
        return self.in_folder(folder, name.removeprefix("*"))

    def is_tracked(self, file: str) -> bool:
        """Whether git's index holds it. Raises GitError."""
        if file not in self._tracked:
            folder, name = os.path.split(file)
            listing = ("ls-files", "--", f":(literal,icase){name}")
            top = enclosing_repository(folder)
            self._tracked[file] = bool(top and Git(folder, top).output(*listing))
        return self._tracked[file]

    def text(self, file: str) -> str | None:
        try:
            data = self._read(self.off_shares(file))
            return None if data is None else decode(data)
        except GitError:
            raise
        except UnreadableError as error:
            raise InputError(f"{self.machine.show(file)}: {error}") from None

    def off_shares(self, path: str) -> str:
        """What lies on a share reads as missing, and the share is noted."""
        path = self.machine.off_linked_shares(path)
        if shares.is_stand_in(path):
            self.unopened_shares.add(shares.blind_spot(path))
        return path

    def json(self, file: str) -> Settings | None:
        return self._load(file, _parse_json)

    def jsonc(self, file: str) -> Settings | None:
        """JSON that may have comments and trailing commas."""
        return self._load(file, _parse_jsonc)

    def toml(self, file: str) -> Settings | None:
        return self._load(file, _parse_toml)

    def _load(self, file: str, parse: Callable[[str, str], Any]) -> Settings | None:
        if file not in self._parsed:
            text, shown = self.text(file), self.machine.show(file)
            try:
                data = {} if text is None else parse(text, shown)
            except (RecursionError, ValueError):
                raise InputError(
                    f"{shown}: is nested too deeply, or a number is too long"
                ) from None
            if not isinstance(data, dict):
                raise InputError(f"{shown}:1: must be a JSON object")
            self._parsed[file] = None if text is None else Settings(file, shown, text, data)
        return self._parsed[file]


def apply(edit: Edit, data: dict[str, Any]) -> None:
    """Carry out an edit on parsed settings. A value of None removes the setting."""
    for name in edit.at[:-1]:
        if not isinstance(data.get(name), dict):
            data[name] = {}
        data = data[name]
    name = edit.at[-1]
    if edit.action == "add":
        items = data.get(name) or []
        data[name] = [*items, *(item for item in edit.value if item not in items)]
    elif edit.action == "remove":
        data[name] = [item for item in data.get(name) or [] if item not in edit.value]
    elif edit.value is None:
        data.pop(name, None)
    else:
        data[name] = edit.value


def inline_json(text: str, problem: str) -> dict[str, Any]:
    """An object that a flag or a variable gives. The parser's message might quote a secret."""
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        raise InputError(problem) from None


def _parse_json(text: str, shown: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg
        if text.startswith(("//", "/*", "#"), error.pos):
            cause = "a comment, which this file may not have"
        elif text.startswith(("}", "]"), error.pos) and text[: error.pos].rstrip().endswith(","):
            cause = "a comma after the last item, which this file may not have"
        raise InputError(f"{shown}:{error.lineno}:{error.colno}: not JSON: {cause}") from None


def _parse_jsonc(text: str, shown: str) -> Any:
    try:
        return jsonc.parse(text)
    except jsonc.JsoncError as error:
        cause = "not JSON, even with comments and trailing commas"
        raise InputError(f"{shown}:{error.line}: {cause}") from None


def _parse_toml(text: str, shown: str) -> Any:
    import tomli

    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        # The message may quote a name from the file.
        cause = re.sub(r" ?\(.*\)| ['\"].{3,}['\"]", "", error.msg)
        raise InputError(f"{shown}:{error.lineno}:{error.colno}: not TOML: {cause}") from None


def nearest(name: str, choices: Sequence[str]) -> str:
    """The end of a message that suggests what was meant."""
    import difflib

    close = difflib.get_close_matches(name.lower(), choices, 1, 0.5)
    if close:
        return f"; did you mean `{close[0]}`?"
    return f"; choose from {', '.join(choices)}" if 0 < len(choices) <= 12 else ""
