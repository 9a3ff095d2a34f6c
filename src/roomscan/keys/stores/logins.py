"""A user and password for a host, as a URL, a netrc or a Basic header gives them."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from roomscan import services
from roomscan.keys.detect.named.values import is_placeholder
from roomscan.keys.detect.user_names import is_token, masked
from roomscan.keys.found import Found

_SCHEME = re.compile(r"([A-Za-z][\w+.-]{0,30})://")
_AUTHORITY = re.compile(r"[^/?#]*")
_HOST = re.compile(r"([\w*.-]+|\[[\da-fA-F:.]+\])(?::\d*)?")
_NUMBERED_NAME = re.compile(r"(?=\D*\d)[\w+/=.~-]{20,}")


class Url(NamedTuple):
    scheme: str
    host: str | None = None
    user: str = ""
    password: str = ""


def split_url(url: str) -> Url:
    """A URL's parts. If it is in doubt which is the password, there is no host and no user."""
    scheme = _SCHEME.match(url)
    name, rest = (scheme[1].lower(), url[scheme.end() :]) if scheme else ("", url)
    authority = _AUTHORITY.findall(rest)[0]
    userinfo, _, place = authority.rpartition("@")
    host = _HOST.fullmatch(place)
    if ":" in authority and "@" in rest[len(authority) :]:
        has_only_port = host and not userinfo
        password = "" if has_only_port else rest.rpartition("@")[0].partition(":")[2]
        return Url(name, password=password)
    user, _, password = userinfo.partition(":")
    return Url(name, host[1].lower() if host else None, unquote(user), unquote(password))


def login(service: str, host: str | None, user: str, password: str) -> Found | None:
    """The key in a user and password, of which either may be the secret."""
    # A generated account's name is no label, and so no part of the key's id.
    name = None if _NUMBERED_NAME.fullmatch(user) else user or None
    found = Found(service, "password", password, host=host, profile=name, principal=name)
    if is_token(user, password):
        return None if is_placeholder(user) else Found(service, "token", user, host=host)
    return None if not password or is_placeholder(password) else found._replace(masked=masked(user))


def git_service(host: str | None) -> str:
    return services.of_host(host, "git").service if host else "git"
