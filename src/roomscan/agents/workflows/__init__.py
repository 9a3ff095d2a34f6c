"""The agents that GitHub workflows run. Each job is a room of its own."""

from collections import Counter
from typing import NamedTuple

from roomscan.agents.files import Files
from roomscan.agents.policy import Policy
from roomscan.agents.workflows.job import read_job
from roomscan.agents.workflows.starts import mentions_an_agent
from roomscan.agents.workflows.steps import Workflows
from roomscan.model import Agent, BlindSpot
from roomscan.model.jobs import Job


class Jobs(NamedTuple):
    jobs: tuple[Job, ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()


def load(files: Files, policy: Policy) -> Jobs:
    workflows = Workflows(files)
    readers = {each.names: read_job(each, workflows, files, policy) for each in workflows.jobs()}
    readers = {names: reader for names, reader in readers.items() if reader.runs_an_agent}
    agents_by_caller = Counter(names[:2] for names in readers)
    jobs = []
    for names, reader in readers.items():
        # The jobs of a called workflow are named only where the caller's name is not enough.
        job = reader.job("/".join(names if agents_by_caller[names[:2]] > 1 else names[:2]))
        jobs.append(job._replace(agent=_with_policy(job.agent, policy)))
    spots = [spot for reader in readers.values() for spot in reader.blind_spots]
    spots += (spot for spot, text in workflows.unread if text is None or mentions_an_agent(text))
    return Jobs(tuple(jobs), tuple(dict.fromkeys(spots)))


def _with_policy(agent: Agent, policy: Policy) -> Agent:
    """A grant to every agent is most likely about a laptop, so no key is missing without it."""
    named = [grant for name, grant in policy.grants if name == agent.id]
    common = [grant._replace(optional=True) for name, grant in policy.grants if name is None]
    return agent._replace(grants=(*agent.grants, *named, *common))
