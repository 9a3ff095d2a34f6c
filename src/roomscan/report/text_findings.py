"""Findings in a terminal: the gravest in full, and then one line for each."""

from collections import Counter
from collections.abc import Sequence

from roomscan.model import Finding, Key, Report
from roomscan.report.labels import other_ways, short_label
from roomscan.report.page import WIDTH, Page, columns, count

_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold blue"}
_MOST_IN_FULL = 3
MANY_FINDINGS = 12  # with more than this, the report shows less of each part
_MOST_IN_FULL_AMONG_MANY = 2
_MOST_IN_BRIEF = 3  # if no more than this are left, each gets a sentence in place of a line
_MOST_LINES = 60
_LINES_OF_A_LONGER_LIST = 30
_LINES_ON_A_PASS = 8
_MOST_SHARED_STEPS = 3
_MOST_OTHER_ROUTES = 2
_WIDEST_SERVICE = 12
_NO_SERVICE = "(agents)"


def add(page: Page, report: Report, verbose: bool) -> None:
    failing = any(map(report.fails, report.findings))
    whole = _number_in_full(len(report.findings), failing, verbose)
    for finding in report.findings[:whole]:
        in_full(page, finding, verbose)
    rest = report.findings[whole:]
    if not rest:
        return
    if len(rest) <= _MOST_IN_BRIEF:
        for finding in rest:
            _in_brief(page, finding)
    else:
        _list(page, rest, {key.id: key for key in report.keys}, failing)
    page.add("`roomscan explain ID` gives one route and fix, and --verbose all.", style="dim")


def _number_in_full(total: int, failing: bool, verbose: bool) -> int:
    if verbose:
        return total
    if not failing:
        return 0
    return _MOST_IN_FULL_AMONG_MANY if total > MANY_FINDINGS else _MOST_IN_FULL


def _list(page: Page, rest: Sequence[Finding], keys: dict[str, Key], failing: bool) -> None:
    if not failing:
        listed = _LINES_ON_A_PASS
    elif len(rest) > _MOST_LINES:
        listed = _LINES_OF_A_LONGER_LIST
    else:
        listed = len(rest)
    page.gap()
    _shared_first_steps(page, rest[:listed])
    _table(page, rest[:listed], keys)
    if left := Counter(finding.severity for finding in rest[listed:]):
        page.add(f"And {', '.join(count(n, f'more {name}') for name, n in left.items())}.")


def _in_brief(page: Page, finding: Finding) -> None:
    page.gap()
    page.add(finding.id, f"{_title(finding)} ", "dim", _SEVERITY_STYLES[finding.severity])
    page.add(finding.summary, "  ")


def in_full(page: Page, finding: Finding, verbose: bool = True) -> None:
    _in_brief(page, finding)
    for number, step in enumerate(finding.route, 1):
        page.add(step, f"  {'route' if number == 1 else '':5} {number:2}. ")
    ways = other_ways(finding)
    shown = ways if verbose else ways[:_MOST_OTHER_ROUTES]
    for steps in shown:
        page.add("; ".join(steps), "  also   ")
    if more := len(ways) - len(shown):
        page.add(f"{count(more, 'more route')}: see --verbose", "  also   ")
    page.add(finding.fix, "  fix    ", label_style="green")


def _shared_first_steps(page: Page, findings: Sequence[Finding]) -> None:
    first_steps = Counter(each.route[0] for each in findings if each.key and each.route)
    for step, shared in first_steps.most_common(_MOST_SHARED_STEPS):
        if shared > 1:
            page.add(f"{shared:,} routes begin: {step}.")


def _table(page: Page, findings: Sequence[Finding], keys: dict[str, Key]) -> None:
    """Adds one line for each finding, grouped by service."""
    by_service: dict[str, list[Finding]] = {}
    for finding in findings:
        key = keys.get(finding.key or "")
        by_service.setdefault(key.service if key else _NO_SERVICE, []).append(finding)
    indent = min(_WIDEST_SERVICE, max(map(len, by_service)))
    # In a narrow window, few places would fit beside the check's name.
    titles = {each.id: _title(each) if page.width >= WIDTH else each.severity for each in findings}
    title_width = max(map(len, titles.values()))
    for service, group in by_service.items():
        for number, finding in enumerate(group):
            lead = f"{'' if number else service:{indent}} "
            space = page.width - len(f"{lead}{finding.id}  ")
            key = keys.get(finding.key or "")
            subject = _subject(finding, key, space - title_width)
            # With no key to name, the sentence says more than the check's name does.
            if not key and columns(finding.summary) + len(finding.severity) <= space:
                subject = finding.summary
            if columns(subject) + title_width <= space:
                title = titles[finding.id].ljust(title_width)
            else:
                title = finding.severity
            page.row(
                (lead, "bold"),
                (f"{finding.id} ", "dim"),
                (f"{title} ", _SEVERITY_STYLES[finding.severity]),
                (subject, ""),
            )


def _title(finding: Finding) -> str:
    return f"{finding.severity}[{finding.check}]"


def _subject(finding: Finding, key: Key | None, space: int) -> str:
    """The fullest words for a finding that fit in `space` columns. A place is never cut."""
    if key and finding.location:
        place, name = str(finding.location), key.profile or key.principal
        forms = [f"{place}  {short_label(key)}"]
        if name:
            forms.append(f"{place}  '{name}'")
        forms.append(place)
    else:
        place = str(finding.location or finding.declared or "")
        forms = [finding.summary, f"{place}  {finding.subject}".strip(), place or finding.subject]
    return next((form for form in forms if columns(form) <= space), forms[-1])
