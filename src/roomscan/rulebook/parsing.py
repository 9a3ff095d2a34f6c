"""Parses and validates rule files."""

from collections.abc import Mapping
from typing import Any

import yaml

from roomscan.rulebook.errors import RuleError


def entries(files: Mapping[str, bytes], fields: bytes) -> dict[str, Any]:
    """The entries of these files, by name, as one mapping. `fields` may list what they can hold."""
    allowed = _parse(fields, "fields")
    merged: dict[str, Any] = {}
    for name, text in files.items():
        own = _parse(text, name)
        if allowed:
            for title, entry in own.items():
                _validate(entry, allowed, f"{name}.yaml: {title}")
        if repeated := own.keys() & merged.keys():
            raise RuleError(f"{name}.yaml: `{min(repeated)}` is in another file too")
        merged |= own
    return merged


def _parse(text: bytes, name: str) -> dict[str, Any]:
    """Every value is text: guessing types would be slow, and would make `no` false."""
    top = yaml.compose(text, yaml.CBaseLoader)
    return _value(top, name) if top else {}


def _value(node: yaml.Node, file: str) -> Any:
    """`yaml.load` lets a repeated name replace the first, in silence."""
    if isinstance(node, yaml.SequenceNode):
        return [_value(child, file) for child in node.value]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    mapping = {}
    for name, child in node.value:
        if name.value in mapping:
            raise RuleError(f"{file}.yaml:{name.start_mark.line + 1}: `{name.value}` is repeated")
        mapping[name.value] = _value(child, file)
    return mapping


def _validate(entry: dict[str, Any], fields: dict[str, str], title: str) -> None:
    for field, value in entry.items():
        if field not in fields:
            raise RuleError(f"{title}: unknown field `{field}`")
        if fields[field] == "flag" and value not in ("true", "false"):
            raise RuleError(f"{title}: `{field}` must be true or false")
        if isinstance(value, list) != (fields[field] == "list"):
            raise RuleError(f"{title}: `{field}` must be {fields[field]}")
