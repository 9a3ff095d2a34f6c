"""The one rule for all that roomscan shows or writes: no word that may be a secret gets out.

Such a word has a token's shape, is the password of a URL, or looks generated. The rule is applied
last, to a copy, so that grants, ids and the isolated room are all worked out from the real names.
The values of the keys that an audit found are gone before that: see `redact`.
"""

import functools
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from roomscan.keys import redact
from roomscan.keys.detect.generated_text import SHORTEST, blanked, generated_span
from roomscan.keys.redact import MASK
from roomscan.model import BlindSpot, Cause, Edit, Grant, Key, Location, Place, Report, Step
from roomscan.model.coverage import Coverage
from roomscan.model.isolation import Isolation
from roomscan.rulebook import listed

T = TypeVar("T")

_WORD = re.compile(rf"[!#-&(-_a-~]{{{SHORTEST},}}")  # ASCII, up to a space or a quote
_PIECE = re.compile("[A-Za-z0-9]+")
_LETTERED_PIECE = re.compile("[0-9]*+[A-Za-z][A-Za-z0-9]*")
_ID = re.compile("[a-z]-[0-9a-f]{12}")
_SHORTEST_KEPT_PIECE = 3
_COLOUR = re.compile(r"(\x1b\[[0-9;]*m)")
_PATH = re.compile(r"[\w.~/\\@+-]+")
_HEX = re.compile("[0-9a-f]+")
_FORTY_HEX = re.compile(r"(?<![^ ])[0-9a-f]{40}")
_IN_SENTENCE = re.compile(r"(?<=[A-Za-z] )[0-9a-f]{40}(?![\w@/-]|\.\w)")
# An SSH key's fingerprint, the id of an AWS role or user, and an id in Oracle's cloud.
_PUBLIC_ID = re.compile(r"SHA256:[A-Za-z0-9+/]{43}|\bA(?:RO|ID)A[A-Z0-9]{17}\b|\bocid1\.[\w.-]+")
_NOTHING_TO_COPY = f"A name here is shown as {MASK}, so this step has nothing to copy."


def masked(item: T) -> T:
    """A copy of a text, a report or any nest of tuples that is safe to show."""
    contents = redact.contents_of(item)
    text = _COLOUR.sub(" ", contents.text)
    distinct = " \n ".join(set(text.split()))  # a report repeats the same words
    commits = _commits(text) if _FORTY_HEX.search(distinct) else ()
    public = (*_public_names(contents.records), *commits)
    mask_word = _word_masker(set(_PIECE.findall(" ".join(public))))
    # A message is short, and may quote a login that takes several words.
    searched = text if isinstance(item, str) else distinct
    mask_shapes = redact.Redactor().maskers(contents._replace(text=searched))
    if mask_shapes or any(mask_word(word) != word for word in _WORD.findall(distinct)):
        item = redact.rebuilt(item, _after(mask_shapes, mask_word), keep_ids=True)
    if isinstance(item, Report):
        return item._replace(plan=tuple(map(_runnable, item.plan)))
    return item


def holds_secret(name: str, is_path: bool = False) -> bool:
    """Whether some of this name is masked, or would be."""
    item = Place(name) if is_path else name
    return MASK in name or masked(item) != item


def _after(shapes: redact.Maskers | None, mask_word: Callable[[str], str]) -> redact.Maskers:
    """Tokens with a shape go first, so that each is masked whole, with its prefix."""

    @functools.cache
    def mask_words(text: str) -> str:
        parts = _COLOUR.split(text)  # a colour code would join the word that follows it
        return "".join(_WORD.sub(lambda word: mask_word(word[0]), part) for part in parts)

    first = shapes or redact.Maskers(str, str)
    return redact.Maskers(
        lambda text: mask_words(first.anywhere(text)),
        lambda text: mask_words(first.in_reason(text)),
    )


def _word_masker(public_pieces: set[str]) -> Callable[[str], str]:
    """A function that masks each generated stretch of a word, but for the public ones."""

    def blank_if_public(piece: re.Match[str]) -> str:
        is_public = len(piece[0]) >= _SHORTEST_KEPT_PIECE and piece[0] in public_pieces
        return blanked(piece) if is_public else piece[0]

    @functools.cache
    def mask_word(word: str) -> str:
        # Most words of a large report are paths and ids, which need no closer look.
        if _ID.fullmatch(word) or public_pieces.issuperset(_LETTERED_PIECE.findall(word)):
            return word
        rest = _PIECE.sub(blank_if_public, word)
        if generated_span(rest) is None:
            return word
        return _without_spans(word, _without_public_parts(word, rest))

    return mask_word


def _without_spans(word: str, searched: str) -> str:
    """The word with a mask wherever `searched`, which is as long, looks generated."""
    span = generated_span(searched)
    if span is None:
        return word
    start, end = span
    before = _without_spans(word[:start], searched[:start])
    return before + MASK + _without_spans(word[end:], searched[end:])


def _without_public_parts(word: str, searched: str) -> str:
    """Blanks what looks generated and is no secret: a real path, a public id, a cloud's host."""
    spans = [each.span() for each in _PUBLIC_ID.finditer(word)]
    spans += [each.span() for each in _assigned_host().finditer(word)]
    spans += [(each.start(), each.start() + _real_length(each[0])) for each in _PATH.finditer(word)]
    for start, end in spans:
        searched = searched[:start] + _PIECE.sub(blanked, word[start:end]) + searched[end:]
    return searched


@functools.cache
def _assigned_host() -> re.Pattern[str]:
    domains = "|".join(map(re.escape, sorted(listed("assigned-domains"))))
    return re.compile(rf"(?<![\w.-])[\w.-]+\.(?:{domains})(?!\.?[\w-])")


def _real_length(path: str) -> int:
    """How much of the path's start names something on disk. Only roomscan writes `~/`."""
    if path.startswith("~/"):
        return len(path)
    path = path.rstrip(".")  # the end of a sentence
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return len(path)


def _public_names(records: Iterable[Any]) -> Iterable[str]:
    """The fields that no person typed: the names of real files, commits and clouds' accounts."""
    names: list[str | None] = []
    for record in records:
        match record:
            case Location() if record.zone != "env":
                names += (record.path, record.file, record.target, record.commit)
            case Place():
                names.append(record.path)
            case BlindSpot():
                names += (record.path, *record.among)
            case Edit():
                names.append(record.file)
            case Coverage():
                names += record.excluded
            case Isolation():
                names += record.hidden
            case Key() | Grant() if _HEX.fullmatch(record.account or ""):
                names.append(record.account)
            case Cause(code="unread-base") if _HEX.fullmatch(str(record.details[0])):
                names.append(str(record.details[0]))
    return {name for name in names if name and not name.startswith("$")}


def _commits(text: str) -> set[str]:
    """Forty hex digits are a commit's hash if they only ever stand as a word of a sentence."""
    in_sentences = set(_IN_SENTENCE.findall(text))
    if not in_sentences:
        return set()
    return in_sentences - set(_PIECE.findall(_IN_SENTENCE.sub("", text)))


def _runnable(step: Step) -> Step:
    """The step, with nothing to run or paste if a name in that is masked.

    A shell would take the mask for a pattern of file names, and act on another file. In settings,
    it would take the real name's place.
    """
    if MASK not in redact.contents_of((step.commands, step.pieces)).text:
        return step
    caution = f"{step.caution} {_NOTHING_TO_COPY}".strip()
    return step._replace(commands=(), pieces=(), caution=caution)
