"""The audit for a person: the gravest findings, the plan, what was read, and the verdict."""

from collections import Counter
from collections.abc import Iterator

from roomscan.model import SEVERITIES, Coverage, Report
from roomscan.report import isolation, text_findings, text_plan
from roomscan.report.page import WIDTH, Page, count

_VERDICT_STYLES = {"pass": "bold green", "fail": "bold red", "incomplete": "bold yellow"}
_MOST_EXCLUDED_NAMED = 5
_MOST_LISTED = 8  # blind spots, and waivers that accept nothing


def check(report: Report, colour: bool = False, width: int = WIDTH, verbose: bool = False) -> str:
    page = Page(colour, width, paths(report))
    verdict = f"{report.verdict.upper()}  "
    page.add(headline(report), verdict, "bold", _VERDICT_STYLES[report.verdict])
    if report.isolation:
        page.add(isolation.NOTICE)
    text_findings.add(page, report, verbose)
    blind_spots(page, report, verbose)
    _waivers(page, report, verbose)
    coverage(page, report)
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
    yield from (path for spot in report.blind_spots for path in (spot.path, *spot.among))
    yield from (shown for agent in report.agents for _, shown in agent.files)
    yield from (each.declared.path for each in report.findings if each.declared)


def _totals(report: Report) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    parts = [count(severities[name], name) for name in SEVERITIES if severities[name]]
    if report.blind_spots:
        parts.append(count(len(report.blind_spots), "blind spot"))
    return ", ".join(parts) or "No findings"


def headline(report: Report) -> str:
    room = f"{count(len(report.agents), 'agent')} and {count(len(report.keys), 'key')}"
    text = f"{_totals(report)}, among {room}."
    if report.destructive and any(each.severity == "warning" for each in report.findings):
        text += " Warnings fail a destructive audit."
    return text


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


def _waivers(page: Page, report: Report, verbose: bool) -> None:
    idle = [waiver for waiver in report.waivers if waiver.state != "used"]
    if not idle:
        return
    page.heading("Waivers that accept nothing")
    shown = idle if verbose else idle[:_MOST_LISTED]
    for waiver in shown:
        if waiver.state == "lapsed":
            why = f"lapsed after {waiver.until}"
        elif waiver.could_mean:
            why = f"is unused, since it could mean the key {' or '.join(waiver.could_mean)}"
        else:
            why = "is unused"
        page.add(f"{waiver.id} ({waiver.declared}) {why}: {waiver.reason}", "  ")
    if more := len(idle) - len(shown):
        page.add(f"And {more:,} more: see --verbose.", "  ")


def coverage(page: Page, report: Report) -> None:
    page.gap()
    for label, text in coverage_lines(report):
        page.add(text, f"{label:10}")


def coverage_lines(report: Report) -> list[tuple[str, str]]:
    """What the audit did and did not read, as pairs of a label and a text."""
    lines = [
        ("Read", _read(report.coverage)),
        ("Not read", _not_read(report.coverage)),
        ("Left out", _left_out(report)),
    ]
    return [(label, text) for label, text in lines if text]


def _read(covered: Coverage) -> str:
    amounts = {
        "tree": f"{count(covered.files, 'file')} in the tree",
        "index": count(covered.files, "staged file"),
        "files": count(covered.files, "file"),
        "home": f"{count(covered.home_files, 'file')} at home",
        "env": count(covered.variables, "variable"),
        "history": f"{count(covered.history_blobs, 'blob')} of git history",
    }
    return ", ".join(amounts[zone] for zone in covered.zones)


def _not_read(covered: Coverage) -> str:
    parts = []
    if off := [zone for zone in ("home", "env") if zone not in covered.zones]:
        parts.append(f"{' and '.join(off)} (switched off)")
    if "history" not in covered.zones:
        parts.append("git history")
    parts += [f"{number:,} skipped as {kind}" for kind, number in covered.skipped]
    return ", ".join(parts)


def _left_out(report: Report) -> str:
    covered = report.coverage
    excluded = f"{len(covered.excluded):,} excluded"
    names = ", ".join(covered.excluded[:_MOST_EXCLUDED_NAMED])
    if len(covered.excluded) > _MOST_EXCLUDED_NAMED:
        names += ", ..."
    if names:
        excluded += f" ({names})"
    accepted = sum(waiver.state == "used" for waiver in report.waivers)
    return f"{excluded}, {covered.quieted:,} quieted by a pragma, {accepted:,} accepted"
