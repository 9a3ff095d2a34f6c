"""A log says the same few things with other numbers. What held no key many times is passed over."""

import functools
from collections.abc import Iterable

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named.names import KEYWORD
from roomscan.keys.detect.probe import Confirm, Window
from roomscan.keys.found import Found
from roomscan.secret_names import role_of

_TRIALS = 8
_REACH = 64
_MOST_WORDS = 4
_MOST_FORMS = 4096
_BLURRED = bytes.maketrans(b"0123456789\t\r\n,;&?", b"7777777777       ")
_LETTERS_BLURRED = bytes.maketrans(b"7abcdef", b"fffffff")
_NAME = pattern(rb"""(?<![\w.-])([\w.-]++)["'`\\\]*]*+[ :=(>|]""")
_HEX_ID = pattern(rb"(?<![\w-])(?=[7-]*+[a-f])[7a-f-]{16,}+")
_UNFINISHED = pattern(rb"""[(\[]\\*["']|(?:["']:| [!=<>~]+)\Z""")
_KEYWORD = pattern(b"(?i)" + KEYWORD)


def unless_barren(confirm: Confirm, before_value: bytes = b"") -> Confirm:
    """For a probe whose hit lies in a value. It is known by the words from its name to there.

    A hit that ends in a byte of `before_value` has not reached the value, and is always confirmed.
    """

    def confirm_if_new(window: Window, end: int) -> Iterable[Found]:
        if window.data[end - 1] in before_value:
            return confirm(window, end)
        if window.passed_over[end]:
            return ()
        origin = end - _REACH
        near = window.data[origin : end + _REACH] if origin >= 0 else b""
        words = near.translate(_BLURRED)
        stop = words.find(b" ", _REACH - 1)
        start = last_word = words.rfind(b" ", 0, _REACH - 1)
        for _ in range(_MOST_WORDS):
            if start < 1 or stop < 0:
                break
            if words[start - 1] not in b":=" and (form := _form(words[start + 1 : stop])):
                trials, text = window.notes.barren.get(form, {}), near[start + 1 : stop]
                if trials is None:
                    break
                # Other numbers are other trials, since `000000` says nothing about `482913`.
                if len(trials) < _TRIALS and trials.get(text, 0) < _TRIALS:
                    finds = list(confirm(window, end))
                    _note(window, form, None if finds else trials | {text: trials.get(text, 0) + 1})
                    return finds
                first, length = origin + last_word + 2, stop - last_word
                window.passed_over[first : first + length] = b"\1" * length
                return ()
            start = words.rfind(b" ", 0, start)
        return confirm(window, end)

    return confirm_if_new


def _note(window: Window, form: bytes, trials: dict[bytes, int] | None) -> None:
    if len(window.notes.barren) > _MOST_FORMS:
        window.notes.barren.clear()
    window.notes.barren[form] = trials


@functools.lru_cache(maxsize=_MOST_FORMS)
def _form(words: bytes) -> bytes | None:
    """After a name such as `cache_key`, which only looks like a secret's, any value is alike."""
    if _UNFINISHED().search(words):
        return None  # the value may be a later argument, or the next word
    names = list(filter(_has_keyword, _NAME().findall(words)))
    if any(map(role_of, map(bytes.decode, names))):
        return _HEX_ID().sub(lambda match: match[0].translate(_LETTERS_BLURRED), words)
    return b"=".join(names) or None


@functools.lru_cache(maxsize=_MOST_FORMS)
def _has_keyword(name: bytes) -> bool:
    return bool(_KEYWORD().search(name) or role_of(name.decode()))
