"""Codex's command rules. Their Starlark is parsed as Python, and never run."""

import ast
import os
import warnings
from collections.abc import Iterator
from typing import Any

from roomscan.agents.codex import RUNTIME
from roomscan.agents.codex.config import Config
from roomscan.agents.coding import commands
from roomscan.agents.files import Settings
from roomscan.model import BlindSpot, Deny, InputError, Place, because

_NOT_LITERAL = because("computed-rule")
_REFUSALS = ("forbidden", "deny")


class CommandRules:
    def __init__(self, config: Config) -> None:
        self._files = config.found.files
        self.allowed: list[tuple[str, Place]] = []  # by a label that is safe to show
        self.denies: list[Deny] = []
        self.hosts: list[str] = []
        self.files: list[Settings] = []
        self.blind_spots: list[BlindSpot] = []
        for folder in config.folders:
            for path in self._files.matching(os.path.join(folder, *RUNTIME.relative("rules"))):
                self._read(path)
        for layer in config.found.requirements:
            self._read_requirements(layer)

    def _read(self, path: str) -> None:
        text, shown = self._files.text(path), self._files.machine.show(path)
        if text is None:
            return
        self.files.append(Settings(path, shown, text, {}))
        for statement in _parse(text, shown):
            try:
                self._add(statement, Place(shown, statement.lineno))
            except (ValueError, TypeError, KeyError, IndexError):
                self.blind_spots.append(BlindSpot(shown, _NOT_LITERAL))

    def _add(self, statement: ast.stmt, place: Place) -> None:
        match statement:
            case ast.Expr(ast.Constant()) | ast.Expr(ast.Call(ast.Name("host_executable"))):
                pass
            case ast.Expr(ast.Call(ast.Name("prefix_rule")) as call):
                given = _arguments(call, "pattern", "decision")
                self._add_prefix(given["pattern"], given.get("decision", "allow"), place)
            case ast.Expr(ast.Call(ast.Name("network_rule")) as call):
                given = _arguments(call, "host", "protocol", "decision")
                if given["decision"] in _REFUSALS:
                    self.denies += commands.host_denies(str(given["host"]), place)
                elif given["decision"] == "allow":
                    self.hosts.append(str(given["host"]))
            case _:
                raise ValueError

    def _add_prefix(self, pattern: list[Any], decision: str, place: Place) -> None:
        """Each part of a pattern is a word, or a list of words to choose from."""
        programs, *rest = ([part] if isinstance(part, str) else part for part in pattern)
        for program in programs:
            words = [str(program), *("|".join(choices) for choices in rest), "*"]
            if decision == "allow":
                self.allowed.append((commands.label(words), place))
            elif decision in _REFUSALS:
                self.denies += commands.command_denies(words, place)

    def _read_requirements(self, layer: Settings) -> None:
        at = ("rules", "prefix_rules")
        for rule in layer.get(list, *at):
            try:
                pattern = [part.get("token") or part["any_of"] for part in rule["pattern"]]
                self._add_prefix(pattern, rule["decision"], layer.place(*at))
            except (ValueError, TypeError, KeyError, AttributeError):
                layer.fail("each of `rules.prefix_rules` needs `pattern` and `decision`", *at)


def _arguments(call: ast.Call, *positions: str) -> dict[str | None, Any]:
    pairs: Iterator[tuple[str | None, ast.expr]] = zip(positions, call.args, strict=False)
    nodes = dict(pairs) | {keyword.arg: keyword.value for keyword in call.keywords}
    return {name: ast.literal_eval(node) for name, node in nodes.items()}


def _parse(text: str, shown: str) -> list[ast.stmt]:
    """The parser's own errors and warnings may quote the file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = Place(shown, getattr(error, "lineno", None))
        raise InputError(f"{place}: not Starlark: the syntax is invalid") from None
