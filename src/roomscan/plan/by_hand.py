"""Turns a step's edits into pieces that a person can paste, each at one place in the file.

No piece is a document that could be mistaken for the whole file: pasted over the file, that would
drop the denies which are there. A piece holds only values from the edits, never the file's own.
"""

import copy
import json
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from roomscan.agents.files import Files, apply
from roomscan.model import Edit, InputError, Step
from roomscan.model.agents import TRUSTED_SERVERS
from roomscan.model.changes import Piece

_Names = tuple[str, ...]
_Table = dict[str, Any]


def with_pieces(steps: Iterable[Step], files: Files) -> tuple[Step, ...]:
    """The steps with their pieces. Each step's pieces fit the files as earlier steps leave them."""
    layouts: dict[str, _TomlLayout] = {}
    done = []
    for step in steps:
        # Trust in a server is given with a command, which also keeps a personal file out of git.
        edits = [edit for edit in step.edits if edit.at != TRUSTED_SERVERS]
        pieces: list[Piece] = []
        for file in dict.fromkeys(edit.file for edit in edits):
            pieces += _of_file(files, [edit for edit in edits if edit.file == file], layouts)
        files = files.edited(edits)
        done.append(step._replace(pieces=tuple(pieces)))
    return tuple(done)


def _of_file(files: Files, edits: list[Edit], layouts: dict[str, "_TomlLayout"]) -> list[Piece]:
    file, shown = edits[0].file, edits[0].shown
    before = _parsed(files, edits[0])
    after = copy.deepcopy(before or {})
    for edit in edits:
        apply(edit, after)
    layout = None
    if edits[0].is_toml:
        if file not in layouts:
            layouts[file] = _TomlLayout(files.text(file) or "")
        layout = layouts[file]
    if before is None:
        if layout:
            layout.headers.update(_headers((), after))
        return [Piece(shown, "create", (), after)]
    return list(_Difference(edits, layout).pieces((), before, after))


def _parsed(files: Files, edit: Edit) -> _Table | None:
    """The settings of the edit's file; None if it is missing or blank."""
    try:
        settings = files.toml(edit.file) if edit.is_toml else files.jsonc(edit.file)
    except InputError:
        if (files.text(edit.file) or "").strip():
            raise
        return None  # Claude Code takes a blank file, which is no JSON, for one with no settings
    return settings.data if settings else None


class _TomlLayout:
    """How a TOML file writes its tables, which decides where a new key may stand."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.headers = {names for line in text.splitlines() if (names := _header(line))}

    def is_inline(self, names: _Names) -> bool:
        """Whether the table is written in braces. TOML lets no header add to such a table."""
        probe = ".".join(json.dumps(name, ensure_ascii=False) for name in (*names, "new table"))
        try:
            tomllib.loads(f"{self._text}\n[{probe}]")
        except tomllib.TOMLDecodeError:
            return True
        return False

    def nearest_header(self, names: _Names) -> _Names:
        """The header of this table, or of the nearest that holds it; () for the top of the file."""
        while names and names not in self.headers:
            names = names[:-1]
        return names


def _header(line: str) -> _Names:
    """The names in a line such as `[a."b.c"]`; () for any other line."""
    if not line.lstrip().startswith("["):
        return ()
    try:
        table = tomllib.loads(line)
    except tomllib.TOMLDecodeError:
        return ()
    names = []
    while table:
        [(name, table)] = table.items()
        if not isinstance(table, dict):
            return ()  # an array of tables
        names.append(name)
    return tuple(names)


class _Difference:
    """What one file's edits change in it."""

    def __init__(self, edits: Sequence[Edit], layout: _TomlLayout | None) -> None:
        """`layout` is None for JSON."""
        self._path = edits[0].shown
        self._set_whole = {edit.at for edit in edits if edit.action == "set"}
        self._layout = layout

    def pieces(self, at: _Names, before: _Table, after: _Table) -> Iterator[Piece]:
        # The new members come first, while `before` still says whether a comma must follow them.
        if new := {name: value for name, value in after.items() if name not in before}:
            yield from self._new_members(at, new, is_empty=not before)
        for name, old in before.items():
            if name not in after:
                yield Piece(self._path, "delete", (*at, name))
            elif old != after[name]:
                yield from self._changed((*at, name), old, after[name])

    def _changed(self, at: _Names, old: Any, new: Any) -> Iterator[Piece]:
        if isinstance(old, dict) and isinstance(new, dict):
            yield from self.pieces(at, old, new)
        elif isinstance(old, list) and isinstance(new, list) and at not in self._set_whole:
            dropped = [entry for entry in old if entry not in new]
            if dropped:
                yield Piece(self._path, "drop entries", at, dropped)
            if added := [entry for entry in new if entry not in old]:
                yield Piece(self._path, "add entries", at, added, is_empty=dropped == old)
        else:
            yield Piece(self._path, "replace", at, new)

    def _new_members(self, at: _Names, new: _Table, is_empty: bool) -> Iterator[Piece]:
        layout = self._layout
        if layout is None or layout.is_inline(at):
            yield Piece(self._path, "add members", at, new, is_empty=is_empty)
            return
        header = layout.nearest_header(at)
        keys = {name: value for name, value in new.items() if not isinstance(value, dict)}
        if keys:
            yield Piece(self._path, "add keys", at, keys, header=header)
        tables = {name: value for name, value in new.items() if name not in keys}
        if tables:
            layout.headers.update(_headers(at, tables))
            yield Piece(self._path, "add tables", at, tables)


def _headers(at: _Names, table: _Table) -> Iterator[_Names]:
    """The headers of the tables inside this one. A table that holds only tables gets none."""
    for name, inner in table.items():
        if isinstance(inner, dict):
            if not inner or not all(isinstance(value, dict) for value in inner.values()):
                yield (*at, name)
            yield from _headers((*at, name), inner)
