"""The host, user and service that stand beside a key, where there is no doubt of them."""

from collections.abc import Iterable, Mapping

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import blocks, requests, values
from roomscan.keys.detect.named.file_kinds import FileKind, Syntax
from roomscan.keys.detect.named.judge import is_real_host
from roomscan.keys.detect.named.literals import Name
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.keys.found import Evidence, Found
from roomscan.model import UNKNOWN
from roomscan.rulebook import listed
from roomscan.secret_names import subject_of

_REACH = 4096
_LONGEST_USER = 40
_HEADINGS_TRIED = 2  # as in `bitbucket: auth: password:`

_SETTING = pattern(
    rb"""(?<![\w.-])((?i:data source|user id)|[\w.-]{1,60}+)"""
    rb"""["']?(?: {0,20}(?:=>|[:=]) {0,20}|>|', )["']?(?=(?:tcp:)?([^\s"';,<]{1,200}+))"""
)
_VARIABLE = pattern(rb"""(?m)^(?:export |ENV )?([A-Z][A-Z\d_]{1,60}+) ?= ?["']?([^\s"']{1,200}+)""")
_HOST = pattern(r"([A-Za-z\d][\w.-]*)(?::\d+)?")
_ADDRESS = pattern(
    r"(?P<scheme>(?:http|ws)s?://)?(?P<host>localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/?][^@]*)?"
)
_USER = pattern(r"[\w.@\\-]{1,64}")
_JDBC = pattern(rb"jdbc:(\w+)://([\w.-]+)(?::\d+)?[/;?\s\"']")
_REGISTRY = pattern(rb"//([\w.-]+)(?::\d+)?/(?:\S*/)?:\Z")
_ENGINES = ("adapter", "driver", "engine", "dialect", "connection", "type")

Settings = list[tuple[str, str]]


def follows_registry(data: bytes, name: Name) -> bool:
    """npm writes the registry before the name: //host/:_authToken."""
    return data.endswith(b"/:", 0, name.start)


def with_neighbours(found: Found, data: bytes, name: Name, file_kind: FileKind) -> Found:
    if follows_registry(data, name):
        registry = _REGISTRY().search(data, max(0, name.start - 200), name.start)
        return found._replace(service="npm", host=registry[1].decode()) if registry else found
    is_password = found.kind == "password" and found.evidence is not Evidence.SHAPE
    if file_kind.syntax is Syntax.PROSE and not (is_password or _starts_line(data, name)):
        return found
    is_literal = data.endswith((b'"', b"'", b"`"), 0, found.position.offset)
    is_code = file_kind.syntax is Syntax.QUOTED and is_literal
    # Nothing that is shown may come from the secret itself.
    block = blocks.block_at(data, name.start).replace((found.secret or "").encode(), b"*")
    settings = _settings_in(block, is_code)
    own_name = name.text.rpartition(".")[2] if is_code else name.text
    if is_password:
        found = _with_login(found, block, _fields_of(own_name, settings), own_name)
    if found.service == UNKNOWN and not found.host and not _subject(own_name):
        found = found._replace(service=_service_of_heading(data, name))
    if found.host:
        return found
    if own_name.isupper() and _subject(own_name):
        settings += _variables_near(data, name)
    return _with_address(found, own_name, settings)


def with_address_among(found: Found, name: str, variables: Mapping[str, str]) -> Found:
    """For the environment, where only a related name ties an address to a key."""
    return _with_address(found, name, variables.items()) if _subject(name) else found


def login_beside(data: bytes, name: Name, file_kind: FileKind) -> tuple[str, str]:
    """A host and a user in a password's block, or else ''. A real host is preferred."""
    block = blocks.block_at(data, name.start)
    is_code = file_kind.syntax is Syntax.QUOTED
    own_name = name.text.rpartition(".")[2] if is_code else name.text
    fields = _fields_of(own_name, _settings_in(block, is_code))
    written = [host for field in listed("hosts") for host in fields.get(field, ())]
    hosts = [address[1] for each in written if (address := _HOST().fullmatch(each))]
    hosts += [host.decode() for _, host in _JDBC().findall(block)]
    users = [user for field in listed("users") for user in fields.get(field, ())]
    users = [user for user in users if _USER().fullmatch(user) and _is_shown(user, own_name)]
    return max(sorted(hosts), key=is_real_host, default=""), min(users, default="")


