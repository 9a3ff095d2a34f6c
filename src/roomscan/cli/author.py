"""init, grant and accept: the commands that write the policy."""

import datetime
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roomscan.audit.inputs import machine_for
from roomscan.audit.room import describe_agents
from roomscan.checks import wording
from roomscan.cli import look, options, records, terminal
from roomscan.cli.output import emit
from roomscan.model import InputError, Key, Report
from roomscan.report import text
from roomscan.report.page import Page, count

if TYPE_CHECKING:
    from roomscan.authoring.accept import Acceptance
    from roomscan.authoring.grant import Granted

_MOST_LISTED = 10

_Local = Annotated[
    bool, typer.Option("--local", help="Write to roomscan.local.toml, which stays out of git.")
]


def init(
    *,
    tree: options.Tree = Path(),
    agent: options.Agents = None,
    config: options.Config = None,
    room: options.Room,
    no_cache: options.NoCache = False,
) -> None:
    """Draft roomscan.toml from what is there. It grants and accepts nothing by itself."""
    from roomscan.authoring import draft
    from roomscan.authoring.policy_file import PolicyFiles

    zones = room.zones()
    policy = PolicyFiles.find(machine_for(tree, *zones))
    file = draft.new_file(policy)
    who = options.Who(agent, config)
    depth = options.Depth(no_cache=no_cache)
    report = look.audited(tree, who, depth, zones, plan=False, whole_home=True)
    draft.write(report, policy)
    page = terminal.page()
    basis = f"{count(len(report.agents), 'agent')} and {count(len(report.keys), 'key')}"
    page.add(f"Drafted {file} from {basis}. It grants nothing yet.")
    if report.blind_spots:
        page.add(f"With {count(len(report.blind_spots), 'blind spot')}, it may lack some keys.")
    page.add("Next, uncomment the blocks that are true, and run:")
    page.command(_command("check", tree, who, room), 2)
    emit(str(page))


def _command(name: str, tree: Path, who: options.Who, room: options.Room) -> str:
    from roomscan.system import commands

    words = ["roomscan", name, *options.tree_words(tree), *who.words(), *room.words()]
    return commands.join(words, sys.platform)


def grant(
    *,
    ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[KEY]...",
            help="The id of a key or its finding; or its FILE, FILE:ENTRY, variable or profile.",
        ),
    ] = None,
    servers: Annotated[
        list[str] | None,
        typer.Option(
            "--trust-server",
            metavar="NAME",
            help="Say that no tool of this MCP server runs commands or reads files.",
        ),
    ] = None,
    ports: Annotated[
        list[int] | None,
        typer.Option(
            "--port",
            metavar="N",
            min=1,
            max=65535,
            help="Let this port of the host's loopback into the isolated room. Can be repeated.",
        ),
    ] = None,
    agents: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="ID", help="Only to this agent. Can be repeated."),
    ] = None,
    local: _Local = False,
    tree: options.Dir = Path(),
    config: options.Config = None,
    policy: options.Policy = None,
    room: options.Room,
    no_cache: options.NoCache = False,
) -> None:
    """Say that an agent is meant to have a key."""
    from roomscan.authoring import grant as granting
    from roomscan.authoring.policy_file import PolicyFiles

    if not (ids or servers or ports):
        raise InputError("give a key's id or place, --port N, or --trust-server NAME")
    if ports and agents:
        raise InputError("a port is let in for every agent; give --port without --agent")
    _check_local(local, policy)
    zones = room.zones()
    who = options.Who(agents, config, policy)
    if ids or servers:
        depth = options.Depth(no_cache=no_cache)
        report = look.audited(tree, who, depth, zones, plan=False, whole_home=True)
    else:
        # A port needs no search for keys, but the policy must be sound.
        report = describe_agents(tree, *zones, (), config, policy)
    files = PolicyFiles.find(machine_for(tree, *zones), policy)
    to_trust = granting.servers_to_trust(servers or (), report)
    page = terminal.page(text.paths(report))
    with records.edited_from_outside(tree, zones):
        granted = granting.grant(ids or (), agents or (), local, report, files)
        _describe_granted(page, granted, agents or (), report, _command("fix", tree, who, room))
        for server in to_trust:
            file = granting.trust(server, local, files)
            page.add(f"Trusted in {file}: the server {server.name} ({server.declared}).")
        for port in dict.fromkeys(ports or ()):
            file = granting.let_in_port(port, local, files)
            page.add(f"Let into the isolated room in {file}: port {port} of the host's loopback.")
    emit(str(page), about=report.keys)


