"""What a report needs to know in order to offer `roomscan fix` and `roomscan accept`."""

from pathlib import Path

from roomscan.agents import DEFAULT_AGENT
from roomscan.audit.inputs import machine_for
from roomscan.cli import options
from roomscan.model import Report
from roomscan.report.settings import made_by_fix


def prepared(
    report: Report,
    tree: Path,
    who: options.Who,
    depth: options.Depth,
    room: options.Room,
    zones: options.Zones,
) -> Report:
    """The report with the options that repeat its audit, and with the steps that `fix` skips."""
    report = report._replace(
        given_tree=tuple(options.tree_words(tree)),
        options=(*who.words(), *depth.words(), *room.words()),
    )
    if not any(map(made_by_fix, report.plan)):
        return report
    from roomscan.authoring import fix  # slow to import, and most plans have no edits

    taken = fix.prepare(report, machine_for(tree, *zones)).steps
    plan = tuple(step._replace(is_left_by_fix=step not in taken) for step in report.plan)
    return report._replace(plan=plan)


def with_started_agent(who: options.Who, report: Report) -> options.Who:
    """Only `run` takes a command, so the others must be told of an agent that it declared."""
    has_program = any(agent.id == agent.runtime for agent in report.agents)
    if who.agents or not has_program:
        return who
    return who._replace(agents=[each.id for each in report.agents if each.id != DEFAULT_AGENT])
