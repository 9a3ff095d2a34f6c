"""Records what decides a project's grants as a run starts, to tell later what the run changed."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping

from roomscan.agents.runtimes import every_runtime
from roomscan.checks import wording
from roomscan.isolate import consent, repository
from roomscan.isolate.declaring import Declaring, Watched, holds_key
from roomscan.isolate.git import changes
from roomscan.isolate.mounts import Mounts
from roomscan.isolate.needs import Needs
from roomscan.isolate.project import folder, placeholders
from roomscan.isolate.project.baseline import Baseline, project_files, text_of
from roomscan.isolate.project.runs import Runs
from roomscan.isolate.request import RoomRequest
from roomscan.link.scene import Scene


class Recording:
    def __init__(
        self, declaring: Declaring, needs: Needs, scene: Scene, stack: contextlib.ExitStack
    ) -> None:
        """`scene` is as the survey found it. `stack` ends the record, unless `end` has."""
        self._declaring, self._needs, self._scene = declaring, needs, scene
        self._machine = declaring.machine
        self.runs = Runs(declaring.project, self._machine)
        self.placeholders: Mapping[str, str] = {}
        self._baseline: Baseline | None = None
        self._stack = stack.enter_context(contextlib.ExitStack())

    def consent(self) -> consent.Consent:
        admitted = consent.admitted(self._scene, self._declaring, self._needs, self._machine)
        return consent.Consent(self._declaring.project, admitted, self._machine)

    def start(self, request: RoomRequest, mounts: Mounts) -> None:
        """Call it only for a project that has a folder for records."""
        declaring, machine = self._declaring, self._machine
        self.placeholders = placeholders.texts_for(declaring.needing_placeholders(mounts))
        there = {*declaring.present, *project_files(machine, every_runtime())}
        recorded = {
            file
            for file in (*there, *declaring.absent)
            if mounts.is_writable(file) and not holds_key(file, self._scene)
        }
        checkout = repository.find(machine.tree)
        self._baseline = Baseline(
            machine.tree,
            folder.top_of(machine),
            request.config,
            request.policy,
            declaring.every_agent_id,
            {file: text_of(file) for file in sorted(recorded)} | {**self.placeholders},
            sorted(there - recorded),
            changes.recorded(checkout.configs() if checkout else (), machine),
            self._needs.writable_hooks,
            sorted({mount.source for _, mount in mounts.in_order() if mount.kind == "write"}),
        )
        self._stack.callback(self.runs.settle)
        self._stack.enter_context(self.runs.running(self._baseline, self.placeholders))
        placeholders.create(self.placeholders, mounts)

    def remarks(self) -> Iterator[str]:
        if self._baseline and (changed := self._baseline.changed()):
            files = wording.listing(map(self._machine.show, changed))
            yield f"Changed during the run, and read by later ones: {files}."
        if changed := self._needs.git_code.changed():
            files = ", ".join(map(self._machine.show, changed))
            yield f"Changed during the run, and obeyed by git outside too: {files}."

    def created(self, watched: Iterable[Watched]) -> Iterator[str]:
        """A sentence for each of these paths that has appeared."""
        for each in watched:
            if each.has_changed and each.path not in self.placeholders:
                yield f"You or the run created {each.shown}, which decides what later runs may do."

    def end(self) -> None:
        self._stack.close()
