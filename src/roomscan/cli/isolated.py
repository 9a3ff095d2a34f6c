"""--isolate and --isolate-with, for check and run."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from roomscan.audit.inputs import Progress, absolute
from roomscan.cli import asking, options, records
from roomscan.cli.output import complain, progress
from roomscan.model import InputError
from roomscan.report import isolation

if TYPE_CHECKING:
    from roomscan.isolate.agent_sandbox.launch import AuditedSandbox
    from roomscan.isolate.launch import AuditedRoom
    from roomscan.isolate.request import RoomRequest


@contextlib.contextmanager
def room(
    means: options.Means,
    tree: Path,
    who: options.Who,
    depth: options.Depth,
    zones: options.Zones,
    command: Sequence[str] = (),
    yes: bool = False,
) -> "Iterator[AuditedRoom | AuditedSandbox]":
    """The audited room. Raises typer.Exit if the person refuses what it would let in."""
    _require_platform(means)
    if means == "agent":
        from roomscan.isolate.agent_sandbox import process

        process.hide_own_environment()
    from roomscan.isolate.request import RoomRequest

    request = RoomRequest(
        os.path.abspath(tree),
        os.path.abspath(zones.home) if zones.home else None,
        zones.env or {},
        zones.system,
        tuple(who.agents or ()),
        absolute(who.config),
        absolute(who.policy),
        depth.destructive,
        depth.history,
        depth.base,
        tuple(command),
        cache_folder=options.cache_folder(zones),
        uses_cache=not depth.no_cache,
        state_folder=records.state_folder(zones),
    )
    with contextlib.ExitStack() as stack:
        with progress() as counter:
            built = stack.enter_context(_built(means, request, counter))
        built.report = records.with_widenings(built.report, tree, zones)
        if command and built.report.exit_code == 0:
            asking.confirm(built.recording.consent(), yes)
        # A room that does not pass lets nothing in, and its findings come first.
        for label, text in isolation.rows(built.isolation) if built.report.exit_code == 0 else ():
            complain(f"{label}: {text}")
        # However many there are, a pass stays within eight lines.
        first, *others = built.cautions() or [""]
        for line in filter(None, (first, " ".join(others))):
            complain(line)
        yield built


def _require_platform(means: options.Means) -> None:
    if sys.platform == "win32":
        raise InputError(
            "isolation needs a sandbox that closes home, and native Windows has none that roomscan "
            "credits; run the agent and roomscan in WSL 2 or a Linux container"
        )
    if means == "bubblewrap" and sys.platform != "linux":
        raise InputError("bubblewrap needs Linux; use `--isolate-with agent`")


def _built(
    means: options.Means, request: "RoomRequest", counter: Progress | None
) -> "contextlib.AbstractContextManager[AuditedRoom | AuditedSandbox]":
    if means == "agent":
        from roomscan.isolate.agent_sandbox import launch as in_sandbox

        return in_sandbox.built(request, counter)
    from roomscan.isolate import launch

    return launch.built(request, counter)


def run(built: "AuditedRoom | AuditedSandbox") -> int:
    """The command's exit code. If a signal ended it, the same one ends this process.

    A command that succeeds and leaves the grants looser gives 1.
    """
    from roomscan.isolate.signals import take_signal

    code = built.run(complain)
    for remark in built.remarks():
        complain(remark)
    if _has_widened(built) and code == 0:
        code = 1
    built.end()
    if code < 0:
        take_signal(-code)
    return code if code >= 0 else 128 - code


def _has_widened(built: "AuditedRoom | AuditedSandbox") -> bool:
    """Names each widening. No later run starts until it is undone or accepted."""
    try:
        widenings = built.recording.runs.widenings()
    except InputError as error:
        complain(f"What the next run may do cannot be told: {error}")
        return True
    for finding in widenings:
        complain(f"{finding.check} {finding.id}: {finding.summary} {finding.fix}")
    return bool(widenings)
