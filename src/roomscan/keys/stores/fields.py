"""The paths by which a store's entry names fields. See rules/stores/README.md."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from roomscan.keys.stores.formats.edits import Address
from roomscan.keys.stores.formats.structured import load_json
from roomscan.model import UnreadableError

_CAPTURE = re.compile(r"\{(\w+)\}")
_LONGEST_NAME = 500

Captures = Mapping[str, str]

# The first step in the address of what is not in the file: fixed text, a variable, another file.
_ELSEWHERE = object()


class Field(NamedTuple):
    name: Any
    value: Any
    captures: Captures  # what the way here captured
    address: Address


class FieldText(NamedTuple):
    name: str
    value: str
    whole: str  # before a pattern took part of it
    address: Address = (_ELSEWHERE,)

    @property
    def is_in_file(self) -> bool:
        return _ELSEWHERE not in self.address[:1]


class _FieldPath(NamedTuple):
    sign: str  # its first character, which says where it starts
    operand: str  # the fixed text, variable or file that follows the sign
    steps: list[tuple[str, str | None]]  # each with its plain name, unless it is a pattern


def fill(template: str, captures: Captures) -> str:
    return _CAPTURE.sub(lambda capture: captures.get(capture[1], ""), template)


@functools.cache
def _paths(expression: str) -> list[_FieldPath]:
    paths = []
    for path in expression.split("|"):
        sign, start = path[:1], ""
        if sign in ('"', "$"):
            start, path = path[1:].removesuffix('"'), ""
        elif sign == "@":
            start, _, path = path[1:].partition(":")
        steps = [
            (step, None if "*" in step or "{" in step else _plain(step))
            for step in path.split("/")
            if step not in ("", ".")
        ]
        paths.append(_FieldPath(sign, start, steps))
    return paths


class Fields:
    """One parsed file. `read_beside` parses a file in the same folder."""

    def __init__(
        self, root: object, env: Mapping[str, str], read_beside: Callable[[str], object]
    ) -> None:
        self.root = Field("", root, {}, ())
        self._env = env
        self._read_beside = read_beside
        self._spellings: dict[int, tuple[object, dict[str, list[tuple[Any, Any]]]]] = {}

    def find(self, paths: str, entry: Field) -> list[Field]:
        found = []
        for path in _paths(paths):
            fields = _items(self._start(path, entry))
            for step, plain in path.steps:
                fields = [child for each in fields for child in self._children(each, step, plain)]
            found += fields
        return found

    def texts(self, expression: str, entry: Field | None = None) -> list[FieldText]:
        """The values that an expression gives, from an entry or else from the top of the file."""
        paths, _, pattern = expression.partition("~")
        texts = []
        for name, value, _, address in self.find(paths, entry or self.root):
            if value is None or value is False or isinstance(value, dict):
                continue
            whole = str(value).strip()
            if text := _matched(pattern, whole) if pattern else whole:
                texts.append(FieldText(str(name), text, whole, address))
        return texts

    def _start(self, path: _FieldPath, entry: Field) -> Field:
        name, _, captures, _ = entry
        match path.sign:
            case '"':
                return Field(name, fill(path.operand, captures), captures, (_ELSEWHERE,))
            case "$":
                value = self._env.get(path.operand)
                return Field(f"${path.operand}", value, captures, (_ELSEWHERE,))
            case "@":
                return Field(name, self._read_beside(path.operand), captures, (_ELSEWHERE,))
            case "/":
                return Field(name, self.root.value, captures, ())
        return entry

    def _children(self, parent: Field, step: str, plain: str | None) -> list[Field]:
        captures = parent.captures
        wanted = _CAPTURE.findall(step) if plain is None else []
        if plain is None and "*" not in step and all(name in captures for name in wanted):
            plain = _plain(fill(step, captures))
        children = []
        if plain is not None:
            for name, value in self._by_name(parent.value).get(plain, ()):
                children += _child(parent, name, value, captures)
        elif step == "*" or (wanted and step == f"{{{wanted[0]}}}"):
            for name, value in _as_mapping(parent.value).items():
                captured = dict.fromkeys(wanted, str(name))
                children += _child(parent, name, value, {**captures, **captured})
        elif mapping := _as_mapping(parent.value):
            pattern = _pattern(step, captures)
            for name, value in mapping.items():
                if len(str(name)) <= _LONGEST_NAME and (match := pattern.fullmatch(str(name))):
                    children += _child(parent, name, value, {**captures, **match.groupdict()})
        return children

    def _by_name(self, parent: object) -> dict[str, list[tuple[Any, Any]]]:
        if id(parent) not in self._spellings:
            spellings: dict[str, list[tuple[Any, Any]]] = {}
            for item in _as_mapping(parent).items():
                spellings.setdefault(_plain(str(item[0])), []).append(item)
            # Holding the parent keeps its id from being given to another.
            self._spellings[id(parent)] = (parent, spellings)
        return self._spellings[id(parent)][1]


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "").replace("-", "")


def _matched(pattern: str, text: str) -> str:
    """The pattern's first group, or else the whole text; empty if it does not match."""
    match = re.search("(?i)" + pattern, text)
    if match is None:
        return ""
    return match[1] if match.lastindex else text


def _child(parent: Field, name: Any, value: object, captures: Captures) -> list[Field]:
    # A field of text that is JSON can be removed only with that text, so it shares its address.
    address = parent.address if isinstance(parent.value, str) else (*parent.address, name)
    return _items(Field(name, value, captures, address))


def _items(field: Field) -> list[Field]:
    """A list stands for each of its items."""
    if not isinstance(field.value, list):
        return [field]
    return [
        Field(field.name, item, field.captures, (*field.address, index))
        for index, item in enumerate(field.value)
        if not isinstance(item, list)
    ]


def _as_mapping(value: object) -> Mapping[Any, Any]:
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = load_json(value)
        except UnreadableError:
            return {}
    return value if isinstance(value, dict) else {}


def _pattern(step: str, captures: Captures) -> re.Pattern[str]:
    def translate(piece: re.Match[str]) -> str:
        if name := piece[1]:
            return re.escape(captures[name]) if name in captures else f"(?P<{name}>.+)"
        return ".*" if piece[0] == "*" else re.escape(piece[0])

    return re.compile(re.sub(_CAPTURE.pattern + r"|\W", translate, step), re.IGNORECASE)
