"""The text of the checks, from rules/checks.yaml, for a terminal and as Markdown."""

from collections.abc import Iterable

from roomscan import rulebook
from roomscan.agents.files import nearest
from roomscan.model import Finding, InputError, Key, Report, Waiver
from roomscan.report import inventory, text_findings, waivers
from roomscan.report import text as text_report
from roomscan.report.page import WIDTH, Page

_LABELS = {
    "example": "Example",
    "risk": "Risk",
    "raised": "When",
    "severity": "Severity",
    "fix": "Fix",
}


def entries() -> dict[str, dict[str, str]]:
    """The texts of each check, by its name."""
    return rulebook.table("checks")


def listing(colour: bool = False, width: int = WIDTH) -> str:
    """Every check's name and title."""
    page = Page(colour, width)
    for name, entry in entries().items():
        page.add(entry["title"], f"{name:16}", label_style="bold")
    page.gap()
    page.add("`roomscan explain CHECK` gives an example, the risk and the fix.")
    return str(page)


def text(name: str, colour: bool = False, width: int = WIDTH) -> str:
    """One check's whole entry, or what one of the judge's rules says, for a terminal."""
    if name not in entries() and (rule := rulebook.tables("judge").get(name)):
        page = Page(colour, width)
        page.add(rule["says"], f"{name}: ", label_style="bold")
        return str(page)
    if name not in entries():
        raise InputError(f"unknown check{nearest(name, [*entries()])}")
    entry, page = entries()[name], Page(colour, width)
    page.heading(f"{name}: {entry['title']}")
    for field, label in _LABELS.items():
        page.gap()
        page.add(entry[field], f"{label:10}")
    return str(page)


def of_id(name: str, reports: Iterable[Report], colour: bool, width: int) -> str:
    """What has this id, in full, from the first report that has it.

    An accepted finding or blind spot comes with its waiver, and a key with its findings too.
    """
    idle = ""
    for report in reports:
        page = Page(colour, width, text_report.paths(report))
        keys = _keys_called(name, report)
        accepting = waivers.by_key(report)
        of_key = [waiver for key in keys for waiver in accepting.get(key.id, [])]
        related = [each for each in report.waivers if each in of_key or _is_about(each, name)]
        is_open = _add_open(page, report, name)
        for key in keys:
            _add_key(page, report, key)
        for waiver in related:
            _add_waiver(page, waiver, report.labels())
        if keys or is_open or any(waiver.state == "used" for waiver in related):
            return str(page)
        if related and not idle:
            idle = str(page)  # a later report may still have the finding
    if idle:
        return idle
    raise InputError(
        f"no key, finding, blind spot or waiver has the id {name}; give the options of the audit "
        "that showed it, such as --destructive, --agent or --isolate"
    )


def _keys_called(name: str, report: Report) -> list[Key]:
    """A policy may hold an id that the key had earlier, or one that now fits several."""
    return [key for key in report.keys if key.has_id(name) or name in key.contested_ids]


def _add_key(page: Page, report: Report, key: Key) -> None:
    page.heading(f"The {key.label}")
    holders = report.holders().get(key.id, [])
    inventory.add_key(page, key, holders, report.labels(), everything=True)
    findings = [each for each in report.findings if key.id in each.keys]
    for finding in findings:
        text_findings.in_full(page, finding)
        _rule(page, finding)
    if not findings:
        page.add("No open finding concerns it.", "  ")


def _add_open(page: Page, report: Report, name: str) -> bool:
    """Whether an open finding or blind spot has this id. If so, it is added."""
    spots = tuple(spot for spot in report.blind_spots if spot.id == name)
    finding = next((each for each in report.findings if each.id == name), None)
    if finding:
        text_findings.in_full(page, finding)
        _rule(page, finding)
    text_report.blind_spots(page, report._replace(blind_spots=spots))
    if finding or spots:
        page.add(entries()[finding.check if finding else "blind-spot"]["risk"], "  risk   ")
    return bool(finding or spots)


def _is_about(waiver: Waiver, name: str) -> bool:
    """A waiver keeps its id when its finding gets another by becoming milder."""
    findings, spots, _ = waiver.accepted
    return name in (waiver.id, *(each.id for each in findings), *(each.id for each in spots))


def _add_waiver(page: Page, waiver: Waiver, labels: dict[str, str]) -> None:
    if waiver.state != "used":
        page.heading(f"The waiver {waiver.id} {waivers.why_idle(waiver)}")
        page.add(waivers.terms(waiver), "  reason ")
        page.add(waivers.written_for(waiver), "  for    ")
        return
    page.heading(f"Accepted by the waiver {waiver.id}")
    page.add(waivers.terms(waiver), "  reason ")
    for each in waivers.covered(waiver, labels):
        if each.kind != "finding":
            page.add(each.words, "  covers ")
    for finding in waiver.accepted.findings:
        text_findings.in_full(page, finding)
        _rule(page, finding)


def _rule(page: Page, finding: Finding) -> None:
    """Names the rule that took a value with no shape for a key, so a false alarm can be traced."""
    rule = finding.location.rule if finding.location else None
    if rule:
        page.add(f"{rule}: {rulebook.table('judge/rules')[rule]['says']}", "  rule   ")


def markdown(name: str) -> str:
    """One check's whole entry, for the docs and for SARIF."""
    entry = entries()[name]
    return "\n\n".join(f"**{label}.** {entry[field]}" for field, label in _LABELS.items())
