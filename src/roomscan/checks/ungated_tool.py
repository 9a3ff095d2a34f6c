"""ungated-tool: a call that changes something runs with no approval."""

from collections import defaultdict
from collections.abc import Iterator

from roomscan.checks import wording
from roomscan.link.scene import Scene
from roomscan.model import CHANGING_POWERS, Agent, Check, Finding, Tool
from roomscan.model.report import Route


def check(scene: Scene) -> Iterator[Finding]:
    groups: dict[str, list[tuple[Agent, Tool]]] = defaultdict(list)
    for standing in scene.with_teammates(each.agent.id for each in scene.audited):
        for tool in standing.agent.tools:
            if tool.mutating and not tool.gated:
                subject = tool.power if tool.power in CHANGING_POWERS else tool.name
                groups[subject or tool.name].append((standing.agent, tool))
    for subject, uses in sorted(groups.items()):
        names = wording.listing(tool.name for _, tool in uses)
        what = subject if names == subject else f"{subject} ({names})"
        first_tools: dict[str, Tool] = {}
        for agent, tool in uses:
            first_tools.setdefault(agent.id, tool)
        route, *other_routes = (_route(name, tool) for name, tool in first_tools.items())
        places = wording.listing(str(tool.declared) for _, tool in uses)
        fix = f"Require an operator's approval for {names}, or take {subject} away at {places}"
        missing_packs = wording.listing(pack for agent, _ in uses for pack in agent.missing_packs)
        if missing_packs and subject == "host-shell":
            fix += (
                f"; a pack that is not on disk has no gate, so install or describe {missing_packs}"
            )
        yield wording.finding(
            Check.UNGATED_TOOL,
            subject,
            "warning",
            (agent for agent, _ in uses),
            f"{wording.listing(agent.id for agent, _ in uses)} can use {what} with no approval.",
            route.steps,
            f"{fix}.",
            declared=uses[0][1].declared,
            other_routes=other_routes,
        )


def _route(agent_id: str, tool: Tool) -> Route:
    steps = (
        f"{agent_id} has {tool.name} ({tool.declared})",
        "a timeout does not cancel a call, so a retry applies it twice",
    )
    return Route((agent_id,), steps)
