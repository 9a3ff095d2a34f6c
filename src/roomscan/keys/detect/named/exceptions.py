"""Applies rules/judge/exceptions.yaml: what looks like a secret and is none."""

import functools
import re
from collections.abc import Callable

from roomscan import rulebook, services
from roomscan.keys.detect.filler import is_example
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import labels, names
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.file_kinds import Syntax
from roomscan.keys.detect.strength import Strength, is_jumble
from roomscan.secret_names import Role

_HEAD = 300  # in long random text, telling words turn up by chance
_FOUR_SIGNS = pattern(r"(?:[\w*./+=:-]*+[!-~]){4}")
# A password in one of these can hold anything, so it is never taken for a path or a version.
_DELIMITED = (Notation.URL_PASSWORD, Notation.BASIC)

Condition = Callable[[Candidate], object]


def _is_base64(candidate: Candidate) -> bool:
    value = candidate.value
    has_many_capitals = sum(map(str.isupper, value)) * 6 > len(value)
    return "." not in value and has_many_capitals and candidate.strength >= Strength.DOUBTFUL


# What `when` and `unless` may name. The top of the YAML file describes each.
CONDITIONS: dict[str, Condition] = {
    "plain": lambda each: each.strength is Strength.PLAIN,
    "weak": lambda each: each.strength < Strength.DOUBTFUL,
    "random": lambda each: each.strength is Strength.RANDOM,
    "jumble": lambda each: is_jumble(each.value),
    "jumble-with-signs": lambda each: _FOUR_SIGNS().match(each.value) and is_jumble(each.value),
    "base64": _is_base64,
    "label": lambda each: labels.is_label(each.value),
    "sentence": lambda each: labels.is_sentence(each.value),
    "made-up": lambda each: labels.is_made_up(each.value),
    "keyword": lambda each: each.value.lower().rstrip(",;") in rulebook.listed("keywords"),
    "asks-to-be-replaced": lambda each: labels.asks_to_be_replaced(each.value),
    "vendor-example": lambda each: is_example(each.value),
    "same-as-name": lambda each: services.words(each.value) == services.words(each.name),
    "is-its-name": lambda each: each.value == each.name,
    "password-name": lambda each: each.role is Role.PASSWORD,
    "interface-name": lambda each: names.is_about_interface(each.name),
    "variable": lambda each: each.is_variable,
    "quoted": lambda each: each.file_kind.syntax is Syntax.QUOTED,
    "data": lambda each: each.file_kind.holds_data,
    "settings": lambda each: each.file_kind.configures and not each.file_kind.illustrates,
}


class ExceptionRule:
    """One entry. It applies to a candidate that meets all of its fields."""

    def __init__(self, title: str, entry: dict[str, str]) -> None:
        self.title = title
        self.is_placeholder = rulebook.is_true(entry, "placeholder")
        self.notations = [Notation(each) for each in entry.get("notation", "").split()]
        self.is_about_value = not entry.keys() & {"notation", "name", "before", "file"}
        self._entry = entry
        self._file = entry.get("file")
        self._when = [CONDITIONS[each] for each in entry.get("when", "").split()]
        self._unless = [CONDITIONS[each] for each in entry.get("unless", "").split()]

    @functools.cached_property
    def _patterns(self) -> list[tuple[str, Callable[[str], object]]]:
        """Each field of a candidate that must match, with its test."""
        tests: list[tuple[str, Callable[[str], object]]] = []
        for field in ("name", "before", "user", "host", "value"):
            if field in self._entry:
                tests.append((field, _any_line(self._entry[field]).fullmatch))
        if "starts" in self._entry:
            tests.append(("value", _any_line(self._entry["starts"]).match))
        if "contains" in self._entry:
            tests.append(("value", _any_line(self._entry["contains"]).search))
        return tests

    def applies_to(self, candidate: Candidate) -> bool:
        if self._file and self._file != candidate.file_kind.topic:
            return False
        for field, matches in self._patterns:
            if not matches(getattr(candidate, field)):
                return False
        if not all(holds(candidate) for holds in self._when):
            return False
        return not any(holds(candidate) for holds in self._unless)


def _any_line(expressions: str) -> re.Pattern[str]:
    return re.compile("|".join(expressions.splitlines()))


@functools.cache
def every() -> list[ExceptionRule]:
    entries = rulebook.table("judge/exceptions")
    return [ExceptionRule(title, entry) for title, entry in entries.items()]


@functools.cache
def for_notation(notation: Notation) -> list[ExceptionRule]:
    def is_for_it(rule: ExceptionRule) -> bool:
        if rule.notations:
            return notation in rule.notations
        return rule.is_placeholder or notation not in _DELIMITED

    return list(filter(is_for_it, every()))


def first(rules: list[ExceptionRule], candidate: Candidate) -> str | None:
    """The title of the first of these that applies."""
    candidate = candidate._replace(value=candidate.value.strip()[:_HEAD])
    for rule in rules:
        if rule.applies_to(candidate):
            return rule.title
    return None
