"""Which variables Codex hands to a command."""

import itertools
import os
import re
from collections.abc import Iterator, Sequence

from roomscan.agents import access
from roomscan.agents.codex import RUNTIME
from roomscan.agents.codex.config import ENVIRONMENT, Config
from roomscan.agents.coding import handovers
from roomscan.agents.coding.changes import Changes
from roomscan.agents.coding.layers import Layers, has
from roomscan.agents.coding.loaded import read_text
from roomscan.agents.files import Settings
from roomscan.model import Handover, VariableRules
from roomscan.system.letter_case import real_path

SNAPSHOT = ("features", "shell_snapshot")

_FILTERS = (ENVIRONMENT, "filters")
_EXCLUDE = (ENVIRONMENT, "exclude")
_INCLUDE = (ENVIRONMENT, "include_only")
_SECRET_NAMES = ("*KEY*", "*SECRET*", "*TOKEN*")
_SET = (ENVIRONMENT, "set")
_ASSIGNMENT = re.compile(r"^\s*(?:export\s+)?([\w.]+)\s*=", re.MULTILINE)
_UNCLOSED_QUOTE = re.compile(r"""=[ \t]*(["'])(?!.*\1)""")
_RESERVED_PREFIX = "CODEX_"  # Codex takes no such variable from its .env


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
        self.from_settings = handovers.in_table(config, *_SET)
        self.from_dotenv = tuple(self._read_dotenv())

    def snapshots(self) -> str | None:
        """The folder where it saves the user's login shell, if it does. Commands load that."""
        home = self._config.found.home
        if not home or self._config.get(bool, *SNAPSHOT) is False:
            return None
        return real_path(os.path.join(home, *RUNTIME.relative("snapshots")))

    def _read_dotenv(self) -> Iterator[Handover]:
        """The .env in Codex's folder joins its own environment, so its filters apply to that."""
        config = self._config
        if not config.found.home:
            return
        file = os.path.join(config.found.home, *RUNTIME.relative("dotenv"))
        # It is not read as a settings file, since the isolated room would then let it in.
        text = read_text(config.machine, file)
        overridden = config.table(*_SET) if config.get(bool, *SNAPSHOT) is False else {}
        lines = _lines_with_values(text)
        for name in dict.fromkeys(_ASSIGNMENT.findall(text)):
            is_left_out = name in overridden or name.upper().startswith(_RESERVED_PREFIX)
            arrives = not (is_left_out or access.hides_variable(self.rules, name))
            yield Handover(real_path(file), name, arrives, config.machine.show(file), lines)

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


def _lines_with_values(dotenv: str) -> frozenset[int] | None:
    """All but the comments. None if a value runs over several lines, and may look like one."""
    if _UNCLOSED_QUOTE.search(dotenv):
        return None
    numbered = enumerate(dotenv.split("\n"), 1)
    return frozenset(number for number, line in numbered if not line.lstrip().startswith("#"))
