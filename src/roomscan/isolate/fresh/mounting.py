"""Puts a plan's folder and settings into a room that is built from mounts."""

import os
from collections import defaultdict
from collections.abc import Callable

from roomscan.isolate.fresh.covering import covered
from roomscan.isolate.fresh.plan import FreshPlan
from roomscan.isolate.fresh.provision import TextEdit
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.system.files import read_whole, text_of
from roomscan.system.letter_case import real_path

FOLDER = "/run/roomscan"


def mount(plan: FreshPlan, mounts: Mounts, let_in: Callable[[str], None]) -> dict[str, str]:
    """Returns the text of each settings file into which keys are written during the run.

    `let_in` mounts a file, or its copy, as it would come in were no key fresh. The plan's tools
    are kept from the folders that these mounts make writable.
    """
    plan.supplies = [each._replace(command=covered(each.command, mounts)) for each in plan.supplies]
    if plan.folders:
        mounts.pin(mounts.put(plan.folder, Mount("private")))
    renewed = {}
    for file, text in rewritten(plan, mounts, let_in).items():
        if any(supply.file == file for supply in plan.supplies):
            _mount_replaceable(file, text, mounts)
            renewed[file] = text
        else:
            mounts.put(file, Mount("fixed", content=text.encode()))
    return renewed


def rewritten(plan: FreshPlan, mounts: Mounts, let_in: Callable[[str], None]) -> dict[str, str]:
    """By path, the text of each settings file that the plan changes."""
    edits: dict[str, list[TextEdit]] = defaultdict(list)
    for rewrite in plan.rewrites:
        edits[rewrite.file].append(rewrite.edit)
    texts = {}
    for file, of_file in edits.items():
        let_in(file)
        texts[file] = _text_inside(file, mounts)
        for edit in of_file:
            texts[file] = edit(texts[file])
    return texts


def _text_inside(file: str, mounts: Mounts) -> str:
    real = real_path(file)
    content = mounts.content_at(real)
    if content is None and mounts.shows(real) and os.path.isfile(real):
        content = read_whole(real)
    return text_of(content or b"")


def _mount_replaceable(file: str, text: str, mounts: Mounts) -> None:
    folder = real_path(os.path.dirname(file))
    if mounts.shows(folder):
        # Keys must not be written to the folder outside. What else it holds stays in sight.
        mounts.put(folder, Mount("private"))
        for entry in os.scandir(folder):
            if entry.is_symlink():
                mounts.keep_links(entry.path)
            else:
                mounts.share(entry.path)
    mounts.scratch(file, text.encode())
