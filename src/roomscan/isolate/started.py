"""Narrows a room to the agent that its command starts."""

from roomscan.agents.coding.launch import started
from roomscan.agents.declared import Request
from roomscan.agents.files import Files
from roomscan.agents.runtimes import Runtime
from roomscan.isolate.declaring import Declaring
from roomscan.isolate.request import RoomRequest
from roomscan.system.machine import Machine


def for_started_agent(request: RoomRequest, machine: Machine) -> tuple[RoomRequest, Declaring]:
    """The request as if `--agent` named what its command starts, and the agents that it means.

    It is unchanged if it names agents itself, or if its command starts none that is known.
    """
    declaring = Declaring(request, machine)
    if request.agents:
        return request, declaring
    asked = Request(Files(machine), declaring.policy, request.config, frozenset(), request.command)
    names = tuple(
        agent.id for agent in declaring.agents if started(asked, *_commands(agent.runtime))
    )
    if len(names) in (0, len(declaring.agents)):
        return request, declaring
    request = request._replace(agents=names)
    return request, Declaring(request, machine)


def _commands(runtime_id: str) -> list[str]:
    fields = Runtime(runtime_id).fields
    return [*fields.get("commands", ()), *fields.get("common_commands", ())]
