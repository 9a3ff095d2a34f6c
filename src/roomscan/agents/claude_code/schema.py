"""Finds the values for which Claude Code ignores a whole settings file."""

import math
import re
from collections.abc import Iterator
from typing import Any

from roomscan import rulebook

Path = tuple[str, ...]

_PLAIN = {"any": object, "flag": bool, "text": str}


def faults(data: dict[str, Any]) -> list[Path]:
    """The settings to remove for the file to load. A fault in a list counts as the list's."""
    return list(_faults(data, rulebook.table("claude-code-settings"), ()))


def names(*at: str) -> list[str]:
    """The names that a table of settings may have."""
    shape = rulebook.table("claude-code-settings")
    for name in at:
        shape = shape[name]
    return [name.rstrip("!") for name in _fields(shape)]


def _fields(shape: dict[str, Any]) -> dict[str, Any]:
    return {name: each for listed, each in shape.items() for name in listed.split()}


def _faults(value: Any, shape: Any, at: Path) -> Iterator[Path]:
    if not isinstance(shape, dict) or "or" in shape or not isinstance(value, dict):
        if not _fits(value, shape):
            yield at
        return
    fields = _fields(shape)
    if any(name.endswith("!") and name[:-1] not in value for name in fields):
        yield at
        return
    for name, inner in value.items():
        is_required = f"{name}!" in fields
        own = fields[f"{name}!"] if is_required else fields.get(name, fields.get("*", "any"))
        for fault in _faults(inner, own, (*at, name)):
            yield at if is_required else fault


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        is_list = isinstance(value, list) and (bool(value) or "+" not in shape)
        return is_list and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        if "or" in shape:
            return any(_fits(value, option) for option in shape["or"])
        return isinstance(value, dict) and next(_faults(value, shape, ()), None) is None
    if shape.startswith("/"):
        return isinstance(value, str) and bool(re.fullmatch(shape[1:-1], value, re.DOTALL))
    kind, *bounds = shape.split()
    if kind in ("whole", "number"):
        least = float(bounds[0]) if bounds else -math.inf
        most = float(bounds[1]) if len(bounds) > 1 else math.inf
        is_number = type(value) in (int, float) and least <= value <= most
        return is_number and (kind == "number" or value % 1 == 0)
    return kind in _PLAIN and isinstance(value, _PLAIN[kind])
