"""A step's edits as a person would make them by hand: where each piece goes, and its text."""

import json
from typing import Any, NamedTuple

from roomscan.model import Edit, Step
from roomscan.model.agents import TRUSTED_SERVERS
from roomscan.model.changes import Piece


class Instruction(NamedTuple):
    sentence: str
    lines: list[str]  # to paste; none if something is only to be deleted


def made_by_fix(step: Step) -> list[Edit]:
    """The edits that `roomscan fix` may make: all but trust in a server, which a person gives."""
    return [edit for edit in step.edits if edit.at != TRUSTED_SERVERS]


def is_taken_by_fix(step: Step) -> bool:
    return bool(made_by_fix(step)) and not step.needs_a_person


def by_hand(step: Step) -> dict[str, list[Instruction]]:
    """By the path of each file, what to do there, in order."""
    files: dict[str, list[Instruction]] = {}
    for piece in step.pieces:
        syntax = _Toml() if piece.path.endswith(".toml") else _Json()
        files.setdefault(piece.path, []).append(_instruction(piece, syntax))
    return files


class _Json:
    top = "at the top of the file, right after its first opening brace"

    def name(self, names: tuple[str, ...]) -> str:
        return ".".join(names)

    def value(self, value: Any) -> str:
        return json.dumps(value)

    def members(self, table: dict[str, Any], is_last: bool) -> list[str]:
        lines = [line.removeprefix("  ") for line in self.document(table)[1:-1]]
        return lines if is_last else [*lines[:-1], f"{lines[-1]},"]

    def document(self, table: dict[str, Any]) -> list[str]:
        return json.dumps(table, indent=2).split("\n")


class _Toml:
    def __init__(self) -> None:
        import tomlkit  # slow to import, and only a report with TOML to show needs it

        self._tomlkit = tomlkit

    def name(self, names: tuple[str, ...]) -> str:
        return ".".join(self._tomlkit.key(name).as_string() for name in names)

    def value(self, value: Any) -> str:
        if isinstance(value, dict):
            return f"{{ {self.members(value, is_last=True)[0]} }}"
        if isinstance(value, list):
            return f"[{', '.join(map(self.value, value))}]"
        return str(self._tomlkit.item(value).as_string())

    def keys(self, table: dict[str, Any], within: tuple[str, ...] = ()) -> list[str]:
        return [
            f"{self.name((*within, name))} = {self.value(each)}" for name, each in table.items()
        ]

    def members(self, table: dict[str, Any], is_last: bool) -> list[str]:
        """For a table in braces, which must stay on one line."""
        return [", ".join(self.keys(table)) + ("" if is_last else ",")]

    def document(self, table: dict[str, Any]) -> list[str]:
        return self._tomlkit.dumps(table).strip().split("\n")


def _instruction(piece: Piece, syntax: _Json | _Toml) -> Instruction:
    name = f"`{syntax.name(piece.at)}`"
    match piece.action:
        case "create":
            return Instruction(
                "The file is missing or blank. Create it with:", syntax.document(piece.value)
            )
        case "delete":
            return Instruction(f"Delete {name}, with its value.", [])
        case "replace":
            return Instruction(f"Change the value of {name} to:", [syntax.value(piece.value)])
        case "drop entries":
            entries = ", ".join(f"`{syntax.value(entry)}`" for entry in piece.value)
            return Instruction(f"From the list {name}, delete {entries}.", [])
        case "add entries":
            lines = [f"{syntax.value(entry)}," for entry in piece.value]
            if piece.is_empty:
                lines[-1] = lines[-1].removesuffix(",")
            kept = "" if piece.is_empty else ", and keep its other entries"
            return Instruction(
                f"Add to the list {name}, right after its opening bracket{kept}:", lines
            )
        case "add members":
            where = f"inside {name}, right after its opening brace" if piece.at else _Json.top
            return Instruction(f"Add {where}:", syntax.members(piece.value, piece.is_empty))
        case "add keys" | "add tables":
            return _under_headers(piece, _Toml())


def _under_headers(piece: Piece, toml: _Toml) -> Instruction:
    """In TOML a key belongs to the header above it, so its place decides what it means."""
    if piece.action == "add tables":
        table = piece.value
        for name in reversed(piece.at):
            table = {name: table}
        return Instruction("Add at the end of the file:", toml.document(table))
    lines = toml.keys(piece.value, within=piece.at[len(piece.header) :])
    if piece.header:
        return Instruction(f"Add right below the line `[{toml.name(piece.header)}]`:", lines)
    return Instruction(
        "Add at the top of the file. This must stand above all tables, or it becomes part of one:",
        lines,
    )
