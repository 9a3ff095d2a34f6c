"""Finds the files that people edit in environments and toolchains, such as `bin/activate`."""

import glob
import os
from collections.abc import Callable, Iterator

from roomscan import rulebook
from roomscan.room import folders

# ~/.asdf/installs/python/3.12/envs/NAME is four folders down. Deeper lie only the contents of
# caches, which are too many to list before each run.
DEPTH_LIMIT = 5
# Below a folder that is named as a holder of environments. hatch keeps them at PROJECT/HASH/NAME.
_DEPTH_IN_HOLDER = 3
# The parts of an environment. No other environment lies in these.
_OWN_PARTS = frozenset({"bin", "lib", "lib64", "Lib", "include", "share", "src", "pkgs"})


def edited_files(top: str, most_depth: int, may_enter: Callable[[str], bool]) -> Iterator[str]:
    """Their paths, for every environment at `top` or up to `most_depth` folders below.

    A folder with a name such as `envs` is followed further, unless `most_depth` is 0.
    """
    rules = rulebook.table("sweep")
    markers, patterns = (
        rules["environment-markers"].split(),
        rules["edited-in-environments"].split(),
    )
    holders = set(rules["environment-holders"].split()) if most_depth else set()
    pending = [(top, most_depth)]
    while pending:
        folder, levels_left = pending.pop()
        names, below = _listing(folder)
        if not names.isdisjoint(markers):
            for pattern in patterns:
                if pattern.partition("/")[0] in names:
                    yield from sorted(glob.glob(os.path.join(glob.escape(folder), pattern)))
            below -= _OWN_PARTS
        for name in sorted(below - folders.package_names()):
            left_there = levels_left - 1
            if name in holders:
                left_there = max(left_there, _DEPTH_IN_HOLDER)
            if left_there >= 0 and may_enter(path := os.path.join(folder, name)):
                pending.append((path, left_there))


def _listing(folder: str) -> tuple[set[str], set[str]]:
    """All the names in a folder, and those of its subfolders."""
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError:
        return set(), set()
    subfolders = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False)}
    return {entry.name for entry in entries}, subfolders
