"""The report for programs. docs/json.md lists the fields."""

import json
from typing import Any

from roomscan.model import (
    Agent,
    BlindSpot,
    Edit,
    Finding,
    Grant,
    Key,
    Location,
    Place,
    Report,
    Step,
    Waiver,
)
from roomscan.model.agents import Server
from roomscan.report import isolation, waivers

SCHEMA = 1


def check(report: Report) -> str:
    return _dump(
        {
            "verdict": report.verdict,
            "destructive": report.destructive,
            "isolation": isolation.as_json(report.isolation),
            "agents": [_agent(agent) for agent in report.agents],
            "keys": _keys(report),
            "findings": [_finding(finding) for finding in report.findings],
            "blind_spots": _blind_spots(report),
            "plan": [_step(step) for step in report.plan],
            "waivers": [_waiver(waiver) for waiver in report.waivers],
            "coverage": _coverage(report),
        }
    )


def keys(report: Report) -> str:
    return _dump(
        {
            "keys": _keys(report),
            "blind_spots": _blind_spots(report),
            "waivers": list(map(_waiver, report.waivers)),
            "coverage": _coverage(report),
        }
    )


def grants(report: Report) -> str:
    agents = [_agent(agent) for agent in report.agents]
    return _dump({"agents": agents, "blind_spots": _blind_spots(report)})


def _dump(fields: dict[str, Any]) -> str:
    return json.dumps({"schema": SCHEMA, **fields}, indent=2) + "\n"


def _place(place: Place | None) -> dict[str, Any] | None:
    return place._asdict() if place else None


def _location(location: Location) -> dict[str, Any]:
    fields = {
        "zone": location.zone,
        "path": location.path,
        "line": location.line,
        "column": location.column,
    }
    more = {"commit": location.commit, "target": location.target, "rule": location.rule}
    return fields | {name: value for name, value in more.items() if value}


def _step(step: Step) -> dict[str, Any]:
    return {
        "step": step.step,
        "closes": step.closes,
        "commands": step.commands,
        "removes": [_location(location) for location in step.removes],
        "edits": [_edit(edit) for edit in step.edits],
        "breaks": step.breaks,
        "caution": step.caution,
        "isolates": step.isolates,
    }


def _waiver(waiver: Waiver) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "id": waiver.id,
        "reason": waiver.reason,
        "until": waiver.until,
        "state": waiver.state,
        "declared": _place(waiver.declared),
        "written_for": waivers.written_for(waiver),
        "covers": {
            "findings": [_finding(finding) for finding in waiver.accepted.findings],
            "blind_spots": [_blind_spot(spot) for spot in waiver.accepted.blind_spots],
            "keys": [
                {"id": key_id, "location": _location(at)} for key_id, at in waiver.accepted.places
            ],
        },
    }
    if waiver.path:
        fields["path"] = waiver.path
    if waiver.could_mean:
        fields["could_mean"] = waiver.could_mean
    return fields


def _edit(edit: Edit) -> dict[str, Any]:
    field = "value" if edit.action == "set" else edit.action
    return {"path": edit.shown, "at": edit.at, field: edit.value}


def _agent(agent: Agent) -> dict[str, Any]:
    return {
        "id": agent.id,
        "runtime": agent.runtime,
        "declared": _place(agent.declared),
        "powers": agent.powers,
        "teammates": agent.teammates,
        "tools": [tool._asdict() | {"declared": _place(tool.declared)} for tool in agent.tools],
        "gates": list(dict.fromkeys(tool.name for tool in agent.tools if tool.gated)),
        "grants": [_grant(grant) for grant in agent.grants],
        "denies": [
            deny.target._asdict() | {"declared": _place(deny.declared)} for deny in agent.denies
        ],
        "servers": [_server(server) for server in agent.servers],
        "hosts": agent.hosts,
        "assumptions": agent.assumptions,
    }


def _server(server: Server) -> dict[str, Any]:
    return {
        "name": server.name,
        "product": server.product,
        "host": server.host,
        "local": server.local,
        "read_only": server.read_only,
        "declared": _place(server.declared),
    }


def _grant(grant: Grant) -> dict[str, Any]:
    fields = grant._asdict() | {"declared": _place(grant.declared)}
    del fields["resolved_file"], fields["resolved_stored_in"]
    return fields | {"tool_bound": grant.tool_bound, "model_provider": grant.kind == "model"}


def _keys(report: Report) -> list[dict[str, Any]]:
    holders = report.holders()
    return [_key(key) | {"granted_to": holders.get(key.id, [])} for key in report.keys]


def _key(key: Key) -> dict[str, Any]:
    return {
        "id": key.id,
        "service": key.service,
        "kind": key.kind,
        "host": key.host,
        "profile": key.profile,
        "account": key.account,
        "principal": key.principal,
        "expired": key.expired,
        "expires": key.expires,
        "pointer": key.pointer,
        "evidence": key.evidence,
        "in_effect": key.in_effect,
        "privilege": key.privilege,
        "traits": key.traits,
        "opens": [target._asdict() for target in key.opens],
        "sources": key.sources,
        "locations": [_location(location) for location in key.locations],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "check": finding.check,
        "severity": finding.severity,
        "agents": finding.agents,
        "key": finding.key,
        "keys": finding.keys,
        "summary": finding.summary,
        "route": finding.route,
        "other_routes": [
            {"agents": other.agents, "route": other.steps} for other in finding.other_routes
        ],
        "fix": finding.fix,
        "location": _location(finding.location) if finding.location else None,
        "declared": _place(finding.declared),
    }


def _blind_spots(report: Report) -> list[dict[str, Any]]:
    return [_blind_spot(spot) for spot in report.blind_spots]


def _blind_spot(spot: BlindSpot) -> dict[str, Any]:
    return {
        "id": spot.id,
        "path": spot.path,
        "reason": spot.reason,
        "cause": spot.cause.code,
        "among": spot.among,
    }


def _coverage(report: Report) -> dict[str, Any]:
    return report.coverage._asdict() | {
        "skipped": dict(report.coverage.skipped),
        "skipped_paths": {
            kind: [place.path for place in places] for kind, places in report.coverage.skipped_paths
        },
        "accepted": sum(waiver.state == "used" for waiver in report.waivers),
    }
