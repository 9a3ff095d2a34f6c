"""SARIF 2.1.0, in the subset that GitHub code scanning reads."""

import importlib.metadata
import json
import os
import re
import urllib.parse
from collections.abc import Iterator
from typing import Any

from roomscan.agents.policy import FILE_NAME
from roomscan.model import SEVERITIES, BlindSpot, Finding, Location, Place, Report
from roomscan.report import coverage, explain, isolation, waivers
from roomscan.report.labels import other_ways
from roomscan.report.page import count, printable
from roomscan.system.folders import up_to_the_top
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# GitHub refuses a whole run that has more.
MOST_RESULTS = 25_000

# What starts a link, a tag, an entity or emphasis. An underscore inside a word starts nothing.
_MARKUP = re.compile(
    r"[\\\[\]<*]|&(?=#?\w+;)|:(?=//)|(?<=www)\.|(?<![^\W_])_|~(?!/)|(?<=\S)~", re.IGNORECASE
)
# A backslash stops neither a mail link nor a mention. SARIF keeps single braces for placeholders.
_REPLACED = str.maketrans({"`": '"', "@": "(at)", "{": "{{", "}": "}}"})
_NOT_FROM_THE_TREE = re.compile(r"\$|[A-Za-z]:/|~(?:/|$)")
_NOT_IN_THE_REPOSITORY = re.compile(r"/|\.\.?(?:/|$)|(?:.*/)?\.git(?:[/!]|$)")

Json = dict[str, Any]


