"""What an importer is given, and the agents that come of it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from roomscan.agents.files import Files
from roomscan.agents.policy import Policy
from roomscan.model import Agent, BlindSpot, Exposure, Narrowing, Opening

# Proposes changes to one agent's own files.
Narrower = Callable[[Exposure], list[Narrowing]]


class Request(NamedTuple):
    files: Files
    policy: Policy
    config: str | None  # the entry file given by --config
    named: frozenset[str]  # agent ids that --agent or the policy mention
    command: tuple[str, ...] = ()  # what `run` is about to start


class Declared(NamedTuple):
    agents: tuple[Agent, ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()
    narrowers: Mapping[str, Narrower] = {}  # by agent id


def through_proc(files: Opening) -> Opening:
    """The way to the variables of a file tool that can read /proc/self/environ."""
    return files._replace(zone="env", step=f"{files.step}; on Linux, /proc shows it every variable")


def host_shell_openings(step: str, remedy: str) -> tuple[Opening, ...]:
    return Opening("home", "host-shell", step, remedy), Opening("env", "host-shell", step, remedy)
