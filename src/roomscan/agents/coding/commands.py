"""What a rule about a command or a host denies, and how to name it without quoting a secret."""

import re
from collections.abc import Iterator, Sequence

from roomscan import services
from roomscan.model import UNKNOWN, Deny, Place, Target

_WRAPPERS = {"bunx", "command", "env", "exec", "nohup", "npx", "sudo", "time", "uvx", "xargs"}
_PROGRAM = re.compile(r"(?!.*[A-Za-z0-9]{20})[\w./~+-]{1,40}")
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]{0,23}|[a-z]{1,3}\d")
_BEFORE_A_SECRET = re.compile("auth|echo|key|login|pass|printf|secret|token|^-[apu]", re.IGNORECASE)
_HOST = re.compile(r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}")
_MOST_WORDS_SHOWN = 3


def label(words: Sequence[str]) -> str:
    """A command's program and subcommands. Its arguments may be secrets."""
    shown = _safe_to_show(words)
    hidden = words[len(shown) :]
    if any(word != "*" for word in hidden):
        shown.append("...")
    if any("*" in word for word in hidden):
        shown.append("*")
    return " ".join(shown)


def _safe_to_show(words: Sequence[str]) -> list[str]:
    if not words or not _PROGRAM.fullmatch(words[0]):
        return []
    shown = [words[0]]
    for word in words[1:_MOST_WORDS_SHOWN]:
        if _BEFORE_A_SECRET.search(shown[-1]) or not _SUBCOMMAND.fullmatch(word):
            break
        shown.append(word)
    return shown


def host_label(pattern: str) -> str:
    """A host with no login or path, which may be secrets."""
    return re.split("[/?#]", pattern.split("://")[-1])[0].rpartition("@")[2]


def command_denies(words: Sequence[str], declared: Place) -> Iterator[Deny]:
    """The service of the program, and of each known host among its arguments."""
    names = (word.strip("*").rpartition("/")[2] for word in words if "=" not in word)
    programs = (name for name in names if name and name[0] != "-" and name not in _WRAPPERS)
    targets = [Target(services.of_command(next(programs, "")))]
    targets += map(services.of_host, _HOST.findall(" ".join(words[1:] or words).lower()))
    return (Deny(target, declared) for target in targets if target.service != UNKNOWN)


def host_denies(pattern: str, declared: Place) -> list[Deny]:
    target = services.at(UNKNOWN, pattern.strip().lstrip("*."))
    return [Deny(target, declared)] if target != Target(UNKNOWN) else []
