"""Passwords given to a program by a short option. `--password` is read like any other name."""

from collections.abc import Iterator

from roomscan import services, shell
from roomscan.keys.detect import user_names
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import file_kinds, finds, requests, ties
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.neighbours import shown_user
from roomscan.keys.detect.probe import Window
from roomscan.keys.detect.strength import is_random
from roomscan.keys.found import Found
from roomscan.model import UNKNOWN

_LONGEST_COMMAND = 1000
_LONGEST_PIPE = 300
_MOST_WORDS = 40

_PROGRAM = pattern(rb"(?:([\w-]+) (?:registry )?login|([\w-]+)(?:\.exe)?) \Z")
_COMMAND = pattern(rb"""(?:[^\n;|&"'\\ ]++| ++(?!curl )|"[^"\n]*+"|'[^'\n]*+'|\\\r?\n|\\[^n])*+""")
_ECHOED = pattern(rb"""echo (?:-n )?["']?([^\s"'|]+)["']? ?\| ?([^\n|]*)\Z""")
_ARGUMENT = rb"""(?:"[^"\n]++"|'[^'\n]++'|[^\s"'`;|&<>$%/*(-][^\s"'`;|&<>]*+)"""
_POSITIONS = pattern(
    rb"To-SecureString (?:-(?:String|AsPlainText|Force) )*+(%(word)s)"
    rb"|htpasswd (?=(?:-\w+ )*-\w*b)"
    rb"(?:(?:-\w+ )*-\w*n\w* (?:-\w+ )*|(?:-\w+ )++\S++ )\S++ (%(word)s)"
    rb"""|sqlplus (?:-\w+ )*["']?\w++/([^\s"'@]++)"""
    rb"|net use [^\n]{0,200}?/(?i:user):\S++ (%(word)s)"
    rb"|net user \S++ (%(word)s) /(?i:add)"
    rb"|(?:freerdp\d? [^\n]{0,200}?/p|cmdkey [^\n]{0,200}?/pass| -pass(?:in|out)? pass):(%(word)s)"
    rb"|(?:vault|cargo) login ([\w.-]{20,}+)(?!=)"
    rb"|mc alias set \S++ \S++ \S++ (%(word)s)"
    rb"|zip (?:-\w+ )*-P (%(word)s)"
    rb"|7za? [aextl] (?:[^\s|;&]++ ){0,6}?-p(%(word)s)"
    rb"|(?<=rabbitmqctl )add_user \S++ (%(word)s)" % {b"word": _ARGUMENT}
)
_LONGEST_PROGRAM = 20
_URL_HOST = pattern(r"\w+://([\w.-]+)(?:[:/?][^@]*)?")
_HOST = pattern(r"[A-Za-z\d][\w.-]*")
_SERVER = pattern(r"(?:\w+://)?(?:[\w.$-]+@)?([A-Za-z\d][\w-]*(?:\.[\w-]+)+)(?:[:/][^@]*)?")
_TAKES_VALUE = pattern(r"-[puiloeFJ]|--(?:user|username|password|email|name|tenant)")

# Where the password is not after -p. Of the rest, those that take "user:password" have a sign.
_OPTIONS = {
    "curl": ("-u", "--user", "-U", "--proxy-user"),
    "lftp": ("-u",),
    "smbclient": ("-U",),
    "redis-cli": ("-a",),
    "sqlcmd": ("-P",),
    "mosquitto_pub": ("-P",),
    "mosquitto_sub": ("-P",),
    "ldapsearch": ("-w",),
    "ldapmodify": ("-w",),
    "ldapadd": ("-w",),
    "ipmitool": ("-P",),
    "osql": ("-P",),
    "plink": ("-pw",),
    "pscp": ("-pw",),
    "http": ("-a", "--auth"),
    "https": ("-a", "--auth"),
}
_SIGNS = {"curl": ":", "lftp": ",", "smbclient": "%", "http": ":", "https": ":"}


