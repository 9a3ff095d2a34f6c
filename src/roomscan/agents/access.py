"""Applies access rules to a file or a variable."""

import fnmatch
import functools
import os
import re
from collections.abc import Callable, Iterable, Sequence

from roomscan.model import AccessRules, Handover, Location, PathRule, PathRules, VariableRules
from roomscan.model.access import ShellPart
from roomscan.system.files import is_under

_DEEPER_THAN_ANY_PATH = 1 << 16


def hides(access_rules: AccessRules, location: Location) -> bool:
    if location.zone == "env":
        return hides_variable(access_rules.variables, location.path[1:])
    if location.file in access_rules.loaded:
        return False
    if any(each.arrives for each in handovers_at(location, access_rules.handovers)):
        return False
    return not is_in_snapshot(access_rules, location) and hides_file(access_rules, location.file)


def hides_file(access_rules: AccessRules, file: str | None) -> bool:
    return any(is_denied(rules, file) for rules in access_rules.paths)


def is_in_snapshot(access_rules: AccessRules, location: Location) -> bool:
    return location.in_shell in access_rules.snapshot


def with_snapshot(rules: AccessRules, folder: str | None, *parts: ShellPart) -> AccessRules:
    """The rules of a runtime that saves these parts of the user's shell in `folder`."""
    is_open = folder is not None and not hides_file(rules, os.path.join(folder, "snapshot.sh"))
    return rules._replace(snapshot=parts) if is_open else rules


def not_hidden(
    rule_sets: Sequence[AccessRules], locations: Iterable[Location]
) -> tuple[Location, ...]:
    """The locations that at least one of these rule sets leaves open."""
    return tuple(
        at for at in locations if not all(hides(access_rules, at) for access_rules in rule_sets)
    )


def handovers_at(location: Location, handovers: Iterable[Handover]) -> list[Handover]:
    """The variables through which a settings file may hand over the key at a location."""
    possible = [each for each in handovers if _may_stand_at(each, location)]
    named = [each for each in possible if location.variable in (each.name, *each.alike)]
    return named or possible


def _may_stand_at(handover: Handover, location: Location) -> bool:
    if handover.file != location.file:
        return False
    return handover.lines is None or location.line is None or location.line in handover.lines


def hides_variable(rules: VariableRules, name: str) -> bool:
    is_left_out = bool(rules.only) and not _matches(name, rules.only)
    return name in rules.removed or is_left_out or _matches(name, rules.excluded)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    escaped = (pattern.upper().replace("[", "[[]") for pattern in patterns)
    return any(fnmatch.fnmatchcase(name.upper(), pattern) for pattern in escaped)


def is_denied(rules: PathRules, file: str | None) -> bool:
    covering = [rule for rule in rules.rules if file and covers(rule, file)]
    if not covering:
        return False
    if rules.winner == "any-allow":
        return not any(rule.allows for rule in covering)
    ties_allow = rules.winner == "narrowest-allow"
    narrowest = max(covering, key=lambda rule: (_depth(rule), rule.allows == ties_allow))
    return not narrowest.allows


def covers(rule: PathRule, file: str) -> bool:
    if not is_under(file, rule.base):
        return False
    below = file[len(rule.base) :].lstrip(os.sep)
    if rule.pattern and 0 < rule.depth <= below.count(os.sep):
        return False
    if rule.but and _matcher(rule.but, True)(below):
        return False
    if rule.ignores_case and _matcher(rule.pattern.lower(), rule.shallow)(below.lower()):
        return True
    return not rule.pattern or _matcher(rule.pattern, rule.shallow)(below)


def _depth(rule: PathRule) -> int:
    depth = rule.base.rstrip(os.sep).count(os.sep)
    if not rule.pattern:
        return depth
    if not rule.allows:
        return depth + 1
    if rule.is_expanded and "**" not in rule.pattern:
        return depth + len(rule.pattern.split("/"))
    return _DEEPER_THAN_ANY_PATH  # it may reopen a file inside any deny


@functools.cache
def _matcher(pattern: str, shallow: bool) -> Callable[[str], bool]:
    import pathspec

    lines = [f"/{pattern}"]
    if shallow and not pattern.endswith("**"):
        lines.append(f"!/{pattern}/**")
    try:
        return pathspec.GitIgnoreSpec.from_lines(lines).match_file
    except (ValueError, re.error):
        return lambda path: path == pattern
