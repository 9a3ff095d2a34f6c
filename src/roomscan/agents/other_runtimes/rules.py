"""Permission rules in one form. Each importer orders its own so that the last match wins."""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from roomscan.model import Place

Action = Literal["allow", "ask", "deny"]

SERVER = "mcp:"  # before a server's name, which then stands for a tool
SOME_USES = "..."


class ToolRule(NamedTuple):
    tool: str  # `*` and `?` are wildcards
    detail: str  # a command, path, host or server's tool; `*` for all. It may hold a secret.
    action: Action
    place: Place


class Decision(NamedTuple):
    """What some rules say of one tool."""

    whole: ToolRule
    parts: Sequence[ToolRule]  # those that win over it for some uses

    @property
    def is_removed(self) -> bool:
        return all(rule.action == "deny" for rule in (self.whole, *self.parts))


def matches(text: str, pattern: str) -> bool:
    return fnmatch.fnmatchcase(text, pattern.replace("[", "[[]"))


def decide(rules: Sequence[ToolRule], tool: str) -> Decision:
    """The last rule on the whole tool, and the later ones on parts of it. One must cover it."""
    own = [rule for rule in rules if matches(tool, rule.tool)]
    last = max(index for index, rule in enumerate(own) if rule.detail in ("*", "**"))
    return Decision(own[last], list({rule.detail: rule for rule in own[last + 1 :]}.values()))


def for_server(rule: ToolRule, prefix: str, server: str) -> Iterator[ToolRule]:
    """What a rule says of a server, in a runtime that calls its tools `prefix` and their name."""
    fixed = re.split(r"[*?]", rule.tool)[0]
    if rule.tool.endswith("*") and matches(prefix, rule.tool):
        yield rule._replace(tool=SERVER + server)
    elif rule.tool.startswith(prefix):
        yield rule._replace(tool=SERVER + server, detail=rule.tool[len(prefix) :])
    elif fixed != rule.tool and prefix.startswith(fixed):
        yield rule._replace(tool=SERVER + server, detail=rule.tool)


def call_of(text: str) -> tuple[str, str]:
    """`Shell(git)` as its tool and detail."""
    tool, _, detail = text.strip().partition("(")
    return tool.strip(), detail.removesuffix(")").strip() or "*"
