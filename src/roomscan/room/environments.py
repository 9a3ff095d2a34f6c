"""Finds the files that people edit in environments and toolchains, such as `bin/activate`."""

import glob
import os
from collections.abc import Callable, Iterator

from roomscan import rulebook
from roomscan.room import folders

# ~/.asdf/installs/python/3.12/envs/NAME is four folders down. Deeper lie only the contents of
# caches, which are too many to list before each run.
DEPTH_LIMIT = 5
# The parts of an environment. No other environment lies in these.
_OWN_PARTS = frozenset({"bin", "lib", "lib64", "Lib", "include", "share", "src", "pkgs"})


def edited_files(top: str, most_depth: int, may_enter: Callable[[str], bool]) -> Iterator[str]:
    """Their paths, for every environment at `top` or up to `most_depth` folders below."""
    rules = rulebook.table("sweep")
    markers, patterns = (
        rules["environment-markers"].split(),
        rules["edited-in-environments"].split(),
    )
    pending = [(top, 0)]
    while pending:
        folder, depth = pending.pop()
        names, below = _listing(folder)
        if not names.isdisjoint(markers):
            for pattern in patterns:
                if pattern.partition("/")[0] in names:
                    yield from sorted(glob.glob(os.path.join(glob.escape(folder), pattern)))
            below -= _OWN_PARTS
        if depth < most_depth:
            paths = (os.path.join(folder, name) for name in sorted(below - folders.package_names()))
            pending += ((path, depth + 1) for path in paths if may_enter(path))


def _listing(folder: str) -> tuple[set[str], set[str]]:
    """All the names in a folder, and those of its subfolders."""
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError:
        return set(), set()
    subfolders = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False)}
    return {entry.name for entry in entries}, subfolders
