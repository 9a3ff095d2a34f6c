"""The audit as one page that fetches nothing: the map, the plan, the findings, the inventory."""

import base64
import hashlib
import re
import sys
from collections import defaultdict
from importlib import resources

import jinja2
from markupsafe import Markup

from roomscan import rulebook
from roomscan.checks.wording import listing
from roomscan.model import Finding, Report, Step
from roomscan.report import (
    coverage,
    graph,
    isolation,
    labels,
    layout,
    routes,
    same_audit,
    settings,
    text,
    text_plan,
    waivers,
)
from roomscan.report.page import count, printable

_CODE_SPAN = re.compile(r"(`[^`]+`)")
_LAUNCH = re.compile(r"`(roomscan run [^`]*-- )COMMAND`")


def check(report: Report) -> str:
    keys = routes.routed_keys(report)
    kinds = {kind for each in keys for kind in each.filed_under}
    routes_drawn = graph.build(report.agents, keys)
    style, script = _asset("page.css"), _asset("page.js")
    page = _environment(report).get_template("page.html")
    return page.render(
        report=report,
        headline=text.headline(report),
        grant_advice=text_plan.grant_advice(report),
        safe_place_advice=text_plan.safe_place_advice(report.plan),
        offer=_offer_that_is_enough(report),
        agent_command=_agent_command(report),
        read=coverage.read(report.coverage),
        not_read=coverage.not_read(report),
        left_out=coverage.left_out(report, verbose=True),
        isolation_notice=isolation.notice(report.isolation) if report.isolation else "",
        isolation_rows=isolation.rows(report.isolation, in_full=True) if report.isolation else [],
        diagram=layout.lay_out(routes_drawn),
        key_rows=graph.key_rows(routes_drawn),
        kinds=[kind for kind in routes.KINDS if kind in kinds],
        finding_groups=_by_check(report.findings),
        failing=sum(map(report.fails, report.findings)),
        services=_by_service(keys),
        labels=report.labels(),
        style=style,
        script=script,
        policy=_content_security_policy(style, script),
    )


def _offer_that_is_enough(report: Report) -> Step | None:
    """An isolated room that closes every finding and keeps the granted keys working."""
    failing = sum(map(report.fails, report.findings))
    offers = (step for step in report.plan if step.isolates and not step.breaks)
    return next((step for step in offers if len(step.closes) == failing), None)


def _agent_command(report: Report) -> str:
    """The command that starts the first agent whose runtime is a known program; else empty."""
    runtimes = rulebook.table("runtimes")
    commands = (runtimes.get(agent.runtime, {}).get("commands") for agent in report.agents)
    return next((str(each[0]) for each in commands if each), "")


def _launch(step: Step, destructive: bool) -> str:
    """The `roomscan run` that the step quotes, up to the agent's own command; else empty."""
    quoted = _LAUNCH.search(step.step)
    if not (quoted and step.isolates):
        return ""
    if destructive and "--destructive" not in quoted[1]:
        return quoted[1].replace("roomscan run", "roomscan run --destructive")
    return quoted[1]


def _environment(report: Report) -> jinja2.Environment:
    findings = {finding.id: finding for finding in report.findings}
    service_of = {key.id: key.service for key in report.keys}
    key_labels = report.labels()
    waiver_anchors = {
        (waiver.id, waiver.declared, waiver.path): f"waiver-{number}"
        for number, waiver in enumerate(report.waivers)
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("roomscan.report"),
        autoescape=True,
        finalize=_spelled_out,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "counted": count,
        "facts": labels.facts,
        "code_spans": _CODE_SPAN.split,
        "by_hand": settings.by_hand,
        "is_taken_by_fix": settings.is_taken_by_fix,
        "fix_command": same_audit.fix_command,
        "accept_command": same_audit.accept_command,
        "launch": lambda step: _launch(step, report.destructive),
        "listing": listing,
        "other_ways": labels.other_ways,
        "covered": lambda waiver: list(waivers.covered(waiver, key_labels)),
        "written_for": waivers.written_for,
        "why_idle": waivers.why_idle,
        "anchor": lambda waiver: waiver_anchors[waiver.id, waiver.declared, waiver.path],
        "findings_by_id": lambda ids: [findings[each] for each in ids if each in findings],
        "services": lambda closed: listing(
            service_of[each.key] for each in closed if each.key in service_of
        ),
    }
    environment.globals |= {
        "kind_names": routes.KIND_NAMES,
        "node_height": layout.NODE_HEIGHT,
        "shell": "powershell" if sys.platform == "win32" else "posix",
        "newline": Markup("\n"),
    }
    return environment


def _spelled_out(value: object) -> object:
    """The value with its control characters spelled out.

    Jinja calls this on every value before it escapes it, so no template can forget to.
    """
    return value if isinstance(value, Markup) else printable(str(value))


def _asset(name: str) -> Markup:
    return Markup((resources.files("roomscan.report") / "templates" / name).read_text("utf-8"))


def _content_security_policy(style: str, script: str) -> str:
    """A policy that lets the page load nothing, and run only this style and this script."""

    def source(asset: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(asset.encode()).digest()).decode()}'"

    return (
        f"default-src 'none'; style-src {source(style)}; script-src {source(script)}; "
        "base-uri 'none'; form-action 'none'"
    )


def _by_check(findings: tuple[Finding, ...]) -> list[list[Finding]]:
    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.severity, finding.check].append(finding)
    # A long group is folded, so what goes round a grant or a deny must be at its head.
    return [sorted(group, key=lambda each: each.declared is None) for group in groups.values()]


def _by_service(keys: list[routes.RoutedKey]) -> dict[str, list[routes.RoutedKey]]:
    services: dict[str, list[routes.RoutedKey]] = defaultdict(list)
    for each in keys:
        services[each.key.service].append(each)
    return services
