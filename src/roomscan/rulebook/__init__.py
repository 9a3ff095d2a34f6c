"""The YAML tables that ship under rules/."""

import functools
import json
import os
from typing import Any

from roomscan.rulebook import cache, runtime_paths
from roomscan.rulebook.errors import RuleError as RuleError

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# A wheel has the rules inside the package, and a checkout has them at its top.
_IN_WHEEL = os.path.join(_PACKAGE, "rules")
FOLDER = _IN_WHEEL if os.path.isdir(_IN_WHEEL) else os.path.join(_PACKAGE, "..", "..", "rules")


@functools.cache
def table(name: str) -> dict[str, Any]:
    """One file, such as `services`. Every value is text."""
    return _load(name, [name])


@functools.cache
def tables(folder: str) -> dict[str, Any]:
    """Every file of a folder, such as `tokens`, as one mapping."""
    names = sorted(os.listdir(os.path.join(FOLDER, folder)))
    entries = _load(folder, [f"{folder}/{name[:-5]}" for name in names if name.endswith(".yaml")])
    if folder != "stores":
        return entries
    return {name: runtime_paths.in_store(each, table("runtimes")) for name, each in entries.items()}


def _load(title: str, names: list[str]) -> dict[str, Any]:
    files = {name: _read(f"{name}.yaml") for name in names}
    listing = f"fields/{title.partition('/')[0]}.yaml"
    fields = _read(listing) if os.path.exists(os.path.join(FOLDER, listing)) else b""

    def parse() -> bytes:
        from roomscan.rulebook import parsing  # with the cache, YAML is never loaded

        return json.dumps(parsing.entries(files, fields)).encode()

    entries: dict[str, Any] = json.loads(cache.kept(title, [fields, *files.values()], parse))
    return entries


def _read(name: str) -> bytes:
    with open(os.path.join(FOLDER, name), "rb") as file:
        return file.read()


@functools.cache
def listed(name: str) -> frozenset[str]:
    """One list of rules/named.yaml."""
    return frozenset(table("named")[name].split())


def is_true(entry: dict[str, Any], flag: str) -> bool:
    return entry.get(flag) == "true"
