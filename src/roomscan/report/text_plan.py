"""The plan in a terminal."""

from collections.abc import Iterator, Sequence

from roomscan.model import Check, Report, Step
from roomscan.report import same_audit, settings
from roomscan.report.page import Page, count
from roomscan.report.text_findings import MANY_FINDINGS

_MOST_STEPS = 6
_MOST_STEPS_AMONG_MANY_FINDINGS = 3
_MOST_COMMANDS = 2
_MOST_KEYS_THAT_STAY = 10
_INDENT = 5
_UNGRANTED = (Check.SECOND_KEY, Check.STRAY_KEY)


def add(page: Page, report: Report, verbose: bool) -> None:
    failing = sum(map(report.fails, report.findings))
    steps = [step for step in report.plan if not step.isolates]
    isolating = [step for step in report.plan if step.isolates]
    shown = len(steps) if verbose else _number_shown(steps, len(report.findings))
    enough = [step for step in isolating if len(step.closes) == failing and not step.caution]
    if enough and (len(steps) > shown or any(step.breaks for step in steps)):
        # Isolation alone would do, and the other steps are many or cost a granted key.
        page.heading("Plan: 1 step")
        _step(page, enough[0], "  1. ", failing, verbose)
        for step in isolating:
            if step != enough[0]:
                _step(page, step, " Or: ", failing, verbose)
        _steps_without_isolation(page, report, steps, verbose)
    elif steps:
        page.heading(f"Plan: {count(len(steps), 'step')}")
        _steps(page, report, steps, shown, verbose)
        for step in isolating:
            _step(page, step, " Or: ", failing, verbose)
    if steps and report.blind_spots:
        page.add("To pass, also clear or accept each blind spot above.")
    if advice := grant_advice(report):
        page.add(advice)


def add_offer(page: Page, report: Report) -> bool:
    """Adds the isolated run, as the way that needs no edit. Returns whether the plan offers it."""
    offer = next((step for step in report.plan if step.isolates), None)
    if offer:
        page.heading("First, a way that edits no file")
        _step(page, offer, "  ", sum(map(report.fails, report.findings)), verbose=False)
    return offer is not None


def _steps_without_isolation(page: Page, report: Report, steps: list[Step], verbose: bool) -> None:
    other_way = f"without isolation, take {count(len(steps), 'other step')}"
    if any(step.breaks for step in steps):
        other_way += " and lose the use of a granted key"
    page.add(f"{other_way}:" if verbose else f"{other_way}: see --verbose.", " Or: ")
    if verbose:
        _steps(page, report, steps, len(steps), verbose)


def _number_shown(steps: list[Step], findings: int) -> int:
    most = _MOST_STEPS_AMONG_MANY_FINDINGS if findings > MANY_FINDINGS else _MOST_STEPS
    # What roomscan's own commands do is the short way to a pass, so it is never cut off.
    own = [number for number, step in enumerate(steps, 1) if _is_done_by_roomscan(step)]
    return max([most, *own])


def _is_done_by_roomscan(step: Step) -> bool:
    return bool(step.edits) or any(each.startswith("roomscan ") for each in step.commands)


def grant_advice(report: Report) -> str:
    """A sentence that points to `roomscan grant` if an ungranted key fails; otherwise empty."""
    failing = filter(report.fails, report.findings)
    if report.plan and any(each.check in _UNGRANTED for each in failing):
        return "If the agent needs a key, first `roomscan grant` its id, file or variable."
    return ""


def add_keys_that_stay(page: Page, report: Report) -> None:
    """Names the ungranted keys that are only warnings, and so have no step in the plan."""
    warnings = [
        each
        for each in report.findings
        if each.check in _UNGRANTED and each.severity == "warning" and not report.fails(each)
    ]
    keys = {key.id: key for key in report.keys}
    # The warning about git history names no key.
    named = [each for each in warnings if each.keys]
    if not named:
        return
    page.heading("Still in reach, and not granted")
    for finding in named[:_MOST_KEYS_THAT_STAY]:
        page.add(f"the {keys[finding.keys[0]].label} in {finding.location}", "  - ")
    if more := len(named[_MOST_KEYS_THAT_STAY:]):
        page.add(f"and {more} more: see `roomscan check --verbose`", "    ")
    stricter = same_audit.fix_command(report._replace(destructive=True))
    page.add(
        f"A warning does not fail the audit, so no step closes it. `{stricter}` closes these "
        "too, or gives the steps that do."
    )


def safe_place_advice(steps: Sequence[Step]) -> str:
    """A sentence that says what $SAFE_PLACE should be, if a command needs it; otherwise empty."""
    if any("SAFE_PLACE" in command for step in steps for command in step.commands):
        return (
            "Set SAFE_PLACE to a folder on a removable or encrypted volume, and unmount that "
            "afterwards: the audit does not look there."
        )
    return ""


def _notes_on_edits(report: Report, steps: list[Step], verbose: bool) -> Iterator[str]:
    """Which steps `fix` takes, and where the other edits are to be found."""
    numbered = [(str(number), step) for number, step in enumerate(steps, 1)]
    taken = [number for number, step in numbered if settings.is_taken_by_fix(step)]
    left = [n for n, step in numbered if settings.made_by_fix(step) and n not in taken]
    if taken:
        which = "to settings files" if len(taken) == len(steps) else f"of {_named(taken)}"
        yield f"`{same_audit.fix_command(report)}` shows the edits {which}, and asks to make them."
    if left and not verbose:
        yield f"Make the edits of {_named(left)} by hand: see --verbose."


def _named(numbers: list[str]) -> str:
    if len(numbers) == 1:
        return f"step {numbers[0]}"
    return f"steps {', '.join(numbers[:-1])} and {numbers[-1]}"


def _steps(page: Page, report: Report, steps: list[Step], shown: int, verbose: bool) -> None:
    failing = sum(map(report.fails, report.findings))
    for number, step in enumerate(steps[:shown], 1):
        _step(page, step, f"{number:3}. ", failing, verbose)
        if verbose:
            _edits(page, step)
    notes = []
    if len(steps) > shown:
        notes.append(f"And {count(len(steps) - shown, 'more step')}: see --verbose.")
    notes += _notes_on_edits(report, steps, verbose)
    if any(step.commands for step in steps[:shown]):
        notes.append("Run the commands in the audited folder, as the user who runs the agent.")
    if advice := safe_place_advice(steps[:shown]):
        notes.append(advice)
    if notes:
        page.add(" ".join(notes), " " * _INDENT)


def _step(page: Page, step: Step, label: str, failing: int, verbose: bool) -> None:
    page.add(f"{step.step} ({_effect(step, failing)})", label)
    shown = step.commands if verbose else step.commands[:_MOST_COMMANDS]
    for command in shown:
        page.command(command, _INDENT + 2)
    if more := len(step.commands) - len(shown):
        page.add(f"and {count(more, 'more command')}: see --verbose", " " * (_INDENT + 2))
    if step.caution:
        page.add(step.caution, " " * _INDENT, "yellow")


def _effect(step: Step, failing: int) -> str:
    if not step.closes:
        return "needed together with the other steps"
    return f"closes {len(step.closes)} of {count(failing, 'finding')}"


def _edits(page: Page, step: Step) -> None:
    for path, instructions in settings.by_hand(step).items():
        page.add(f"By hand, in {path}:", " " * _INDENT)
        for sentence, lines in instructions:
            page.add(sentence, " " * _INDENT + "- ")
            for line in lines:
                page.row((" " * (_INDENT + 4) + line, ""))
