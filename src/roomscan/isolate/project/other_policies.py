"""The policies that a room can write and does not obey, as in a subfolder or a worktree."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from roomscan import agents
from roomscan.agents.coding import project_folders
from roomscan.agents.files import Files
from roomscan.agents.policy import FILE_NAME, LOCAL_NAME
from roomscan.audit.inputs import earlier
from roomscan.checks import widened_grant
from roomscan.isolate.project import exposure
from roomscan.isolate.project.baseline import Baseline, text_of
from roomscan.keys.redact import Redactor
from roomscan.link.scene import Scene
from roomscan.model import Finding, InputError
from roomscan.room.folders import package_names
from roomscan.system.files import is_under, read_whole
from roomscan.system.machine import Machine
from roomscan.system.worktrees import in_main_checkout

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_SINCE = "the start of an isolated run"


class OtherPolicies(NamedTuple):
    """What they said when a room started."""

    roots: Sequence[str]  # the folders that were searched
    compared: Sequence[str]  # the folders whose policy the run's baseline compares
    texts: Mapping[str, str]
    commits: Sequence[str]  # as `exposure.branch_tips` gives them
    start: float

    @classmethod
    def of(
        cls, baseline: Baseline, machine: Machine, commits: Sequence[str], start: float
    ) -> "OtherPolicies":
        # The hidden folders of home that a room can write hold caches and agents' state.
        roots = [
            folder
            for folder in baseline.writable
            if is_under(folder, baseline.top) or not machine.show(folder).startswith("~/.")
            if ".git" not in folder.split(os.sep)
        ]
        compared = project_folders(machine) if baseline.policy is None else []
        return cls(roots, compared, _policies_in(roots), commits, start)

    def widenings(self, machine: Machine) -> Iterator[Finding]:
        """One for each policy that was written or deleted, and leaves a run there with more."""
        now = _policies_in(self.roots)
        for file in sorted({*now, *self.texts}):
            folder = os.path.dirname(file)
            if now.get(file) == self.texts.get(file) or folder in self.compared:
                continue
            is_gone = not os.path.isdir(folder)
            if is_gone or exposure.came_with_worktree(file, self.commits, self.start):
                continue
            if looser := self._first_widening(machine._replace(tree=folder, policy_folder=None)):
                what = "written" if file in now else "deleted"
                summary = f"{machine.show(file)} was {what} while an isolated room ran."
                summary += f" For a run in its folder: {looser.summary}"
                yield exposure.finding_for(file, summary, machine, self.start)

    def _first_widening(self, machine: Machine) -> Finding | None:
        def load(files: Files) -> agents.Declarations:
            return agents.load(files, None, None, [])

        try:
            now = load(Files(machine))
        except InputError:
            return None  # no run starts there
        before = earlier(Files(machine, self._read), load)
        return next(widened_grant.check(Scene(now.agents, []), now, before, _SINCE), None)

    def _read(self, file: str) -> bytes | None:
        """A policy as it was at the start. For a new worktree, that is the main checkout's."""
        folder, name = os.path.split(file)
        is_recorded = any(is_under(file, root) for root in self.roots)
        if name not in (FILE_NAME, LOCAL_NAME) or not is_recorded or folder in self.compared:
            return read_whole(file)
        text = self.texts.get(file)
        if text is None and name == FILE_NAME and (main := in_main_checkout(folder)):
            text = self.texts.get(os.path.join(main, name))
        return None if text is None else text.encode("latin-1")


def _policies_in(roots: Sequence[str]) -> dict[str, str]:
    """Their texts by path, without comments and keys, since they are kept on disk."""
    texts, skipped = {}, {".git", *package_names()}
    for root in roots:
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = (name for name in subfolders if name not in skipped)
            for name in {FILE_NAME, LOCAL_NAME}.intersection(names):
                file = os.path.join(folder, name)
                texts[file] = Redactor().clean(_COMMENT.sub("", text_of(file) or ""))
    return texts
