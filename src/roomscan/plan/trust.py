"""Steps that only a person can take: to vouch for what runs outside a sandbox."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from roomscan.checks import wording
from roomscan.keys.masking import masked_apart
from roomscan.model import BlindSpot, Step
from roomscan.model.agents import TRUSTED_SERVERS
from roomscan.model.base import is_outside_the_tree
from roomscan.system import commands


def for_servers(step: Step, platform: str = sys.platform) -> Iterator[Step]:
    """The step, split in two if it both edits settings and trusts MCP servers."""
    trust = tuple(edit for edit in step.edits if edit.at == TRUSTED_SERVERS)
    own = tuple(edit for edit in step.edits if edit.at != TRUSTED_SERVERS)
    if own or not trust:
        yield step._replace(edits=own)
    wanted = dict.fromkeys((each["agent"], each["name"]) for edit in trust for each in edit.value)
    names = list(dict.fromkeys(name for _, name in wanted))
    if not names:
        return
    noun = "server" if len(names) == 1 else "servers"
    yield Step(
        f"if no tool of the MCP {noun} {wording.listing(names)} runs commands or reads files, "
        "say so; otherwise switch that server off",
        closes=() if own else step.closes,
        commands=tuple(_trusting(wanted, platform)),
        edits=trust,
    )


def _trusting(servers: Iterable[tuple[str, str]], platform: str) -> Iterator[str]:
    """The commands for these agents' servers. Another agent may have its own of the same name."""
    names_by_agent = defaultdict(list)
    for agent, name in servers:
        names_by_agent[agent].append(name)
    for agent, names in names_by_agent.items():
        for group in masked_apart(names):
            command = ["roomscan", "grant"]
            for name in group:
                command += ["--trust-server", name]
            yield commands.join([*command, "--agent", agent], platform)


def for_programs(spots: Sequence[BlindSpot], platform: str = sys.platform) -> Iterator[Step]:
    """A step that accepts `spots`, the blind spots that closing a sandbox brings, if any."""
    if not spots:
        return
    places = wording.listing(spot.path for spot in spots)
    command = ["roomscan", "accept", *(spot.id for spot in spots)]
    if all(is_outside_the_tree(spot.path) for spot in spots):
        command.append("--local")
    command += ["--reason", "TEXT"]  # only a person can give it; `accept` refuses this one
    yield Step(
        f"then accept the hooks, plugins or helpers in {places}, which run outside the sandbox, "
        "if they run nothing that the agent can edit, with your reason for TEXT; "
        "otherwise remove them",
        closes=(),
        commands=(commands.join(command, platform),),
    )
