"""fix: the command that edits an agent's settings."""

import functools
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roomscan.agents import Declarations
from roomscan.agents.codex import trust
from roomscan.agents.files import Files
from roomscan.audit.inputs import declarations, machine_for
from roomscan.checks.wording import listing
from roomscan.cli import look, next_commands, options, terminal
from roomscan.cli.output import emit, emit_unmasked, masked
from roomscan.model import Report
from roomscan.report import text, text_plan
from roomscan.report.page import printable
from roomscan.report.settings import made_by_fix

if TYPE_CHECKING:
    from roomscan.authoring.fix import Fix


Global = Annotated[
    bool,
    typer.Option(
        "--global", help="Also edit settings that hold for every project, such as those at home."
    ),
]


def fix(
    *,
    tree: options.Tree = Path(),
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Edit this project's settings without asking.")
    ] = False,
    also_global: Global = False,
    who: options.Who,
    depth: options.Depth,
    room: options.Room,
    isolating: options.Isolating,
) -> None:
    """Show the plan's edits to settings files, apply them, and audit again."""
    from roomscan.authoring import fix as fixing
    from roomscan.authoring.global_files import is_global
    from roomscan.plan import reopening

    zones = room.zones()
    audit = functools.partial(look.audited, tree, who, depth, zones, isolate=isolating.means)
    report = audit()
    machine = machine_for(tree, *zones)

    def load(files: Files) -> Declarations:
        return declarations(files, who.config, who.policy, who.agents or ())

    steps = list(report.plan)
    if not isolating.means:  # an isolated run lets the granted keys in by itself
        steps += reopening.steps(
            report, Files(machine), load, lambda: audit(plan=False, whole_home=True)
        )
    edits = fixing.prepare(report._replace(plan=tuple(steps)), machine)
    global_files = [
        change.shown for file, change in edits.changes.items() if is_global(str(file), machine)
    ]
    _show_edits(report, edits, global_files)
    if edits.changes and not (yes or _agrees("Apply these edits?")):
        emit("Nothing was written. To apply the edits without this question, give --yes.\n")
        raise typer.Exit(report.exit_code)
    if global_files and not also_global and (yes or not _agrees(_question_about(global_files))):
        # A step is taken whole: half of one could close home and not reopen a granted key.
        local = (
            step
            for step in edits.steps
            if not any(is_global(edit.file, machine) for edit in made_by_fix(step))
        )
        edits = fixing.prepare(report._replace(plan=tuple(local)), machine)
        _warn(
            [
                f"Skipped each step that edits {listing(global_files)}. "
                "To change settings for all your projects, give --global."
            ]
        )
    if edits.changes:
        fixing.carry_out(edits)
        written = listing(change.shown for change in edits.changes.values())
        emit(f"Wrote {printable(written)}.\n\n")
        report = audit()
    if not isolating.means:
        said = " ".join(step.caution for step in edits.steps)
        closed = reopening.still_closed(report, load(Files(machine)))
        _warn([note for note in closed if note not in said])
    _show_what_is_left(next_commands.prepared(report, tree, who, depth, room, zones))
    raise typer.Exit(report.exit_code)


def _show_edits(report: Report, edits: "Fix", global_files: list[str]) -> None:
    """The way that needs no edit, then the diffs, and then the steps that are not taken."""
    if edits.changes or edits.left:
        page = terminal.page()
        if text_plan.add_offer(page, report):
            emit(f"{page}\n")
    for change in edits.changes.values():
        before = change.shown if change.before else "/dev/null"
        scope = " (global: holds for all your projects)" if change.shown in global_files else ""
        lines = (f"--- {before}", f"+++ {change.shown}{scope}", *change.diff, "")
        emit("".join(f"{printable(line)}\n" for line in lines), about=report.keys)
    notes = [*filter(None, (step.caution for step in edits.steps)), *edits.left]
    if limited := [each for each in global_files if _has_limits(edits, each)]:
        notes.append(
            f"The edits to {listing(limited)} can shut your other projects out of keys that they "
            "were granted. Afterwards, `fix` in such a project says which."
        )
    if not edits.changes:
        notes.append("There is no edit to apply.")
    _warn(notes)


def _has_limits(edits: "Fix", shown: str) -> bool:
    """Whether an edit to this file concerns more than Codex's trust in this one project."""
    made = (edit for step in edits.steps for edit in step.edits if edit.shown == shown)
    return not all(trust.is_setting(edit.at) for edit in made)


def _warn(notes: list[str]) -> None:
    page = terminal.page()
    for note in notes:
        page.add(note, style="yellow")
    if notes:
        emit(f"{page}\n")


def _question_about(global_files: list[str]) -> str:
    return f"Edit {printable(listing(global_files))} too, for all your projects?"


def _show_what_is_left(report: Report) -> None:
    report = masked(report)
    page = terminal.page(text.paths(report))
    text_plan.add(page, report, verbose=False)
    text_plan.add_keys_that_stay(page, report)
    text.blind_spots(page, report, verbose=False)
    page.gap()
    page.add(text.headline(report), f"{report.verdict.upper()}  ", "bold", "bold")
    emit_unmasked(str(page))


def _agrees(question: str) -> bool:
    emit(f"{question} [y/N] ")
    answer = sys.stdin.readline()
    if not (sys.stdin.isatty() and answer):
        emit("\n")  # no Enter key was echoed to end the line
    return answer.strip().lower() in ("y", "yes")
