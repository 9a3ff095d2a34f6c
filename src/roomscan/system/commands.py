"""Writes the commands that a person is told to run: for PowerShell on Windows, and else for sh."""

import re
import shlex
from collections.abc import Sequence

_WINDOWS = "win32"
# PowerShell splits a word such as `-a.b`, and gives `@` and `,` a meaning.
_PLAIN_IN_POWERSHELL = re.compile(r"--?[\w-]+|\w[\w./:\\-]*", re.ASCII)
# PowerShell takes each of these for a single quote.
_SINGLE_QUOTES = re.compile("['\u2018\u2019\u201a\u201b]")
# PowerShell hands these unquoted to cmd.exe, if the program is a batch file as az and gcloud are.
_SYNTAX_OF_CMD = re.compile(r'["&|<>^%!()\r\n]')


def join(words: Sequence[str], platform: str) -> str:
    """A program with its arguments."""
    if platform != _WINDOWS:
        return shlex.join(words)
    return " ".join(map(_powershell_word, words))


def unset(names: Sequence[str], platform: str) -> str:
    if platform != _WINDOWS:
        return shlex.join(["unset", *names])
    items = (_powershell_word(f"Env:{name}") for name in names)
    return f"Remove-Item -LiteralPath {', '.join(items)}"


def move_to_safe_place(file: str, platform: str) -> str:
    """Moves a file, given as the report shows it. It fails if $SAFE_PLACE is not set."""
    name = file.replace("~", "home").replace("/", "_")
    if platform != _WINDOWS:
        source = "~/" + shlex.quote(file[2:]) if file.startswith("~/") else shlex.quote(file)
        return f'mv -n -- {source} "${{SAFE_PLACE:?}}"/{shlex.quote(name)}'
    target = f"(Join-Path $SAFE_PLACE {_powershell_text(name)})"
    source = _powershell_path(file) if file.startswith("~/") else _powershell_text(file)
    return f"Move-Item -LiteralPath {source} -Destination {target}"


def from_sh(command: str, platform: str) -> str | None:
    """A store's command, which is written for sh. None if it cannot be run safely here."""
    if platform != _WINDOWS:
        return command
    words = shlex.split(command)
    if any(map(_SYNTAX_OF_CMD.search, words)):
        return None
    return " ".join(map(_powershell_path, words))


def _powershell_path(path: str) -> str:
    """PowerShell does not expand `~` for a program."""
    if path.startswith("~/"):
        return f"(Join-Path $HOME {_powershell_text(path[2:])})"
    return _powershell_word(path)


def _powershell_word(word: str) -> str:
    return word if _PLAIN_IN_POWERSHELL.fullmatch(word) else _powershell_text(word)


def _powershell_text(text: str) -> str:
    doubled = _SINGLE_QUOTES.sub(r"\g<0>\g<0>", text)
    return f"'{doubled}'"
