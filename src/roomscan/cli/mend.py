"""fix: the command that edits an agent's settings."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from roomscan.agents.files import Files
from roomscan.audit.inputs import declarations, machine_for
from roomscan.cli import look, options, terminal
from roomscan.cli.output import emit
from roomscan.model import Report
from roomscan.report import text, text_plan
from roomscan.report.page import count, printable


def fix(
    *,
    tree: options.Tree = Path(),
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Apply without asking.")] = False,
    who: options.Who,
    depth: options.Depth,
    room: options.Room,
) -> None:
    """Show the plan's edits to settings files, apply them, and audit again."""
    from roomscan.authoring import fix as fixing
    from roomscan.plan import reopening

    zones = room.zones()
    report = look.audited(tree, who, depth, zones)
    machine = machine_for(tree, *zones)
    reopened = reopening.steps(
        report,
        Files(machine),
        lambda files: declarations(files, who.config, who.policy, who.agents or ()),
    )
    edits = fixing.prepare(report._replace(plan=(*report.plan, *reopened)), machine)
    for change in edits.changes.values():
        before = change.shown if change.before else "/dev/null"
        lines = (f"--- {before}", f"+++ {change.shown}", *change.diff, "")
        emit("".join(f"{printable(line)}\n" for line in lines))
    page = terminal.page()
    notes = [*filter(None, (step.caution for step in edits.steps)), *edits.left]
    if not edits.changes:
        notes.append("There is no edit to apply.")
    for note in notes:
        page.add(note, style="yellow")
    if notes:
        emit(f"{page}\n")
    if edits.changes:
        if not (yes or _agrees()):
            emit("Nothing was written. To apply with no question, give --yes.\n")
            raise typer.Exit(report.exit_code)
        fixing.carry_out(edits)
        emit(f"Wrote {count(len(edits.changes), 'file')}.\n\n")
        report = look.audited(tree, who, depth, zones)
    _show_what_is_left(report)
    raise typer.Exit(report.exit_code)


def _show_what_is_left(report: Report) -> None:
    page = terminal.page(text.paths(report))
    text_plan.add(page, report, verbose=False)
    text.blind_spots(page, report, verbose=False)
    page.gap()
    page.add(text.headline(report), f"{report.verdict.upper()}  ", "bold", "bold")
    emit(str(page))


def _agrees() -> bool:
    emit("Apply these edits? [y/N] ")
    answer = sys.stdin.readline()
    if not (sys.stdin.isatty() and answer):
        emit("\n")  # no Enter key was echoed to end the line
    return answer.strip().lower() in ("y", "yes")
