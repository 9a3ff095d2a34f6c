"""A workflow's YAML as text with line numbers. No type is guessed, so `on` stays a word."""

from collections.abc import Iterator
from typing import NamedTuple

import yaml

from roomscan.model import Place, UnreadableError

LARGEST_FILE = 1 << 20  # characters; GitHub refuses a far smaller one
_DEEPEST = 64
_MERGE = "<<"


class YamlValue(NamedTuple):
    """A value. Asking for a part that it lacks gives an empty one."""

    place: Place  # of its name, if it has one
    value: "str | list[YamlValue] | dict[str, YamlValue] | None" = None

    @property
    def is_absent(self) -> bool:
        return self.value is None

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def items(self) -> "list[YamlValue]":
        return self.value if isinstance(self.value, list) else []

    @property
    def fields(self) -> "dict[str, YamlValue]":
        return self.value if isinstance(self.value, dict) else {}

    def at(self, *names: str) -> "YamlValue":
        node = self
        for name in names:
            node = node.fields.get(name) or YamlValue(node.place)
        return node


def parse(text: str, shown: str) -> YamlValue:
    """The first document. Raises UnreadableError, which quotes nothing."""
    if len(text) > LARGEST_FILE:
        raise UnreadableError("workflow-too-large")
    try:
        return _Composer(yaml.parse(text, yaml.CBaseLoader), shown).document()
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        raise UnreadableError("workflow-not-yaml", line=mark.line + 1 if mark else 1) from None


class _Composer:
    """Builds nodes from events, since libyaml's own composer has no limit on depth."""

    def __init__(self, events: Iterator[yaml.Event], shown: str) -> None:
        self._events, self._shown = events, shown
        self._anchored: dict[str | None, YamlValue] = {}

    def document(self) -> YamlValue:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                return self._node(event, 0)
        return YamlValue(Place(self._shown))

    def _node(self, event: yaml.NodeEvent, depth: int) -> YamlValue:
        line = event.start_mark.line + 1 if event.start_mark else 1
        is_alias = isinstance(event, yaml.AliasEvent)
        if depth > _DEEPEST or (is_alias and event.anchor not in self._anchored):
            raise UnreadableError("workflow-not-yaml", line=line)
        if is_alias:
            return self._anchored[event.anchor]
        place = Place(self._shown, line)
        if isinstance(event, yaml.ScalarEvent):
            node = YamlValue(place, event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = YamlValue(place, self._children(depth))
        else:
            node = YamlValue(place, _paired(self._children(depth)))
        self._anchored[event.anchor] = node
        return node

    def _children(self, depth: int) -> list[YamlValue]:
        children = []
        while isinstance(event := next(self._events), yaml.NodeEvent):
            children.append(self._node(event, depth + 1))
        return children


def _paired(children: list[YamlValue]) -> dict[str, YamlValue]:
    """A mapping from its names and values in turn. Its own fields win over merged ones."""
    fields: dict[str, YamlValue] = {}
    for name, value in zip(children[::2], children[1::2], strict=True):
        if name.text == _MERGE:
            for merged in value.items or [value]:
                fields = merged.fields | fields
        else:
            fields[name.text] = value._replace(place=name.place)
    return fields
