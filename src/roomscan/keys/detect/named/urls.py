"""Extracts passwords and tokens before the host of a URL, or of a driver's own address."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from roomscan import services
from roomscan.keys.detect import user_names
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import (
    blocks,
    file_kinds,
    finds,
    guessing,
    host_lists,
    names,
    production,
    values,
)
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.file_kinds import FileKind
from roomscan.keys.detect.named.neighbours import shown_user
from roomscan.keys.detect.probe import Window
from roomscan.keys.detect.strength import is_random
from roomscan.keys.found import Found, Ties
from roomscan.model import UNKNOWN

_LONGEST_LOGIN = 4096
_NEARBY = 300

_SCHEME = pattern(rb"(?:\\[nrt])?([A-Za-z][A-Za-z\d+]{0,30})\Z")
_VARIABLE = pattern(rb"""([A-Za-z_][\w.-]{0,80})["']? ?[:=] ?["']?(?:jdbc:)?\Z""")
_AFTER_LOGIN = pattern(rb"""[^\s"'`<>\\\x00]{0,300}""")
_HOST = pattern(r"(\[[\da-fA-F:]+\]|[\w.-]*)(?::[\w${}]*)?(?=$|[/?#,;)\]}|&])")
_PORT_AND_PATH = pattern(r"(?:\d{1,5}|\$?\{[^}]*\}+|\$\w+|%[sd]|port|PORT)[/?#,].*")
_LATER_AT_SIGN = pattern(r"[^?,;=]*@")
_NEXT_URL = pattern(r"[,;][a-z][\w+]*://")
_NO_SUCH_HOST = pattern(
    r"(?i)(?:.*\.)?example\.(?:com|org|net)|localhost|127\.0\.0\.1|(?:my|some|your)?[._-]?"
    r"(?:host|hostname|server|domain|proxy|foo|bar)(?:\.\w+)?|"
)
_FORMAT_FIELD = pattern(r"\\[\\ud]|\{\w*\}|%[sd](?![\da-fA-F])|^[\[<(]|[\]>]$|^\*+$")
_GO_LOGIN = pattern(rb"""(?:^|[\s"'`=/])([\w.-]{1,64}):([^\s"'`]{1,128})@tcp\(\Z""")
_ORACLE = pattern(rb"""\w+:(\w{1,64})/"?([^\s"'@]{1,128})"?@(?://)?([\w.-]*)""")
_AWS_PAIR = pattern(r"A[KS]IA[A-Z2-7]{16}:[A-Za-z\d+/]{40}")
_GO_HOST = pattern(rb"[\w.-]*")


class _UserInfo(NamedTuple):
    user: str
    password: str
    rest: str  # from the host on
    is_certain: bool  # else the host and the user could be pieces of the password


def confirm(window: Window, end: int) -> Iterator[Found]:
    """The hit is the first at sign after a scheme."""
    data, file_kind = window.data, file_kinds.file_kind_of(window.source)
    slashes = data.rfind(b"://", max(0, end - _LONGEST_LOGIN), end)
    scheme = _SCHEME().search(data, max(0, slashes - 32), max(0, slashes))
    after = _AFTER_LOGIN().match(data, end)
    if scheme is None or after is None:
        return
    login = data[slashes + 3 : end - 1].decode(errors="replace")
    info = _user_info(login, after[0].decode(errors="replace"))
    if info is None:
        return
    address = _HOST().match(info.rest)
    host = address[1] if address else ""
    service = services.of_scheme(scheme[1].decode())
    found = _login(service, info.user, info.password, host, file_kind)
    if found is None:
        return
    variable = _VARIABLE().search(data, max(0, scheme.start(1) - 100), scheme.start(1))
    name = names.shown(variable[1].decode()) if variable and window.source.zone != "env" else None
    found = found._replace(variable=name, in_production=production.is_near(data, slashes))
    found = found.placed(offset=slashes)
    if not info.is_certain:
        yield found._replace(host=None, principal=None)
        return
    is_in_use = file_kind.configures and not file_kind.illustrates
    is_illustration = not is_in_use or blocks.is_commented(data, slashes)
    if is_illustration and _NO_SUCH_HOST().fullmatch(host):
        found = found._replace(local=guessing.is_guessable(found.secret or ""))
    # `found.host` is left out where it holds the password, as in postgres:postgres@postgres.
    hosts = (host.lower(),) if host else ()
    found = host_lists.with_listed_hosts(found, b"@" + after[0], 0)
    yield found._replace(ties=Ties(near=hosts, own=hosts))


def _user_info(login: str, rest: str) -> _UserInfo | None:
    """Splits the text before and after the first at sign. None if it holds no login."""
    user, colon, password = login.partition(":")
    if "/" in user or user.startswith("[") or _PORT_AND_PATH().fullmatch(password):
        return None  # the at sign lies in a path or a query
    is_certain = "/" not in password
    if later := _LATER_AT_SIGN().match(rest):
        within = later[0][:-1]
        if "/" in within and "." in within.partition("/")[0]:
            is_certain = False  # repo.git@v1, or else a password with both signs
        elif not colon:  # the user is an e-mail address
            user, _, password = f"{login}@{within}".partition(":")
            rest = rest[later.end() :]
        else:
            password, rest, is_certain = f"{password}@{within}", rest[later.end() :], False
    if password.startswith("//") and user.endswith(("@http", "@https")):
        return None  # sed's s@http://old@https://new@
    own_rest = _NEXT_URL().split(rest)[0]
    return _UserInfo(user, password, rest, is_certain and "@" not in own_rest)


def confirm_go(window: Window, end: int) -> Iterator[Found]:
    """user:password@tcp(host:3306)/database"""
    login = _GO_LOGIN().search(window.data[max(0, end - _NEARBY) : end])
    host = _GO_HOST().match(window.data, end, end + _NEARBY)
    if login and host and not login[2].startswith(b"//"):
        yield from _driver_login("mysql", (login[1], login[2], host[0]), window, end)


def confirm_oracle(window: Window, end: int) -> Iterator[Found]:
    """jdbc:oracle:thin:user/password@host"""
    if login := _ORACLE().match(window.data, end):
        yield from _driver_login("oracle", login.groups(), window, end)


def _driver_login(
    service: str, fields: tuple[bytes, ...], window: Window, end: int
) -> Iterator[Found]:
    user, password, host = (field.decode(errors="replace") for field in fields)
    if found := _login(service, user, password, host, file_kinds.file_kind_of(window.source)):
        yield found._replace(in_production=production.is_near(window.data, end)).placed(offset=end)


def _login(service: str, user: str, written: str, host: str, file_kind: FileKind) -> Found | None:
    """The key in a user name and a password, which is as the URL writes it."""
    password = unquote(written)
    if _AWS_PAIR().fullmatch(f"{user}:{written}"):
        return None  # the token rules pair them
    if user_names.is_token(user, password) or (is_random(user) and values.is_placeholder(password)):
        if service == "ssh":
            return None  # it has no tokens
        is_loose = not user_names.says_token(password)
        candidate = Candidate(Notation.URL_USER, user, file_kind, loose=is_loose, host=host)
        found = finds.key_of(candidate, "token", service)
    elif _is_format_string(written):
        return None
    else:
        candidate = Candidate(Notation.URL_PASSWORD, password, file_kind, user=user, host=host)
        found = finds.key_of(candidate, "password", service)
        found = found and found._replace(
            parts=(written,) if written != password else (),
            principal=shown_user(unquote(user), password),
        )
    if found is None or not host:
        return found
    return found._replace(
        service=services.of_host(host).service if service == UNKNOWN else service,
        host=None if candidate.value in host else host,
    )


def _is_format_string(written: str) -> bool:
    """Whether the text is a pattern for a URL, as in `%s` or `{password}`, and no URL itself."""
    return bool(_FORMAT_FIELD().search(written)) and ("\\" in written or not is_random(written))
