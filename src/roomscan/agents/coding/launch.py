"""Whether a command starts a coding agent, and with which arguments and variables."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from roomscan import shell
from roomscan.agents.declared import Request

# Programs that start the rest of their command line as it is, and their subcommands for that.
_WRAPPERS = re.compile(
    "env|command|exec|nice|ionice|nohup|setsid|stdbuf|time|timeout|caffeinate|winpty"
    "|npx|pnpx|bunx|npm|pnpm|yarn|bun|node|dlx|x|run"
)
_SHELL = re.compile("(?:ba|da|z|k|fi)?sh")
_SCRIPT_FLAG = re.compile("-[a-z]*c")
_SHELL_SYNTAX = re.compile(r"[;&|$`()\n]")
_HARMLESS = re.compile(r"--?|-[ynkqv]|-[nkoe]\w+|--(?:yes|no-install|quiet|package=.*)|-?[\d.]+\w?")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_ENDING = re.compile(r"(?<=.)@[^/]*$|\.(?:exe|cmd|ps1|[cm]?js)$")
_HOME_VARIABLES = ("HOME", "USERPROFILE")


class Launch(NamedTuple):
    arguments: tuple[str, ...]  # those after the program
    env: Mapping[str, str]  # the room's, with those that the command sets
    unclear: bool = False  # something on the way may change its folder, its home or its flags


def started(request: Request, *names: str) -> Launch | None:
    """How the request's command starts one of these programs or npm packages, if it does."""
    return find_launch(request.command, names, dict(request.files.machine.env))


def find_launch(words: Sequence[str], names: Collection[str], env: dict[str, str]) -> Launch | None:
    """How a command starts one of these programs. What it sets is added to `env`."""
    is_clear = True
    for index, word in enumerate(words):
        before, rest = words[index - 1] if index else "", words[index + 1 :]
        if assigned := _ASSIGNMENT.fullmatch(word):
            env[assigned[1]] = assigned[2]
            if assigned[1] in _HOME_VARIABLES:
                is_clear = False
        elif before in ("-p", "--package") and is_clear:
            continue  # the program that npx takes from this package comes next
        elif _is_program(word, names):
            # After an unknown program it may be a mere argument, such as the name of a model.
            if is_clear or _is_in_command_position(words[:index], rest):
                return Launch(tuple(rest), env, unclear=not is_clear)
        elif _SCRIPT_FLAG.fullmatch(before) and any(map(_is_shell, words[:index])):
            return _find_in_script(word, names, env, is_clear=is_clear and not rest)
        elif not _passes_on(word, before):
            is_clear = False
    return None


def _find_in_script(
    script: str, names: Collection[str], env: dict[str, str], is_clear: bool
) -> Launch | None:
    """The launch in the text of `sh -c`. Any shell syntax round it makes it unclear."""
    launch = find_launch(shell.words(_SHELL_SYNTAX.sub(" -- ", script)), names, env)
    if launch and (not is_clear or _SHELL_SYNTAX.search(script)):
        return launch._replace(unclear=True)
    return launch


def _base(word: str) -> str:
    return _ENDING.sub("", word.replace("\\", "/").lower()).rpartition("/")[2]


def _is_shell(word: str) -> bool:
    return bool(_SHELL.fullmatch(_base(word)))


def _is_program(word: str, names: Collection[str]) -> bool:
    """Whether a word is the program's name or path, its package, or a file of that package."""
    path = "/" + _ENDING.sub("", word.replace("\\", "/").lower())
    return any(path.endswith(f"/{name}") or f"/node_modules/{name}/" in path for name in names)


def _passes_on(word: str, before: str) -> bool:
    """Whether a word leaves the rest of the command line to run as it is written."""
    if _is_shell(before) and _SCRIPT_FLAG.fullmatch(word):
        return True
    is_known = _WRAPPERS.fullmatch(_base(word)) or _HARMLESS.fullmatch(word) or _is_shell(word)
    return bool(is_known) or word in ("-p", "--package")


def _is_in_command_position(before: Sequence[str], rest: Sequence[str]) -> bool:
    is_launcher = _base(before[0]) in ("env", "sudo", "doas", "npx")
    return is_launcher or before[-1] == "--" or any(word.startswith("-") for word in rest)
