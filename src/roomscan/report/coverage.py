"""What was and was not read, in the words that every format uses."""

from collections.abc import Sequence
from typing import NamedTuple

from roomscan.model import Coverage, Report
from roomscan.model.coverage import MOST_PATHS_OF_A_KIND, PRIVATE
from roomscan.report.page import Page, count

_MOST_EXCLUDED_NAMED = 5
_MOST_PATHS_IN_BRIEF = 3
_MOST_KINDS_NAMED_IN_BRIEF = 6
# Few people keep a key in one of these, so they are the last to be named.
_UNLIKELY = ("image", "audio or video", "large media file", "font", "socket or empty device")
_HOW_TO_GIVE_ACCESS = (
    "macOS keeps some folders from this terminal and the agents that start in it. An agent in "
    "another app may read them. To audit them, allow the terminal in System Settings > Privacy & "
    "Security > Files & Folders, or Full Disk Access; its agents can then read them too."
)


class Unread(NamedTuple):
    """The things of one kind that were not read."""

    words: str  # such as "3 skipped as image"
    paths: Sequence[str] = ()
    is_cut: bool = False  # there are more paths than these

    def named(self, most: int | None = None) -> str:
        """The words, with at most so many paths."""
        shown = self.paths[:most]
        if not shown:
            return self.words
        rest = ", ..." if self.is_cut or len(shown) < len(self.paths) else ""
        return f"{self.words}: {', '.join(shown)}{rest}"


def add(page: Page, report: Report, verbose: bool = False) -> None:
    """Adds the coverage to a text report."""
    page.gap()
    above = ""
    for label, text in lines(report, verbose):
        page.add(text, f"{'' if label == above else label:10}")
        above = label


def lines(report: Report, verbose: bool = False) -> list[tuple[str, str]]:
    """What the audit did and did not read, as pairs of a label and a text."""
    unread = not_read(report)
    texts = [each.named() for each in unread] if verbose else _in_brief(unread)
    rows = [
        ("Read", read(report.coverage)),
        *(("Not read", text) for text in texts),
        ("Left out", left_out(report, verbose)),
    ]
    return [(label, text) for label, text in rows if text]


def _in_brief(unread: list[Unread]) -> list[str]:
    with_paths = [each for each in unread if each.paths]
    texts = [each.words for each in unread if not each.paths]
    texts += (each.named(_MOST_PATHS_IN_BRIEF) for each in with_paths[:_MOST_KINDS_NAMED_IN_BRIEF])
    if rest := with_paths[_MOST_KINDS_NAMED_IN_BRIEF:]:
        texts.append(", ".join(each.words for each in rest))
    return texts


def read(covered: Coverage) -> str:
    amounts = {
        "tree": f"{count(covered.files, 'file')} in the tree",
        "index": count(covered.files, "staged file"),
        "files": count(covered.files, "file"),
        "home": f"{count(covered.home_files, 'file')} at home",
        "env": count(covered.variables, "variable"),
        "history": f"{count(covered.history_blobs, 'blob')} of git history",
    }
    return ", ".join(amounts[zone] for zone in covered.zones)


def not_read(report: Report) -> list[Unread]:
    """The zones that are off, the blind spots, open or accepted, and each kind that was skipped."""
    covered = report.coverage
    zones = []
    if off := [zone for zone in ("home", "env") if zone not in covered.zones]:
        zones.append(f"{' and '.join(off)} (switched off)")
    if "history" not in covered.zones:
        zones.append("git history")
    unread = [Unread(", ".join(zones))] if zones else []

    accepted = {spot: None for each in report.waivers for spot in each.accepted.blind_spots}
    for noun, spots in (("blind spot", report.blind_spots), ("accepted blind spot", accepted)):
        if spots:
            paths = [*dict.fromkeys(path for spot in spots for path in spot.among or [spot.path])]
            is_cut = len(paths) > MOST_PATHS_OF_A_KIND
            unread.append(Unread(count(len(spots), noun), paths[:MOST_PATHS_OF_A_KIND], is_cut))

    if covered.met_privacy_protection:
        unread.append(Unread(_HOW_TO_GIVE_ACCESS))

    places = dict(covered.skipped_paths)
    for kind, number in sorted(covered.skipped, key=lambda each: _rank(each[0])):
        paths = [place.path for place in places.get(kind, ())]
        is_cut = len(paths) == MOST_PATHS_OF_A_KIND < number
        unread.append(Unread(f"{number:,} skipped as {kind}", paths, is_cut))
    return unread


def _rank(kind: str) -> int:
    """What could not be read comes first, then whole folders, then files by their format."""
    if kind.startswith("unreadable") or kind == PRIVATE:
        return 0
    if "folder" in kind:
        return 1
    return 3 if kind in _UNLIKELY else 2


def left_out(report: Report, verbose: bool = False) -> str:
    covered = report.coverage
    excluded = f"{len(covered.excluded):,} excluded"
    most = MOST_PATHS_OF_A_KIND if verbose else _MOST_EXCLUDED_NAMED
    names = ", ".join(covered.excluded[:most])
    if len(covered.excluded) > most:
        names += ", ..."
    if names:
        excluded += f" ({names})"
    accepted = sum(waiver.state == "used" for waiver in report.waivers)
    return f"{excluded}, {covered.quieted:,} quieted by a pragma, {accepted:,} accepted"
