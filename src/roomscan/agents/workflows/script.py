"""Splits the script of a `run:` step into its simple commands. Nothing is expanded."""

import itertools
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_PIECE = re.compile(
    r"""(?P<expression>\$\{\{(?:(?!\}\}|\$\{\{).)*+\}\})
    |(?P<escape>\\.)
    |(?P<heredoc><<-?[ ]*+\\?(?P<quote>['"]?)(?P<ending>[A-Za-z_][\w-]*+)(?P=quote))
    |(?P<other><<<|\$\(|[<>]&|&>|&&|\|\||\w++|.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*+)'|"((?:[^"\\]|\\.)*+)\"""", re.DOTALL)
_WORD = re.compile(rf"""(?:{_QUOTED.pattern}|[^\s\\])++""", re.DOTALL)
_SEPARATORS = frozenset((";", "&", "|", "\n", "&&", "||"))
_ASSIGNMENT = re.compile(r"\w++=")
_REDIRECTION = re.compile(r"\d?(?:&>|[<>])[<>&]*+")
_SCRIPT_FLAG = re.compile("-[a-z]*c")
_SHELLS = ("sh", "bash", "zsh")
_KEYWORDS = frozenset({"!", "{", "if", "elif", "then", "else", "while", "until", "do"})

MOST_NESTED_SHELLS = 3


class ScriptCommand(NamedTuple):
    words: list[str]  # without their quotes
    statement: int  # the same for the commands of a pipeline, and for those in its `( )`
    heredoc: list[str]  # the lines that it is given
    targets: list[str]  # the files to which its output is redirected
    is_nested: bool  # in `$( )` or `( )`
    is_conditional: bool  # after `&&` or `||`, or nested


class _Level:
    """The script itself, or one `$( )` or `( )` in it."""

    def __init__(self) -> None:
        self.command: ScriptCommand | None = None
        self.word: list[str] | None = None
        self.quote = ""
        self.target_start: int | None = None  # the piece of the word at which a target starts


def commands(script: str) -> list[ScriptCommand]:
    return _Splitter(script).split()


def simple_commands(text: str, depth: int = 0) -> Iterator[tuple[list[str], bool]]:
    """The words of each command, and whether it is in a script that another shell is given."""
    for command in commands(text):
        words = without_syntax(command.words)
        inner = inner_script(words)
        if inner and depth < MOST_NESTED_SHELLS:
            yield from simple_commands(inner, depth + 1)
        else:
            yield words, depth > 0


def words(arguments: str) -> list[str]:
    """The words of a list of flags, in which only quotes, spaces and comment lines count."""
    text = "\n".join(line for line in arguments.splitlines() if not line.lstrip().startswith("#"))
    return [_QUOTED.sub(_unquoted, word[0]) for word in _WORD.finditer(text)]


def without_syntax(words: Sequence[str]) -> list[str]:
    """A command without its leading keywords and its redirections."""
    kept: list[str] = []
    is_target = False
    for word in words:
        redirection = _REDIRECTION.match(word)
        if not (is_target or redirection or (not kept and word in _KEYWORDS)):
            kept.append(word)
        is_target = redirection is not None and redirection[0] == word
    return kept


def program_words(words: Sequence[str]) -> list[str]:
    """A command from its program on: without its syntax, `sudo` and the variables that it sets."""

    def is_prefix(word: str) -> bool:
        return word == "sudo" or word.startswith("-") or bool(_ASSIGNMENT.match(word))

    return list(itertools.dropwhile(is_prefix, without_syntax(words)))


def inner_script(words: Sequence[str]) -> str | None:
    """The script that a command gives to another shell, as `bash -c` does."""
    if not any(os.path.basename(word) in _SHELLS for word in words):
        return None
    pairs = itertools.pairwise(words)
    return next((word for flag, word in pairs if _SCRIPT_FLAG.fullmatch(flag)), None)


def _unquoted(quoted: re.Match[str]) -> str:
    return quoted[1] if quoted[1] is not None else quoted[2].replace('\\"', '"')


class _Splitter:
    def __init__(self, script: str) -> None:
        self._script, self._position, self._statement = script, 0, 0
        self._joint = ""  # the separator before the next command
        self._levels = [_Level()]
        self._commands: list[ScriptCommand] = []
        self._heredocs: list[tuple[str, ScriptCommand]] = []  # those that start after this line

    def split(self) -> list[ScriptCommand]:
        while piece := _PIECE.match(self._script, self._position):
            self._position = piece.end()
            if self._levels[-1].quote:
                self._quoted(piece)
            else:
                self._bare(piece)
        while self._levels:
            self._end_word()
            self._levels.pop()
        return [command for command in self._commands if command.words]

    def _quoted(self, piece: re.Match[str]) -> None:
        level, text = self._levels[-1], piece[0]
        if text == level.quote or (level.quote == "'" and text == "\\'"):
            level.quote = ""
        elif level.quote == '"' and text == "$(":
            self._open()
        elif level.quote == '"' and piece["escape"] and text[1] in '"\\$`\n':
            self._add(text[1].strip())
        else:
            self._add(text)

    def _bare(self, piece: re.Match[str]) -> None:
        level, text = self._levels[-1], piece[0]
        if text in ("'", '"'):
            self._add("")
            level.quote = text
        elif text in ("$(", "("):
            self._open()
        elif text == ")" and len(self._levels) > 1:
            self._end_word()
            self._levels.pop()
        elif text == "#" and level.word is None:
            end = self._script.find("\n", self._position)
            self._position = len(self._script) if end < 0 else end
        elif text in _SEPARATORS or text == ")":
            self._end_command(text)
        elif text in (">", "&>"):
            self._redirect(text)
        elif piece["heredoc"]:
            self._heredocs.append((piece["ending"], self._current()))
        elif text.isspace() or text == "\\\n":
            self._end_word()
        else:
            self._add(text[1] if piece["escape"] else text)

    def _end_command(self, separator: str) -> None:
        level = self._levels[-1]
        self._end_word()
        # A line that ends in `|` or `&&` goes on in the next.
        if len(self._levels) == 1 and level.command is not None:
            self._joint = separator
            if separator != "|":
                self._statement += 1
        level.command, level.target_start = None, None
        if separator == "\n":
            self._read_heredocs()

    def _redirect(self, operator: str) -> None:
        level = self._levels[-1]
        self._add(operator)
        if level.word and level.word[0] != "2":
            level.target_start = len(level.word)

    def _open(self) -> None:
        self._add("$()")
        self._levels.append(_Level())

    def _current(self) -> ScriptCommand:
        level = self._levels[-1]
        if level.command is None:
            is_nested = len(self._levels) > 1
            is_conditional = is_nested or self._joint in ("&&", "||")
            level.command = ScriptCommand([], self._statement, [], [], is_nested, is_conditional)
            self._commands.append(level.command)
        return level.command

    def _add(self, text: str) -> None:
        level = self._levels[-1]
        self._current()
        if level.word is None:
            level.word = []
        level.word.append(text)

    def _end_word(self) -> None:
        level = self._levels[-1]
        if level.word is not None:
            self._current().words.append("".join(level.word))
            if level.target_start is not None:
                target = "".join(level.word[level.target_start :])
                self._current().targets.extend(filter(None, [target]))
                level.target_start = None if target else 0
        level.word = None

    def _read_heredocs(self) -> None:
        for ending, command in self._heredocs:
            while (end := self._script.find("\n", self._position)) >= 0:
                line, self._position = self._script[self._position : end], end + 1
                if line.strip() == ending:
                    break
                command.heredoc.append(line)
        self._heredocs.clear()
