"""The paths by which a store's entry names fields. See rules/stores/README.md."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from roomscan.keys.stores.formats import load_json
from roomscan.room.source import UnreadableError

_CAPTURE = r"\{(\w+)\}"
_LONGEST_NAME = 500


class Field(NamedTuple):
    name: str
    value: Any
    captures: Mapping[str, str]


class Text(NamedTuple):
    name: str
    value: str
    whole: str  # before a pattern took part of it


def fill(template: str, captures: Mapping[str, str]) -> str:
    if "{" not in template:
        return template
    return re.sub(_CAPTURE, lambda capture: captures.get(capture[1], ""), template)


class Fields:
    """One parsed file. `read_beside` parses a file in the same folder."""

    def __init__(
        self, root: object, env: Mapping[str, str], read_beside: Callable[[str], object]
    ) -> None:
        self.root = Field("", root, {})
        self._env = env
        self._read_beside = read_beside
        self._spellings: dict[int, tuple[object, dict[str, list[Any]]]] = {}

    def find(self, paths: str, entry: Field) -> list[Field]:
        found = []
        for path in paths.split("|"):
            fields, steps = self._start(path, entry)
            for step in steps.split("/"):
                if fields and step not in ("", "."):
                    fields = [child for field in fields for child in self._children(field, step)]
            found += fields
        return found

    def texts(self, expression: str, entry: Field) -> list[Text]:
        paths, _, pattern = expression.partition("~")
        texts = []
        for name, value, _ in self.find(paths, entry):
            if value is None or value is False or isinstance(value, dict):
                continue
            text = whole = str(value).strip()
            if pattern:
                match = re.search(pattern, whole, re.IGNORECASE)
                text = "" if match is None else match[1] if match.lastindex else whole
            if text:
                texts.append(Text(name, text, whole))
        return texts

    def _start(self, path: str, entry: Field) -> tuple[list[Field], str]:
        name, value, captures = entry
        match path[:1]:
            case '"':
                value, path = fill(path[1:-1], captures), ""
            case "$":
                name, value, path = path, self._env.get(path[1:]), ""
            case "@":
                file, _, path = path[1:].partition(":")
                value = self._read_beside(file)
            case "/":
                value = self.root.value
        return _each(name, value, captures), path

    def _children(self, field: Field, step: str) -> list[Field]:
        mapping, captures = _as_mapping(field.value), field.captures
        wanted = re.findall(_CAPTURE, step) if "{" in step else []
        children = []
        if "*" not in step and all(map(captures.__contains__, wanted)):
            for name in self._names_like(mapping, fill(step, captures)):
                children += _each(name, mapping[name], captures)
        elif step == "*" or (wanted and step == f"{{{wanted[0]}}}"):
            for name, value in mapping.items():
                children += _each(name, value, {**captures, **dict.fromkeys(wanted, str(name))})
        elif mapping:
            pattern = _pattern(step, captures)
            for name, value in mapping.items():
                if len(str(name)) <= _LONGEST_NAME and (match := pattern.fullmatch(str(name))):
                    children += _each(name, value, {**captures, **match.groupdict()})
        return children

    def _names_like(self, mapping: Mapping[Any, Any], name: str) -> list[Any]:
        if id(mapping) not in self._spellings:
            spellings = defaultdict(list)
            for each in mapping:
                spellings[_plain(str(each))].append(each)
            # Holding the mapping keeps its id from being given to another.
            self._spellings[id(mapping)] = (mapping, spellings)
        return self._spellings[id(mapping)][1].get(_plain(name), [])


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "").replace("-", "")


def _each(name: object, value: object, captures: Mapping[str, str]) -> list[Field]:
    if isinstance(value, list):
        return [Field(str(name), item, captures) for item in value if not isinstance(item, list)]
    return [Field(str(name), value, captures)]


def _as_mapping(value: object) -> Mapping[Any, Any]:
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = load_json(value)
        except UnreadableError:
            return {}
    return value if isinstance(value, dict) else {}


def _pattern(step: str, captures: Mapping[str, str]) -> re.Pattern[str]:
    def translate(piece: re.Match[str]) -> str:
        if name := piece[1]:
            return re.escape(captures[name]) if name in captures else f"(?P<{name}>.+)"
        return ".*" if piece[0] == "*" else re.escape(piece[0])

    return re.compile(re.sub(_CAPTURE + r"|\W", translate, step), re.IGNORECASE)
