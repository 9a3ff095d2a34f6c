"""Sandboxes on Linux, on a file system that ignores letter case.

They hide a path with a mount, and Linux ties a mount to one spelling. With `~/.aws` denied, a
command can still read `~/.AWS`.
"""

import os
from collections.abc import Iterator

from roomscan.model import AccessRules, Opening, PathRule
from roomscan.system.ancestry import with_folders
from roomscan.system.letter_case import is_ignored_in
from roomscan.system.machine import Machine


def for_any_spelling(machine: Machine, rules: AccessRules) -> AccessRules:
    """A sandbox's rules, without the denies that another spelling gets round."""
    if machine.platform != "linux":
        return rules
    paths = (each._replace(rules=tuple(filter(_holds, each.rules))) for each in rules.paths)
    return rules._replace(paths=tuple(paths))


def openings(machine: Machine, start: str, name: str, rules: AccessRules) -> Iterator[Opening]:
    """A sandboxed shell's way to a denied path, if it has one. `start` begins the route."""
    holding = for_any_spelling(machine, rules)
    if holding != rules:
        step = f"{start}, whose denies do not hold for a name in another letter case"
        remedy = f"move the key to a Linux file system, where the denies of {name} hold"
        yield Opening("home", "sandboxed-shell", step, remedy, holding)


def _holds(rule: PathRule) -> bool:
    if rule.allows:
        return True
    deepest_folder = rule.base if rule.pattern else os.path.dirname(rule.base)
    return not any(map(is_ignored_in, with_folders(deepest_folder)))
