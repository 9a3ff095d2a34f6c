"""explain: what roomscan says about a check or a finding."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from roomscan.cli import look, options, terminal
from roomscan.cli.output import emit_unmasked, masked
from roomscan.model import Report
from roomscan.system.git import enclosing_repository


def _check_names(incomplete: str) -> list[str]:
    from roomscan.report import explain as explanations

    return [name for name in explanations.entries() if name.startswith(incomplete)]


def explain(
    *,
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[CHECK | ID]",
            help="A check, or the id of a key, finding, blind spot or waiver. None lists checks.",
            autocompletion=_check_names,
        ),
    ] = None,
    tree: options.Dir = Path(),
    who: options.Who,
    depth: options.Depth,
    room: options.Room,
    isolating: options.Isolating,
) -> None:
    """Explain a check, or give the route and fix for a finding or a key."""
    from roomscan.report import explain as explanations

    colour, width = terminal.wants_colour(), terminal.width()
    if name is None:
        emit_unmasked(explanations.listing(colour, width))
    elif re.fullmatch("[fbk]-[0-9a-f]{12}", name):
        reports = map(masked, _audits(tree, who, depth, room, isolating))
        emit_unmasked(explanations.of_id(name, reports, colour, width))
    else:
        emit_unmasked(explanations.text(name, colour, width))


def _audits(
    tree: Path,
    who: options.Who,
    depth: options.Depth,
    room: options.Room,
    isolating: options.Isolating,
) -> Iterator[Report]:
    from roomscan.audit.commit import audit_commit

    yield look.audited(tree, who, depth, room.zones(), plan=False, isolate=isolating.means)
    if enclosing_repository(str(tree.resolve())):
        yield audit_commit(tree, (), who.config, who.policy, agents=who.agents or ())
