"""`roomscan keys` and `roomscan grants` for a person."""

import itertools
from collections.abc import Iterable

from roomscan.checks.wording import listing
from roomscan.model import Agent, Grant, Key, Report, Waiver
from roomscan.model.agents import Server
from roomscan.report import coverage, text, waivers
from roomscan.report.labels import facts, short_label
from roomscan.report.page import WIDTH, Page, count

_MOST_LOCATIONS = 3


def keys(report: Report, colour: bool = False, everything: bool = False, width: int = WIDTH) -> str:
    page = Page(colour, width, text.paths(report))
    shown = [key for key in report.keys if everything or not _is_folded(key)]
    holders = report.holders()
    labels, accepting = report.labels(), waivers.by_key(report)
    page.add(
        f"{count(len(shown), 'key')} for {count(len({key.service for key in shown}), 'service')}",
        style="bold",
    )
    for service, members in itertools.groupby(shown, lambda key: key.service):
        group = list(members)
        page.heading(f"{service} ({len(group)})")
        for key in group:
            add_key(page, key, holders.get(key.id, []), labels, everything)
            _accepted(page, key, accepting.get(key.id, []), everything)
    if folded := len(report.keys) - len(shown):
        page.gap()
        page.add(
            f"{count(folded, 'possible key')} in installed packages or the rest of home: see --all."
        )
    text.blind_spots(page, report)
    _accepted_blind_spots(page, report)
    coverage.add(page, report, everything)
    return str(page)


def _is_folded(key: Key) -> bool:
    """Whether the key is only counted, unless --all is given."""
    return key.packaged or key.incidental


def add_key(
    page: Page, key: Key, holders: list[str], labels: dict[str, str], everything: bool
) -> None:
    details = [short_label(key), *facts(key)]
    details += [f"runs as the {labels[source]}" for source in key.sources]
    if holders:
        details.append(f"granted to {', '.join(holders)}")
    label = f"  {key.id}  "
    page.add("; ".join(details), label, "dim" if key.expired else "")
    shown = key.locations if everything else key.locations[:_MOST_LOCATIONS]
    places = [at.with_target for at in shown]
    if more := len(key.locations) - len(shown):
        places.append(f"{more} more")
    page.add(", ".join(places), " " * len(label), "dim")


def _accepted(page: Page, key: Key, accepting: list[Waiver], everything: bool) -> None:
    """Adds a line for each waiver of the key, with the places or checks that it covers."""
    indent = " " * len(f"  {key.id}  ")
    shown = accepting if everything else accepting[:_MOST_LOCATIONS]
    for waiver in shown:
        what = [f"in {at}" for key_id, at in waiver.accepted.places if key_id == key.id]
        for finding in waiver.accepted.findings:
            if key.id in finding.keys:
                what.append(f"as {finding.check} for {listing(finding.agents) or 'any agent'}")
        page.add(f"accepted {listing(what)}: {waivers.terms(waiver)}", indent)
    if more := len(accepting) - len(shown):
        page.add(f"and {count(more, 'more waiver')}: see --all", indent)


def _accepted_blind_spots(page: Page, report: Report) -> None:
    for waiver in report.waivers:
        for spot in waiver.accepted.blind_spots:
            page.gap()
            page.add(spot.id, "accepted blind spot ", "dim", "bold")
            page.add(f"{spot.path}: {spot.reason}. Reason: {waivers.terms(waiver)}", "  ")


def grants(report: Report, colour: bool = False, width: int = WIDTH) -> str:
    page = Page(colour, width, text.paths(report))
    for agent in report.agents:
        origin = f"{agent.runtime}, {agent.declared}" if agent.declared else agent.runtime
        page.heading(f"{agent.id} ({origin})")
        for label, lines in _agent_lines(agent).items():
            for number, line in enumerate(lines):
                page.add(line, f"  {'' if number else label:9}")
    text.blind_spots(page, report)
    _accepted_blind_spots(page, report)
    return str(page)


def _agent_lines(agent: Agent) -> dict[str, list[str]]:
    """The lines that describe an agent, by the label in their margin."""
    tools_by_place: dict[str, list[str]] = {}
    for tool in agent.tools:
        tools_by_place.setdefault(str(tool.declared), []).append(tool.name)
    required = [_grant_line(grant) for grant in agent.grants if not grant.optional]
    optional = _joined(grant.name for grant in agent.grants if grant.optional and grant.name)
    teammates = ", ".join(agent.teammates)
    return {
        "powers": [", ".join(agent.powers) or "none"],
        "team": [f"pools its powers with {teammates}"] if teammates else [],
        "tools": [f"{_joined(names)} ({place})" for place, names in tools_by_place.items()],
        "servers": [_server_line(server) for server in agent.servers],
        "hosts": [", ".join(agent.hosts)] if agent.hosts else [],
        "grants": required or ["none"],
        "also has": [optional] if optional else [],
        "denies": [f"{deny.target} ({deny.declared})" for deny in agent.denies],
        "gates": [_joined(tool.name for tool in agent.tools if tool.gated) or "none"],
        "assumed": list(agent.assumptions),
    }


def _grant_line(grant: Grant) -> str:
    line = grant.label
    if grant.tools:
        line += f", for {', '.join(grant.tools)}"
    if grant.kind == "model":
        line += ", for the model"
    return f"{line} ({grant.declared})"


def _server_line(server: Server) -> str:
    name = f"{server.name}, read-only" if server.read_only else server.name
    return f"{name} ({server.declared})"


def _joined(names: Iterable[str]) -> str:
    """The names with commas between them, each once."""
    return ", ".join(dict.fromkeys(names))
