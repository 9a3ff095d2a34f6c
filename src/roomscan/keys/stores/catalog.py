"""Which store a file is, by its place, its name or its content. See rules/stores/README.md."""

import fnmatch
import functools
import itertools
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from roomscan import rulebook
from roomscan.keys.found import Found
from roomscan.keys.stores import parsers
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.model import BlindSpot, Cause, UnreadableError, because
from roomscan.room import home
from roomscan.room.backups import Backups, original_name
from roomscan.room.source import Source
from roomscan.room.startup import SHELL_START_UP, StartUp
from roomscan.system.machine import Machine

# What is held of a file until its place, name or content says that it is a store.
RECOGNISED_LIMIT = 1 << 20
# Git for Windows and its ssh heed HOME. Most other tools go by USERPROFILE alone.
_SERVICES_OF_SECOND_HOME = ("git", "ssh")
_NO_SHELL_READS = "~/.env*"  # listed with the start-up files, but loaded only if one sources it


def _stores() -> dict[str, Any]:
    return rulebook.tables("stores")


def has_parser(store: str) -> bool:
    return "code" in _stores()[store] or "format" in _stores()[store]


def known_files(
    machine: Machine,
    blind_spots: list[BlindSpot],
    stores_only: bool = False,
    start_up: StartUp | None = None,
) -> Iterator[Source]:
    """Every store's files, both where a variable moves them and at their defaults.

    Then the backups of those files, and what a shell's start-up files source.
    `stores_only` leaves out the files that have no parser. A caller that gives `start_up` can
    afterwards ask it for the variables that the start-up files set.
    """
    backups = Backups(machine)
    backup_files: list[Source] = []
    files: set[str | None] = set()
    # Folders that are only searched come last, so that a parser has first claim on a file.
    for store in sorted(_stores(), key=has_parser, reverse=True):
        entry = _stores()[store]
        parser = store if has_parser(store) else None
        if stores_only and not parser:
            break
        moved = [path for path in entry.get("moved", ()) if any(home.expand(machine, path))]
        sources: list[Source] = []
        for template in itertools.filterfalse(backups.rule_out, (*moved, *entry.get("paths", ()))):
            is_live = not moved or template in moved
            sources += _sources_at(machine, template, parser, is_live, blind_spots)
            for backup in backups.of(template, blind_spots):
                backup_files.append(backup._replace(store=parser))
        if store == SHELL_START_UP:
            sourced = (start_up or StartUp(machine, blind_spots)).sourced_by(sources)
            sources = [*sources, *(source._replace(store=store) for source in sourced)]
        files.update(source.file for source in sources)
        yield from sources
    yield from (each for each in backup_files if each.file not in files and not each.special)


def followed_start_up(machine: Machine) -> StartUp:
    """The shells' start-up files, followed to their end. `known_files` names the blind spots."""
    templates = (each for each in _stores()[SHELL_START_UP]["paths"] if each != _NO_SHELL_READS)
    first = [source for each in templates for source in home.sources(machine, each, [])]
    start_up = StartUp(machine, [])
    list(start_up.sourced_by(first))
    return start_up


def _sources_at(
    machine: Machine, template: str, store: str | None, is_live: bool, blind_spots: list[BlindSpot]
) -> Iterator[Source]:
    """The files at one of a store's places. With no `store`, they are only searched as bytes."""
    variable = home.variable_of(template)
    selected_by = (variable,) if variable else ()
    for source in home.sources(machine, template, blind_spots):
        if store is None:
            yield source
            continue
        is_passed_over = (
            not template.startswith("$")
            and machine.is_in_second_home(source.file or "")
            and _stores()[store].get("service") not in _SERVICES_OF_SECOND_HOME
        )
        live = is_live and not is_passed_over
        yield source._replace(store=store, live=live, selected_by=selected_by)


def _split(source: Source) -> tuple[str, str]:
    folder, _, name = ("/" + source.path.replace("!", "/")).rpartition("/")
    return folder, name


@functools.cache
def _by_name() -> tuple[dict[str, list[tuple[str, str]]], list[tuple[str, str, str]]]:
    exact: dict[str, list[tuple[str, str]]] = {}
    globs = []
    for store, entry in _stores().items():
        for name in entry.get("files", ()):
            if "*" in name:
                globs.append((max(name.split("*"), key=len), f"*/{name}", store))
            else:
                exact.setdefault(name.rpartition("/")[2].lower(), []).append((name.lower(), store))
    return exact, globs


def expected(source: Source) -> Sequence[str]:
    """The stores that a file should parse as, going by where it lies and what it is called."""
    if source.store and has_parser(source.store):
        return [source.store]
    folder, name = _split(source)
    if stores := _called(folder, name, source.installed, source.file):
        return stores
    original = name if source.installed else original_name(name)
    return () if original == name else _called(folder, original, installed=False)


def _called(folder: str, name: str, installed: bool, file: str | None = None) -> Sequence[str]:
    """The stores with such a name. With `file`, the tree's own name counts, as `.cargo` does."""
    exact, globs = _by_name()
    path = f"{folder}/{name}"
    if named := exact.get(name.lower()):
        whole = (file if file and file.endswith(path) else path).lower()
        stores = [store for ending, store in named if whole.endswith("/" + ending)]
        if stores:
            return stores
    if installed or not _glob_marks().search(path):
        return ()
    return [store for _, glob, store in globs if fnmatch.fnmatch(path, glob)]


@functools.cache
def _glob_marks() -> re.Pattern[str]:
    return re.compile("|".join(re.escape(fixed) for fixed, _, _ in _by_name()[1]))


def by_content(text: str) -> list[str]:
    """The stores that a file may be under any name, going by the fixed text in it."""
    lowered = text.lower()
    return [
        store
        for store, entry in _stores().items()
        if any(mark.lower() in lowered for mark in entry.get("content", ()))
    ]


def expected_socket(source: Source) -> Sequence[str]:
    return (
        [source.store]
        if source.store and rulebook.is_true(_stores()[source.store], "socket")
        else ()
    )


def is_socket(source: Source) -> bool:
    return source.file is not None and stat.S_ISSOCK(os.stat(source.file).st_mode)


def parse(document: Document) -> Iterable[Found]:
    return parsers.of_files(document.entry.get("code"))(document)


def failure(store: str, error: Exception) -> Cause:
    cause = error.cause if isinstance(error, UnreadableError) else type(error).__name__
    return because("unparsed-store", store, cause)


def from_variables(room: Surroundings) -> Iterator[Found]:
    """Keys that several variables make up together, and pointers among the variables."""
    for entry in _stores().values():
        prefixes = tuple(entry.get("variables", ()))
        if prefixes and any(name.startswith(prefixes) for name in room.env):
            yield from parsers.of_variables(entry.get("code"))(room, entry)
