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
_LONG_SEGMENT = re.compile(r"(?<=/)[^/]{20,}")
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


def address(url: str) -> str | None:
    """A URL's host, port and path, which tell a store's entries for one host apart.

    Some registries take a token as a part of the path, so a long part is left out.
    """
    rest = re.split(r"[?#]", re.sub(r"^(?:[\w+.-]+:)?//", "", url))[0]
    authority, slash, path = rest.partition("/")
    place = authority.rpartition("@")[2]
    if not _HOST.fullmatch(place) or (":" in authority and "@" in url.partition(authority)[2]):
        return None  # it is in doubt which part is the password
    return place.lower() + _LONG_SEGMENT.sub("*", slash + path).rstrip("/")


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
