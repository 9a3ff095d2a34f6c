"""How text should look where it is going: in colour or not, and how wide."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from roomscan.report.page import WIDTH, Page

_NARROWEST = 40


def wants_colour(output: Path | None = None, stream: TextIO | None = None) -> bool:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return output is None and not plain and (stream or sys.stdout).isatty()


def width(output: Path | None = None, stream: TextIO | None = None) -> int:
    stream = stream or sys.stdout
    if (given := os.environ.get("COLUMNS", "")).isdecimal() and not output:
        return max(_NARROWEST, int(given))
    if output or not stream.isatty():
        return WIDTH
    return max(_NARROWEST, os.get_terminal_size(stream.fileno()).columns or WIDTH)


def page(paths: Iterable[str] = ()) -> Page:
    """An empty page that fits standard output."""
    return Page(wants_colour(), width(), paths)