def shown_user(user: str | None, password: str) -> str | None:
    """The user name, unless it may be secret: some services take a token there."""
    if not (user and _USER().fullmatch(user) and _is_shown(user, password)):
        return None
    return None if strength_of(user) is Strength.RANDOM or len(user) > _LONGEST_USER else user


def _is_shown(text: str, password: str) -> bool:
    return password not in text and (not values.is_placeholder(text) or "." in text)


def _starts_line(data: bytes, name: Name) -> bool:
    before = data[max(0, name.start - 20) : name.start].rstrip(b" \t\"'-")
    return not before or before.endswith(b"\n")


def _settings_in(block: bytes, is_code: bool) -> Settings:
    """Each name with its value. In code, a value without quotes is an expression, and left out."""
    return [
        (setting[1].decode(), setting[2].decode(errors="replace"))
        for setting in _SETTING().finditer(block)
        if not is_code or block[setting.start(2) - 1] in b"\"'"
    ]


def _variables_near(data: bytes, name: Name) -> Settings:
    """Variables are related by their names, whatever blank lines lie between them."""
    variables = _VARIABLE().findall(data, max(0, name.start - _REACH), name.end + _REACH)
    return [(each.decode(), value.decode(errors="replace")) for each, value in variables]


def _fields_of(name: str, settings: Settings) -> dict[str, set[str]]:
    """The values of the settings that begin as a name does: for DB_PASSWORD, `host` is DB_HOST."""
    prefix = services.words(name)[:-1]
    fields: dict[str, set[str]] = {}
    for other, value in settings:
        words = services.words(other)
        if words[: len(prefix)] == prefix:
            fields.setdefault("".join(words[len(prefix) :]), set()).add(value)
    return fields


def _with_login(found: Found, block: bytes, fields: dict[str, set[str]], name: str) -> Found:
    assert found.secret
    *prefix, last = services.words(name) or [""]
    if len(fields.get(last, ())) > 1:
        return found  # the block holds several logins
    host, user = _only(fields, listed("hosts")), _only(fields, listed("users"))
    engine = (_only(fields, _ENGINES) or "").rpartition(".")[2]
    if len(jdbc := set(_JDBC().findall(block))) == 1 and (not prefix or "url" in fields):
        engine, host = map(bytes.decode, jdbc.pop())
    address = _HOST().fullmatch(host or "")
    return found._replace(
        service=services.of_scheme(engine) if found.service == UNKNOWN else found.service,
        host=address[1] if address and _is_shown(address[1], found.secret) else None,
        principal=shown_user(user, found.secret),
    )


def _only(fields: dict[str, set[str]], names: Iterable[str]) -> str | None:
    seen = {value for name in names for value in fields.get(name, ())}
    return seen.pop() if len(seen) == 1 else None


def _subject(name: str) -> list[str]:
    """What a name is about: `tool`, for TOOL_API_KEY as for TOOL_BASE_URL."""
    generic = ("strong", "hosts", "addresses")
    return [word for word in subject_of(name) if not any(word in listed(kind) for kind in generic)]


def _service_of_heading(data: bytes, name: Name) -> str:
    for heading in blocks.headings(data, name.start)[:_HEADINGS_TRIED]:
        if (service := services.of_name(heading)) != UNKNOWN:
            return service
    return UNKNOWN


def _with_address(found: Found, name: str, settings: Iterable[tuple[str, str]]) -> Found:
    """Ties a key to the one address whose name is about the same thing as its own."""
    subject = _subject(name)
    related, others = set(), set()
    for other, value in settings:
        if host := _host_in(other, value):
            if _subject(other) == subject:
                related.add(host)
            elif listed("other-addresses").isdisjoint(services.words(other)):
                others.add(host)
    # A bare `token` or `api_key` is for whichever address there is.
    is_for_any = not subject and found.kind in ("token", "API key")
    hosts = related or (others if is_for_any else set())
    return requests.sent_to(found, list(hosts)) if len(hosts) == 1 else found


def _host_in(name: str, value: str) -> str | None:
    """The host of a setting that gives the address of a server."""
    address = _ADDRESS().fullmatch(value)
    if address is None or address["host"] == "0.0.0.0" or values.is_placeholder(address["host"]):
        return None
    last = "".join(services.words(name)[-1:])
    if last in listed("hosts") or (last in listed("addresses") and address["scheme"]):
        return address["host"].lower()
    return None
