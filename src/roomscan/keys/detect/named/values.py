"""The judge's exceptions, for a value that has no name, such as a store's entry or a host."""

import functools

from roomscan.keys.detect.named import exceptions
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.file_kinds import ENVIRONMENT


@functools.lru_cache(maxsize=256)
def is_placeholder(value: str) -> bool:
    """Whether a value is empty, refers to a secret kept elsewhere, or stands in for one."""
    rules = [rule for rule in exceptions.every() if rule.is_placeholder]
    return not value.strip() or _meets_one_of(rules, value)


@functools.lru_cache(maxsize=256)
def is_harmless(value: str) -> bool:
    """Whether a value is no secret under any name: a placeholder, a hash, a path and the like."""
    return _meets_one_of([rule for rule in exceptions.every() if rule.is_about_value], value)


def _meets_one_of(rules: list[exceptions.ExceptionRule], value: str) -> bool:
    return exceptions.first(rules, Candidate(Notation.ARGUMENT, value, ENVIRONMENT)) is not None
