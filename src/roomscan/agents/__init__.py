"""Who the agents are, what they can do, and what they were granted."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from roomscan.agents import importers, other_runtimes, soot
from roomscan.agents import policy as policy_file
from roomscan.agents.coding.launch import started
from roomscan.agents.declared import Declared, Narrower, Request, host_shell_openings
from roomscan.agents.files import Files, nearest
from roomscan.agents.policy import AgentEntry, Policy
from roomscan.model import (
    CHANGING_POWERS,
    Agent,
    BlindSpot,
    InputError,
    Opening,
    Place,
    Power,
    Tool,
    ordered_powers,
)
from roomscan.model.jobs import is_job_id

__all__ = ["Declarations", "Policy", "agents_in", "load"]

DEFAULT_AGENT = "default"

# Why the default agent is assumed, and how to do without it.
_NONE_DECLARED = (
    "no agent is declared, so one with host-shell is assumed",
    "declare what the agent can do (`roomscan init`)",
)
_NAMED = (
    "`default` is named beside the declared agents, and is assumed to have host-shell",
    "name a declared agent in place of `default`, in the policy and after --agent",
)
_NOT_RECOGNISED = (
    "the command is not recognised as an agent, so it is assumed to have host-shell",
    "say with --agent which agent the command starts, or start it with --isolate",
)
_DEFAULT_POWERS: tuple[Power, ...] = ("read", "write", "web", "host-shell")


class Declarations(NamedTuple):
    agents: tuple[Agent, ...]
    policy: Policy
    blind_spots: tuple[BlindSpot, ...]
    narrowers: Mapping[str, Narrower] = {}  # by agent id


def load(
    files: Files,
    config: str | None = None,
    policy_path: str | None = None,
    named: Sequence[str] = (),
    command: Sequence[str] = (),
) -> Declarations:
    policy = policy_file.load(files, policy_path)
    # The jobs of workflows are rooms of their own, which agents/workflows reads.
    mentioned = {name: at for name, at in agents_in(policy).items() if not is_job_id(name)}
    described = {name for name, entry in policy.agents.items() if entry.powers is not None}
    wanted = frozenset({*named, *mentioned} - described)
    request = Request(files, policy, config, wanted, tuple(command))
    soots = soot.load(request)
    # A Soot may be called `codex`. Its name then asks for the Soot, and not for the runtime.
    request = request._replace(named=request.named - {agent.id for agent in soots.agents})
    imported = [soots, *importers.load(request)]
    agents = _by_id(imported)
    agents |= _of_policy(policy, agents, files)
    if not agents and DEFAULT_AGENT not in request.named:
        imported += importers.suggested(request)
        agents = _by_id(imported)
    entry = policy.agents.get(DEFAULT_AGENT)
    is_sandboxed = bool(entry and entry.sandboxed)
    if _needs_default(agents, request):
        agents[DEFAULT_AGENT] = _default(is_sandboxed, files, _NAMED if agents else _NONE_DECLARED)
    elif not named and _starts_unknown_agent(agents, request):
        agents[DEFAULT_AGENT] = _default(is_sandboxed, files, _NOT_RECOGNISED)
    for name, place in mentioned.items():
        if name not in agents:
            hint = nearest(name, [*agents]) or "; declare it with `powers`"
            raise InputError(f"{place}: unknown agent `{name}`{hint}")
    return Declarations(
        tuple(_with_policy(agent, policy) for _, agent in sorted(agents.items())),
        policy,
        (*(spot for each in imported for spot in each.blind_spots), *files.unopened_shares),
        {name: narrower for each in imported for name, narrower in each.narrowers.items()},
    )


def agents_in(policy: Policy) -> dict[str, Place]:
    """Each agent id that the policy uses, and where."""
    mentioned = {agent: grant.declared for agent, grant in policy.grants if agent}
    mentioned |= {agent: deny.declared for agent, deny in policy.denies if agent}
    return mentioned | {name: entry.declared for name, entry in policy.agents.items()}


def _by_id(imported: Sequence[Declared]) -> dict[str, Agent]:
    agents: dict[str, Agent] = {}
    for agent in (agent for declared in imported for agent in declared.agents):
        if other := agents.get(agent.id):
            raise InputError(
                f"two agents have the id `{agent.id}`: {other.declared} and {agent.declared}; "
                "give the Soot another"
            )
        agents[agent.id] = agent
    return agents


def _of_policy(policy: Policy, imported: Mapping[str, Agent], files: Files) -> dict[str, Agent]:
    """The agents that the policy itself describes, with `powers`."""
    agents = {}
    for name, entry in policy.agents.items():
        if name in imported and (entry.powers is not None or entry.gated):
            raise InputError(
                f"{entry.declared}: the files of `{name}` say what it can do "
                f"({imported[name].declared}); remove `powers` and `gated` here"
            )
        if entry.powers is not None and not is_job_id(name):
            agents[name] = _described(name, entry, entry.powers, files)
    return agents


def _needs_default(agents: Mapping[str, Agent], request: Request) -> bool:
    """Files that an editor leaves in a tree do not take away the agent that a policy speaks of."""
    has_others_only = all(each.runtime in other_runtimes.RUNTIMES for each in agents.values())
    return not agents or (has_others_only and DEFAULT_AGENT in request.named)


def _starts_unknown_agent(agents: Mapping[str, Agent], request: Request) -> bool:
    """Whether the command may be a host shell, though no agent in the room has one."""
    if not request.command or DEFAULT_AGENT in agents:
        return False
    if any("host-shell" in agent.powers for agent in agents.values()):
        return False
    has_soots = any(agent.runtime == "soot" for agent in agents.values())
    starts_soots = has_soots and started(request, "soot") is not None
    return not (starts_soots or importers.recognises(request, agents))


def _described(name: str, entry: AgentEntry, powers: tuple[Power, ...], files: Files) -> Agent:
    """An agent with no files of its own."""
    shell = "host-shell" if entry.sandboxed else "sandboxed-shell"
    if entry.sandboxed is not None and shell in powers:
        raise InputError(f"{entry.declared}: `sandboxed` contradicts the power `{shell}`")
    openings: tuple[Opening, ...] = ()
    if "host-shell" in powers:
        step = f"{name} has host-shell ({entry.declared})"
        openings = host_shell_openings(step, f"run {name} in a sandbox")
    return Agent(
        name,
        "policy",
        entry.declared,
        powers,
        tuple(
            Tool(power, entry.declared, power, power in CHANGING_POWERS, power in entry.gated)
            for power in powers
        ),
        openings=openings,
        writes=(files.machine.tree,) if CHANGING_POWERS.intersection(powers) else (),
    )


def _default(sandboxed: bool, files: Files, reason: tuple[str, str]) -> Agent:
    """The agent that is assumed when none is declared. It lists no tools, as none is known."""
    if sandboxed:
        powers = ordered_powers({*_DEFAULT_POWERS, "sandboxed-shell"} - {"host-shell"})
        return Agent(DEFAULT_AGENT, "assumed", powers=powers, writes=(files.machine.tree,))
    assumed, remedy = reason
    return Agent(
        DEFAULT_AGENT,
        "assumed",
        powers=_DEFAULT_POWERS,
        openings=host_shell_openings(assumed, remedy),
        writes=(files.machine.tree,),
        assumptions=(assumed,),
    )


def _with_policy(agent: Agent, policy: Policy) -> Agent:
    grants = tuple(grant for name, grant in policy.grants if name in (None, agent.id))
    denied = (*policy.denies, *policy.outer_denies)
    denies = tuple(deny for name, deny in denied if name in (None, agent.id))
    speaks_of_it = grants or denies or agent.id in policy.agents
    files = filter(None, [policy.file if speaks_of_it else None, policy.local])
    return agent._replace(
        grants=agent.grants + grants,
        denies=agent.denies + denies,
        files=(*agent.files, *files, *policy.others),
    )
