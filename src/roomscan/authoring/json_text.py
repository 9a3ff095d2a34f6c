"""Edits JSON in place, so that its comments, order and layout stay."""

import json
import re
from typing import Any

from roomscan.agents.outline import Names, Outline
from roomscan.model import Edit

_INDENT = re.compile(r"[ \t]*")
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*[^\n]*?\*/))*[ \t]*(?=\r?\n)")


def edited(text: str, data: dict[str, Any], edit: Edit) -> str:
    """The text with the edit made. `data` is what the text holds."""
    source = _Source(text if text.strip() else "{}\n")
    value: Any = data
    at: Names = ()
    missing = list(edit.at)
    while missing and isinstance(value, dict) and missing[0] in value:
        value, at = value[missing[0]], (*at, missing.pop(0))
    if edit.action == "remove":
        return text if missing else _without_items(source, at, value or [], edit.value)
    if edit.value is None:
        return text if missing else source.without(at)
    new = edit.value
    for name in reversed(missing):
        new = {name: new}
    if missing and isinstance(value, dict):
        return source.extended(at, new)
    if edit.action == "add" and not missing and isinstance(value, list):
        return source.extended(at, [item for item in new if item not in value])
    return source.replaced(at, new)


def _without_items(source: "_Source", at: Names, items: list[Any], unwanted: list[Any]) -> str:
    # The last goes first, so that the positions of the others hold.
    for index in reversed(range(len(items))):
        if items[index] in unwanted:
            source = _Source(source.without((*at, index)))
    return source.text


class _Source:
    def __init__(self, text: str) -> None:
        self.text, self._spans = text, Outline(text).spans
        first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._step = first[1] if first else "  "

    def _margin(self, position: int) -> str:
        match = _INDENT.match(self.text, self.text.rfind("\n", 0, position) + 1)
        return match[0] if match else ""

    def _members(self, at: Names) -> list[Names]:
        inside = [each for each in self._spans if each and each[:-1] == at]
        return sorted(inside, key=self._spans.__getitem__)

    def _written(self, value: object, margin: str | None) -> str:
        """A value as JSON, on one line if there is no margin."""
        indent = None if margin is None else self._step
        return json.dumps(value, indent=indent).replace("\n", f"\n{margin}")

    def replaced(self, at: Names, value: object) -> str:
        span = self._spans[at]
        margin = self._margin(span.start) if "\n" in self.text[span.value : span.end] else None
        return self.text[: span.value] + self._written(value, margin) + self.text[span.end :]

    def extended(self, at: Names, more: dict[str, Any] | list[Any]) -> str:
        """The text with more members at the end of a table or list."""
        text, span, members = self.text, self._spans[at], self._members(at)
        if not more:
            return text
        if not members:
            inside = text[span.value + 1 : span.end - 1].rstrip()  # comments, if anything
            written = self._written(more, self._margin(span.start))
            return text[: span.value + 1] + inside + written[1:] + text[span.end :]
        last = self._spans[members[-1]]
        after = last.end if last.comma is None else last.comma + 1
        before, closing = ("", ",") if last.comma else (",", "")
        rest = _REST_OF_LINE.match(text, after)
        if not rest:
            return f"{text[:after]}{before} {json.dumps(more)[1:-1]}{closing}{text[after:]}"
        margin = self._margin(last.start)
        lines = json.dumps(more, indent=self._step).split("\n")[1:-1]
        added = "".join(f"\n{margin}{line.removeprefix(self._step)}" for line in lines)
        return f"{text[:after]}{before}{rest[0]}{added}{closing}{text[rest.end() :]}"

    def without(self, at: Names) -> str:
        text, span, members = self.text, self._spans[at], self._members(at[:-1])
        if span.comma:
            text = text[: span.comma] + text[span.comma + 1 :]
        before, after = text[: span.start], text[span.end :]
        if span.comma is None and len(members) > 1 and (comma := self._spans[members[-2]].comma):
            before = before[:comma] + before[comma + 1 :]
        if before.rstrip(" \t").endswith("\n") and after.lstrip(" \t").startswith("\n"):
            return before.rstrip(" \t") + after.lstrip(" \t")[1:]
        return before + after.lstrip(" ") if span.comma else before.rstrip(" ") + after
