"""The forms in which a store's field carries a secret: plain, user:password, URL, settings."""

import base64
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from roomscan import services, shell
from roomscan.keys.detect import passes, user_names
from roomscan.keys.detect.named.secrecy import judge_variable
from roomscan.keys.detect.named.values import is_placeholder
from roomscan.keys.found import Evidence, Found
from roomscan.keys.stores.fields import FieldText
from roomscan.model import UNKNOWN
from roomscan.room.source import Source
from roomscan.secret_names import is_secret_name

_DEFAULTED = r"\$\{\w{1,200}:?[-=]([^{}]*)\}"
_DOLLAR_PASSWORD = r"\$(?=.*[a-z])(?=.*[A-Z\d])[^{(:/]+"  # not how a store names a variable
_REFERENCE = (
    r"\$\{[^{}]+\}|\$[A-Z_][A-Z0-9_]*|%\w+%|\{(?:env|file):[^{}]+\}|<%.*%>|(?:op|keyring)://.*"
)


def literal(value: str) -> str | None:
    """The secret in a value, which may be the default of a `${VARIABLE:-default}`."""
    if "${" in value:
        value = re.sub(_DEFAULTED, r"\1", value)
    elif value.startswith("$") and re.fullmatch(_DOLLAR_PASSWORD, value):
        return value
    return None if re.fullmatch(_REFERENCE, value) or is_placeholder(value) else value


def _key(value: str, whole: str) -> Iterator[Found]:
    if secret := literal(value):
        yield Found(UNKNOWN, "", secret, () if whole == secret else (whole,))


def decoded(value: str) -> str:
    try:
        return base64.b64decode(value + "==").decode()
    except ValueError:
        return value


def _plain(texts: list[FieldText], _source: Source) -> Iterator[Found]:
    for text in texts:
        yield from _key(text.value, text.whole)


def _base64(texts: list[FieldText], _source: Source) -> Iterator[Found]:
    for text in texts:
        if value := literal(text.value):
            yield from _key(decoded(value), text.whole)


def _pairs(texts: list[FieldText], _source: Source) -> Iterator[Found]:
    for text in texts:
        value = re.sub(_DEFAULTED, r"\1", text.value)
        if re.fullmatch(_REFERENCE, value):
            continue
        user, _, password = (value if ":" in value else decoded(value)).partition(":")
        if not password or user_names.is_token(user, password):
            yield from _key(user, text.whole)
        else:
            yield from (_with_user(key, user) for key in _key(password, text.whole))


def _with_user(key: Found, user: str) -> Found:
    """A long name is no label, and so no part of the key's id."""
    return key if user_names.is_long(user) else key._replace(principal=user or None)


def _urls(texts: list[FieldText], _source: Source) -> Iterator[Found]:
    for url in (word for text in texts for word in text.value.split() if "://" in word):
        address, _, query = url.partition("?")
        userinfo = address.partition("://")[2].partition("/")[0].rpartition("@")[0]
        user, _, password = userinfo.partition(":")
        host = host_of(address)
        if user_names.is_token(unquote(user), password):
            yield from (key._replace(host=host) for key in _key(unquote(user), user))
        elif password:
            for key in _key(unquote(password), password):
                yield _with_user(key._replace(host=host), unquote(user))
        for name, _, value in (parameter.partition("=") for parameter in query.split("&")):
            if value and (name == "key" or is_secret_name(name)):
                yield from (key._replace(host=host) for key in _key(unquote(value), value))


def host_of(address: str) -> str | None:
    """The host in a URL or `host:port`. Never a piece of a password that holds a slash."""
    authority = re.sub(r"^(?:[\w+]+:)?//", "", address).partition("/")[0].rpartition("@")[2]
    match = re.fullmatch(r"([\w.-]+)(?::\d+)?|\[?([0-9a-fA-F:]+)(?:\](?::\d+)?)?", authority)
    return match and (match[1] or match[2]).lower()


def _settings(texts: list[FieldText], source: Source) -> Iterator[Found]:
    """Variables and headers. They are searched together, since one key may span two of them."""
    together = "".join(f"{text.name}={text.value}\n" for text in texts)
    seen: set[str] = set()
    for found in passes.in_text(source, together):
        if found.evidence is not Evidence.GUESS:
            seen.update(found.values)
            yield found.placed(offset=None, line=None)
    for name, value, whole, _ in texts:
        if "://" in value:
            keys = _urls([FieldText(name, value, whole)], source)
        elif scheme := re.match(r"(?i)(basic)\s+|(?:bearer|token|api-?key)\s+", value):
            carrier = _pairs if scheme[1] else _plain
            keys = carrier([FieldText(name, value[scheme.end() :], whole)], source)
        else:
            keys = _judged(name, value)
        for key in keys:
            if not any(key.secret and each in key.secret for each in seen):
                yield key._replace(variable=name, service=services.of_name(name))


def _judged(name: str, value: str) -> Iterator[Found]:
    for key in _key(value, value):
        if name.lower() == "authorization" or judge_variable(name, key.secret or ""):
            yield key


def _arguments(texts: list[FieldText], source: Source) -> Iterator[Found]:
    """A command line, as a list of words or as one text."""
    words = [text.value for text in texts]
    if len(words) == 1:
        words = shell.words(words[0])
    settings = []
    for before, word in zip(["", *words], words, strict=False):
        assignment = re.fullmatch(r"-*([A-Za-z][\w.-]*)(?:=|:(?!//) *)(.+)", word)
        if before.startswith("--") and "=" not in before and is_secret_name(before[2:]):
            if not word.startswith("-"):
                settings.append(FieldText(before[2:], word, word))
        elif assignment:
            settings.append(FieldText(assignment[1], assignment[2], assignment[2]))
        elif "://" in word:
            settings.append(FieldText("url", word, word))
    return (key._replace(variable=None) for key in _settings(settings, source))


CARRIERS: dict[str, Callable[[list[FieldText], Source], Iterator[Found]]] = {
    "secret": _plain,
    "base64": _base64,
    "pair": _pairs,
    "url": _urls,
    "settings": _settings,
    "arguments": _arguments,
}
