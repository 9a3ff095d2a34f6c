"""Carries out the plan's edits to settings files."""

import contextlib
import copy
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tomlkit.exceptions import TOMLKitError

from roomscan.agents.files import Files, apply
from roomscan.agents.outline import Outline
from roomscan.authoring import comments, json_text, rewriting, toml_text
from roomscan.authoring.ignoring import keep_out_of_git
from roomscan.checks.wording import listing
from roomscan.keys.redact import MASK
from roomscan.model import Edit, InputError, Report, Step
from roomscan.report.settings import made_by_fix
from roomscan.system import writing
from roomscan.system.machine import Machine

# This file is kept out of git: once git tracks it, Claude Code lets it reopen no path.
_PERSONAL_FILE = "settings.local.json"
_ABSENT = object()  # a setting that is not there. A null differs: Claude Code ignores its file.
_BARE = re.compile(r"[\w-]+")


class Change(NamedTuple):
    """The change to one file."""

    shown: str
    before: str
    after: str
    diff: tuple[str, ...] = ()


class Fix(NamedTuple):
    changes: dict[Path, Change]
    steps: list[Step]
    left: list[str]  # why each other step with edits is for a person


class _UnsafeError(Exception):
    """Why a step is not carried out, as a clause."""


def prepare(report: Report, machine: Machine) -> Fix:
    """The changes that the plan's edits would make. A step is taken whole, or not at all."""
    fix = Fix({}, [], [])
    for step in report.plan:
        if not made_by_fix(step):
            continue
        try:
            changes = _with_step(step, fix.changes, report, machine)
        except _UnsafeError as why:
            fix.left.append(f"Skipped, because {why}. The step was: {step.step}.")
        else:
            fix.changes.update((file, each) for file, each in changes.items() if each.diff)
            fix.steps.append(step)
    return fix


def _with_step(
    step: Step, earlier: dict[Path, Change], report: Report, machine: Machine
) -> dict[Path, Change]:
    """The earlier changes with one more step's edits. Raises _UnsafeError."""
    if step.breaks:
        raise _UnsafeError("it would cut off a granted key")
    if step.opens:
        names = listing(key.label for key in report.keys if key.id in step.opens)
        raise _UnsafeError(f"it would open the ungranted {names or 'keys in a closed folder'}")
    changes = dict(earlier)
    for edit in made_by_fix(step):
        file = Path(edit.file).resolve()
        so_far = changes.get(file) or _unchanged(file, machine)
        changes[file] = _with_edit(edit, so_far, report, machine)
    return changes


def carry_out(fix: Fix) -> None:
    """Writes the changes, unless any of their files has changed since `prepare` read it."""
    with rewriting.locked(*fix.changes):
        for file, change in sorted(fix.changes.items()):
            if rewriting.read(file) != change.before:
                raise InputError(f"{change.shown}: has changed since the diff; nothing was written")
        for file in fix.changes:
            if file.name == _PERSONAL_FILE:
                keep_out_of_git(file)
        for file, change in fix.changes.items():
            rewriting.write(file, change.after)


def _unchanged(file: Path, machine: Machine) -> Change:
    shown = machine.show(str(file))
    try:
        writing.check_writable(file)
    except OSError:
        raise _UnsafeError(f"{shown} is read-only") from None
    text = rewriting.read(file)
    return Change(shown, text, text)


def _with_edit(edit: Edit, change: Change, report: Report, machine: Machine) -> Change:
    """The change with one more edit, checked by parsing the new text. Raises _UnsafeError."""
    if MASK in repr(edit):
        raise _UnsafeError("a name in it holds a secret")
    data = _parsed(change.after, edit, machine)
    wanted = copy.deepcopy(data)
    apply(edit, wanted)
    old, new = _value_at(data, edit), _value_at(wanted, edit)
    if old == new or (old is _ABSENT and new == []):
        return change
    may_lose_a_key = edit.action != "add" and not isinstance(old, bool | None)
    if may_lose_a_key and _holds_a_key(edit, change, report):
        raise _UnsafeError(f"it would touch a key in {change.shown}")

    def edited(text: str) -> str:
        if _is_toml(edit):
            return comments.restored(text, toml_text.edited(text, edit), comments.IN_TOML)
        return comments.restored(text, json_text.edited(text, data, edit), comments.IN_JSON)

    with contextlib.suppress(InputError, TOMLKitError, KeyError):
        after = rewriting.changed(change.after, edited)
        if _parsed(after, edit, machine) == wanted:
            return change._replace(after=after, diff=(*change.diff, *_diff(edit, old)))
    raise _UnsafeError(f"{change.shown} is written in a way that cannot be edited safely")


def _is_toml(edit: Edit) -> bool:
    return edit.file.endswith(".toml")


def _parsed(text: str, edit: Edit, machine: Machine) -> dict[str, Any]:
    data = text.encode(errors="surrogateescape") if text.strip("\ufeff \t\r\n") else None
    files = Files(machine, lambda _: data)
    settings = files.toml(edit.file) if _is_toml(edit) else files.jsonc(edit.file)
    return settings.data if settings else {}


def _value_at(data: Any, edit: Edit) -> Any:
    for name in edit.at:
        data = data.get(name, _ABSENT) if isinstance(data, dict) else _ABSENT
    return data


def _holds_a_key(edit: Edit, change: Change, report: Report) -> bool:
    """Whether a key lies on the lines of the setting, as the file was when it was audited."""
    text = change.before.removeprefix("\ufeff")
    spans = [span for at, span in Outline(text).spans.items() if at[: len(edit.at)] == edit.at]
    if not spans:
        return False
    first, last = min(span.start for span in spans), max(span.end for span in spans)
    lines = range(text.count("\n", 0, first) + 1, text.count("\n", 0, last) + 2)
    file = str(Path(edit.file).resolve())
    return any(at.file == file and at.line in lines for key in report.keys for at in key.locations)


def _diff(edit: Edit, old: Any) -> Iterator[str]:
    """A diff of one setting. It shows no line of the file, since one may hold a secret."""
    name = ".".join(each if _BARE.fullmatch(each) else _written(each) for each in edit.at)
    if edit.action == "set":
        if old is not _ABSENT:
            is_plain = isinstance(old, bool | None) or edit.value is not None
            yield f"- {name} = {_written(old) if is_plain else '...'}"
        if edit.value is not None:
            yield f"+ {name} = {_written(edit.value)}"
        return
    present = old if isinstance(old, list) else []
    yield f"  {name}"
    if edit.action == "add":
        yield from (f"+   {_written(item)}" for item in edit.value if item not in present)
    else:
        yield from (f"-   {_written(item)}" for item in edit.value if item in present)


def _written(value: object) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)
