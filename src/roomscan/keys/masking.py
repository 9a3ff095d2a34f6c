"""The one rule for all that roomscan shows or writes: no word that may be a secret gets out.

Such a word has a token's shape, is the password of a URL, looks generated, or is a UUID. The rule
is applied last, to a copy, so that grants, ids and the isolated room are all worked out from the
real names. The values of the keys that an audit found are gone before that: see `redact`.
"""

import functools
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from roomscan.keys import redact
from roomscan.keys.detect.generated_text import SHORTEST, Span, blanked, generated_span
from roomscan.keys.masked_steps import runnable
from roomscan.keys.redact import MASK
from roomscan.model import BlindSpot, Edit, Grant, Key, Location, Place, Report
from roomscan.model.coverage import Coverage
from roomscan.model.isolation import Isolation
from roomscan.rulebook import listed
from roomscan.system import shares

T = TypeVar("T")

_WORD = re.compile(rf"[!#-&(-_a-~]{{{SHORTEST},}}")  # ASCII, up to a space or a quote
_PIECE = re.compile("[A-Za-z0-9]+")
_LETTERED_PIECE = re.compile("[0-9]*+[A-Za-z][A-Za-z0-9]*")
_ID = re.compile("[a-z]-[0-9a-f]{12}")
_SHORTEST_KEPT_PIECE = 3
_COLOUR = re.compile(r"(\x1b\[[0-9;]*m)")
_PATH = re.compile(r"[\w.~/\\@+-]+")
_HEX = re.compile("[0-9a-f]+")
# One of zeros alone is what `blanked` leaves of a public one.
_UUID = re.compile(r"(?i)(?![0-]{36})[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ACCOUNT_FORMS = {"azure": _UUID, "cloudflare": re.compile("[0-9a-f]{32}")}
# An SSH key's fingerprint, the id of an AWS role or user, and an id in Oracle's cloud.
_PUBLIC_ID = re.compile(r"SHA256:[A-Za-z0-9+/]{43}|\bA(?:RO|ID)A[A-Z0-9]{17}\b|\bocid1\.[\w.-]+")


def masked(item: T, about: Iterable[Key] = ()) -> T:
    """A copy of a text, a report or any nest of tuples that is safe to show.

    `about` has the keys that a text may name. Their real paths and accounts stay whole.
    """
    item = _masked(item, _public_names(redact.contents_of(tuple(about)).records))
    if isinstance(item, Report):
        return item._replace(plan=tuple(runnable(step, item.keys) for step in item.plan))
    return item


def holds_secret(name: str, is_path: bool = False) -> bool:
    """Whether some of this name is masked, or would be. The room gave it, so a UUID is an id."""
    item = Place(name) if is_path else name
    return MASK in name or _masked(item, _UUID.findall(name)) != item


def masked_apart(names: Sequence[str]) -> list[list[str]]:
    """The names in groups, for one command each. A masked name spoils only its own command."""
    hidden = [name for name in names if MASK in masked(name)]
    shown = [name for name in names if name not in hidden]
    return [group for group in (shown, hidden) if group]


def _masked(item: T, also_public: Iterable[str]) -> T:
    contents = redact.contents_of(item)
    text = _COLOUR.sub(" ", contents.text)
    distinct = " \n ".join(set(text.split()))  # a report repeats the same words
    public = (*_public_names(contents.records), *also_public)
    mask_word = _word_masker(set(_PIECE.findall(" ".join(public))))
    # A message is short, and may quote a login that takes several words.
    searched = text if isinstance(item, str) else distinct
    mask_shapes = redact.Redactor().maskers(contents._replace(text=searched))
    if mask_shapes or any(mask_word(word) != word for word in _WORD.findall(distinct)):
        return redact.rebuilt(item, _after(mask_shapes, mask_word), keep_ids=True)
    return item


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
        if _secret_span(rest) is None:
            return word
        return _without_spans(word, _without_public_parts(word, rest))

    return mask_word


def _secret_span(word: str) -> Span | None:
    """Some services issue a UUID as a key, so one is masked unless it is known to be an id."""
    uuid = _UUID.search(word)
    return generated_span(word) or (uuid.span() if uuid else None)


def _without_spans(word: str, searched: str) -> str:
    """The word with a mask wherever `searched`, which is as long, looks generated."""
    span = _secret_span(searched)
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
    """How much of the path's start names something on disk."""
    path = path.rstrip(".")  # the end of a sentence
    if shares.is_stand_in(shares.kept_away(path)):
        return 0  # Windows takes the `//host/x` of any URL for a share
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
            case Key():
                names += _ids_of(record)
            case Grant() if _is_account_id(record):
                names.append(record.account)
    return {name for name in names if name and not name.startswith("$")}


def _ids_of(key: Key) -> list[str]:
    """The ids that a key's store gives for its account, its tenant or its user."""
    labels = (key.host, key.profile, key.account, key.principal, *map(str, key.signs))
    ids: list[str] = _UUID.findall(" ".join(filter(None, labels)))
    if key.account and _HEX.fullmatch(key.account):
        ids.append(key.account)
    return ids


def _is_account_id(grant: Grant) -> bool:
    """Whether the grant's `account` has the form that its service gives to accounts."""
    form = _ACCOUNT_FORMS.get(grant.service)
    return bool(form and form.fullmatch(grant.account or ""))
