"""What a report needs to know in order to offer `roomscan fix`."""

from pathlib import Path

from roomscan.agents import DEFAULT_AGENT
from roomscan.audit.inputs import machine_for
from roomscan.cli import options
from roomscan.model import Report
from roomscan.report.settings import made_by_fix


def with_offer(
    report: Report,
    tree: Path,
    who: options.Who,
    depth: options.Depth,
    room: options.Room,
    zones: options.Zones,
) -> Report:
    """The report with the options that repeat its audit, and with the steps that `fix` skips."""
    if not any(map(made_by_fix, report.plan)):
        return report
    from roomscan.authoring import fix  # slow to import, and most plans have no edits

    taken = fix.prepare(report, machine_for(tree, *zones)).steps
    return report._replace(
        plan=tuple(step._replace(is_left_by_fix=step not in taken) for step in report.plan),
        options=(*options.tree_words(tree), *who.words(), *depth.words(), *room.words()),
    )


def with_started_agent(who: options.Who, report: Report) -> options.Who:
    """`fix` takes no command, so an agent that only `run` declared must be named to it."""
    has_program = any(agent.id == agent.runtime for agent in report.agents)
    if who.agents or not has_program:
        return who
    return who._replace(agents=[each.id for each in report.agents if each.id != DEFAULT_AGENT])
