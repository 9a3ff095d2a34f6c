"""Extracts passwords by their position: in a call that signs in, or in SQL that makes a user."""

from collections.abc import Iterator

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import finds
from roomscan.keys.detect.named.candidate import Notation
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Found

_LONGEST_CALL = 600
_LONGEST_STATEMENT = 200
_ARGUMENT = pattern(
    rb"""\s*(?:"([^"\n]*+)"|'([^'\n]*+)'|[^,()"'=]++)(?:\.toCharArray\(\))?\s*[,)]"""
)
_SQL_PASSWORD = pattern(rb"""\s{0,40}\\?["']([^"'\n\\]{1,128})\\?["']""")
# Oracle needs no quotes. Prose has "identified by" too, so the statement must be there.
_SQL_WORD = pattern(rb"""([A-Za-z][^\s;"'\\]{2,127}+)""")
_SQL_USER = pattern(
    rb"""(?i)(?:(?:create|alter)\s+(?:user|role)(?: if (?:not )?exists)?"""
    rb"""|(?:connect|grant\s[^;]*)\s+to)\s+\S+\s+identified\s+by\s\Z"""
)
_LITERAL = pattern(rb"""\s{0,20}(?:,|=>)\s{0,20}(?:"([^"\n]*+)"|'([^'\n]*+)')""")
_COMPARES = pattern(rb"(?:cmp|equals|compare_digest)\([$\w.>-]*\Z")
_LITERAL_FIRST = pattern(rb"""["']([^\s"']++)["'](?: [!=]==? |\.equals\()[$\w.>-]*\Z""")
_CHOSEN_PASSWORD = pattern(rb"""(?=[A-Za-z_!@#$%^&*]*+\d)([\w!@#$%^&*]{8,40})["'] ?[,)]""")
# Calls that take a user and a password, and those that take an address or a database before them.
USER_FIRST = (
    *(b"BasicAuth(", b"DigestAuth(", b"basicAuth(", b"basic_auth(", b"auth=(", b"auth = ("),
    *(b".login(", b"NetworkCredential(", b"PasswordCredentials(", b"PasswordAuthentication("),
    *(b"auth.basic(", b"Credentials.basic(", b"simple_bind_s(", b"yagmail.SMTP("),
    *(b"Oracle.connect(", b"jwt.sign(", b"jwt.encode(", b"jwt.verify("),
)
ADDRESS_FIRST = (
    *(b"getConnection(", b"mysqli_connect(", b"mysql_connect(", b"new mysqli(", b"new PDO("),
    *(b"new Sequelize(", b"DBI->connect(", b"MySQLdb.connect(", b"pymysql.connect("),
    *(b"smtp.PlainAuth(", b"ftplib.FTP(", b"ftp_login(", b"ldap_bind("),
)


def confirm(window: Window, end: int) -> Iterator[Found]:
    data, position = window.data, end
    for _ in range(3 if data.endswith(ADDRESS_FIRST, 0, end) else 2):
        if data[position - 1 : position] == b")":
            return
        argument = _ARGUMENT().match(data, position, end + _LONGEST_CALL)
        if argument is None:
            return
        position = argument.end()
    if argument and argument.lastindex:
        yield from _password(window, *argument.span(argument.lastindex))


def confirm_after_user(window: Window, end: int) -> Iterator[Found]:
    """Any call with ("root", "…")."""
    if literal := _CHOSEN_PASSWORD().match(window.data, end):
        yield from _password(window, *literal.span(1), Notation.AFTER_SUPERUSER)


def confirm_sql(window: Window, end: int) -> Iterator[Found]:
    data = window.data
    if literal := _SQL_PASSWORD().match(data, end):
        yield from _password(window, *literal.span(1))
    elif _SQL_USER().search(data, max(0, end - _LONGEST_STATEMENT), end):
        word = _SQL_WORD().match(data, end)
        if word and word[1].upper() not in (b"VALUES", b"RANDOM", b"PASSWORD"):
            yield from _password(window, *word.span(1))


def confirm_curl_option(window: Window, end: int) -> Iterator[Found]:
    """curl_setopt($handle, CURLOPT_USERPWD, "user:password")"""
    literal = _LITERAL().match(window.data, end)
    if literal and literal.lastindex:
        start, stop = literal.span(literal.lastindex)
        if window.data.endswith(b"USERPWD", 0, end):
            start = window.data.find(b":", start, stop) + 1 or stop
        yield from _password(window, start, stop)


def confirm_compared(window: Window, end: int) -> Iterator[Found]:
    """strcmp(password, "…"), and a literal that comes first: "…" == password"""
    data, start = window.data, max(0, end - _LONGEST_STATEMENT)
    literal = _LITERAL_FIRST().search(data, start, end)
    if literal is None and _COMPARES().search(data, start, end):
        literal = _LITERAL().match(data, end)
    if literal and literal.lastindex and not data[end : end + 1].strip(b" ,):;\r\n"):
        yield from _password(window, *literal.span(literal.lastindex), Notation.COMPARISON)


def _password(
    window: Window, start: int, end: int, notation: Notation = Notation.ARGUMENT
) -> Iterator[Found]:
    password = window.data[start:end].decode(errors="replace")
    if " " not in password:
        yield from finds.password_at(window, start, password, notation=notation)
