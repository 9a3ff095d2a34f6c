"""Writes the commands that a person is told to run: for PowerShell on Windows, and else for sh."""

import itertools
import re
import shlex
from collections.abc import Sequence
from typing import Literal

_WINDOWS = "win32"
# PowerShell splits a word such as `-a.b`, and gives `@` and `,` a meaning.
_PLAIN_IN_POWERSHELL = re.compile(r"--?[\w-]+|\w[\w./:\\-]*", re.ASCII)
# PowerShell takes each of these for a single quote.
_SINGLE_QUOTES = re.compile("['\u2018\u2019\u201a\u201b]")
# PowerShell hands these unquoted to cmd.exe, if the program is a batch file as az and gcloud are.
_SYNTAX_OF_CMD = re.compile(r'["&|<>^%!()\r\n]')
_NOT_IN_A_LABEL = re.compile(r"[^\w.-]", re.ASCII)
_LONGEST_LABEL = 60
# bash passes on an exported function in such a variable. Red Hat's older builds end it with `()`.
_EXPORTED_FUNCTION = re.compile(r"BASH_FUNC_(.+)(?:%%|\(\))", re.DOTALL)


def join(words: Sequence[str], platform: str) -> str:
    """A program with its arguments."""
    return " ".join(map(_powershell_word if platform == _WINDOWS else _sh_word, words))


def path(shown: str, platform: str) -> str:
    """One argument that names a file, which is given as the report shows it."""
    if platform == _WINDOWS:
        return _powershell_path(shown)
    return "~/" + _sh_word(shown[2:]) if shown.startswith("~/") else _sh_word(shown)


def unset(names: Sequence[str], platform: str) -> str:
    if platform != _WINDOWS:
        return join(["unset", *names], platform)
    items = (_powershell_word(f"Env:{name}") for name in names)
    return f"Remove-Item -LiteralPath {', '.join(items)}"


def can_unset(name: str, platform: str) -> bool:
    """False for a name such as `db.password`: bash's `unset` succeeds, and still passes it on."""
    return platform == _WINDOWS or (name.isascii() and name.isidentifier())


def exported_function(variable: str) -> str | None:
    """The name of the bash function that a variable holds, if it holds one."""
    match = _EXPORTED_FUNCTION.fullmatch(variable)
    return match[1] if match else None


def to_safe_place(action: Literal["move", "copy"], file: str, label: str, platform: str) -> str:
    """Moves or copies a file, given as the report shows it. It fails if $SAFE_PLACE is not set.

    The file goes to a new folder there, so no two files can collide, whichever plan names them.
    That folder's name starts with `label`.
    """
    label = _NOT_IN_A_LABEL.sub("_", label)[:_LONGEST_LABEL]
    if platform != _WINDOWS:
        program = "mv" if action == "move" else "cp"
        folder = f'mktemp -d "${{SAFE_PLACE:?}}"/{label}.XXXXXX'
        return f'{program} -- {path(file, platform)} "$({folder})"'
    program = "Move-Item" if action == "move" else "Copy-Item"
    source = _powershell_path(file) if file.startswith("~/") else _powershell_text(file)
    folder = f'New-Item -Type Directory (Join-Path $SAFE_PLACE "{label}.$(New-Guid)")'
    return f"{program} -LiteralPath {source} -Destination ({folder}).FullName"


def only_after(first: str, rest: Sequence[str], platform: str) -> str:
    """One command that runs `rest` only if `first` succeeds."""
    if not rest:
        return first
    if platform != _WINDOWS:
        return " && ".join([first, *rest])
    # Windows PowerShell 5 has no `&&`.
    return f"{first}; if ($?) {{ {'; '.join(rest)} }}"


def from_sh(command: str, platform: str) -> str | None:
    """A store's command, which is written for sh. None if it cannot be run safely here."""
    if platform != _WINDOWS:
        return command
    words = shlex.split(command)
    if any(map(_SYNTAX_OF_CMD.search, words)):
        return None
    return " ".join(map(_powershell_path, words))


def _sh_word(word: str) -> str:
    """A report cannot show a control character or a stray byte, so printf makes each one."""
    if word.isprintable():
        return shlex.quote(word)
    # `$(...)` drops the line ends that close its output.
    start = word.rstrip("\n")
    line_ends = "$'\\n'" * (len(word) - len(start))
    return f'"$(printf %b {shlex.quote("".join(map(_for_printf, start)))})"{line_ends}'


def _for_printf(character: str) -> str:
    if character.isprintable():
        return character.replace("\\", "\\\\")
    # Python holds a stray byte as a surrogate of this range. JSON text can spell any other.
    errors = "surrogateescape" if "\udc80" <= character <= "\udcff" else "surrogatepass"
    return "".join(f"\\0{byte:03o}" for byte in character.encode(errors=errors))


def _powershell_path(shown: str) -> str:
    """PowerShell does not expand `~` for a program."""
    if shown.startswith("~/"):
        return f"(Join-Path $HOME {_powershell_text(shown[2:])})"
    return _powershell_word(shown)


def _powershell_word(word: str) -> str:
    return word if _PLAIN_IN_POWERSHELL.fullmatch(word) else _powershell_text(word)


def _powershell_text(text: str) -> str:
    """A string. What a report cannot show is joined on by its code."""
    if text.isprintable():
        return _powershell_quoted(text)
    parts = []
    for is_printable, characters in itertools.groupby(text, str.isprintable):
        run = "".join(characters)
        if is_printable:
            parts.append(_powershell_quoted(run))
        else:
            units = memoryview(run.encode("utf-16-le", "surrogatepass")).cast("H")
            parts += (f"[char]{unit:#x}" for unit in units)
    return f"(-join ({', '.join(parts)}))"


def _powershell_quoted(text: str) -> str:
    doubled = _SINGLE_QUOTES.sub(r"\g<0>\g<0>", text)
    return f"'{doubled}'"
