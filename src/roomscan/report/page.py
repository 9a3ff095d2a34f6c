"""Lines for a terminal: 80 columns, and nothing from the room that a terminal would obey."""

import unicodedata

WIDTH = 80

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34}


def printable(text: str) -> str:
    """With control characters, direction marks and stray bytes spelled out."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


def _wrap(text: str, width: int) -> list[str]:
    """Unlike textwrap, this counts wide characters as two columns."""
    lines: list[str] = []
    start = 0
    while True:
        end = start + width
        while not text.isascii() and _columns(text[start:end]) > width:
            end -= 1
        if end >= len(text):
            return [*lines, text[start:]]
        space = text.rfind(" ", start + 1, end + 1)
        lines.append(text[start : end if space < 0 else space])
        start = end if space < 0 else space + 1


class Page:
    def __init__(self, colour: bool) -> None:
        self._colour = colour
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
        """A paragraph that hangs from its label, which is our own text."""
        lead = self._styled(label, label_style)
        for line in _wrap(printable(text), WIDTH - len(label)):
            self._lines.append((lead + self._styled(line, style)).rstrip())
            lead = " " * len(label)

    def command(self, text: str, indent: int) -> None:
        """A shell command, folded so that it can still be pasted."""
        text, margin = printable(text), " " * indent
        quoted, fold, start = False, 0, 0
        for position, character in enumerate(text):
            quoted ^= character == "'"
            if character == " " and not quoted:
                fold = position
            if len(margin) + position - start >= WIDTH - 2 and fold > start:
                self._lines.append(margin + self._styled(text[start:fold] + " \\", "bold"))
                start, margin = fold + 1, " " * (indent + 2)
        self._lines.append(margin + self._styled(text[start:], "bold"))
