"""The record of each isolated run. It lasts until the run has ended and nothing is looser."""

import contextlib
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from roomscan.isolate.project import folder
from roomscan.isolate.project.baseline import Baseline, text_of
from roomscan.isolate.project.exposure import RoomLog, WritableByRooms, branch_tips
from roomscan.isolate.project.other_policies import OtherPolicies
from roomscan.model import Finding, InputError, Report
from roomscan.system.machine import Machine

if TYPE_CHECKING:
    from filelock import BaseFileLock

_ACCEPTED = "accepted.json"


class RunRecord:
    """Its files are NAME.json, NAME.accepted, and NAME.lock, which a running room holds."""

    def __init__(self, file: Path) -> None:
        self._file, self.name = file, file.stem
        self._accepted = file.with_suffix(".accepted")

    def lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self._file.with_suffix(".lock"), blocking=False, mode=0o600)

    @property
    def is_running(self) -> bool:
        try:
            with self.lock():
                return False
        except TimeoutError:
            return True

    def write(
        self, baseline: Baseline, others: OtherPolicies, placeholders: Mapping[str, str]
    ) -> None:
        record = {"baseline": baseline._asdict(), "others": others._asdict()}
        folder.save(self._file, record | {"placeholders": placeholders})

    def of_other_policies(self, machine: Machine) -> list[Finding]:
        """The widenings in other folders, whether or not they are accepted."""
        others = folder.load(self._file).get("others")
        return list(OtherPolicies(**others).widenings(machine)) if others else []

    def widenings(self, machine: Machine) -> list[Finding]:
        """Those that nobody has accepted."""
        record = folder.load(self._file)
        if not record:
            return []  # another roomscan has just settled it
        accepted = folder.load(self._accepted)
        found = Baseline(**record["baseline"]).widenings(machine)
        return [each for each in found if each.id not in accepted]

    def accept(self, ids: Iterable[str]) -> None:
        folder.save(self._accepted, folder.load(self._accepted) | dict.fromkeys(ids, True))

    @property
    def has_placeholders(self) -> bool:
        return bool(folder.load(self._file).get("placeholders"))

    def remove_placeholders(self) -> None:
        """One that a person has filled in meanwhile stays."""
        for file, text in folder.load(self._file).get("placeholders", {}).items():
            if text_of(file) == text:
                with contextlib.suppress(OSError):
                    os.unlink(file)
                    os.rmdir(os.path.dirname(file))  # only if it was made for this file

    def delete(self) -> None:
        for suffix in (".json", ".accepted", ".lock"):
            self._file.with_suffix(suffix).unlink(missing_ok=True)


class Runs:
    """The records of one project. No waiver in the policy applies: the room can write that."""

    def __init__(self, project: Path | None, machine: Machine) -> None:
        self._project = project
        self._folder = project / "runs" if project else None
        self._machine = machine

    def _records(self) -> list[RunRecord]:
        return list(map(RunRecord, sorted(self._folder.glob("*.json")))) if self._folder else []

    @property
    def any_running(self) -> bool:
        return any(record.is_running for record in self._records())

    @contextlib.contextmanager
    def running(self, baseline: Baseline, placeholders: Mapping[str, str]) -> Iterator[None]:
        """Records a run before it starts, so that killing roomscan loses nothing."""
        assert self._project and self._folder
        log = RoomLog.of(folder.state_of(self._project), baseline, self._machine)
        if not self.any_running:
            log.note_end()  # of a run that was killed
        start, commits = time.time(), branch_tips(baseline.tree)
        log.note_start(baseline, commits)
        folder.make(self._folder)
        record = RunRecord(self._folder / f"{os.urandom(8).hex()}.json")
        with record.lock():
            others = OtherPolicies.of(baseline, self._machine, commits, start)
            record.write(baseline, others, placeholders)
            try:
                yield
            finally:
                if not any(each.is_running for each in self._records() if each.name != record.name):
                    log.note_end()

    def widenings(self) -> list[Finding]:
        found = (each for record in self._records() for each in record.widenings(self._machine))
        return list({each.id: each for each in (*found, *self._across_folders())}.values())

    def _across_folders(self) -> list[Finding]:
        """What a room wrote for a run in another folder, either of which may be this project's."""
        own = (each for record in self._records() for each in self._of_other_policies(record))
        return [*self._by_other_rooms(), *own]

    def _of_other_policies(self, record: RunRecord) -> list[Finding]:
        return self._unaccepted(record.of_other_policies(self._machine))

    def _unaccepted(self, found: Iterable[Finding]) -> list[Finding]:
        assert self._project
        accepted = folder.load(folder.state_of(self._project) / _ACCEPTED)
        return [each for each in found if each.id not in accepted]

    def _by_other_rooms(self) -> list[Finding]:
        """The files that a room of another folder may have written, and nobody has accepted."""
        if self._project is None:
            return []
        files = WritableByRooms(folder.state_of(self._project), self._machine)
        return self._unaccepted(files.widenings())

    def settle(self) -> None:
        """Forgets each run that has ended and left nothing looser."""
        # Deleting a placeholder would also take its read-only mount from a running room.
        is_quiet = not self.any_running
        for record in self._records():
            if is_quiet:
                record.remove_placeholders()
            with contextlib.suppress(InputError):  # the files are broken, so the record stays
                may_go = is_quiet or not (record.is_running or record.has_placeholders)
                if may_go and not (
                    record.widenings(self._machine) or self._of_other_policies(record)
                ):
                    record.delete()

    def accept(self, ids: Collection[str]) -> None:
        for record in self._records():
            if own := [each.id for each in record.widenings(self._machine) if each.id in ids]:
                record.accept(own)
        others = [each.id for each in self._across_folders() if each.id in ids]
        if self._project and others:
            file = folder.state_of(self._project) / _ACCEPTED
            folder.save(file, folder.load(file) | dict.fromkeys(others, True))

    @contextlib.contextmanager
    def edited_from_outside(self) -> Iterator[None]:
        """Accepts what the block widens: a person asked for that."""
        if unread := self._by_other_rooms():
            # An edit would give the file a new change time, and so make it the user's own.
            raise InputError(f"{unread[0].summary} {unread[0].fix}")
        before = {each.id for each in self.widenings()}
        yield
        self.accept({each.id for each in self.widenings()} - before)

    def amend(self, report: Report) -> Report:
        """The report, failed by each widening. Its plan would not close those."""
        widenings = self.widenings()
        if not widenings:
            return report
        return report._replace(verdict="fail", findings=(*widenings, *report.findings), plan=())
