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
    """The known servers, by each of their `hosts` or `packages`."""
    table = rulebook.table("mcp-servers")
    return {name: each for each in table for name in table[each].get(field, "").split()}


class Setup:
    """A server's entry, joined with what rules/mcp-servers.yaml knows of that server."""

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
        if is_remote:
            self.product = _products("hosts").get(self.host or "")
        else:
            self.product = _products("packages").get(started.package or "")
        self.known: dict[str, Any] = rulebook.table("mcp-servers").get(self.product or "", {})
        self.service: str = self.known.get("service", UNKNOWN)

    @property
    def target(self) -> Target:
        """What it opens, going by its product or its host."""
        if self.host and not self.product and not self.is_local:
            return services.of_host(self.host)
        return Target(self.service)

    @property
    def power(self) -> str:
        """`shell`, `files`, `folders` or nothing, as rules/mcp-servers.yaml has them."""
        power = "".join(self.listed("power"))
        if self.listed("power_with"):
            return power if self.is_on("power_with", any_case=True) else ""
        return "" if power == "files" and self.is_read_only else power

    @property
    def checksum(self) -> str:
        """A checksum of what the entry starts, without the package's version or any secret.

        Variables are not expanded, so it is the same for each teammate and in any environment.
        """
        entry = self.entry
        words = entry.unexpanded_words
        started = command.parse(words)
        if started.package:
            words = [started.package, *started.arguments]
        address = re.split("[?#]", entry.unexpanded_url or "")[0] if self.is_local else ""
        return programs.checksum([*words, address, entry.unexpanded_folder or ""])

    @property
    def is_read_only(self) -> bool:
        container = self.command.container
        if container and self.known.get("power") == "folders":
            return all(container.mounts.values())
        return self.is_on("read_only") and not self.is_on("writes_with")

    def listed(self, field: str) -> list[str]:
        """The words in a field of the server's rule.

        A hosted server has none, since it reads no variable or file of this machine.
        """
        return str(self.known.get(field, "")).split() if self.is_local else []

    def is_on(self, field: str, any_case: bool = False) -> bool:
        """Whether the entry turns on any of the switches in a field of the server's rule."""
        return any(self._is_switched(each, any_case) for each in self.known.get(field, "").split())

    def values(self, name: str) -> list[str]:
        """What the entry gives a flag or a variable."""
        return self._flag_values(name) if name.startswith("-") else self._variable_values(name)

    def _variable_values(self, name: str) -> list[str]:
        value = self.entry.env.get(name)
        if container := self.command.container:
            if name not in container.env:
                return []
            value = container.env[name] or value
        return [value] if value else []

    def _flag_values(self, flag: str) -> list[str]:
        """The words after each use of the flag. A use with none gives one empty value."""
        words, values = self.command.arguments, []
        for index, word in enumerate(words):
            if word.startswith(f"{flag}="):
                values.append(word.removeprefix(f"{flag}="))
            elif word == flag:
                following = (words[after] for after in range(index + 1, len(words)))
                given = list(itertools.takewhile(lambda each: not each.startswith("-"), following))
                values += given or [""]
        return values

    def inherits(self, variable: str) -> bool:
        """Whether the value in the agent's own environment would reach it."""
        container = self.command.container
        # A container takes a value from outside only for `-e NAME`, which is recorded as None.
        if container and container.env.get(variable, "") is not None:
            return False
        return variable not in self.entry.env and self.entry.inherits(variable)

    def _is_switched(self, switch: str, any_case: bool) -> bool:
        """Whether a switch is on. It is `always`, `url:PATTERN`, `NAME=VALUE` or `NAME`.

        NAME is a flag or variable of a local server, and a header of a hosted one.
        """
        if switch == "always":
            return True
        if switch.startswith("url:"):
            pattern = switch.removeprefix("url:")
            return not self.is_local and bool(re.search(pattern, self.url or ""))
        name, equals, wanted = switch.partition("=")
        if self.is_local:
            given = self.values(name)
        else:
            given = [value for each, value in self.headers.items() if each.lower() == name.lower()]
        if not given:
            return False
        if equals:
            last = given[-1].lower() if any_case else given[-1]
            return last == wanted
        return not any(each.lower() in ("false", "0") for each in given)
