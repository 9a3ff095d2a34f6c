"""What a name says about its value, and expressions for names, made from rules/named.yaml."""

import functools
from collections.abc import Iterable

from roomscan import services
from roomscan.keys.detect.strength import is_random
from roomscan.model import UNKNOWN
from roomscan.rulebook import listed
from roomscan.secret_names import SECRET_WORDS, Role, role_of

_LONGEST_SHORT_WORD = 4


def any_of(words: Iterable[str]) -> bytes:
    """An expression for names that end in one of these. A hyphen stands for any separator."""
    every = set(words)
    needed = (word for word in every if not word.endswith(tuple(every - {word})))
    return b"(?:%s)" % "|".join(sorted(needed)).replace("-", "[_.-]?").encode()


def _stems(words: set[str]) -> set[str]:
    """Those of the words that do not begin with another."""
    return {word for word in words if not word.startswith(tuple(words - {word}))}


def _pairs() -> frozenset[str]:
    return listed("password-pairs") | listed("token-pairs") | listed("key-pairs")


def secret_name() -> bytes:
    """An expression for the end of every name that may have a role, in lower case."""
    return _name_with(_pairs())


def secret_name_near_hit() -> bytes:
    """The same with only the last word of a pair, which `re` finds faster."""
    return _name_with({pair.partition("-")[2] for pair in _pairs()})


def _name_with(further: Iterable[str]) -> bytes:
    words = {word for kind in SECRET_WORDS for word in listed(kind)}
    words = {f"_{word}" if word in listed("abbreviations") else word for word in words}
    words.update(further)
    short = {word for word in words if len(word) <= _LONGEST_SHORT_WORD} | listed("short-password")
    # A short word is too often the start of another, so only `_` or a digit may follow it.
    long = {word for word in words - short if not word.endswith(tuple(short))} | {"api.?key"}
    return rb"(?:%s[\w.-]*|%s(?:[_\d][\w.-]*)?)" % (any_of(_stems(long)), any_of(short))


def password_word() -> bytes:
    """An expression for a word that says `password`."""
    words = listed("password") | listed("short-password") | listed("password-pairs")
    return any_of(_stems(set(words)))


def word_in_code() -> bytes:
    """An expression for the words that are worth looking for in source code."""
    return any_of(_stems(set(listed("clear-in-code") | listed("vague-in-code"))))


def is_of_something_else(name: str) -> bool:
    """Whether it names a host, a user, an id or the like."""
    last = "".join(services.words(name)[-1:])
    return any(last in listed(kind) for kind in ("descriptions", "hosts", "users"))


def is_about_interface(name: str) -> bool:
    """`showPassword` and `error.password` hold a switch or a text."""
    return not listed("interface").isdisjoint(services.words(name))


def is_hosted(service: str) -> bool:
    """Whether a service is a vendor's, and not a program that people run themselves."""
    return service != UNKNOWN and service not in listed("self-hosted")


def has_service(name: str) -> bool:
    return services.of_name(name) != UNKNOWN


def has_vendor(name: str) -> bool:
    return is_hosted(services.of_name(name))


@functools.lru_cache(maxsize=1024)
def is_vendor(name: str) -> bool:
    """Whether a name is a vendor's and no more, as `DATADOG` or `NEW_RELIC`."""
    service = services.of_name(name)
    if not is_hosted(service) or services.is_a(service, "common-word"):
        return False
    return service.replace("-", "") == "".join(services.words(name))


def shown(name: str) -> str | None:
    """The name, unless a secret is glued to it, as by appending to a file with no last break."""
    return None if any(map(is_random, name.replace(".", "_").split("_"))) else name


def kind_of(name: str) -> str:
    lowered = name.lower()
    if role_of(name) is Role.PASSWORD:
        return "passphrase" if "phrase" in lowered else "password"
    if "token" in lowered:
        return "token"
    return "API key" if "api" in lowered and "key" in lowered else "secret"
