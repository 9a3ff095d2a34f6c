"""Tells the folders of rules/folders.yaml: packages, toolchains, caches and media libraries."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from roomscan import rulebook
from roomscan.system import cache_folder
from roomscan.system.files import read_small

INSTALLED_KINDS = ("installed packages", "toolchain")
_LONGEST_TAG = 4096


@functools.cache
def package_names() -> frozenset[str]:
    """Names that say so by themselves, for paths that are not on disk."""
    return frozenset(rulebook.table("folders")["packages"]["paths"])


@functools.cache
def _by_name() -> dict[str, list[tuple[str, dict[str, Any]]]]:
    rules = defaultdict(list)
    for entry in rulebook.table("folders").values():
        for path in entry["paths"]:
            rules[path.rpartition("/")[2]].append((path.replace("/", os.sep), entry))
    return dict(rules)


def kind_of(folder: str, home: str | None = None) -> str | None:
    """What the rules call a folder on disk, or None if it is an ordinary one."""
    for entry in _entries_for(folder, home):
        markers = entry.get("markers")
        if not markers or any(_marks(folder, marker, home) for marker in markers):
            return str(entry["kind"])
    return None


def is_installed_by_path(folder: str) -> bool:
    """Whether the path alone says so, with no marker on disk."""
    return any(
        entry["kind"] in INSTALLED_KINDS and "markers" not in entry
        for entry in _entries_for(folder, None)
    )


def _entries_for(folder: str, home: str | None) -> Iterator[dict[str, Any]]:
    """The rules whose paths fit the folder."""
    name, rules = folder.rpartition(os.sep)[2], _by_name()
    ending = name[name.rfind(".") :]
    for path, entry in rules.get(name) or rules.get(f"*{ending}") or ():
        if path.startswith("~"):
            fits = home is not None and folder == home + path[1:]
        else:
            fits = path.startswith("*") or folder.endswith(os.sep + path)
        if fits:
            yield entry


def _marks(folder: str, marker: str, home: str | None) -> bool:
    """An environment made in a repository's top, home or ~/.local shares its folders."""
    above = os.path.dirname(folder)
    is_shared = marker.startswith("..") and (
        above.removesuffix(f"{os.sep}.local") == home
        or os.path.lexists(os.path.join(above, ".git"))
    )
    return not is_shared and os.path.exists(os.path.join(folder, marker))


def is_tagged_cache(folder: str) -> bool:
    """Some tools tag a whole Python environment, whose scripts people edit."""
    tag = folder + os.sep + cache_folder.TAG_FILE
    return (
        os.access(tag, os.R_OK)
        and read_small(tag, _LONGEST_TAG).startswith(cache_folder.TAG)
        and not os.path.exists(os.path.join(folder, "pyvenv.cfg"))
    )


def is_git_folder(folder: str) -> bool:
    head, refs = os.path.join(folder, "HEAD"), os.path.join(folder, "refs")
    return os.path.isfile(head) and os.path.isdir(refs)
