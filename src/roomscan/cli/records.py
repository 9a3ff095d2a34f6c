"""Where the commands find what earlier isolated runs have recorded."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from roomscan.audit.inputs import machine_for
from roomscan.cli import options, terminal
from roomscan.cli.output import emit
from roomscan.isolate.project import folder
from roomscan.model import Report

if TYPE_CHECKING:
    from roomscan.isolate.project.runs import Runs


def state_folder(zones: options.Zones) -> str | None:
    return folder.state_folder(zones.home, zones.env or {})


def runs(tree: Path, zones: options.Zones) -> "Runs | None":
    """None if no isolated run has been recorded."""
    machine = machine_for(tree, *zones)
    project = folder.project_folder(state_folder(zones), machine)
    if project is None or not os.path.isdir(folder.state_of(project)):
        return None
    from roomscan.isolate.project.runs import Runs

    return Runs(project, machine)


def with_widenings(report: Report, tree: Path, zones: options.Zones) -> Report:
    """The report, failed by whatever is looser than at the start of an isolated run."""
    recorded = runs(tree, zones)
    if recorded is None:
        return report
    recorded.settle()
    return recorded.amend(report)


def accept_widenings(ids: list[str], tree: Path, zones: options.Zones) -> list[str]:
    """Accepts those that a run left behind, in its record. Returns the other ids."""
    recorded = runs(tree, zones)
    if recorded is None:
        return ids
    chosen = {each.id: each.summary for each in recorded.widenings() if each.id in ids}
    if chosen:
        recorded.accept(chosen)
        recorded.settle()
        page = terminal.page()
        page.add("Accepted on this machine:")
        for accepted_id, summary in chosen.items():
            page.add(summary, f"  {accepted_id}  ")
        emit(str(page))
    return [each for each in ids if each not in chosen]


@contextlib.contextmanager
def edited_from_outside(tree: Path, zones: options.Zones) -> Iterator[None]:
    """For a command that loosens the policy on a person's word, perhaps while a room runs."""
    recorded = runs(tree, zones)
    with recorded.edited_from_outside() if recorded else contextlib.nullcontext():
        yield
