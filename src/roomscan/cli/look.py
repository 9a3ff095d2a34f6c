"""check, keys and grants: the commands that only look."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, TextIO

import typer

from roomscan.cli import options
from roomscan.cli.output import emit_report, progress
from roomscan.cli.terminal import wants_colour, width
from roomscan.model import InputError, Report
from roomscan.report import json, text

Format = Annotated[
    Literal["text", "json"], typer.Option("--format", "-f", help="The report's form.")
]


def audited(
    tree: Path,
    who: options.Who,
    depth: options.Depth,
    zones: options.Zones,
    command: Sequence[str] = (),
    plan: bool = True,
    whole_home: bool = False,
    isolate: options.Means | None = None,
) -> Report:
    if depth.destructive and depth.history is False:
        raise InputError("give --destructive or --no-history, not both")
    if isolate:
        from roomscan.cli import isolated

        with isolated.room(isolate, tree, who, depth, zones) as built:
            return built.report
    from roomscan.audit.room import audit  # `hook` uses this module, and audits no room

    with progress() as counter:
        return audit(
            tree,
            home=zones.home,
            env=zones.env,
            system=zones.system,
            agents=who.agents or (),
            config=who.config,
            policy=who.policy,
            destructive=depth.destructive,
            history=depth.history,
            base=depth.base,
            cache=None if depth.no_cache else options.cache_folder(zones),
            command=command,
            plan=plan,
            whole_home=whole_home,
            progress=counter,
        )


def show(
    report: Report,
    reporting: options.Reporting,
    tree: Path | None = None,
    stream: TextIO | None = None,
) -> None:
    render: Callable[[Report], str]
    match reporting.form:
        case "text":
            render = partial(
                text.check,
                colour=wants_colour(reporting.output, stream),
                width=width(reporting.output, stream),
                verbose=reporting.verbose,
            )
        case "json":
            render = json.check
        case "sarif":
            from roomscan.report import sarif

            render = partial(sarif.check, tree=tree)
        case "html":
            from roomscan.report import html

            render = html.check
    emit_report(report, render, reporting.output, stream)


def check(
    *,
    tree: options.Tree = Path(),
    who: options.Who,
    depth: options.Depth,
    room: options.Room,
    isolating: options.Isolating,
    reporting: options.Reporting,
) -> None:
    """Audit the room: which keys can an agent reach that nobody granted it?"""
    zones = room.zones()
    report = audited(tree, who, depth, zones, isolate=isolating.means)
    if report.plan or report.blind_spots:
        from roomscan.cli import next_commands  # `hook` uses this module, and audits no room

        report = next_commands.prepared(report, tree, who, depth, room, zones)
    show(report, reporting, tree)
    raise typer.Exit(report.exit_code)


def keys(
    *,
    tree: options.Tree = Path(),
    everything: Annotated[
        bool, typer.Option("--all", help="Also list every copy and doubtful key.")
    ] = False,
    who: options.Who,
    destructive: options.Destructive = False,
    history: options.History = None,
    no_cache: options.NoCache = False,
    room: options.Room,
    form: Format = "text",
    output: options.Output = None,
) -> None:
    """Name every credential in the room."""
    from roomscan.report import inventory

    depth = options.Depth(destructive, history, no_cache=no_cache)
    report = audited(tree, who, depth, room.zones(), plan=False, whole_home=True)
    colour, columns = wants_colour(output), width(output)
    if form == "json":
        emit_report(report, json.keys, output)
    else:
        emit_report(report, lambda each: inventory.keys(each, colour, everything, columns), output)
    raise typer.Exit(3 if report.blind_spots else 0)


def grants(
    *,
    tree: options.Tree = Path(),
    who: options.Who,
    room: options.Room,
    form: Format = "text",
    output: options.Output = None,
) -> None:
    """Show each agent's powers, grants and gates, and the file that says so."""
    from roomscan.audit.room import describe_agents
    from roomscan.report import inventory

    report = describe_agents(tree, *room.zones(), who.agents or (), who.config, who.policy)
    colour, columns = wants_colour(output), width(output)
    if form == "json":
        emit_report(report, json.grants, output)
    else:
        emit_report(report, lambda each: inventory.grants(each, colour, columns), output)
    raise typer.Exit(report.exit_code)
