"""What an isolated room is asked for. The same question is put outside and inside."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from roomscan.audit.inputs import Progress
from roomscan.audit.isolated import IsolationOptions
from roomscan.audit.room import audit
from roomscan.isolate.rounds import Overlooked
from roomscan.keys.values import KeyValues
from roomscan.link.scene import Scene
from roomscan.model import Finding, Key, Report
from roomscan.room.listeners import Listener
from roomscan.system.cache_folder import Storage


class Reviewer(Protocol):
    """Amends the findings of the audit that decides, as `Review` does."""

    def amend(self, scene: Scene, findings: list[Finding], leaked: KeyValues) -> list[Finding]: ...


class Audited(NamedTuple):
    """All that the room holds beside the tree. The audit enters no mount that it is not told of."""

    whole: tuple[str, ...]  # read with nothing left out
    unread: Mapping[str, str]  # the folders that are only counted, each with its label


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
    state_folder: str | None = None  # roomscan's own, which the room must not see

    def __repr__(self) -> str:
        return f"RoomRequest({self.tree!r})"

    def survey(
        self,
        also: Sequence[str],
        overlooked: Overlooked,
        progress: Progress | None,
        cache: Storage | None,
    ) -> tuple[Report, KeyValues]:
        """An audit from outside, to build the room from, and its values. It does not sweep home."""
        values: list[KeyValues] = []
        options = IsolationOptions(
            stores_only=True,
            also=also,
            whole=sorted(filter(os.path.isabs, overlooked.places)),
            look_for=overlooked.values,
            on_values=values.append,
        )
        request = self._replace(history=False, base=None)
        report = request._audit(
            options, plan=False, whole_home=True, progress=progress, cache=cache
        )
        return report, values[0]

    def audit(
        self,
        audited: Audited,
        review: Reviewer,
        withheld: KeyValues,
        cache: Storage | None,
        progress: Progress | None,
    ) -> Report:
        """The audit from inside, which decides. `withheld` are the values that must not be here."""
        values: list[KeyValues] = []
        options = IsolationOptions(
            whole=audited.whole,
            unread=audited.unread,
            look_for=withheld,
            on_values=values.append,
            review=lambda scene, found: review.amend(scene, found, values[0].shared_with(withheld)),
        )
        return self._audit(options, progress=progress, cache=cache)

    def _audit(self, options: IsolationOptions, **arguments: Any) -> Report:
        """Both audits read every format, since the survey must find a key to have it hidden."""
        return audit(
            self.tree,
            home=self.home,
            env=self.env,
            system=self.system,
            agents=self.agents,
            config=self.config,
            policy=self.policy,
            destructive=self.destructive,
            history=self.history,
            base=self.base,
            command=self.command,
            _isolation=options._replace(
                every_format=True, listeners=self.listeners, handed_in=self.handed_in
            ),
            **arguments,
        )
