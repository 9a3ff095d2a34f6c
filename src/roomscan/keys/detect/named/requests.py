"""Where a command such as `curl`, or a call with a URL, sends the key that it holds."""

import bisect
import functools

from roomscan import shell
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import blocks, recordings
from roomscan.keys.found import Found
from roomscan.model import UNKNOWN, Target

_REACH = 4096
_MOST_CLIENTS = 2
_MOST_NESTED_CALLS = 2  # as in get(URL, auth=("user", "…"))

_CLIENT = pattern(
    rb"(?:curl(?:ie|\.exe)?|wget|https?|xhs?|websocat|wscat|iwr|irm"
    rb"|invoke-(?:restmethod|webrequest)) "
)
_CONTINUATION = pattern(rb"[\\`^]\r?\n|\\\\\\n")  # the last is one inside a JSON string
# Words, up to the end of the command or the next client.
_COMMAND = pattern(
    rb"""(?:[^\n;|&"'\\ ]++|\\?"[^"]*+"|'[^']*+'|\\[^n]|&(?=\w)| ++(?!curl |wget ))*+"""
)
_URL = pattern(r"(?:--url=)?(?:https?|wss?|s?ftps?)://(\w[\w.-]*)(?::\d+)?(?:[/?#].*)?")
_FIRST_ARGUMENT = pattern(
    rb"""\(\s*+(?:["'][A-Z]{3,6}["'],\s*+)?(?:\w++ ?[=:] ?)?f?["'`](?:jdbc:)?\w++://"""
    rb"""(\w[\w.-]*+)(?::\d++)?(?:[/?;][^"'`@\n]*+)?["'`]\s*+,"""
)
_BARE_ADDRESS = pattern(r"((?:[\w-]+\.)+[a-z]{2,}|localhost|[\d.]{7,15})(?::\d+(?:/.*)?|/.*)")
_VARIABLE = pattern(r"(https?://)?\$\{?(\w+)\}?(?:[:/?].*)?")
_ASSIGNED = pattern(rb"""["']?(?:\$\{\w+:-)?([^\s"'}]{1,300})""")
# What follows one of these is not where the request goes.
_TAKES_OTHER = pattern(
    r"(?i:-[dexo]|-F|-T|--(?:data[\w-]*|referer|proxy|output|json|form|post-data)|-Body|-OutFile)"
)


def with_host(found: Found, data: bytes) -> Found:
    """Also for a script's variable, if such a command soon uses it."""
    offset = found.position.offset or 0
    hosts = hosts_at(data, offset)
    if not hosts and found.variable and b"$" in data[offset : offset + _REACH]:
        for form in (f"${found.variable}", f"${{{found.variable}}}"):
            use = data.find(form.encode(), offset, offset + _REACH)
            if use >= 0 and not data[use + len(form) : use + len(form) + 1].strip(b"\"' &\n\r"):
                hosts += hosts_at(data, use)
    return sent_to(found, hosts)


def sent_to(found: Found, hosts: list[str]) -> Found:
    hosts = [h for h in dict.fromkeys(hosts) if not any(value in h for value in found.values)]
    if len(hosts) == 1 and not found.host and found.service == UNKNOWN:
        return found._replace(host=hosts[0], only_sent_there=True)
    opened = (Target(found.service, host) for host in hosts if host != found.host)
    return found.linked(opens=(*found.links.opens, *opened)) if hosts else found


def hosts_at(data: bytes, offset: int) -> list[str]:
    """The hosts that the command, call or request round an offset is for."""
    # Finds that lie close together share one search for commands.
    start = max(0, offset - offset % _REACH - _REACH)
    text, offset = data[start : start + 3 * _REACH], offset - start
    joined, clients = _clients(text)
    nearest = bisect.bisect_right(clients, offset)
    for client in reversed(clients[max(0, nearest - _MOST_CLIENTS) : nearest]):
        command = _COMMAND().match(joined, client, client + _REACH)
        if command is None or command.end() <= offset:
            continue
        earlier = text[max(0, offset - _REACH) : offset]
        addresses = (_expanded(word, earlier) for word in _operands(command[0]))
        matches = (_URL().fullmatch(each) or _BARE_ADDRESS().fullmatch(each) for each in addresses)
        if hosts := [match[1] for match in matches if match]:
            return hosts
    return _hosts_of_call(text, offset) or recordings.hosts_at(data, start + offset)


def _hosts_of_call(data: bytes, offset: int) -> list[str]:
    """The host of the URL that is the first argument of a call round an offset."""
    position: int | None = offset
    for _ in range(_MOST_NESTED_CALLS):
        position = None if position is None else blocks.open_call(data, position)
        if position is not None and (url := _FIRST_ARGUMENT().match(data, position, offset)):
            return [url[1].decode().lower()]
    return []


@functools.lru_cache(maxsize=1)
def _clients(text: bytes) -> tuple[bytes, list[int]]:
    """The text with continued lines joined, and where each client's arguments begin."""
    joined = _CONTINUATION().sub(lambda match: b" " * len(match[0]), text)
    clients = _CLIENT().finditer(joined.lower())
    # In capitals it is the protocol, in a sentence.
    return joined, [each.end() for each in clients if not joined.startswith(b"HTTP", each.start())]


@functools.lru_cache(maxsize=16)
def _operands(command: bytes) -> list[str]:
    words = shell.words(command.decode(errors="replace"))
    return [
        word
        for option, word in zip(["", *words], words, strict=False)
        if not (word.isalnum() or _TAKES_OTHER().fullmatch(option))
    ]


def _expanded(word: str, earlier: bytes) -> str:
    """An address that begins with a variable which the script has set."""
    variable = _VARIABLE().fullmatch(word)
    if variable is None:
        return word
    assignment = f"{variable[2]}=".encode()
    start = max((b"\n" + earlier).rfind(gap + assignment) for gap in (b"\n", b" "))
    value = _ASSIGNED().match(earlier, start + len(assignment)) if start >= 0 else None
    return (variable[1] or "") + value[1].decode(errors="replace") if value else word
