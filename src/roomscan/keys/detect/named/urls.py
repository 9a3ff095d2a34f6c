"""Passwords and tokens before the host of a URL, or of a driver's own address."""

from collections.abc import Iterator
from urllib.parse import unquote

from roomscan import services
from roomscan.keys.detect import user_names
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import file_kinds, guessing, names, secrecy, ties, values
from roomscan.keys.detect.named.file_kinds import FileKind
from roomscan.keys.detect.named.neighbours import shown_user
from roomscan.keys.detect.probe import Window
from roomscan.keys.detect.strength import Strength, is_random, strength_of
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
_NO_SUCH_HOST = pattern(
    r"(?i)(?:.*\.)?example\.(?:com|org|net)|localhost|127\.0\.0\.1|(?:my|some|your)?[._-]?"
    r"(?:host|hostname|server|domain|proxy|foo|bar)(?:\.\w+)?|"
)
_FORMAT_FIELD = pattern(r"\\[\\ud]|\{\w*\}|%[sd](?![\da-fA-F])|^[\[<(]|[\]>]$|^\*+$")
_GO_LOGIN = pattern(rb"""(?:^|[\s"'`=/])([\w.-]{1,64}):([^\s"'`]{1,128})@tcp\(\Z""")
_ORACLE = pattern(rb"""\w+:(\w{1,64})/"?([^\s"'@]{1,128})"?@(?://)?([\w.-]*)""")
_AWS_PAIR = pattern(r"A[KS]IA[A-Z2-7]{16}:[A-Za-z\d+/]{40}")
_GO_HOST = pattern(rb"[\w.-]*")


def confirm(window: Window, end: int) -> Iterator[Found]:
    data = window.data
    slashes = data.rfind(b"://", max(0, end - _LONGEST_LOGIN), end)
    scheme = _SCHEME().search(data, max(0, slashes - 32), max(0, slashes))
    after = _AFTER_LOGIN().match(data, end)
    if scheme is None or after is None:
        return
    login = data[slashes + 3 : end - 1].decode(errors="replace")
    rest = after[0].decode(errors="replace")
    user, colon, password = login.partition(":")
    if "/" in user or user.startswith("[") or _PORT_AND_PATH().fullmatch(password):
        return  # the at sign lies in a path or a query
    is_clear = "/" not in password
    if later := _LATER_AT_SIGN().match(rest):
        within = later[0][:-1]
        if "/" in within and "." in within.partition("/")[0]:
            is_clear = False  # repo.git@v1, or else a password with both signs
        elif not colon:  # the user is an e-mail address
            user, colon, password = f"{login}@{within}".partition(":")
            rest = rest[later.end() :]
        else:
            password, rest, is_clear = f"{password}@{within}", rest[later.end() :], False
    if password.startswith("//") and user.endswith(("@http", "@https")):
        return  # sed's s@http://old@https://new@
    address = _HOST().match(rest)
    host = address[1] if address else ""
    file_kind = file_kinds.file_kind_of(window.source)
    found = _login(services.of_scheme(scheme[1].decode()), user, password, host, file_kind)
    if found is None:
        return
    variable = _VARIABLE().search(data, max(0, scheme.start(1) - 100), scheme.start(1))
    name = names.shown(variable[1].decode()) if variable and window.source.zone != "env" else None
    found = found._replace(variable=name).placed(offset=slashes)
    if not (is_clear and "@" not in rest):
        yield found._replace(host=None, principal=None)
        return
    is_shown = not file_kind.configures or file_kind.illustrates or ties.is_commented(data, slashes)
    if is_shown and _NO_SUCH_HOST().fullmatch(host) and guessing.is_guessable(found.secret or ""):
        found = found._replace(local=True)
    # The host is left out where it holds the password, as in postgres:postgres@postgres.
    yield found._replace(ties=Ties((host.lower(),), (host.lower(),)) if host else Ties())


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
        yield found.placed(offset=end)


def _login(service: str, user: str, written: str, host: str, file_kind: FileKind) -> Found | None:
    password, kind, evidence = unquote(written), "password", None
    if _AWS_PAIR().fullmatch(f"{user}:{written}"):
        return None  # the token rules pair them
    if user_names.is_token(user, password) or (is_random(user) and values.is_placeholder(password)):
        # Sentry's address has a public key there, and mail and SSH have no tokens.
        if "sentry" in host or service == "ssh" or not _is_token(user, password):
            return None
        user, password, written, kind = "", user, user, "token"
    elif secrecy.is_left_unchanged(password, file_kind) and secrecy.is_real_host(host):
        evidence = secrecy.evidence_if_unchanged(password)
    elif (
        (_FORMAT_FIELD().search(written) and (not is_random(written) or "\\" in written))
        or not secrecy.is_password(password, file_kind)
        or _is_illustration(user, password, host, file_kind)
    ):
        return None
    if service == UNKNOWN and host:
        service = services.of_host(host).service
    return Found(
        service,
        kind,
        password,
        parts=(written,) if written != password else (),
        evidence=evidence or secrecy.evidence_in(file_kind, password),
        host=host if host and password not in host else None,
        principal=shown_user(unquote(user), password),
    )


def _is_token(user: str, password: str) -> bool:
    is_word = user.replace("-", "").replace("_", "").replace(".", "").isalnum()
    is_said = user_names.says_token(password) and strength_of(user) >= Strength.DOUBTFUL
    return is_word and (is_said or user_names.is_long(user)) and not values.is_harmless(user)


def _is_illustration(user: str, password: str, host: str, file_kind: FileKind) -> bool:
    if strength_of(password) > Strength.MIXED:
        return False
    if values.is_label(password) and user.lower() in ("user", "username", "myuser", "login", "foo"):
        return True
    if file_kind.configures and not file_kind.illustrates:
        return False
    if (user, password) in (("scott", "tiger"), ("guest", "guest")):
        return True  # Oracle's and RabbitMQ's, which every manual repeats
    return strength_of(password) is Strength.PLAIN and _NO_SUCH_HOST().fullmatch(host) is not None
