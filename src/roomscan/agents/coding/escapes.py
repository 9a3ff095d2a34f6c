"""The ways by which an agent's commands get onto the host, and the policy's word on them."""

from collections.abc import Iterable
from typing import NamedTuple

from roomscan.agents.declared import Request
from roomscan.model import InputError, Place


class SandboxEscape(NamedTuple):
    """Why commands can run on the host."""

    reason: str
    declared: Place | None = None
    assumed: bool = False  # the files do not say so, and the policy may settle it

    def __str__(self) -> str:
        return f"{self.reason} ({self.declared})" if self.declared else self.reason


class Escapes(NamedTuple):
    """An agent's escapes, by what opens them."""

    flags: list[SandboxEscape]
    shell: list[SandboxEscape]
    servers: list[SandboxEscape]

    @property
    def all(self) -> list[SandboxEscape]:
        return [*self.flags, *self.shell, *self.servers]

    @property
    def are_only_assumed(self) -> bool:
        """Whether there are some, and `sandboxed = true` in the policy would settle them all."""
        return bool(self.all) and all(escape.assumed for escape in self.all)

    def with_no_sandbox(self, reason: str) -> "Escapes":
        """These, on a system where the shell runs on the host whatever settings and policy say."""
        return self._replace(shell=[SandboxEscape(reason), *self.shell])


def open_escapes(
    request: Request,
    agent_id: str,
    flags: Iterable[SandboxEscape],
    shell: Iterable[SandboxEscape],
    servers: Iterable[SandboxEscape | None],
) -> Escapes:
    """The escapes that the policy does not settle. It cannot settle one that a file states."""
    escapes = Escapes(list(flags), list(shell), [each for each in servers if each])
    if not declared_sandboxed(request, agent_id):
        return escapes
    for escape in escapes.all:
        if not escape.assumed:
            raise contradiction(request, agent_id, str(escape))
    return Escapes([], [], [])


def declared_sandboxed(request: Request, agent_id: str) -> bool | None:
    """What the policy's `sandboxed` says of an agent; None if it says nothing."""
    entry = request.policy.agents.get(agent_id)
    return entry.sandboxed if entry else None


def contradiction(request: Request, agent_id: str, fact: str) -> InputError:
    place = request.policy.agents[agent_id].declared
    return InputError(f"{place}: `sandboxed` contradicts the settings of `{agent_id}`: {fact}")
