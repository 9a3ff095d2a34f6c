"""What a value with `${{ }}` in it says, and which keys it carries."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from roomscan.model import UNKNOWN, Place, Target
from roomscan.model.jobs import Writes

# Stands for an expression whose value is not known. It is JSON, both in quotes and out of them.
UNKNOWN_TEXT = "0"

_EXPRESSION = re.compile(r"\$\{\{((?:'[^']*+'|(?!\}\}|\$\{\{)[^'])*+)\}\}")
_INDEX = re.compile(r"\[\s*+'([\w-]++)'\s*+\]")
_LITERAL = re.compile(r"'([^']*+)'|(true|false|\d++)")
_OPERAND = r"(?:'[^']*+'|[\w.-]++)"
# A string, or a test such as `secrets.A != ''`, passes on no secret.
_INERT = re.compile(rf"(?<![\w.-])(?:{_OPERAND}\s*+[=!]=\s*+{_OPERAND}|!\s*+[\w.-]++)|'[^']*+'")
_REFERENCE = re.compile(r"(?<![\w.-])[a-z][\w.-]*+\[?")
# People paste the key itself where its name belongs.
_PASTED_KEY = re.compile(r"[A-Z0-9]{20}|\d[A-Z]++\d++[A-Z]++\d")
_LONGEST_TEXT = 1 << 20


class Token(NamedTuple):
    """A key as the files name it. Its value is not in them."""

    source: str  # tells it from the job's other keys; never shown
    kind: str
    name: str = ""
    target: Target = Target(UNKNOWN)
    writes: Writes = None


JOB_TOKEN = Token("github.token", "job token", target=Target("github", "github.com"))
EVERY_SECRET = Token("secrets", "set of all the repository's secrets")


def secret(name: str) -> Token:
    name = name.upper()
    if name == "GITHUB_TOKEN":
        return JOB_TOKEN
    return Token(f"secrets.{name}", "secret", "" if _PASTED_KEY.search(name) else name)


class ResolvedValue(NamedTuple):
    text: str  # may hold a secret that was written into the file
    place: Place
    tokens: tuple[Token, ...] = ()
    is_unresolved: bool = False  # it has an expression that is neither known nor a key


def tokens_of(values: Iterable[ResolvedValue]) -> tuple[Token, ...]:
    return tuple(dict.fromkeys(token for value in values for token in value.tokens))


def resolve(text: str, place: Place, known: Mapping[str, ResolvedValue]) -> ResolvedValue:
    """`known` has values by reference in lower case, such as `inputs.model`."""
    parts: list[ResolvedValue] = []
    position = length = 0
    for match in _EXPRESSION.finditer(text):
        value = _evaluate(_INDEX.sub(r".\1", match[1].strip()), place, known)
        length += len(value.text)
        if length > _LONGEST_TEXT:  # values that repeat each other would grow without end
            value = value._replace(text=UNKNOWN_TEXT, is_unresolved=True)
        parts += [ResolvedValue(text[position : match.start()], place), value]
        position = match.end()
    return ResolvedValue(
        "".join(part.text for part in parts) + text[position:],
        place,
        tokens_of(parts),
        any(part.is_unresolved for part in parts),
    )


def _evaluate(expression: str, place: Place, known: Mapping[str, ResolvedValue]) -> ResolvedValue:
    """Operators and functions are not worked out: the result may be any key that they name."""
    if literal := _LITERAL.fullmatch(expression):
        return ResolvedValue(literal[2] or literal[1], place)
    references = _REFERENCE.findall(_INERT.sub(" ", expression.lower()))
    values = [_look_up(reference, place, known) for reference in references]
    if references == [expression.lower()]:
        return values[0]
    return ResolvedValue(UNKNOWN_TEXT, place, tokens_of(values), is_unresolved=True)


def _look_up(reference: str, place: Place, known: Mapping[str, ResolvedValue]) -> ResolvedValue:
    if reference in known:
        return known[reference]
    context, _, name = reference.partition(".")
    if reference in ("github.token", "github"):
        return ResolvedValue(UNKNOWN_TEXT, place, (JOB_TOKEN,))
    if reference == "secrets[":
        computed = Token("secrets[]", "secret with a computed name")
        return ResolvedValue(UNKNOWN_TEXT, place, (computed,), is_unresolved=True)
    if context == "secrets":
        return ResolvedValue(UNKNOWN_TEXT, place, (secret(name) if name else EVERY_SECRET,))
    return ResolvedValue(UNKNOWN_TEXT, place, is_unresolved=True)
