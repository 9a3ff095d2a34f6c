"""A workflow's job that runs an agent. It is a room of its own, known from files alone."""

from typing import NamedTuple

from roomscan.model.agents import Agent
from roomscan.model.base import Place
from roomscan.model.keys import Key

WORKFLOWS_FOLDER = ".github/workflows"
_ENDINGS = (".yml", ".yaml")

# The GitHub scopes to which a token can write. None if the files do not show them.
Writes = frozenset[str] | None


def is_workflow_name(name: str) -> bool:
    return name.lower().endswith(_ENDINGS)


def is_job_id(agent_id: str) -> bool:
    """Whether an agent's id has the form FILE/JOB."""
    file, slash, _ = agent_id.partition("/")
    return bool(slash) and is_workflow_name(file)


class KeyRoute(NamedTuple):
    """One way in which a key comes to the agent's step."""

    place: Place
    step: str  # as a step of a finding's route
    fix: str  # the edit that closes it, as a clause


class JobKey(NamedTuple):
    """A key that the job's agent has or can reach. It is always a pointer."""

    key: Key
    routes: tuple[KeyRoute, ...]
    writes: Writes = None
    is_needed: bool = False  # the agent's action signs in with it
    is_own_token: bool = False  # the action works on GitHub with it, and the agent can read it


class AppToken(NamedTuple):
    """A token that the agent's action fetches, and that the job's `permissions:` do not bind."""

    key: Key
    writes: frozenset[str]
    cure: str  # the edit that makes the action use the job's token, as a clause


class Job(NamedTuple):
    agent: Agent
    keys: tuple[JobKey, ...]
    permissions: tuple[tuple[str, str], ...] | None  # scope and level; None with no block
    permissions_at: Place
    app_tokens: tuple[AppToken, ...] = ()
