"""Keeps git in the room from staging a stand-in.

A commit would hold the stand-in, and a checkout outside would then write it over the user's only
copy. So inside the room git ignores each hidden file, and fails if it is made to add one.
Where these rules do not reach, `git/stand_ins.py` does.
"""

import contextlib
import itertools
import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from roomscan.isolate import repository
from roomscan.isolate.git import stand_ins
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.system import tracked
from roomscan.system.files import WHOLE_FILE_LIMIT, is_under, read_small
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

# No such encoding exists, so git cannot convert the file. Unlike a filter, it needs no config.
_REFUSAL = b"working-tree-encoding=hidden-by-roomscan"
_ANY_FOLDER = "renamed-folder"


class Guarded(NamedTuple):
    files: tuple[str, ...] = ()  # the hidden files that git in the room could come to track


def guard(machine: Machine, mounts: Mounts, hidden: Iterable[str], home: str) -> Guarded:
    """`hidden` are the files that have stand-ins, and `home` is the home inside."""
    by_folder = _stageable_by_folder(hidden)
    in_checkouts: dict[repository.Checkout, list[str]] = defaultdict(list)
    in_bare_tree = []
    for folder, files in by_folder.items():
        checkout = repository.find(folder)
        if checkout and checkout.folders and mounts.kind_at(checkout.folders[-1]) == "write":
            in_checkouts[checkout] += files
        elif is_under(folder, machine.tree):
            in_bare_tree += files
    for checkout, files in in_checkouts.items():
        _guard_checkout(mounts, checkout, files)
    if in_bare_tree:
        _guard_bare_tree(machine, mounts, in_bare_tree, home)
    for file in itertools.chain(in_bare_tree, *in_checkouts.values()):
        # Git converts nothing in an empty file, and so would not fail.
        if mounts.content_at(file) == b"":
            mounts.put(file, Mount("fixed", content=b"\n"))
    for checkout, files in in_checkouts.items():
        _pin_folders(mounts, files, checkout.top, machine.tree)
    _pin_folders(mounts, in_bare_tree, machine.tree, machine.tree)
    writable = (files for folder, files in by_folder.items() if mounts.kind_at(folder) == "write")
    return Guarded(tuple(itertools.chain(*writable)))


def _stageable_by_folder(hidden: Iterable[str]) -> dict[str, list[str]]:
    by_folder = defaultdict(list)
    for file in hidden:
        if ".git" not in file.split(os.sep) and not os.path.isdir(file):
            by_folder[os.path.dirname(file)].append(file)
    return by_folder


def _pin_folders(mounts: Mounts, files: Iterable[str], top: str, tree: str) -> None:
    """Keeps each file's folders from being renamed, after which no rule here would name it.

    `git mv` fails across a pinned folder, so a file that git ignores by its name alone has none.
    """
    moved = {file: os.path.join(top, _ANY_FOLDER, os.path.basename(file)) for file in files}
    ignored_anywhere = tracked.ignored(moved.values(), tree)
    for file, elsewhere in moved.items():
        if elsewhere not in ignored_anywhere:
            mounts.pin(file)


def _guard_checkout(mounts: Mounts, checkout: repository.Checkout, files: Collection[str]) -> None:
    info = os.path.join(checkout.folders[-1], "info")
    exclude, attributes = os.path.join(info, "exclude"), os.path.join(info, "attributes")
    # Only what is there can be covered, and bubblewrap would make a read-only file.
    os.makedirs(info, exist_ok=True)
    for file in (exclude, attributes):
        with contextlib.suppress(FileExistsError):
            open(file, "x").close()
    _add_rules(mounts, exclude, attributes, stand_ins.patterns(files, checkout.top))


def _guard_bare_tree(machine: Machine, mounts: Mounts, files: Collection[str], home: str) -> None:
    """The user's own rules count in a repository that the agent may yet make of the tree."""
    config = machine.env.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
    folder = real_path(os.path.join(config, "git"))
    ignore, attributes = os.path.join(folder, "ignore"), os.path.join(folder, "attributes")
    # In a folder that is let in, only a file that is there can be covered.
    if not mounts.shows(folder) or (os.path.isfile(ignore) and os.path.isfile(attributes)):
        _add_rules(mounts, ignore, attributes, stand_ins.patterns(files, machine.tree))


def _add_rules(mounts: Mounts, ignore: str, attributes: str, patterns: list[bytes]) -> None:
    _append(mounts, ignore, patterns)
    _append(mounts, attributes, [pattern + b" " + _REFUSAL for pattern in patterns])


def _append(mounts: Mounts, file: str, lines: list[bytes]) -> None:
    """Gives the room a copy of the file as it would see it, with these lines at the end."""
    real = real_path(file)
    before = read_small(real, WHOLE_FILE_LIMIT) if mounts.shows(real) else mounts.content_at(real)
    mounts.put(file, Mount("fixed", content=b"\n".join([before or b"", *lines, b""])))