def confirm(window: Window, end: int) -> Iterator[Found]:
    data, start = window.data, end - 1
    named = _PROGRAM().search(data, max(0, start - 40), start)
    command = _COMMAND().match(data, start, start + _LONGEST_COMMAND)
    if named is None or command is None or b"-" not in command[0]:
        return
    program = (named[1] or named[2]).decode().lower()
    if data[named.start() - 1 : named.start()] == b"\\":
        program = program[1:]
    options = _OPTIONS.get(program, ("-p",))
    if not any(option.encode() in command[0] for option in options):
        return
    words = shell.words(command[0].decode(errors="replace"))[:_MOST_WORDS]
    # After sshpass's own option, -p is the port of ssh.
    user, password = _login(program, words[:2] if program == "sshpass" else words, options)
    host = None if program == "sshpass" else _host(program, words)
    if host is None and (named[1] or program == "sshpass"):
        host = _operand_host(words)
    service = "ssh" if program == "sshpass" else services.of_command(program)
    if host and service == UNKNOWN:
        service = services.of_host(host).service
    candidate = Candidate(Notation.ARGUMENT, password, file_kinds.file_kind_of(window.source))
    if found := finds.key_of(candidate, "password", service):
        found = found._replace(
            host=host if host and password not in host else None,
            principal=shown_user(user, password),
        ).placed(offset=max(start, data.find(password.encode(), start, command.end())))
        yield ties.with_ties(requests.with_host(found, data), data)


def _login(program: str, words: list[str], options: tuple[str, ...]) -> tuple[str | None, str]:
    """The user and the password that a program is given. The password is empty if it has none."""
    # MySQL's clients take the word after a bare -p for the database.
    given = _argument(words, options, glued_only=program.startswith(("mysql", "mariadb"))) or ""
    if program not in _SIGNS:
        return _argument(words, ("-u", "--user", "--username", "-U")), given
    if "://" in given:
        return None, ""
    user, _, password = given.partition(_SIGNS[program])
    if user_names.says_token(password) or (len(password) < 2 and is_random(user)):
        return None, user
    return user, password


def confirm_pipe(window: Window, end: int) -> Iterator[Found]:
    """echo PASSWORD | docker login --password-stdin"""
    echoed = _ECHOED().search(window.data, max(0, end - _LONGEST_PIPE), end)
    if echoed is None:
        return
    password, program = (text.decode(errors="replace") for text in echoed.groups())
    if program.endswith("chpasswd"):
        password = password.partition(":")[2]
    service = services.of_command(program.partition(" ")[0])
    yield from finds.password_at(window, echoed.start(1), password, service)


def confirm_positional(window: Window, end: int) -> Iterator[Found]:
    match = _POSITIONS().search(window.data, max(0, end - _LONGEST_PROGRAM), end + _LONGEST_PIPE)
    if match and match.lastindex and match.start() < end:
        password = "".join(shell.words(match[match.lastindex].decode(errors="replace")))
        service = "oracle" if match[0].startswith(b"sqlplus") else UNKNOWN
        yield from finds.password_at(window, match.start(match.lastindex), password, service)


def _argument(words: list[str], options: tuple[str, ...], glued_only: bool = False) -> str | None:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        for option in options:
            if word == option:
                return None if glued_only or following.startswith("-") else following
            if word.startswith(option + "=" if option.startswith("--") else option):
                return word[len(option) :].removeprefix("=")
    return None


def _host(program: str, words: list[str]) -> str | None:
    if program == "curl":
        hosts = {url[1] for word in words if (url := _URL_HOST().fullmatch(word))}
        return hosts.pop() if len(hosts) == 1 else None
    host = _argument(words, ("-h", "--host", "-S"))
    return host if host and _HOST().fullmatch(host) else None


def _operand_host(words: list[str]) -> str | None:
    """The server that `docker login` or `ssh` names by position."""
    operands = [
        word
        for option, word in zip(["", *words], words, strict=False)
        if not (word.startswith("-") or _TAKES_VALUE().fullmatch(option))
    ]
    if operands[:1] in (["scp"], ["rsync"]):
        operands = [word for word in operands if ":" in word]
    elif operands[:1] in (["ssh"], ["sftp"]):
        operands = operands[1:]
    server = _SERVER().fullmatch(operands[0]) if operands else None
    return server[1] if server else None
