"""What an isolated room is asked for. The same question is put outside and inside."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from roomscan.audit.inputs import Progress
from roomscan.audit.room import Amend, audit
from roomscan.model import Key, Report
from roomscan.room.listeners import Listener
from roomscan.system.cache_folder import Storage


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
    handed_in: Callable[[list[Key]], list[Key]] | None = None  # inside, adds the fresh keys
    cache_folder: str | None = None  # the room must not write it, even if this run does not use it
    uses_cache: bool = False

    def __repr__(self) -> str:
        return f"RoomRequest({self.tree!r})"

    def survey(
        self, also: Sequence[str], progress: Progress | None, cache: Storage | None
    ) -> Report:
        """An audit from outside, to build the room from. It does not sweep home."""
        return audit(
            **self._replace(history=False, base=None)._audit_options(),
            plan=False,
            stores_only=True,
            whole_home=True,
            also=also,
            progress=progress,
            cache=cache,
        )

    def audit(self, also: Sequence[str], review: Amend, cache: Storage | None) -> Report:
        """The audit from inside, which decides."""
        return audit(**self._audit_options(), also=also, review=review, cache=cache)

    def _audit_options(self) -> dict[str, Any]:
        options = self._asdict()
        del options["cache_folder"], options["uses_cache"]
        return options
