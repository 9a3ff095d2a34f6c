"""Decides whether a candidate is a key, and names the rule that decided.

There are three steps. `fit` finds a rule by which the value is strong enough for its name and its
file. An entry of rules/judge/exceptions.yaml may then rule it out. What is left is sure or a guess.
"""

import functools
from typing import NamedTuple

from roomscan.keys.detect import shapes
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import exceptions, fit, names, second_opinion, values
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.file_kinds import FileKind, Syntax
from roomscan.keys.detect.strength import Strength
from roomscan.keys.found import Evidence
from roomscan.model import UNKNOWN
from roomscan.room.source import Source
from roomscan.secret_names import Role

_SHORTEST = 3
_PROSE = FileKind(Syntax.PROSE, configures=False)

_PEM_OR_JWT = pattern(r"-----BEGIN |eyJ[\w-]+\.eyJ[\w-]+\.")
_STOCK_VALUE = pattern(r"(?i)(?:change[_-]?(?:me|this)|example|default|sample)\d{0,4}[!@#$]?")
_OBJECT_NAME = pattern(r"[a-z][a-z\d]*(?:[.-][a-z]+\d?)+")
_PLAIN_WORDS = pattern(r"[A-Z][a-z]+:?|\D+ \D+|[A-Z][a-z]*(?:[_./: -]+[A-Z][a-z]*)+")


class Verdict(NamedTuple):
    rule: str  # an entry of rules/judge/
    evidence: Evidence | None = None  # None for what is no key


@functools.lru_cache(maxsize=4096)
def judge(candidate: Candidate) -> Verdict:
    if len(candidate.value) < _SHORTEST:
        return Verdict("too-weak")
    if candidate.notation is Notation.ASSIGNMENT and candidate.role is None:
        return Verdict("no-secret-name")
    if candidate.in_description and candidate.strength < Strength.DOUBTFUL:
        candidate = candidate._replace(file_kind=_PROSE, loose=True)
    if _has_token_format(candidate):
        # The token rules know a certificate from a key, and an anonymous JWT from an admin's.
        if shapes.has_shape(Source("tree", "value"), candidate.value):
            return _graded(candidate, "token-format")
        return Verdict("public-token")
    if fit.is_recovery_phrase(candidate):
        # No exception is asked: `example` and `insert` are among the words of such phrases.
        is_sure = not candidate.file_kind.installed
        return Verdict("recovery-phrase", Evidence.NAME if is_sure else Evidence.GUESS)
    verdict = _by_strength(candidate)
    if verdict.evidence is None and _is_stock_password_in_use(candidate):
        # People add digits to make a password, and not to mark a gap.
        return Verdict("stock-password", Evidence.NAME if candidate.has_digit else Evidence.GUESS)
    return verdict


def judge_in_comment(value: str, has_host: bool) -> Verdict | None:
    """A milder verdict on a key in the midst of a comment, or None if the first one stands.

    It comes second, because hosts are looked for only round what has been judged a key.
    """
    is_word = value.partition(",")[0].isalpha()
    return Verdict("word-in-comment", Evidence.GUESS) if is_word and not has_host else None


def depends_on_login(candidate: Candidate) -> bool:
    """Whether the verdict can turn on a host or a user, which an extractor must then look for."""
    is_stock = candidate.file_kind.is_trusted and _STOCK_VALUE().fullmatch(candidate.value)
    is_own_name = candidate.file_kind.syntax is Syntax.QUOTED and candidate.value == candidate.name
    return bool(is_stock) or is_own_name


def _by_strength(candidate: Candidate) -> Verdict:
    rule = fit.rule_for(candidate)
    if rule is None:
        return Verdict("too-weak")
    if exception := exceptions.first(exceptions.for_notation(candidate.notation), candidate):
        return Verdict(exception)
    if rule == "second-opinion" and not second_opinion.is_secret(candidate.name, candidate.value):
        return Verdict("too-weak")
    return _graded(candidate, rule)


def _has_token_format(candidate: Candidate) -> bool:
    may_have = candidate.notation in (Notation.ASSIGNMENT, Notation.BEARER)
    return may_have and _PEM_OR_JWT().match(candidate.value) is not None


