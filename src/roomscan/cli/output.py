"""Writing to the terminal and to files."""

import contextlib
import errno
import functools
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO, TypeVar

from roomscan.model import InputError, Key, Report
from roomscan.report.page import count, printable
from roomscan.system import writing

T = TypeVar("T")

_QUIET_SECONDS = 1.0
_FRAME_SECONDS = 0.1


def complain(message: str) -> None:
    """Write one line to standard error."""
    emit_unmasked(f"roomscan: {printable(masked(message))}\n", stream=sys.stderr)


def masked(item: T, about: Iterable[Key] = ()) -> T:
    """A text or a report, as it may be shown."""
    from roomscan.keys import masking  # `--version` needs no detector

    return masking.masked(item, about)


def emit(text: str, stream: TextIO | None = None, about: Iterable[Key] = ()) -> None:
    """Write a text, masked: it may quote a key that was typed in the wrong place."""
    emit_unmasked(masked(text, about), stream=stream)


def emit_report(
    report: Report,
    render: Callable[[Report], str],
    output: Path | None = None,
    stream: TextIO | None = None,
) -> None:
    """Write a report. It is masked first, since `render` may escape or cut short a secret."""
    emit_unmasked(render(masked(report)), output, stream)


def emit_unmasked(text: str, output: Path | None = None, stream: TextIO | None = None) -> None:
    """Only for roomscan's own words, and for text that was made from what `masked` gave."""
    data = text.encode(errors="backslashreplace")
    target = _descriptor_named(output) if output else (stream or sys.stdout).fileno()
    try:
        if target is not None:
            with open(target, "wb", closefd=False) as raw:
                raw.write(data)
        elif output and output.exists() and not output.is_file():
            output.write_bytes(data)  # a device or a pipe
        elif output:
            writing.replace(output, data)
    except OSError as error:
        # Where nobody is reading, the exit code still tells the verdict.
        unread = not output and (stream is sys.stderr or error.errno == errno.EBADF)
        if not (unread or isinstance(error, BrokenPipeError)):
            raise InputError(f"{output or 'stdout'}: cannot be written: {error.strerror}") from None


def _descriptor_named(path: Path) -> int | None:
    """The descriptor that a path such as /dev/stdout stands for, or None.

    Opening such a path anew would empty a log that the shell opened for appending.
    """
    name = os.path.abspath(path)
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", name)
    return int(numbered[1]) if numbered else {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)


@contextlib.contextmanager
def progress() -> Iterator[Callable[[int], None] | None]:
    """A spinner on stderr, once the work has proved to be long."""
    if not sys.stderr.isatty():
        yield None
        return
    due = time.monotonic() + _QUIET_SECONDS
    with contextlib.ExitStack() as stack:

        @functools.cache
        def spinner() -> Callable[[str], None]:
            return _spinner(stack)

        def show(files: int) -> None:
            nonlocal due
            if time.monotonic() > due:
                spinner()(f"Reading: {count(files, 'file')} so far")
                due = time.monotonic() + _FRAME_SECONDS

        yield show


def _spinner(stack: contextlib.ExitStack) -> Callable[[str], None]:
    """A function that sets the text. It starts no thread, as that would rule out forked workers."""
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner

    spinner = Spinner("dots")
    live = Live(
        spinner,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    stack.enter_context(live)

    def say(text: str) -> None:
        spinner.update(text=text)
        live.refresh()

    return say
