"""Turns away, in a few steps, the names and values that logs and data repeat without end."""

import functools
from collections import Counter

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import file_kinds, fit, secrecy, values
from roomscan.keys.detect.named.file_kinds import FileKind, Syntax
from roomscan.keys.detect.probe import Window
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.secret_names import role_of

_BEHIND = 120
_NEARBY = 300
_ENOUGH_COPIES = 40
_SIGNS_OF_HOST = (b"://", b"host", b"server", b"addr", b"endpoint", b"curl ")
_VERDICTS = 4096
_SHORTEST_SHAPE = 20
_ANY_DIGIT = bytes.maketrans(b"0123456789", b"7" * 10)

# Only notations that leave no doubt of where the value ends.
_SIMPLE_VALUE = pattern(
    rb"""(?:\\?["'])? ?[:=] ?(?:\\?(["'])([^\s"'\\$]{0,64}+)\\?\1(?!\1)"""
    rb"""|([\w*\[][\w*:./\]-]{0,64}+)(?<![.:\[])(?:\r?\n|([,;)}](?:["\s]|\\n)|\\n| (?=\w++=))))"""
)
_REFERENCE = pattern(rb"\r?\n *+(?:(valueFrom)|-|name:|optional:)")
# Both read backwards: from the end of a name, and from within a value to the name before it.
_BACKWARDS = rb"[\w.-]+(?!(?<=[nrt])\\)"  # the letter of an escape is not part of a name
_NAME = pattern(_BACKWARDS)
_VALUE_AND_NAME = pattern(rb"""[^\s"'=]*+(?:["']\\?)? ?[:=] ?(?:["']\\?)?(%s)""" % _BACKWARDS)


def is_name(window: Window, name_end: int) -> bool:
    """Whether the name that ends here surely holds no new key."""
    before = window.data[max(0, name_end - _BEHIND) : name_end][::-1]
    name = _NAME().match(before)
    if name is None:
        return False
    return _has_no_role(name[0]) or _is_pair(window, name[0], name_end)


def is_value(window: Window, end: int) -> bool:
    """Whether an offset lies in a value that is surely no new key."""
    before = window.data[max(0, end - _BEHIND) : end][::-1]
    name = _VALUE_AND_NAME().match(before)
    if name is None or _has_no_role(name[1]):
        return False  # an earlier name may own it
    return _is_pair(window, name[1], end - name.start(1))


@functools.lru_cache(maxsize=_VERDICTS)
def _has_no_role(backwards: bytes) -> bool:
    return role_of(backwards[::-1].decode()) is None


def note_found(window: Window, value: str) -> None:
    _times_found(window)[value.encode(errors="replace")] += 1


@functools.lru_cache(maxsize=1)
def _times_found(_window: Window) -> Counter[bytes]:
    return Counter()


def _is_known(window: Window, value: bytes, name_end: int) -> bool:
    """A log may hold one key on every line. A further copy tells nothing, unless it has a host."""
    if _times_found(window)[value] < _ENOUGH_COPIES:
        return False
    around = window.data[max(0, name_end - _NEARBY) : name_end + _NEARBY].lower()
    return not any(sign in around for sign in _SIGNS_OF_HOST)


def _is_reference(data: bytes, name_start: int, name_end: int) -> bool:
    """Kubernetes names a variable, and then the entry of a Secret that it comes from."""
    following = _REFERENCE().match(data, name_end)
    return following is not None and bool(following[1] or data.endswith(b" key: ", 0, name_start))


def _is_pair(window: Window, backwards: bytes, name_end: int) -> bool:
    simple = _SIMPLE_VALUE().match(window.data, name_end)
    if simple is None:
        return _is_reference(window.data, name_end - len(backwards), name_end)
    file_kind = file_kinds.file_kind_of(window.source)
    if simple[4] and file_kind.syntax in (Syntax.ENV, Syntax.CONFIG):
        return False  # the value runs on to the end of the line
    value = simple[2] or simple[3] or b""
    if (
        file_kind.configures
        and not len(value) % 4
        and value != value.lower()
        and value[0:1] != b"["
    ):
        return False  # it may be base64
    if file_kind.syntax is Syntax.PROSE and _is_known(window, value, name_end):
        return True
    # Counters and ids differ only in their digits, and a value's strength does not.
    return _is_too_weak(backwards, value.translate(_ANY_DIGIT), file_kind) or _is_harmless(
        value, file_kind
    )


@functools.lru_cache(maxsize=_VERDICTS)
def _is_too_weak(backwards: bytes, value: bytes, file_kind: FileKind) -> bool:
    name, text = backwards[::-1].decode(), value.decode(errors="replace")
    role = role_of(name)
    if role is None or not text:
        return True
    if len(text) >= _SHORTEST_SHAPE and strength_of(text) >= Strength.DOUBTFUL:
        return False  # the full reading also names the tokens that have a shape
    return not any(fit.fits(name, role, text, file_kind, loose) for loose in (False, True))


@functools.lru_cache(maxsize=_VERDICTS)
def _is_harmless(value: bytes, file_kind: FileKind) -> bool:
    text = value.decode(errors="replace")
    return values.is_harmless(text) and not secrecy.is_left_unchanged(text, file_kind)
