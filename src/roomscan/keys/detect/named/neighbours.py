"""The host, user and service that stand beside a key, where there is no doubt of them."""

from collections.abc import Iterable, Iterator, Mapping

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import blocks, host_lists, requests, values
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
_LONGEST_LOGIN = 400
_HEADINGS_TRIED = 2  # as in `bitbucket: auth: password:`

_SETTING = pattern(
    rb"""(?<![\w.-])((?i:data source|user id)|[\w.-]{1,60}+)"""
    rb"""["']?(?: {0,20}(?:=>|[:=]) {0,20}|>|', )\[?["']?(?=(?:tcp:)?([^\s"';,<]{1,200}+))"""
)
_VARIABLE = pattern(
    rb"""(?m)^(?:export |ENV )?([A-Z][A-Z\d_]{1,60}+) ?= ?["']?([^\s"',]{1,200}+)"""
)
_HOST = pattern(r"([A-Za-z\d][\w.-]*)(?::\d+)?")
# A URL with a password of its own is left out, since its host could be a piece of that.
_ADDRESS = pattern(
    r"(?:\$\{[\w.]+:-?)?"
    r"(?P<scheme>jdbc:oracle:\w+:@(?://)?"
    r"|(?!file|sqlite|s3:|gs:)[\w+:]+://(?:[\w.${}-]+(?::(?:\*|\$\{?\w+\}?))?@)?)?"
    r"(?P<host>localhost|\w[\w-]*(?:\.[\w-]+)+)(?::\d+(?::\w+)?)?(?:[/?][^@]*)?[\]}]?"
)
_RECORD = pattern(
    rb"""(?:name|key)["']? ?[:=] ?["']?([\w.-]{1,60}+)["']?,?\s{0,80}"""
    rb"""["']?value["']? ?[:=] ?["']?([^\s"',]{1,200}+)"""
)
_NAME_FIELD = pattern(rb"""(?:name|key)["']? ?[:=] ?["']?\Z""")
_USER = pattern(r"[\w.@\\-]{1,64}")
_JDBC = pattern(rb"jdbc:(\w+)://([\w.-]+)(?::\d+)?[/;?,\s\"']")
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
        settings += _addresses_near(data, name)
    tied = _with_address(found, own_name, settings)
    if tied != found or file_kind.syntax is Syntax.PROSE:
        return tied
    return _with_further_host(found, data, name, file_kind)


def _with_further_host(found: Found, data: bytes, name: Name, file_kind: FileKind) -> Found:
    """For a key whose own paragraph names no host. The rest of its structure may."""
    is_code = file_kind.syntax is Syntax.QUOTED
    own_name = name.text.rpartition(".")[2] if is_code else name.text
    if _NAME_FIELD().search(data, max(0, name.start - 10), name.start):
        return _with_address(found, own_name, _records_near(data, name))
    if own_name.isupper() or not _mentions_address(data, name.start):
        return found  # variables are related by their names alone
    for wider in _wider_blocks(data, name, file_kind):
        block = wider.replace((found.secret or "").encode(), b"*")
        settings = _settings_in(block, is_code)
        if found.kind == "password" and found.evidence is not Evidence.SHAPE:
            login = _with_login(found, block, _fields_of(own_name, settings), own_name)
            if login.host:
                return login._replace(principal=found.principal or login.principal)
        if (tied := _with_address(found, own_name, settings, only_related=True)) != found:
            return tied
    return found


def _mentions_address(data: bytes, position: int) -> bool:
    near = data[max(0, position - 2 * _REACH) : position + 2 * _REACH].lower()
    return any(word in near for word in (b"host", b"server", b"addr", b"endpoint", b"url", b"uri"))


def _wider_blocks(data: bytes, name: Name, file_kind: FileKind) -> Iterator[bytes]:
    """The key's whole map or section; and if that is a map such as `auth`, the one round it."""
    if file_kind.configures:
        yield blocks.block_at(data, name.start, across_gaps=True)
    floor = max(0, name.start - _LONGEST_LOGIN)
    if b"auth" not in (before := data[floor : name.start].lower()) and b"cred" not in before:
        return
    for heading in blocks.headings(data, name.start)[:1]:
        start = data.rfind(heading.encode(), floor, name.start)
        if start >= 0 and listed("login-words").issuperset(services.words(heading)):
            yield blocks.block_at(data, start, across_gaps=file_kind.configures)


def _records_near(data: bytes, name: Name) -> Settings:
    """The settings of a list whose items each have a `name` and a `value`."""
    above = data[max(0, name.start - _REACH) : name.start].rpartition(b"\n---")[2]
    below = data[name.start : name.start + _REACH].partition(b"\n---")[0]
    records = _RECORD().findall(above + below)
    return [(each.decode(), value.decode(errors="replace")) for each, value in records]


def with_address_among(found: Found, name: str, variables: Mapping[str, str]) -> Found:
    """For the environment, where only a related name ties an address to a key."""
    if not _subject(name):
        return found
    firsts = ((other, value.partition(",")[0].strip()) for other, value in variables.items())
    found = _with_address(found, name, firsts)
    for other, value in variables.items():
        if "," in value and _subject(other) == _subject(name):
            setting = f"{other}={value}".encode(errors="replace")
            found = host_lists.with_listed_hosts(found, setting, 0)
    return found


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


def _addresses_near(data: bytes, name: Name) -> Settings:
    """The variables that may hold an address. Blank lines do not part related names."""
    variables = _VARIABLE().findall(data, max(0, name.start - _REACH), name.end + _REACH)
    return [
        (each.decode(), value.decode(errors="replace"))
        for each, value in variables
        if b"." in value or b"localhost" in value
    ]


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
    generic = ("strong", "hosts", "addresses", "host-lists", "login-words")
    return [word for word in subject_of(name) if not any(word in listed(kind) for kind in generic)]


def _service_of_heading(data: bytes, name: Name) -> str:
    for heading in blocks.headings(data, name.start)[:_HEADINGS_TRIED]:
        if (service := services.of_name(heading)) != UNKNOWN:
            return service
    return UNKNOWN


def _with_address(
    found: Found, name: str, settings: Iterable[tuple[str, str]], only_related: bool = False
) -> Found:
    """Ties a key to the addresses that are named for the same thing, or to the only one."""
    subject = _subject(name)
    related, others = set(), set()
    for other, value in settings:
        if host := _host_in(other, value):
            if _subject(other) == subject:
                related.add(host)
            elif listed("other-addresses").isdisjoint(services.words(other)):
                others.add(host)
    # A bare `token` or `api_key` is for whichever address there is.
    is_for_any = not (subject or only_related) and found.kind in ("token", "API key")
    hosts = related or (others if is_for_any else set())
    is_clear = len(hosts) == 1 or (hosts and subject)
    return requests.sent_to(found, sorted(hosts)) if is_clear else found


def _host_in(name: str, value: str) -> str | None:
    """The host of a setting that gives the address of a server."""
    address = _ADDRESS().fullmatch(value)
    if address is None or address["host"] == "0.0.0.0" or values.is_placeholder(address["host"]):
        return None
    last = "".join(services.words(name)[-1:])
    if (
        last in listed("hosts")
        or last in listed("host-lists")
        or (last in listed("addresses") and address["scheme"])
    ):
        return address["host"].lower()
    return None
