"""Commands that audit what a report did, and so see the same plan and the same ids."""

import sys

from roomscan.model import Report
from roomscan.system import commands


def fix_command(report: Report) -> str:
    return commands.join(["roomscan", "fix", *report.given_tree, *_options(report)], sys.platform)


def accept_command(report: Report, waived_id: str) -> str:
    """The command without its `--reason`, which a person gives."""
    tree = ["--dir", *report.given_tree] if report.given_tree else []
    return commands.join(["roomscan", "accept", waived_id, *tree, *_options(report)], sys.platform)


def _options(report: Report) -> list[str]:
    words = list(report.options)
    if report.destructive:
        words.append("--destructive")
    if report.isolation:
        words += ["--isolate-with", "agent"] if report.isolation.sandbox else ["--isolate"]
    return words
