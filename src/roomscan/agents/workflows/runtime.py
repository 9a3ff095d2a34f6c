"""What an agent can do on a runner, as its runtime's own importer tells it."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from roomscan.agents import importers
from roomscan.agents.builder import build
from roomscan.agents.coding.flags import COMMAND_LINE
from roomscan.agents.coding.launch import Launch
from roomscan.agents.declared import Request
from roomscan.agents.files import Files
from roomscan.agents.policy import Policy
from roomscan.agents.runtimes import Runtime
from roomscan.agents.workflows.starts import Start
from roomscan.agents.workflows.steps import words_of
from roomscan.model import Agent, BlindSpot, InputError, Place, because
from roomscan.system.git import GitError


class StepAgent(NamedTuple):
    agent: Agent
    assumptions: list[str]
    blind_spots: list[BlindSpot]


def describe(start: Start, files: Files, policy: Policy, has_checkout: bool) -> StepAgent:
    """Settings that cannot be read are left out, and the agent is taken to have no limits."""
    # What the policy says of a runtime's sandbox is about this machine, and not the runner.
    request = Request(
        _on_runner(files, start, with_tree=True), policy._replace(agents={}), None, frozenset()
    )
    launch = _without_unread_files(start.launch, files)
    assumptions, spots = [], []
    if start.has_unresolved or launch != start.launch:
        assumptions.append(
            f"what {start.place} gives {start.runtime} is not all known before the run, and is "
            "assumed to lift its limits and to deny nothing more"
        )
    bare = request._replace(files=_on_runner(files, start._replace(settings=None), with_tree=False))
    try:
        agent = _agent(start, request, launch)
        if not has_checkout:
            # The repository's settings may not be there, so what they close is not credited.
            without_tree = request._replace(files=_on_runner(files, start, with_tree=False))
            openings = _agent(start, without_tree, launch).openings
            agent = agent._replace(openings=(*agent.openings, *openings))
    except InputError:
        agent = _agent(start, bare, Launch((), {}, unclear=True))
        if not start.has_unresolved:
            spots.append(BlindSpot(start.place.path, because("unread-step", start.runtime)))
    return StepAgent(_placed(agent, start), assumptions, spots)


def _agent(start: Start, request: Request, launch: Launch) -> Agent:
    (agent,) = build(request, importers.describe(start.runtime, request, launch)).agents
    return agent


def _on_runner(files: Files, start: Start, with_tree: bool) -> Files:
    """The files of a fresh checkout, on a machine with no home or variables."""
    machine = files.machine._replace(home=None, env={}, system=False)
    replaced = _replaced_file(start)

    def read(path: str) -> bytes | None:
        if start.settings and replaced and machine.show(path) == replaced:
            return start.settings.text.encode(errors="replace")
        text = files.text(path) if with_tree and machine.in_tree(path) else None
        if text is None or _is_personal(files, path):
            return None
        return text.encode(errors="replace")

    def names(folder: str) -> Iterator[str]:
        return map(os.path.basename, files.in_folder(folder, ""))

    return Files(machine, read, names)


def _replaced_file(start: Start) -> str | None:
    is_given = start.settings and start.settings.text.strip()
    return Runtime(start.runtime).path("project_settings") if is_given else None


def _is_personal(files: Files, path: str) -> bool:
    """Whether it is a file such as settings.local.json that no checkout has."""
    if ".local." not in os.path.basename(path):
        return False
    try:
        return not files.is_tracked(path)
    except GitError:
        return True  # in doubt, what it closes is not credited


def _without_unread_files(launch: Launch, files: Files) -> Launch:
    """Drops each flag whose value is neither JSON nor in the tree: an earlier step may write it."""
    kept: list[str] = []
    for word in launch.arguments:
        if kept and kept[-1] in words_of("file-flags") and not _is_readable(word, files):
            kept.pop()
        else:
            kept.append(word)
    if len(kept) == len(launch.arguments):
        return launch
    return launch._replace(arguments=tuple(kept), unclear=True)


def _is_readable(value: str, files: Files) -> bool:
    if value.lstrip().startswith("{"):
        return True  # the importer says whether it is JSON
    path = files.machine.resolve(value)
    try:
        return bool(path and files.machine.in_tree(path) and files.text(path) is not None)
    except InputError:
        return False


def _placed(agent: Agent, start: Start) -> Agent:
    """The agent with the step's line in place of the command line and of a replaced file."""

    def place(declared: Place) -> Place:
        if start.settings and declared.path == _replaced_file(start):
            return start.settings.place
        return start.place if declared.path == COMMAND_LINE.path or not declared.line else declared

    return agent._replace(
        tools=tuple(each._replace(declared=place(each.declared)) for each in agent.tools),
        denies=tuple(each._replace(declared=place(each.declared)) for each in agent.denies),
        servers=tuple(each._replace(declared=place(each.declared)) for each in agent.servers),
    )
