"""Which variables Codex hands to a command."""

import itertools
from collections.abc import Sequence

from roomscan.agents.codex.config import ENVIRONMENT, Config
from roomscan.agents.coding.changes import Changes
from roomscan.agents.coding.layers import Layers, has
from roomscan.agents.files import Settings
from roomscan.model import VariableRules

SNAPSHOT = ("features", "shell_snapshot")

_FILTERS = (ENVIRONMENT, "filters")
_EXCLUDE = (ENVIRONMENT, "exclude")
_INCLUDE = (ENVIRONMENT, "include_only")
_SECRET_NAMES = ("*KEY*", "*SECRET*", "*TOKEN*")


class Environment:
    def __init__(self, config: Config) -> None:
        self._config = config
        # The variables of `core`, such as PATH and HOME, hold no keys.
        inherited = config.choice(("all", "core", "none"), ENVIRONMENT, "inherit")
        inherits = inherited in (None, "all")
        # `filters` and the two older lists displace each other across layers.
        filtering = (
            layer
            for layer in config
            if any(has(layer, *at) for at in (_FILTERS, _EXCLUDE, _INCLUDE))
        )
        groups = itertools.groupby(filtering, lambda layer: has(layer, *_FILTERS))
        self._uses_filters, highest_group = next(groups, (False, iter(())))
        self._layers = layers = Layers(highest_group)
        actions = {
            pattern.upper(): layers.choice(("include", "exclude"), *_FILTERS, pattern)
            for pattern in layers.table(*_FILTERS)
        }
        self._excluded = self._patterns(_EXCLUDE, actions, "exclude")
        included = self._patterns(_INCLUDE, actions, "include")
        dropped = tuple(self._excluded)
        if config.get(bool, ENVIRONMENT, "ignore_default_excludes") is False:
            dropped += _SECRET_NAMES
        self.written = VariableRules(excluded=dropped if inherits else ("*",), only=tuple(included))
        # A snapshot of the login shell can export a filtered variable again.
        self.rules = self.written if config.get(bool, *SNAPSHOT) is False else VariableRules()

    def exclude(self, changes: Changes, preferred: Settings, names: Sequence[str]) -> None:
        """Add to the form that is in use, in a layer that no other overrides."""
        highest = next(iter(self._layers), None)
        holder = next(layer for layer in self._config if layer in (preferred, highest))
        if self._uses_filters:
            for name in names:
                changes.put(holder, (*_FILTERS, name), "exclude")
        elif names:
            changes.add(holder, _EXCLUDE, [*self._excluded, *names])

    def _patterns(
        self, at: tuple[str, ...], actions: dict[str, str | None], wanted: str
    ) -> list[str]:
        layer = self._layers.deciding(*at)
        listed = layer.texts(*at) if layer else []
        return [*listed, *(pattern for pattern, action in actions.items() if action == wanted)]
