"""Whether a user name is itself a token."""

import re

from roomscan.keys.detect.strength import Strength, strength_of

_SHORTEST_TOKEN = 20
_STAND_IN = re.compile(r"\w{0,7}|api_token")  # such as `NOPASS` or `x`
_SAYS_USER_IS_TOKEN = ("x-oauth-basic", "x-token-auth")


def is_long(user: str) -> bool:
    """Whether a user name is long enough to be a token, and is no email address."""
    return len(user) >= _SHORTEST_TOKEN and "@" not in user


def masked(user: str) -> tuple[str, ...]:
    """The user name, if it is random enough to be a token and so must never be shown."""
    return (user,) if is_long(user) and strength_of(user) >= Strength.DOUBTFUL else ()


def says_token(password: str) -> bool:
    """Whether the password is a fixed word that means: the user name is the token."""
    return password.lower() in _SAYS_USER_IS_TOKEN


def is_token(user: str, password: str) -> bool:
    """Whether the user name is the key. Many hosts take that, with a stand-in for a password."""
    if says_token(password):
        return bool(user)
    return bool(masked(user) and _STAND_IN.fullmatch(password))
