"""What access rules let through that earlier ones did not, found by trying made-up names."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from roomscan.agents import access
from roomscan.model import AccessRules, PathRule, PathRules, VariableRules
from roomscan.system.files import is_under

_FRESH = "\x01"  # no rule holds this character, so only a wildcard matches it
_CHOICE = re.compile(r"\[([!^])?(.)[^\]]*\]")
_MOST_LEVELS = 64


class _Index:
    """Path rules by folder, so that a trial takes no longer with many of them."""

    def __init__(self, access_rules: AccessRules) -> None:
        self._winners = [group.winner for group in access_rules.paths]
        self._at: dict[str, list[tuple[int, PathRule]]] = defaultdict(list)
        self._below: dict[str, list[PathRule]] = defaultdict(list)
        self.rules: dict[tuple[str, PathRule], PathRule] = {}  # by what a rule does
        for number, group in enumerate(access_rules.paths):
            for rule in group.rules:
                self.rules[group.winner, rule._replace(written="")] = rule
                self._at[rule.base].append((number, rule))
                for folder in PurePath(rule.base).parents:
                    self._below[str(folder)].append(rule)

    def hides(self, path: str) -> bool:
        over = self._over(path)
        return any(
            access.is_denied(
                PathRules(tuple(rule for n, rule in over if n == number), winner), path
            )
            for number, winner in enumerate(self._winners)
        )

    def opposing(self, rule: PathRule) -> Iterator[PathRule]:
        near = (*(each for _, each in self._over(rule.base)), *self._below[rule.base])
        return (each for each in near if each.allows != rule.allows)

    def _over(self, path: str) -> list[tuple[int, PathRule]]:
        folders = (path, *map(str, PurePath(path).parents))
        return [entry for folder in folders for entry in self._at.get(folder, ())]


def paths(then: AccessRules, now: AccessRules) -> Iterator[PathRule]:
    """The denies that went, and the allows that came, by which a closed path is now open."""
    before, after = _Index(then), _Index(now)
    went = (rule for key, rule in before.rules.items() if key not in after.rules)
    came = (rule for key, rule in after.rules.items() if key not in before.rules)
    lost_denies = [rule for rule in went if not rule.allows]
    new_allows = [rule for rule in came if rule.allows]
    for rule in lost_denies + new_allows:
        trials = _trials(rule, dict.fromkeys((*before.opposing(rule), *after.opposing(rule))))
        if any(before.hides(path) and not after.hides(path) for path in trials):
            yield rule


def variables(then: VariableRules, now: VariableRules) -> Iterator[str]:
    """The names and patterns of variables that were removed, and now pass."""
    for pattern in dict.fromkeys((*then.removed, *then.excluded, *now.only, "*")):
        name = pattern.replace("*", _FRESH * 2).replace("?", _FRESH)
        if access.hides_variable(then, name) and not access.hides_variable(now, name):
            yield pattern


def _trials(rule: PathRule, others: Iterable[PathRule]) -> Iterator[str]:
    """The most general paths that a rule covers: alone, and where it meets an opposite rule."""
    yield from _examples(rule, rule.base)
    for other in others:
        outer, inner = (rule, other) if is_under(other.base, rule.base) else (other, rule)
        meeting = (*_examples(inner, inner.base), *_examples(outer, inner.base))
        yield from (path for path in meeting if access.covers(rule, path))


def _examples(rule: PathRule, folder: str) -> Iterator[str]:
    """Paths that its pattern matches, starting from this folder."""
    plain = _CHOICE.sub(lambda choice: _FRESH if choice[1] else choice[2], rule.pattern)
    depths_to_try = min(rule.depth or 3, _MOST_LEVELS) if "**/" in plain else 1
    for levels in range(depths_to_try):
        below = plain.replace("**/", f"{_FRESH}/" * levels).replace("?", _FRESH)
        yield os.path.normpath(os.path.join(folder, below.replace("*", _FRESH * 2)))
    if rule.pattern.startswith("**/") and not rule.depth:
        deep = "/".join([_FRESH] * _MOST_LEVELS)
        yield from _examples(rule._replace(pattern=deep + rule.pattern[2:]), folder)
