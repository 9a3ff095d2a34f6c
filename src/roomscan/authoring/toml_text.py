"""Edits TOML, and keeps its comments and order."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tomli
import tomlkit
from tomlkit.items import AoT, InlineTable

from roomscan.agents.outline import Outline
from roomscan.authoring.quoting import quoted
from roomscan.authoring.rewriting import with_final_newline
from roomscan.model import Edit, InputError

Table = Mapping[str, object]  # a value of None takes that setting out


def with_tables(text: str, kind: str, tables: Sequence[Table], identity: Sequence[str]) -> str:
    """The text with each table added as a `[[kind]]`.

    A table that is there already, by its values for the settings in `identity`, is updated.
    """
    wanted = {tuple(map(table.get, identity)): table for table in tables}
    present = [tuple(map(table.get, identity)) for table in tomli.loads(text).get(kind, ())]
    updates = {index: wanted[name] for index, name in enumerate(present) if name in wanted}
    known = set(present)
    new = [table for name, table in wanted.items() if name not in known]
    return _with_changes(text, kind, updates, new)


def with_table(text: str, kind: str, table: Table, replaces: Callable[[Table], bool]) -> str:
    """The text with the first `[[kind]]` that the table replaces updated, or else with it added."""
    for index, present in enumerate(tomli.loads(text).get(kind, ())):
        if replaces(present):
            return _with_changes(text, kind, {index: table}, [])
    return _with_changes(text, kind, {}, [table])


def _with_changes(text: str, kind: str, updates: dict[int, Table], new: list[Table]) -> str:
    outline = Outline(text)
    if (kind,) in outline.spans:
        return _with_inline_tables(text, kind, updates, new)
    text = _with_updates(with_final_newline(text), outline, kind, updates)
    if new and text.strip() and not text.endswith("\n\n"):
        text += "\n"
    added = [tomlkit.dumps({kind: AoT([_update(tomlkit.table(), table)])}) for table in new]
    return text + "\n".join(added)


def _with_inline_tables(text: str, kind: str, updates: dict[int, Table], new: list[Table]) -> str:
    """The same edit for a file with `kind = [...]`, where TOML allows no `[[kind]]` header."""
    document: Any = tomlkit.parse(text)
    for index, table in updates.items():
        _update(document[kind][index], table)
    document[kind].extend(map(inline_table, new))
    return tomlkit.dumps(document)


def inline_table(table: Table) -> Any:
    return _update(tomlkit.inline_table(), table)


def _with_updates(text: str, outline: Outline, kind: str, updates: dict[int, Table]) -> str:
    """The text with the `[[kind]]` tables at these indexes updated.

    Each table is edited apart. Given the whole file, tomlkit would move those of a kind together.
    """
    ends = {at[1]: span.end for at, span in outline.spans.items() if at[0] == kind}
    pieces, position = [], 0
    for index, table in updates.items():
        start, end = outline.spans[kind, index].start, text.index("\n", ends[index]) + 1
        document: Any = tomlkit.parse(text[start:end])
        _update(document[kind][0], table)
        pieces += [text[position:start], tomlkit.dumps(document)]
        position = end
    return "".join(pieces) + text[position:]


def _update(target: Any, table: Table) -> Any:
    for name, value in table.items():
        if value is None:
            target.pop(name, None)
        elif target.get(name) != value:
            target[name] = tomlkit.value(quoted(value)) if isinstance(value, str) else value
    return target


def edited(text: str, edit: Edit) -> str:
    """The text with one edit made. Tables on the way to the setting are created."""
    document = tomlkit.parse(text)
    table: Any = document
    *outer, name = edit.at
    for each in outer:
        if not isinstance(table.get(each), dict):
            table[each] = tomlkit.inline_table() if isinstance(table, InlineTable) else {}
        table = table[each]
    if edit.action == "add":
        _add_items(table, name, edit.value)
    elif edit.action == "remove":
        _remove_items(table, name, edit.value)
    elif edit.value is None:
        table.pop(name, None)
    else:
        table[name] = edit.value
    return tomlkit.dumps(document)


def _add_items(table: Any, name: str, wanted: Sequence[Any]) -> None:
    if name not in table:
        table[name] = []
    items = table[name]
    new = [item for item in wanted if item not in items]
    if isinstance(items, AoT) and not all(isinstance(item, dict) for item in new):
        # A list of `[[name]]` tables can hold nothing else, so it is rewritten in brackets.
        if "#" in items.as_string():
            raise InputError(f"the comments in [[{name}]] would be lost")
        del table[name]
        table[name] = [*items.unwrap(), *new]
    else:
        items.extend(new)


def _remove_items(table: Any, name: str, unwanted: Sequence[Any]) -> None:
    if name not in table:
        table[name] = []
    items = table[name]
    for index in reversed(range(len(items))):
        if items[index] in unwanted:
            del items[index]
