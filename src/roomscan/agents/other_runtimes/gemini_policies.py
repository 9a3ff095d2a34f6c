"""Gemini CLI's policy files. A project's own are switched off, and are not read."""

import contextlib
import os
from collections.abc import Iterator, Sequence

from roomscan.agents.files import Files, Settings
from roomscan.agents.other_runtimes.reading import listed, pick
from roomscan.agents.other_runtimes.rules import SERVER, SOME_USES, Action, ToolRule
from roomscan.agents.runtimes import system_wide
from roomscan.model import InputError

SHELL = "run_shell_command"
USER_TIER, _ADMIN_TIER = 4, 5

_ACTIONS: dict[str, Action] = {"allow": "allow", "ask_user": "ask", "deny": "deny"}
_CONDITIONS = {"argsPattern", "commandRegex", "subagent", "toolAnnotations"}
_PRIORITIES = 1000
_MODES = frozenset({"default", "autoEdit", "yolo", "plan"})
_FIELDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("toolName", "commandPrefix"), (str, list)),
    **dict.fromkeys(("decision", "mcpName", "subagent", "argsPattern", "commandRegex"), (str,)),
    **dict.fromkeys(("denyMessage", "deny_message", "name", "description"), (str,)),
    **dict.fromkeys(("interactive", "allowRedirection", "allowCommandSubstitution"), (bool,)),
    "priority": (int,),
    "modes": (list,),
    "toolAnnotations": (dict,),
}

Ranked = tuple[float, ToolRule]


def read(
    files: Files,
    layers: Sequence[Settings],
    user_folder: str | None,
    system_folders: Sequence[str],
    mode: str,
) -> Iterator[Ranked]:
    """The rules of the user's and the administrator's policies, each with its priority."""
    machine = files.machine
    named = [machine.resolve(path) for path, _ in listed(layers, "policyPaths")]
    admin = [machine.resolve(path) for path, _ in listed(layers, "adminPolicyPaths")]
    admin += system_wide(machine, system_folders)
    # Each place comes with its tier, and with whether it is sure to be loaded. A path that is named
    # replaces the user's folder, and an administrator's counts only with the right owner.
    places = [(user_folder, USER_TIER, not named)]
    places += ((path, USER_TIER, len(named) == 1) for path in named)
    places += ((path, _ADMIN_TIER, _only_root_writes(path)) for path in admin)
    for place, tier, is_sure in places:
        if place and machine.covers(place):
            for file in _files(files, place):
                yield from _of_file(file, tier, is_sure, mode)


def _of_file(file: Settings, tier: int, is_sure: bool, mode: str) -> Iterator[Ranked]:
    """A rule that may not hold takes nothing away, and still says what is meant to be denied."""
    items = enumerate(pick(file, list, "rule"))
    tables = [
        file.holding(each if isinstance(each, dict) else {}, "rule", at) for at, each in items
    ]
    # One faulty rule voids its file, and a link to a file is passed over.
    is_plain = file.data.keys() == {"rule"} and not os.path.islink(file.file)
    holds = is_sure and is_plain and all(map(_is_valid, tables))
    for table in tables:
        if pick(table, str, "decision") not in _ACTIONS:
            continue
        rank = tier + pick(table, int, "priority") / _PRIORITIES
        for rule in _rules(table, mode):
            if rule.action == "allow" or (holds and _always_applies(table, mode)):
                yield rank, rule
            elif rule.detail != "*":
                yield 0, rule


def _only_root_writes(path: str | None) -> bool:
    status = os.stat(path) if path and os.path.isdir(path) else None
    return bool(status and status.st_uid == 0 and not status.st_mode & 0o022)


def _files(files: Files, place: str) -> Iterator[Settings]:
    paths = [place] if place.endswith(".toml") else files.in_folder(place, ".toml")
    for path in paths:
        with contextlib.suppress(InputError):  # Gemini CLI says so, and goes on without it
            if file := files.toml(path):
                yield file


def _is_valid(table: Settings) -> bool:
    data = table.data
    lists = (item for value in data.values() if isinstance(value, list) for item in value)
    return (
        all(type(value) in _FIELDS.get(name, ()) for name, value in data.items())
        and all(isinstance(item, str) for item in lists)
        and "toolName" in data
        and data.get("decision") in _ACTIONS
        and 0 <= data.get("priority", -1) < _PRIORITIES
        and _MODES.issuperset(data.get("modes", ()))
    )


def _always_applies(table: Settings, mode: str) -> bool:
    return "interactive" not in table.data and _is_for_mode(table, mode)


def _is_for_mode(table: Settings, mode: str) -> bool:
    modes = _texts(table, "modes")
    return not modes or mode.replace("_e", "E") in modes


def _texts(table: Settings, name: str) -> list[str]:
    return [*filter(None, [pick(table, str, name)]), *(text for text, _ in listed([table], name))]


def _rules(table: Settings, mode: str) -> Iterator[ToolRule]:
    action, place = _ACTIONS[table.data["decision"]], table.place()
    if action == "allow" and not _is_for_mode(table, mode):
        return
    is_partial = not _CONDITIONS.isdisjoint(table.data)
    server = pick(table, str, "mcpName")
    for tool in _texts(table, "toolName") or ["*"]:
        if server:
            detail = SOME_USES if is_partial and tool == "*" else tool
            yield ToolRule(SERVER + server, detail, action, place)
            continue
        # The start of a pattern names its program, as in `^gh pr (merge|close)`.
        patterns = [
            each.lstrip("^").replace("\\s", " ") + " ..." for each in _texts(table, "commandRegex")
        ]
        for detail in (
            _texts(table, "commandPrefix") or patterns or [SOME_USES if is_partial else "*"]
        ):
            yield ToolRule(tool, detail, action, place)
