"""What every format says of the isolated room."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from roomscan.model import SEVERITIES, Report
from roomscan.model.isolation import ClosedPort, Isolation
from roomscan.report.page import count

_NOTICE = "This verdict holds only in the isolated room of `roomscan run --isolate`."
_SANDBOX_NOTICE = (
    "This verdict rests on the sandbox of {}, as `roomscan run --isolate-with agent` starts it."
)

_WIDTH_FOR_NAMES = 56  # which keeps most lines within 100 columns


def notice(isolation: Isolation) -> str:
    """What the verdict depends on."""
    return _SANDBOX_NOTICE.format(isolation.sandbox) if isolation.sandbox else _NOTICE


def rows(isolation: Isolation, in_full: bool = False) -> list[tuple[str, str]]:
    """A summary for people, as pairs of a label and a text. Long lists but the grants are cut."""
    listed: Callable[[Iterable[str]], str] = ", ".join if in_full else _shortened
    tree = "the tree with its git history" if isolation.git_history else "the tree"
    writable = [f"{folder} (writable)" for folder in isolation.write]
    hidden = "the rest of home"
    if isolation.keys_left_at_home:
        hidden += f", with {count(isolation.keys_left_at_home, 'stored key')}"
    if isolation.hidden:
        hidden = f"{listed(isolation.hidden)}; {hidden}"
    summary = [
        ("Keys let in", _keys(isolation, listed)),
        ("Folders let in", listed([tree, "the system", *writable, *isolation.read])),
        ("Hidden", hidden),
        ("Network", _network(isolation, listed)),
    ]
    if isolation.closed_ports:
        closed = listed(map(_port_with_program, isolation.closed_ports))
        summary.append(("Closed ports", f"{closed}; `roomscan grant --port N` lets one in"))
    return summary


def short_pass(report: Report) -> str:
    """One line in place of the report, for a run that passes."""
    severities = Counter(finding.severity for finding in report.findings)
    totals = ", ".join(count(severities[name], name) for name in SEVERITIES if severities[name])
    found = f"{totals}, which --verbose shows" if totals else "No findings"
    return f"PASS  {found}. {notice(report.isolation or Isolation())}\n"


def as_json(isolation: Isolation | None) -> dict[str, Any] | None:
    """All of it, for the JSON and SARIF reports. None for an audit of no isolated room."""
    if isolation is None:
        return None
    return {
        "notice": notice(isolation),
        "sandbox": isolation.sandbox,
        "keys": list(isolation.keys),
        "accepted_keys": list(isolation.accepted_keys),
        "quieted_keys": list(isolation.quieted_keys),
        "read": list(isolation.read),
        "write": list(isolation.write),
        "git_history": isolation.git_history,
        "hidden": list(isolation.hidden),
        "keys_left_at_home": isolation.keys_left_at_home,
        "network": isolation.network,
        "hosts": list(isolation.hosts),
        "open_ports": [port._asdict() for port in isolation.open_ports],
        "closed_ports": [port._asdict() for port in isolation.closed_ports],
        "metadata_closed": isolation.metadata_closed,
    }


def _keys(isolation: Isolation, listed: Callable[[Iterable[str]], str]) -> str:
    parts = [", ".join(isolation.keys)] if isolation.keys else []
    for why, labels in (("accepted", isolation.accepted_keys), ("quieted", isolation.quieted_keys)):
        if labels:
            parts.append(f"{count(len(labels), f'{why} key')} ({listed(labels)})")
    return "; ".join(parts) or "none"


def _network(isolation: Isolation, listed: Callable[[Iterable[str]], str]) -> str:
    if isolation.network == "agent":
        named = listed(host for host in isolation.hosts if not host.startswith("*"))
        return "that of the agent's sandbox" + (f", which lets {named} through" if named else "")
    if isolation.network == "host":
        return "the host's, with its loopback and any instance metadata"
    ports = ", ".join(str(port.number) for port in isolation.open_ports) or "none"
    metadata = "" if isolation.metadata_closed else "; instance metadata is open, as granted"
    return f"its own; loopback ports let in: {ports}{metadata}"


def _port_with_program(port: ClosedPort) -> str:
    return f"{port.number} ({port.program})" if port.program else str(port.number)


def _shortened(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    shown = unique[:1]
    for name in unique[1:]:
        if len(", ".join([*shown, name])) > _WIDTH_FOR_NAMES:
            return f"{', '.join(shown)} and {len(unique) - len(shown)} more"
        shown.append(name)
    return ", ".join(shown)
