"""The audit for a person: the gravest findings, the plan, what was read, and the verdict."""

from collections import Counter
from collections.abc import Iterator

from roomscan.model import SEVERITIES, Report
from roomscan.report import coverage, isolation, text_findings, text_plan, waivers
from roomscan.report.page import WIDTH, Page, count

_VERDICT_STYLES = {"pass": "bold green", "fail": "bold red", "incomplete": "bold yellow"}
_MOST_LISTED = 8  # blind spots


def check(report: Report, colour: bool = False, width: int = WIDTH, verbose: bool = False) -> str:
    page = Page(colour, width, paths(report))
    verdict = f"{report.verdict.upper()}  "
    page.add(headline(report), verdict, "bold", _VERDICT_STYLES[report.verdict])
    if report.isolation:
        page.add(isolation.notice(report.isolation))
    text_findings.add(page, report, verbose)
    blind_spots(page, report, verbose)
    waivers.add(page, report, verbose)
    coverage.add(page, report, verbose)
    if report.isolation and verbose:
        page.heading("The isolated room")
        for label, text in isolation.rows(report.isolation, in_full=True):
            page.add(text, f"  {label}: ")
    text_plan.add(page, report, verbose)
    page.gap()
    page.row((verdict, _VERDICT_STYLES[report.verdict]), (_totals(report), "bold"))
    return str(page)


def paths(report: Report) -> Iterator[str]:
    """The paths that a report can mention, which a page must not break across lines."""
    yield from (at.path for key in report.keys for at in key.locations)
    yield from (at.target for key in report.keys for at in key.locations if at.target)
    accepted = [spot for waiver in report.waivers for spot in waiver.accepted.blind_spots]
    for spot in (*report.blind_spots, *accepted):
        yield from (spot.path, *spot.among)
    yield from (place.path for _, places in report.coverage.skipped_paths for place in places)
    yield from (shown for agent in report.agents for _, shown in agent.files)
    yield from (each.declared.path for each in report.findings if each.declared)


def _totals(report: Report) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    parts = [count(severities[name], name) for name in SEVERITIES if severities[name]]
    if report.blind_spots:
        parts.append(count(len(report.blind_spots), "blind spot"))
    return ", ".join(parts) or "No findings"


def headline(report: Report) -> str:
    room = f"{_agents(report)} and {count(len(report.keys), 'key')}"
    text = f"{_totals(report)}, among {room}."
    if report.destructive and any(each.severity == "warning" for each in report.findings):
        text += " Warnings fail a destructive audit."
    return text


def _agents(report: Report) -> str:
    """Beside real agents, the assumed one is counted apart: no file shows that it exists."""
    real = sum(agent.runtime != "assumed" for agent in report.agents)
    if 0 < real < len(report.agents):
        return f"{count(real, 'agent')}, 1 assumed agent"
    return count(len(report.agents), "agent")


def blind_spots(page: Page, report: Report, verbose: bool = True) -> None:
    if not report.blind_spots:
        return
    page.gap()
    shown = report.blind_spots if verbose else report.blind_spots[:_MOST_LISTED]
    for spot in shown:
        page.add(spot.id, "blind spot ", "dim", "bold yellow")
        page.add(f"{spot.path}: {spot.reason}.", "  ")
    if more := len(report.blind_spots) - len(shown):
        page.add(f"And {count(more, 'more blind spot')}: see --verbose.")
    page.add("Clear each cause, or run `roomscan accept ID --reason TEXT`.", style="dim")
