"""Audits the command that starts an agent in its own sandbox, and runs it."""

import contextlib
import os
from collections.abc import Callable, Iterator

from roomscan.audit.inputs import Progress, machine_for
from roomscan.isolate import cautions, summary
from roomscan.isolate.agent_sandbox import agent, key_folder, process
from roomscan.isolate.agent_sandbox.layout import SandboxLayout
from roomscan.isolate.agent_sandbox.review import in_reach, without_tightening
from roomscan.isolate.fresh.keeper import kept_fresh
from roomscan.isolate.project import folder as project_folder
from roomscan.isolate.request import RoomRequest
from roomscan.isolate.rounds import MOST_ROUNDS, Overlooked
from roomscan.link.scene import Scene
from roomscan.model import InputError, Report
from roomscan.rulebook import cache
from roomscan.system.files import inode_of


class AuditedSandbox:
    """An audited command, which has not started yet. `stack` ends its record."""

    def __init__(
        self,
        layout: SandboxLayout,
        is_run: bool,
        progress: Progress | None,
        stack: contextlib.ExitStack,
    ) -> None:
        self._layout = layout
        self.recording = layout.record(stack, is_run)
        self._watched = list(layout.declaring.watched(layout.mounts, layout.open.git_settings))
        request, self._confined = layout.request()
        review = layout.review()
        report = request.audit(
            layout.audited(), review, layout.round.withheld, layout.cache, progress
        )
        if review.cure:
            report = report._replace(plan=())  # it would remove keys that the sandbox can hide
        report = report._replace(plan=tuple(without_tightening(report)))
        reachable = _with_keys_in_reach(report)
        self.isolation = summary.with_waived_keys(layout.isolation(), reachable)
        self.report = report._replace(isolation=self.isolation)
        self.overlooked = layout.round.next(reachable, layout.mounts)
        self._denied = {file: inode_of(file) for file in layout.denied}

    def cautions(self) -> list[str]:
        """What was granted, and will not work."""
        lines = list(cautions.unmatched_grants(self._layout.scene))
        if hosts := self._layout.unreachable_hosts():
            lines.append(
                f"The sandbox has a network of its own, so a command reaches {hosts[0]} only "
                "through its proxy, with NO_PROXY and no_proxy unset."
            )
        return lines

    def run(self, tell: Callable[[str], None]) -> int:
        """The command's exit code, or minus the signal that ended it. Raises OSError.

        Call it only on a pass. `tell` gets each message about a fresh key.
        """
        fresh = self._layout.fresh
        with contextlib.ExitStack() as stack:
            folders = {each: os.open(each, os.O_RDONLY) for each in fresh.folders}
            for descriptor in folders.values():
                stack.callback(os.close, descriptor)
            stack.enter_context(kept_fresh(fresh, folders, self._layout.renewed, tell))
            return process.run(self._confined.command, self._confined.env)

    def remarks(self) -> Iterator[str]:
        """What a person should know once the command has ended."""
        yield from self.recording.created(self._watched)
        yield from self.recording.remarks()
        for file, before in self._denied.items():
            if inode_of(file) not in (before, None):
                yield (
                    f"{self._layout.declaring.machine.show(file)} was replaced during the run, so "
                    "a command that was running then could read it. Its keys may have been seen."
                )

    def end(self) -> None:
        """Leaves nothing behind, since this process may now die by the command's signal."""
        self._layout.folder.remove()
        self.recording.end()


def _with_keys_in_reach(report: Report) -> Report:
    (standing,) = Scene(report.agents, report.keys).audited
    return report._replace(
        keys=tuple(in_reach(report.keys, standing.reach.places, standing.granted))
    )


@contextlib.contextmanager
def built(request: RoomRequest, progress: Progress | None = None) -> Iterator[AuditedSandbox]:
    """The audited command. Its flags are made anew while the audit finds more to deny."""
    machine = machine_for(request.tree, request.home, request.env, request.system)
    cache.choose([machine.tree], request.destructive)
    project = project_folder.project_folder(request.state_folder, machine)
    if not (request.state_folder and project and project_folder.can_record(project)):
        raise InputError(
            "--isolate-with agent keeps its keys in your state folder, so it needs a home of your "
            "own, or XDG_STATE_HOME, outside the project"
        )
    is_run, request = bool(request.command), agent.narrowed(request, machine)
    overlooked = Overlooked()
    with process.exiting_on_signals(), key_folder.made(request.state_folder or "") as folder:
        for number in range(1, MOST_ROUNDS + 1):
            with contextlib.ExitStack() as stack:
                layout = SandboxLayout(request, machine, folder, overlooked, progress)
                audited = AuditedSandbox(layout, is_run, progress, stack)
                if audited.overlooked is None or number == MOST_ROUNDS:
                    yield audited
                    return
            overlooked = audited.overlooked
