"""hook and run: the commands that stand before a commit and before a run."""

import contextlib
import functools
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from roomscan.cli import isolated, look, options, records
from roomscan.cli.output import complain, emit_report
from roomscan.isolate.exec import exec_command
from roomscan.model import InputError
from roomscan.report.isolation import short_pass

_IgnoredPath = Annotated[Path | None, typer.Option(hidden=True)]


def hook(
    *,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="With none, the staged content.", readable=False),
    ] = None,
    who: options.Who,
    reporting: options.Reporting,
    # One set of room options can be given to every command; a commit has no home or env.
    home: _IgnoredPath = None,
    env_file: _IgnoredPath = None,
    no_home: Annotated[bool, typer.Option("--no-home", hidden=True)] = False,
    no_env: Annotated[bool, typer.Option("--no-env", hidden=True)] = False,
    no_cache: Annotated[bool, typer.Option("--no-cache", hidden=True)] = False,
) -> None:
    """Stop a key from being committed. Never looks at home or the environment."""
    from roomscan.audit.commit import audit_commit

    report = audit_commit(".", files or (), who.config, who.policy, os.environ, who.agents or ())
    look.show(report, reporting)
    raise typer.Exit(report.exit_code)


def run(
    *,
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="What to run.")],
    tree: options.Dir = Path(),
    who: options.Who,
    depth: options.Depth,
    room: options.Room,
    isolating: options.Isolating,
    yes: Annotated[
        bool,
        typer.Option("--yes", help="With --isolate, let in what tracked files grant, unasked."),
    ] = False,
    reporting: options.Reporting,
) -> None:
    """Audit, then become COMMAND with the audited environment, only on a pass."""
    if re.match(r"\w+=", command[0]):
        raise InputError("COMMAND begins with NAME=VALUE; set it before `roomscan`, to be audited")
    zones, isolate = room.zones(), isolating.means
    who = who._replace(config=who.config or _soot_config(command))
    start: Callable[[], int]
    with contextlib.ExitStack() as stack:
        if isolate:
            audited = isolated.room(isolate, tree, who, depth, zones, command, yes)
            built = stack.enter_context(audited)
            report, start = built.report, functools.partial(isolated.run, built)
        else:
            report = look.audited(tree, who, depth, zones, command)
            report = records.with_widenings(report, tree, zones)
            start = functools.partial(exec_command, command, zones.env or {})
        # Standard output is the command's own.
        if isolate and report.exit_code == 0 and reporting == options.Reporting():
            emit_report(report, short_pass, stream=sys.stderr)
        else:
            if report.plan or report.blind_spots:
                from roomscan.cli import next_commands  # `hook` needs none of this

                named = next_commands.with_started_agent(who, report)
                report = next_commands.prepared(report, tree, named, depth, room, zones)
            look.show(report, reporting, tree, sys.stderr)
        if report.exit_code != 0:
            raise typer.Exit(report.exit_code)
        try:
            raise typer.Exit(start())
        except OSError as error:
            complain(f"{_program(command[0])}: {error.strerror}")
            # These are a shell's codes for a command that is absent, or cannot be run.
            raise typer.Exit(127 if isinstance(error, FileNotFoundError) else 126) from None


def _program(word: str) -> str:
    """A whole command in one word may hold a password that reads as a name, so it is cut short."""
    program, space, _ = word.partition(" ")
    if space and not os.path.lexists(word):
        return f"{program} … (its arguments are in the same word)"
    return word


def _soot_config(command: list[str]) -> Path | None:
    """The deployment that a `soot` command names, which is the one to audit."""
    if Path(command[0]).stem != "soot":
        return None
    for word, following in zip(command, [*command[1:], None], strict=True):
        name, equals, value = word.partition("=")
        if name in ("--config", "-config"):
            given = value if equals else following
            return Path(given) if given else None
    return None
