"""Whether a name says that its value is a secret."""

import enum
import functools

from roomscan import services
from roomscan.model import UNKNOWN
from roomscan.rulebook import listed

# The lists of rules/named.yaml whose words say that a value is a secret.
SECRET_WORDS = ("password", "short-password", "secret", "token", "key")


class Role(enum.Enum):
    PASSWORD = enum.auto()  # chosen by a person, so it can be anything
    SECRET = enum.auto()  # API_KEY, client_secret, authToken
    TOKEN = enum.auto()  # a word that parsers and paginators use too
    KEY = enum.auto()  # a word that maps and caches use too
    MENTION = enum.auto()  # has such a word, but not last: TOKEN_FOR_DEPLOYS


@functools.lru_cache(maxsize=8192)
def role_of(name: str) -> Role | None:
    words = services.words(name)
    while len(words) > 1 and (words[-1].isdigit() or words[-1] in listed("suffixes")):
        words.pop()
    if not words or name == "OLDPWD":
        return None
    if role := _role_of_pair(words):
        return role
    if not listed("derived").isdisjoint(words[-2:]):
        return None
    if _is_secret_word(words[-1]):
        return _role_of_last(words, name)
    if words[-1] in listed("descriptions"):
        return None
    for end in range(len(words) - 1, 0, -1):
        if _is_secret_word(words[end - 1]):
            return None if _role_of_last(words[:end], "") in (None, Role.KEY) else Role.MENTION
    return None


def _role_of_pair(words: list[str]) -> Role | None:
    """For names whose last two words say together what neither says alone."""
    pair = "-".join(words[-2:])
    if pair == "secret-id" and not {"vault", "role", "approle"}.isdisjoint(words):
        return Role.SECRET  # Vault's AppRole password
    if pair in listed("password-pairs"):
        return Role.PASSWORD
    if pair in listed("token-pairs"):
        return Role.TOKEN
    return Role.KEY if pair in listed("key-pairs") else None


def _is_secret_word(word: str) -> bool:
    is_glued = word.endswith(("password", "passwd", "secret", "token", "apikey"))
    return is_glued or any(word in listed(kind) for kind in SECRET_WORDS)


def _role_of_last(words: list[str], name: str) -> Role | None:
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if last in listed("password") or last.endswith(("password", "passwd")):
        return Role.PASSWORD
    if last in listed("short-password"):
        return Role.KEY if before in listed("not-passwords") else Role.PASSWORD
    if last in listed("secret") or last.endswith(("secret", "apikey")):
        return Role.KEY if before in listed("not-secrets") else Role.SECRET
    if _opens_nothing(words):
        return None
    is_token = last.endswith(tuple(listed("token")))
    if last != "key" and not is_token:
        return Role.KEY
    if before in listed("strong") or (is_token and services.of_name(name) != UNKNOWN):
        return Role.SECRET
    return Role.TOKEN if is_token else Role.KEY


def _opens_nothing(words: list[str]) -> bool:
    """Whether the words before `key` or `token` are such as `public` or `cache`."""
    if words[-3:-1] in (["public", "key"], ["web", "socket"]):
        return True
    before = words[-2] if len(words) > 1 else ""
    # NEXT_PUBLIC_ says where a value is sent, and nothing about what it opens.
    is_exposed = before == "public" and words[0] in ("next", "expo", "nuxt")
    return before in listed("not-keys") and not is_exposed


def subject_of(name: str) -> list[str]:
    """What a name says beyond being a secret: smtp, for SMTP_PASSWORD."""
    words = ["pg"] if name == "PGPASSWORD" else services.words(name)
    return [word for word in words if not (_is_secret_word(word) or word.isdigit())]


def is_secret_name(name: str) -> bool:
    return role_of(name) not in (None, Role.MENTION)
