"""Lines for a terminal, with nothing from the room that a terminal would obey."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

WIDTH = 80
_WORD = re.compile(r"(?:`[^`]*`|[^ ])+")
_NO_BREAK = "\0"  # stands for a space in a path while lines are wrapped; never in printable text

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34}


def printable(text: str) -> str:
    """The text with its control characters, direction marks and stray bytes spelled out."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def count(number: int, noun: str) -> str:
    """A number with its noun, such as "1 key" or "1,200 keys"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def columns(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


def _wrap(text: str, width: int) -> Iterator[str]:
    """The text in lines of at most `width` columns. A longer word runs over.

    Unlike textwrap, this counts wide characters twice, and keeps a `code span` whole.
    """
    start = end = used = 0
    for word in _WORD.finditer(text):
        used += columns(text[end : word.end()])
        if end and used > width:
            yield text[start:end]
            start, used = word.start(), columns(word[0])
        end = word.end()
    yield text[start:]


class Page:
    """Collects wrapped and styled lines. `str()` gives the whole text."""

    def __init__(self, colour: bool, width: int = WIDTH, paths: Iterable[str] = ()) -> None:
        """No line is broken inside one of `paths`, so that each can be copied whole."""
        self._colour, self.width = colour, width
        spaced = sorted({printable(path) for path in paths if " " in path}, key=len, reverse=True)
        self._paths_with_spaces = re.compile("|".join(map(re.escape, spaced)) or "(?!)")
        self._lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self._lines).strip("\n") + "\n"

    def _styled(self, text: str, style: str) -> str:
        if not (self._colour and style and text.strip()):
            return text
        codes = ";".join(str(_STYLES[name]) for name in style.split())
        return f"\x1b[{codes}m{text}\x1b[0m"

    def gap(self) -> None:
        self._lines.append("")

    def heading(self, text: str) -> None:
        self.gap()
        self.add(text, style="bold")

    def add(self, text: str, label: str = "", style: str = "", label_style: str = "dim") -> None:
        """Adds a paragraph that hangs from `label`. The label is not escaped: use our own text."""
        lead = self._styled(label, label_style)
        protected = self._paths_with_spaces.sub(
            lambda path: path[0].replace(" ", _NO_BREAK), printable(text)
        )
        for line in _wrap(protected, self.width - len(label)):
            self._lines.append((lead + self._styled(line.replace(_NO_BREAK, " "), style)).rstrip())
            lead = " " * len(label)

    def row(self, *cells: tuple[str, str]) -> None:
        """Adds one line that is never wrapped. Each cell is a text and its style."""
        self._lines.append(
            "".join(self._styled(printable(text), style) for text, style in cells).rstrip()
        )

    def command(self, text: str, indent: int) -> None:
        self.row((" " * indent, ""), (text, "bold"))
