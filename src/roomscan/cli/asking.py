"""Asks the person at the terminal before a tracked file lets anything of theirs into the room."""

import os
from typing import TYPE_CHECKING

import typer

from roomscan.cli.output import complain, masked
from roomscan.report.page import printable

if TYPE_CHECKING:
    from roomscan.isolate.consent import Consent

_HEADING = "roomscan: Files that git or another room can change let these into the room:"


def confirm(consent: "Consent", yes: bool) -> None:
    """Raises typer.Exit on a no. With no terminal nobody is asked, and an earlier no holds."""
    terminal = next(filter(os.isatty, (0, 2, 1)), None)
    if yes or not consent.questions:
        consent.record(True)
    elif terminal is not None:
        answer = _ask(os.ttyname(terminal), consent.questions)
        consent.record(answer)
        if not answer:
            complain("Nothing was started. `--policy FILE` uses a policy of your own.")
            raise typer.Exit(1)
    elif consent.was_refused:
        complain(f"You have refused to let in {'; '.join(consent.questions)}. `--yes` lets it in.")
        raise typer.Exit(1)
    else:
        consent.record(None)


def _ask(terminal: str, questions: list[str]) -> bool:
    """The terminal is opened anew, since standard input may be the command's own pipe."""
    lines = [
        _HEADING,
        *(f"  {printable(masked(each))}" for each in questions),
        "Let them in? [y/N] ",
    ]
    descriptor = os.open(terminal, os.O_RDWR | os.O_NOCTTY)
    with open(descriptor, "r+b", buffering=0) as stream:
        stream.write("\n".join(lines).encode(errors="backslashreplace"))
        return stream.readline().strip().lower() in (b"y", b"yes")
