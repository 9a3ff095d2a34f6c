"""Splits the script of a `run:` step into its simple commands. Nothing is expanded."""

import re
from typing import NamedTuple

_PIECE = re.compile(
    r"""(?P<expression>\$\{\{(?:(?!\}\}|\$\{\{).)*+\}\})
    |(?P<escape>\\.)
    |(?P<heredoc><<-?[ ]*+['"\\]?(?P<ending>[A-Za-z_][\w-]*+)['"]?)
    |(?P<other><<<|\$\(|[<>]&|&>|\w++|.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*+)'|"((?:[^"\\]|\\.)*+)\"""", re.DOTALL)
_WORD = re.compile(rf"""(?:{_QUOTED.pattern}|[^\s\\])++""", re.DOTALL)
_SEPARATORS = frozenset(";&|\n")


class Command(NamedTuple):
    words: list[str]  # without their quotes
    line: int  # counted from 0
    heredoc: list[str]  # the lines that it is given


class _Level:
    """The script itself, or one `$( )` or `( )` in it."""

    def __init__(self) -> None:
        self.command: Command | None = None
        self.word: list[str] | None = None
        self.quote = ""


def commands(script: str) -> list[Command]:
    return _Splitter(script).split()


def words(arguments: str) -> list[str]:
    """The words of a list of flags, in which only quotes, spaces and comment lines count."""
    text = "\n".join(line for line in arguments.splitlines() if not line.lstrip().startswith("#"))
    return [_QUOTED.sub(_unquoted, word[0]) for word in _WORD.finditer(text)]


def _unquoted(quoted: re.Match[str]) -> str:
    return quoted[1] if quoted[1] is not None else quoted[2].replace('\\"', '"')


class _Splitter:
    def __init__(self, script: str) -> None:
        self._script, self._position, self._line = script, 0, 0
        self._levels = [_Level()]
        self._commands: list[Command] = []
        self._heredocs: list[tuple[str, Command]] = []  # those that start after this line

    def split(self) -> list[Command]:
        while piece := _PIECE.match(self._script, self._position):
            self._position = piece.end()
            self._line += piece[0].count("\n")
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
            self._end_word()
            level.command = None
            if text == "\n":
                self._read_heredocs()
        elif piece["heredoc"]:
            self._heredocs.append((piece["ending"], self._current()))
        elif text.isspace() or text == "\\\n":
            self._end_word()
        else:
            self._add(text[1] if piece["escape"] else text)

    def _open(self) -> None:
        self._add("$()")
        self._levels.append(_Level())

    def _current(self) -> Command:
        level = self._levels[-1]
        if level.command is None:
            level.command = Command([], self._line, [])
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
        level.word = None

    def _read_heredocs(self) -> None:
        for ending, command in self._heredocs:
            while (end := self._script.find("\n", self._position)) >= 0:
                line, self._position = self._script[self._position : end], end + 1
                self._line += 1
                if line.strip() == ending:
                    break
                command.heredoc.append(line)
        self._heredocs.clear()
