"""What the files that declare grants said when a room started, and what is looser since."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from roomscan import agents
from roomscan.agents.coding import project_folders
from roomscan.agents.files import Files
from roomscan.agents.runtimes import Runtime, every_runtime
from roomscan.audit.inputs import declarations, earlier
from roomscan.checks import widened_grant
from roomscan.isolate.git import changes, tracked_code
from roomscan.link.scene import Scene
from roomscan.model import Finding, InputError, UnreadableError
from roomscan.system.files import is_under, read_whole
from roomscan.system.machine import Machine

_SINCE = "the start of an isolated run"


class Baseline(NamedTuple):
    """Only files in which the audit found no key are recorded."""

    tree: str
    top: str  # of the project
    config: str | None
    policy: str | None
    agents: Sequence[str]
    texts: Mapping[str, str | None]  # of the files that the room could write; None: not there
    others: Sequence[str]  # the other files that were there; any further one is new
    git: Mapping[str, Any]  # as `changes.recorded` gives it
    hooks: tracked_code.States  # the tracked ones, which the room could write
    writable: Sequence[str]  # every folder outside that the room could write

    def changed(self) -> list[str]:
        """The files that were there at the start, and are different now."""
        return [
            file for file, text in self.texts.items() if text is not None and text != text_of(file)
        ]

    def widenings(self, machine: Machine) -> list[Finding]:
        """A `widened-grant` error for each. Raises InputError if today's files are broken."""
        machine = machine._replace(tree=self.tree)
        by_change: dict[str, Finding] = {}
        for named in self._sets_of_agents(machine):
            for finding in self._compare(machine, named):
                by_change.setdefault(finding.subject, finding)
        of_git = (
            *changes.widenings(self.git, machine, _SINCE),
            *tracked_code.widenings(self.hooks, machine, _SINCE),
        )
        findings = (*by_change.values(), *of_git)
        return [each._replace(severity="error", fix=_fix(each)) for each in findings]

    def _sets_of_agents(self, machine: Machine) -> Iterator[list[str]]:
        """A runtime that the room did not run may be the next to read a file that it changed."""
        yield list(self.agents)
        for runtime in every_runtime():
            files = project_files(machine, [runtime])
            is_changed = any(self._read(file) != _content(file) for file in files)
            if is_changed and runtime.id not in self.agents:
                yield [*self.agents, runtime.id]

    def _compare(self, machine: Machine, named: list[str]) -> Iterator[Finding]:
        def load(files: Files) -> agents.Declarations:
            return agents.load(files, self.config, self.policy, named)

        try:
            now = load(Files(machine))
        except InputError:
            # The usual loader words the error, and is spared the agents that were only tried.
            now = declarations(Files(machine), self.config, self.policy)
        before = earlier(Files(machine, self._read, self._names_in), load)
        return widened_grant.check(Scene(now.agents, []), now, before, _SINCE)

    def _read(self, file: str) -> bytes | None:
        """The file as it was at the start."""
        if file in self.texts:
            text = self.texts[file]
            return None if text is None else text.encode("latin-1")
        if file in self.others or not is_under(file, self.top):
            return read_whole(file)
        return None

    def _names_in(self, folder: str) -> list[str]:
        return [os.path.basename(file) for file in self.texts if os.path.dirname(file) == folder]


def project_files(
    machine: Machine, runtimes: Iterable[Runtime], folders: Sequence[str] = ()
) -> Iterator[str]:
    """The files that these runtimes would read in the project, or in these of its folders."""
    for runtime in runtimes:
        for folder in folders or project_folders(machine):
            for pattern in runtime.project_paths():
                found = glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True)
                yield from filter(os.path.isfile, found)


def text_of(file: str) -> str | None:
    """A file's bytes as Latin-1, which JSON can hold whatever they are."""
    content = _content(file)
    return None if content is None else content.decode("latin-1")


def _content(file: str) -> bytes | None:
    try:
        return read_whole(file)
    except UnreadableError:
        return None


def _fix(finding: Finding) -> str:
    return f"Undo the change, or outside the room run `roomscan accept {finding.id} --reason TEXT`."
