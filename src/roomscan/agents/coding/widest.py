"""One agent for a runtime that may or may not load some of its files."""

from typing import Any

from roomscan.agents.coding.tools import powers_of
from roomscan.model import Agent, Tool

_JOINED = "grants denies openings roots writes files assumptions hosts servers programs"


def noting(agent: Agent, remark: str) -> Agent:
    """The same agent, with a remark on each of its routes."""
    openings = (each._replace(step=f"{each.step}; {remark}") for each in agent.openings)
    return agent._replace(openings=tuple(openings), assumptions=(*agent.assumptions, remark))


def widest(first: Agent, second: Agent) -> Agent:
    """It has the tool limits of the first."""
    tools: dict[str, Tool] = {}
    for tool in (*first.tools, *second.tools):
        tools[tool.name] = max(tools.get(tool.name, tool), tool, key=_looseness)
    joined: dict[str, Any] = {
        field: tuple(dict.fromkeys((*getattr(first, field), *getattr(second, field))))
        for field in _JOINED.split()
    }
    powers = powers_of((*first.tools, *second.tools))
    return first._replace(powers=powers, tools=tuple(tools.values()), **joined)


def _looseness(tool: Tool) -> tuple[bool, bool]:
    return tool.mutating and not tool.gated, tool.mutating