def check(report: Report, tree: str | os.PathLike[str] | None = None) -> str:
    """The report as SARIF.

    Given the `tree`, paths start at the top of its repository, as code scanning expects.
    """
    writer = _ResultWriter(report, up_to_the_top(real_path(tree)) if tree else [])
    results = [*map(writer.finding, report.findings), *map(writer.blind_spot, report.blind_spots)]
    results.sort(key=lambda result: SEVERITIES.index(result["level"]))
    driver = {
        "name": "roomscan",
        "version": importlib.metadata.version("roomscan"),
        "rules": [_rule(name, entry) for name, entry in explain.entries().items()],
    }
    invocation = {
        "executionSuccessful": True,
        "exitCode": report.exit_code,
        "toolExecutionNotifications": _notifications(report, len(results[MOST_RESULTS:])),
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results[:MOST_RESULTS],
        "properties": {
            "verdict": report.verdict,
            "destructive": report.destructive,
            "isolation": isolation.as_json(report.isolation),
        },
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


class _ResultWriter:
    def __init__(self, report: Report, folders: list[str]) -> None:
        """`folders` go from the tree up to the top of its repository."""
        self._report, self._folders = report, folders
        policies = (os.path.join(folder, FILE_NAME) for folder in folders)
        self._policy = Place(self._from_top(next(filter(os.path.exists, policies), FILE_NAME)))
        self._agents = {agent.id: agent.declared for agent in report.agents}

    def finding(self, finding: Finding) -> Json:
        steps = "; ".join(f"({number}) {step}" for number, step in enumerate(finding.route, 1))
        paragraphs = [
            f"{finding.id}: {finding.summary}",
            f"Route: {steps}.",
            *(f"Also: {'; '.join(own)}." for own in other_ways(finding)),
            f"Fix: {finding.fix}",
        ]
        message = "\n\n".join(map(_escaped, paragraphs))
        grant = self._in_repository(finding.declared)
        if grant:
            # GitHub shows a related location only if the message links to it.
            message += "\n\nSee [the declaration](1)."
        key_file, column = None, None
        if finding.location:
            key_file = self._in_repository(_key_file(finding.location))
            if key_file and key_file.line:
                column = finding.location.column
        places = [
            key_file,
            grant,
            *(self._in_repository(self._agents.get(agent)) for agent in finding.agents),
        ]
        level = "error" if self._report.fails(finding) else finding.severity
        result = self._result(finding.id, finding.check, level, message, places, column)
        if grant:
            related = {"id": 1, "message": {"text": "Declared here."}, **self._location(grant)}
            result["relatedLocations"] = [related]
        return result | {"properties": {"agents": finding.agents, "keys": finding.keys}}

    def blind_spot(self, spot: BlindSpot) -> Json:
        message = _escaped(f"{spot.id}: {spot.path}: {spot.reason}.")
        machine = Machine(self._folders[0], None, {}, now=0) if self._folders else None
        outermost = Place(machine.outer_path(spot.path) if machine else spot.path.partition("!")[0])
        return self._result(
            spot.id, "blind-spot", "warning", message, [self._in_repository(outermost)]
        )

    def _result(
        self,
        result_id: str,
        rule: str,
        level: str,
        message: str,
        places: list[Place | None],
        column: int | None = None,
    ) -> Json:
        """A result at the first of `places` that is not None, or else at the policy file.

        GitHub refuses the whole upload if one result has no location.
        """
        return {
            "ruleId": rule,
            "ruleIndex": [*explain.entries()].index(rule),
            "level": level,
            "message": {"text": message},
            "locations": [self._location(next(filter(None, places), self._policy), column)],
            # GitHub reads no other fingerprint. Without it, the upload hashes the key's own line.
            "partialFingerprints": {"primaryLocationLineHash": result_id},
        }

    def _from_top(self, path: str) -> str:
        if self._folders:
            path = os.path.relpath(os.path.join(self._folders[0], path), self._folders[-1])
        return path.replace(os.sep, "/")

    def _in_repository(self, place: Place | None) -> Place | None:
        """The place with its path from the top of the repository, or None if it is outside."""
        if not (place and place.path) or _NOT_FROM_THE_TREE.match(place.path):
            return None
        path = self._from_top(place.path)
        return None if _NOT_IN_THE_REPOSITORY.match(path) else place._replace(path=path)

    def _location(self, place: Place, column: int | None = None) -> Json:
        line, column = place.line or 1, column or 1
        return {
            "physicalLocation": {
                "artifactLocation": {
                    "uri": urllib.parse.quote(os.fsencode(place.path)),
                    "uriBaseId": "%SRCROOT%",
                },
                "region": {
                    "startLine": line,
                    "startColumn": column,
                    "endLine": line,
                    "endColumn": column,
                },
            }
        }


def _key_file(location: Location) -> Place | None:
    """The file of today's tree that holds a key: for a member of an archive, the archive."""
    if location.zone != "tree" or location.commit:
        return None
    return Place(location.outer_path, None if location.member else location.line)


def _escaped(words: str) -> str:
    """The words with their Markdown escaped: viewers render it, and names come from the room."""
    return _MARKUP.sub(r"\\\g<0>", printable(words)).translate(_REPLACED)


def _rule(name: str, entry: dict[str, str]) -> Json:
    # No `security-severity`: GitHub would show it in place of each result's own level.
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": entry["title"]},
        "fullDescription": {"text": entry["raised"]},
        "help": {"text": explain.text(name), "markdown": explain.markdown(name)},
        "defaultConfiguration": {"level": entry["level"]},
        "properties": {"tags": ["security"]},
    }


def _of_waivers(report: Report) -> Iterator[tuple[str, str]]:
    """What is accepted is a note and no result, so that it raises no alert."""
    labels = report.labels()
    for waiver in report.waivers:
        if waiver.state != "used":
            state = f"The waiver {waiver.id} ({waiver.declared}) is {waiver.state}."
            yield "warning", f"{state} It was written for {waivers.written_for(waiver)}."
        for each in waivers.covered(waiver, labels):
            yield "note", f"Accepted: {each.words}. Reason: {waivers.terms(waiver)}"


def _notifications(report: Report, cut: int) -> list[Json]:
    notes = [("note", f"{label}: {words}") for label, words in coverage.lines(report)]
    if report.isolation:
        notes.append(("note", isolation.notice(report.isolation)))
    notes += _of_waivers(report)
    if report.blind_spots:
        notes.append(("warning", f"The audit has {count(len(report.blind_spots), 'blind spot')}."))
    if cut:
        notes.append(("warning", f"Left out: {count(cut, 'result')}. See --format json."))
    return [{"level": level, "message": {"text": _escaped(words)}} for level, words in notes]