def _describe_granted(
    page: Page, granted: "Sequence[Granted]", agents: Sequence[str], report: Report, fix: str
) -> None:
    held = {key for _, key in report.granted} | {each.key.id for each in granted}
    reached = {key for _, _, key in report.reached}
    for key, file in granted:
        to = ", ".join(agents) or key.job or "every agent"
        where = f"in {file}" if file else "already"
        page.add(f"Granted to {to} {where}: the {key.label} in {key.locations[0]}.")
        if key.id not in reached and not (key.ambient or key.expired):
            page.add(f"No agent can read it yet: {_way_to_open(key, report, held, fix)}.", "  ")
        for source in report.keys:
            if source.id in key.sources and source.id not in held:
                warning = (
                    f"It runs as the {source.label} ({source.id}). `roomscan run --isolate` keeps "
                    "that outside; in any other room it is a second key."
                )
                page.add(warning, "  ")
        opened = [each for each in report.keys if key.id in each.sources and each.id not in held]
        if opened:
            names = wording.listing(f"the {each.label}" for each in opened)
            page.add(f"It also opens {names}, which nobody granted.", "  ")


def _way_to_open(key: Key, report: Report, granted: set[str], fix: str) -> str:
    file = key.locations[0].file
    if not file:
        return "take it out of the variables that the agent's sandbox removes"
    others = (each for each in report.keys if each.id not in granted)
    if any(at.file == file for each in others for at in each.locations):
        return "a sandbox opens whole files, so give it a file or variable of its own"
    return f"`{fix}` reopens a file in a closed home"


def _check_local(local: bool, policy: Path | None) -> None:
    if local and policy:
        raise InputError("give --local or --policy, not both: with --policy, no other file is read")


def accept(
    *,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Ids of findings or blind spots.")
    ] = None,
    under: Annotated[
        Path | None,
        typer.Option("--under", metavar="PATH", help="Accept each key that now lies there."),
    ] = None,
    reason: Annotated[
        str, typer.Option("--reason", metavar="TEXT", help="Why the risk is acceptable.")
    ],
    until: Annotated[
        str | None,
        typer.Option("--until", metavar="DATE", help="The waiver's last day, as YYYY-MM-DD."),
    ] = None,
    local: _Local = False,
    tree: options.Dir = Path(),
    who: options.Who,
    depth: options.Depth,
    room: options.Room,
    isolating: options.Isolating,
) -> None:
    """Waive findings, blind spots or the keys in a folder, with a reason."""
    from roomscan.authoring import accept as accepting

    if bool(ids) == bool(under):
        raise InputError("give ids, or --under PATH, but not both")
    _check_local(local, who.policy)
    terms = accepting.terms(reason, until, datetime.datetime.now(datetime.UTC).date())
    zones = room.zones()
    if ids:
        ids = records.accept_widenings(ids, tree, zones)
        if not ids:
            return
    if under:
        tree = accepting.tree_for_waivers(machine_for(tree, *zones), who.policy)
    machine = machine_for(tree, *zones)
    scope = accepting.Scope(machine, who.agents or (), who.config, who.policy, depth.base, local)

    def audit_room(policy: Path | None, base: str | None = None) -> Report:
        chosen = who._replace(policy=policy)
        # A trial of the reason needs the keys outside too.
        inside = isolating.means if policy == who.policy else None
        return look.audited(
            tree, chosen, depth._replace(base=base), zones, plan=False, isolate=inside
        )

    with records.edited_from_outside(tree, zones):
        if under:
            accepted = accepting.under(under, terms, scope, audit_room)
        else:
            accepted = accepting.by_id(ids or (), terms, scope, audit_room)
    _describe_accepted(accepted, terms.until, may_shorten=bool(under))


def _describe_accepted(
    accepted: "Acceptance", until: datetime.date | None, may_shorten: bool
) -> None:
    page = terminal.page()
    end = f"until {until}" if until else "with no end date"
    page.add(f"Accepted in {accepted.file}, {end}:")
    listed = list(accepted.subjects.items())
    if may_shorten:
        listed = listed[:_MOST_LISTED]
    for accepted_id, subject in listed:
        page.add(subject, f"  {accepted_id}  ")
    if more := len(accepted.subjects) - len(listed):
        page.add(f"and {more:,} more", "  ")
    for caution in accepted.cautions:
        page.add(caution, style="yellow")
    emit(str(page))
