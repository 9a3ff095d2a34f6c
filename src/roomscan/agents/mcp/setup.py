"""What a server is, and how its entry sets it up."""

import functools
import itertools
import re
from typing import Any

from roomscan import rulebook, services
from roomscan.agents.coding import programs
from roomscan.agents.mcp import command
from roomscan.agents.mcp.entry import ServerEntry
from roomscan.model import UNKNOWN, Target

_BRIDGE = "mcp-remote"  # a local program that only connects to a URL
_HOST = re.compile(
    r"(?:https?|wss?)://(?:[^/@]*@)?([\w.-]{1,253}|\[[\da-f:]+\])(?::\d*)?(?:[/?#]|$)"
)
_LOOPBACK = re.compile(
    r"(?:(?:.*\.)?localhost|.*\.docker\.internal)\.?|127[\d.]+|0[0.]*|\[[0:]+1?\]"
)


@functools.cache
def _products(field: str) -> dict[str, str]:
    table = rulebook.table("mcp-servers")
    return {name: each for each in table for name in table[each].get(field, "").split()}


class Setup:
    def __init__(self, entry: ServerEntry) -> None:
        self.entry = entry
        self.command = started = command.parse(entry.words)
        self.url, self.headers = entry.url, dict(entry.headers)
        self.is_bridged = started.package == _BRIDGE
        if self.is_bridged:
            self.url = next((word for word in started.arguments if "://" in word), "")
            pairs = (header.partition(":") for header in self.values("--header"))
            self.headers = {name.strip(): value.strip() for name, _, value in pairs}
        is_remote = self.is_bridged or not entry.words
        found = _HOST.match((self.url or "").lower()) if is_remote else None
        self.host = found[1] if found else None
        # An address with no host is a socket, or a variable whose value is not known.
        self.is_local = not self.host or bool(_LOOPBACK.fullmatch(self.host))
        field, name = ("hosts", self.host) if is_remote else ("packages", started.package)
        self.product = _products(field).get(name or "")
        self.known: dict[str, Any] = rulebook.table("mcp-servers").get(self.product or "", {})
        self.service: str = self.known.get("service", UNKNOWN)

    @property
    def target(self) -> Target:
        """What it opens, going by its product or its host."""
        is_told_by_host = self.host and not (self.product or self.is_local)
        return services.of_host(str(self.host)) if is_told_by_host else Target(self.service)

    @property
    def power(self) -> str:
        """`shell`, `files`, `folders` or nothing, as rules/mcp-servers.yaml has them."""
        power = "".join(self.listed("power"))
        if self.listed("power_with"):
            return power * self.is_on("power_with", any_case=True)
        return "" if power == "files" and self.is_read_only else power

    @property
    def checksum(self) -> str:
        """Of what an unknown one starts, but for the package's version and for secrets."""
        started = self.command
        words = [started.package, *started.arguments] if started.package else self.entry.words
        address = re.split("[?#]", self.url or "")[0] * self.is_local
        return programs.checksum([*words, address, self.entry.folder or ""])

    @property
    def is_read_only(self) -> bool:
        container = self.command.container
        if container and self.known.get("power") == "folders":
            return all(container.mounts.values())
        return self.is_on("read_only") and not self.is_on("writes_with")

    def listed(self, field: str) -> list[str]:
        """Of a hosted server, no variable or file of this machine is a part."""
        return str(self.known.get(field, "")).split() if self.is_local else []

    def is_on(self, field: str, any_case: bool = False) -> bool:
        return any(self._is_switched(each, any_case) for each in self.known.get(field, "").split())

    def values(self, name: str) -> list[str]:
        """What the entry gives a flag or a variable. A flag may take several words, or none."""
        if not name.startswith("-"):
            container = self.command.container
            if container and name not in container.env:
                return []
            value = (container and container.env[name]) or self.entry.env.get(name)
            return [value] if value else []
        words, values = self.command.arguments, []
        for index, word in enumerate(words):
            if word.startswith(f"{name}="):
                values.append(word[len(name) + 1 :])
            elif word == name:
                following = (words[after] for after in range(index + 1, len(words)))
                values += [*itertools.takewhile(lambda each: each[:1] != "-", following)] or [""]
        return values

    def inherits(self, variable: str) -> bool:
        """Whether the value in the agent's own environment would reach it."""
        container = self.command.container
        crosses = container is None or container.env.get(variable, "") is None
        return crosses and variable not in self.entry.env and self.entry.inherits(variable)

    def _is_switched(self, switch: str, any_case: bool) -> bool:
        if switch.startswith("url:"):
            return not self.is_local and bool(re.search(switch[4:], self.url or ""))
        name, equals, wanted = switch.partition("=")
        if self.is_local:
            given = self.values(name)
        else:
            given = [value for each, value in self.headers.items() if each.lower() == name.lower()]
        if equals:
            return [each.lower() if any_case else each for each in given[-1:]] == [wanted]
        is_off = not given or any(each.lower() in ("false", "0") for each in given)
        return switch == "always" or not is_off
