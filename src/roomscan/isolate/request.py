"""What an isolated room is asked for. The same question is put outside and inside."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from roomscan.audit.inputs import Progress
from roomscan.audit.room import audit
from roomscan.link.scene import Scene
from roomscan.model import Finding, Report
from roomscan.room.listeners import Listener


class RoomRequest(NamedTuple):
    tree: str  # absolute, like every path here
    home: str | None
    env: Mapping[str, str]
    system: bool
    agents: tuple[str, ...] = ()
    config: str | None = None
    policy: str | None = None
    destructive: bool = False
    history: bool | None = None
    base: str | None = None
    command: tuple[str, ...] = ()
    listeners: tuple[Listener, ...] = ()  # inside, those that the room's network reaches

    def __repr__(self) -> str:
        return f"RoomRequest({self.tree!r})"

    def survey(self, also: Sequence[str], progress: Progress | None) -> Report:
        """An audit from outside, to build the room from. It does not sweep home."""
        narrow = self._replace(history=False, base=None)._asdict()
        return audit(
            **narrow, plan=False, stores_only=True, whole_home=True, also=also, progress=progress
        )

    def audit(
        self, also: Sequence[str], review: Callable[[Scene, list[Finding]], list[Finding]]
    ) -> Report:
        """The audit from inside, which decides."""
        return audit(**self._asdict(), also=also, review=review)
