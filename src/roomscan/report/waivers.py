"""What each waiver covers, in the words that every format uses."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from roomscan.checks.wording import listing
from roomscan.model import SEVERITIES, Report, Waiver
from roomscan.report.page import Page

_MOST_USED_LISTED = 4
_MOST_IDLE_LISTED = 8


class Covered(NamedTuple):
    """One thing that a waiver accepts in this audit."""

    kind: Literal["finding", "blind spot", "key"]
    id: str
    words: str


def covered(waiver: Waiver, labels: dict[str, str]) -> Iterator[Covered]:
    """`labels` has the label of each key, by its id."""
    for spot in waiver.accepted.blind_spots:
        yield Covered("blind spot", spot.id, f"the blind spot {spot.path}: {spot.reason}")
    for finding in waiver.accepted.findings:
        summary = finding.summary.removesuffix(".")
        yield Covered("finding", finding.id, f"{finding.severity}[{finding.check}] {summary}")
    for key_id, location in waiver.accepted.places:
        yield Covered("key", key_id, f"the {labels.get(key_id, 'key')} in {location}")


def written_for(waiver: Waiver) -> str:
    """What the policy's own fields say of the waiver, for one that accepts nothing today."""
    if waiver.path:
        return f"the key {waiver.id} in {waiver.path}"
    cover = waiver.covers
    if cover is None:
        return f"the {'blind spot' if waiver.id.startswith('b-') else 'finding'} {waiver.id}"
    words = f"{cover.severity}[{cover.check}]"
    if cover.keys:
        words += f" on {listing(cover.keys)}"
    if cover.agents:
        words += f" for {listing(name for name, _ in cover.agents)}"
    return words


def why_idle(waiver: Waiver) -> str:
    """Why a waiver accepts nothing, as the predicate of a sentence."""
    if waiver.state == "lapsed":
        return f"lapsed after {waiver.until}"
    if waiver.could_mean:
        return f"is unused, since it could mean the key {' or '.join(waiver.could_mean)}"
    return "is unused"


def terms(waiver: Waiver) -> str:
    """The waiver's reason, with its place and its last day."""
    until = f", until {waiver.until}" if waiver.until else ""
    return f"{waiver.reason} ({waiver.declared}{until})"


def by_key(report: Report) -> dict[str, list[Waiver]]:
    """By key id, the waivers that accept the key or a finding about it."""
    waivers: dict[str, list[Waiver]] = {}
    for waiver in report.waivers:
        key_ids = [key_id for key_id, _ in waiver.accepted.places]
        key_ids += (key_id for finding in waiver.accepted.findings for key_id in finding.keys)
        for key_id in dict.fromkeys(key_ids):
            waivers.setdefault(key_id, []).append(waiver)
    return waivers


def gravest_first(report: Report) -> list[Waiver]:
    """The used waivers: those of findings by severity, with blind spots after errors; then keys."""

    def rank(waiver: Waiver) -> float:
        ranks: list[float] = [SEVERITIES.index(each.severity) for each in waiver.accepted.findings]
        if waiver.accepted.blind_spots:
            ranks.append(0.5)
        return min(ranks, default=len(SEVERITIES))

    return sorted((waiver for waiver in report.waivers if waiver.state == "used"), key=rank)


def add(page: Page, report: Report, verbose: bool) -> None:
    """Adds the waivers to a text report."""
    _add_used(page, report, verbose)
    _add_idle(page, report, verbose)


def _add_used(page: Page, report: Report, verbose: bool) -> None:
    labels = report.labels()
    # `accept --under` writes one waiver for each key, all with one reason.
    by_reason: dict[tuple[str, str | None], list[tuple[Waiver, Covered]]] = {}
    for waiver in gravest_first(report):
        group = by_reason.setdefault((waiver.reason, waiver.until), [])
        group += ((waiver, each) for each in covered(waiver, labels))
    if not by_reason:
        return
    page.heading("Accepted")
    rows = [row for group in by_reason.values() for row in group]
    shown = rows if verbose else _one_of_each_first(list(by_reason.values()))
    for waiver, each in shown:
        page.add(f"{each.words}. Reason: {terms(waiver)}", "  - ")
    if more := len(rows) - len(shown):
        page.add(f"And {more:,} more: see --verbose.", "  ")


def _one_of_each_first(groups: list[list[tuple[Waiver, Covered]]]) -> list[tuple[Waiver, Covered]]:
    """The few rows that fit, so that one reason with many rows does not crowd out the others."""
    rows = [group[0] for group in groups] + [row for group in groups for row in group[1:]]
    return rows[:_MOST_USED_LISTED]


def _add_idle(page: Page, report: Report, verbose: bool) -> None:
    idle = [waiver for waiver in report.waivers if waiver.state != "used"]
    if not idle:
        return
    page.heading("Waivers that accept nothing")
    shown = idle if verbose else idle[:_MOST_IDLE_LISTED]
    for waiver in shown:
        page.add(f"{waiver.id} ({waiver.declared}) {why_idle(waiver)}: {waiver.reason}", "  ")
        if waiver.path or waiver.covers:
            page.add(f"It was written for {written_for(waiver)}.", "    ", "dim")
    if more := len(idle) - len(shown):
        page.add(f"And {more:,} more: see --verbose.", "  ")
