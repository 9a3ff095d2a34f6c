"""Gathers edits to settings files into a narrowing."""

from collections.abc import Sequence

from roomscan.agents.coding.flags import FlagLayer
from roomscan.agents.coding.layers import Layers
from roomscan.agents.files import Settings
from roomscan.model import Edit, Narrowing

_Where = tuple[str, tuple[str, ...], str]


class Changes:
    def __init__(self, agent_id: str) -> None:
        self._agent_id = agent_id
        self._edits: dict[_Where, Edit] = {}
        self.cautions: list[str] = []

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(self._edits.values())

    def put(self, layer: Settings, at: Sequence[str], value: object) -> None:
        self._keep(layer, layer.edit(at, value))

    def ensure(self, layers: Layers, preferred: Settings, at: Sequence[str], value: object) -> None:
        """Give a setting this value, in a layer where it takes effect."""
        holder = layers.holder(preferred, *at)
        if holder.get(dict, *at[:-1]).get(at[-1]) != value:
            self.put(holder, at, value)

    def add(self, layer: Settings, at: Sequence[str], items: Sequence[object]) -> None:
        present = layer.get(list, *at)
        if new := [item for item in items if item not in present]:
            self._keep(layer, layer.edit(at, new)._replace(action="add"))

    def remove(self, layer: Settings, at: Sequence[str]) -> None:
        self.put(layer, at, None)

    def drop(self, layer: Settings, at: Sequence[str], items: Sequence[object]) -> None:
        if items:
            self._keep(layer, layer.edit(at, items)._replace(action="remove"))

    def confining(self, closes_home: bool, servers: Sequence[str] = ()) -> list[Narrowing]:
        """The edits as a narrowing that closes the sandbox.

        One that switches servers off is of another kind, so that the plan can prefer them on.
        """
        clause = f"turn on and tighten the sandbox of {self._agent_id}"
        if closes_home:
            clause += ", so that at home it reads only its granted keys and toolchains"
        if servers:
            return self._narrowings("servers", f"{clause}, and switch off {', '.join(servers)}")
        return self._narrowings("sandbox", clause)

    def gating(self) -> list[Narrowing]:
        return self._narrowings("gate", f"make {self._agent_id} ask before it changes anything")

    def _narrowings(self, kind: str, clause: str) -> list[Narrowing]:
        """One narrowing, or none if nothing changes."""
        files = ", ".join(sorted({edit.shown for edit in self.edits}))
        caution = " ".join(dict.fromkeys(self.cautions))
        return [Narrowing(kind, f"{clause}: edit {files}", self.edits, caution)] if files else []

    def _keep(self, layer: Settings, edit: Edit) -> None:
        if isinstance(layer, FlagLayer):
            return
        where = (edit.file, edit.at, edit.action)
        if edit.action != "set" and (earlier := self._edits.get(where)):
            more = (item for item in edit.value if item not in earlier.value)
            edit = edit._replace(value=[*earlier.value, *more])
        self._edits[where] = edit