def _is_stock_password_in_use(candidate: Candidate) -> bool:
    """`changeme` is a password, if a real host stands beside it in real settings."""
    if candidate.loose or not candidate.file_kind.is_trusted:
        return False
    is_password = candidate.notation is Notation.URL_PASSWORD or candidate.role is Role.PASSWORD
    is_stock = _STOCK_VALUE().fullmatch(candidate.value) is not None
    return is_password and is_stock and is_real_host(candidate.host)


def is_real_host(host: str) -> bool:
    return "." in host and not host.startswith(("127.", "0.")) and not values.is_placeholder(host)


def _graded(candidate: Candidate, rule: str) -> Verdict:
    """The verdict on a key. Where its file alone does not decide, another rule is named."""
    if candidate.notation in (Notation.COOKIE, Notation.COOKIE_VARIABLE):
        return Verdict(rule, Evidence.GUESS if candidate.loose else Evidence.NAME)
    if candidate.notation is Notation.VENDOR_NAME and not candidate.is_variable:
        return Verdict(rule, Evidence.GUESS)
    evidence = _evidence_of_file(candidate)
    if candidate.notation is Notation.ASSIGNMENT:
        return _graded_assignment(candidate, rule, evidence)
    return Verdict(rule, evidence)


def _graded_assignment(candidate: Candidate, rule: str, evidence: Evidence) -> Verdict:
    """`evidence` is what its kind of file gives. Its name and value may lower or raise that."""
    if evidence is Evidence.NAME:
        if _may_index_a_record(candidate):
            return Verdict("record-key", Evidence.GUESS)
        if candidate.among_labels and _PLAIN_WORDS().fullmatch(candidate.value):
            return Verdict("among-labels", Evidence.GUESS)
        if _may_name_an_object(candidate):
            return Verdict("name-or-password", Evidence.GUESS)
    elif _is_live_code(candidate):
        if _is_script_variable(candidate):
            return Verdict("script-variable", Evidence.NAME)
        if _is_vendor_key(candidate):
            return Verdict("vendor-key", Evidence.NAME)
    return Verdict(rule, evidence)


def _evidence_of_file(candidate: Candidate) -> Evidence:
    file_kind = candidate.file_kind
    if file_kind.is_trusted or (file_kind.configures and candidate.strength >= Strength.DOUBTFUL):
        return Evidence.NAME
    return Evidence.GUESS


def _may_index_a_record(candidate: Candidate) -> bool:
    if not candidate.has_vague_name or candidate.is_variable or names.has_service(candidate.name):
        return False
    return candidate.file_kind.holds_data or candidate.name.lower() == "key"


def _may_name_an_object(candidate: Candidate) -> bool:
    """Words under a bare `secret` or `pass` are as often the name of a Secret or of a step."""
    name, value = candidate.name.lower(), candidate.value
    if name not in ("secret", "pass", "pw") or candidate.is_variable:
        return False
    if candidate.strength is Strength.PLAIN:
        return " " not in value and not (value.isalpha() and value.islower())
    is_weak = candidate.strength < Strength.DOUBTFUL
    return name == "secret" and is_weak and _OBJECT_NAME().fullmatch(value) is not None


def _is_live_code(candidate: Candidate) -> bool:
    """Whether it is the project's own, and no comment, template or prose."""
    file_kind = candidate.file_kind
    if candidate.loose or file_kind.installed or file_kind.illustrates:
        return False
    return file_kind.syntax is not Syntax.PROSE


def _is_script_variable(candidate: Candidate) -> bool:
    """`export NAME=value` in a script does what a line of an env file does."""
    if candidate.file_kind.syntax is not Syntax.SHELL or candidate.has_vague_name:
        return False
    return candidate.is_variable or candidate.exported


def _is_vendor_key(candidate: Candidate) -> bool:
    if candidate.has_vague_name and not candidate.is_variable:
        return False  # `s3_key` names an object
    has_vendor = candidate.vendor != UNKNOWN or names.has_vendor(candidate.name)
    return candidate.strength is Strength.RANDOM and has_vendor
