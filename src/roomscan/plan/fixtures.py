"""Keys that look like test data get one step for each folder, which points to a waiver."""

import sys

from roomscan.keys import samples
from roomscan.model import Location, Step
from roomscan.plan.removals import Removal
from roomscan.system import commands


def _locations(removal: Removal) -> list[Location]:
    found = (at for locations in removal.locations.values() for at in locations)
    return sorted(found, key=lambda at: (at.path, at.line or 0))


def _test_folder(at: Location) -> str | None:
    """The folder of tests that holds this place. A key in an ignored file is more likely real."""
    if at.zone == "tree" and not at.weight.ignored:
        return samples.test_folder(at.outer_path)
    return None


def _folder(removal: Removal) -> str | None:
    """The one folder of tests that holds all of these keys, and every copy of them; or None."""
    folders = {_test_folder(at) for at in _locations(removal)}
    return folders.pop() if len(folders) == 1 else None


def is_test_data(removal: Removal) -> bool:
    return _folder(removal) is not None


def joined_by_folder(removals: list[Removal]) -> list[Removal]:
    """The removals, with those under one folder of tests made into one."""
    joined: dict[str | int, Removal] = {}
    for index, removal in enumerate(removals):
        whole = joined.setdefault(_folder(removal) or index, Removal([], {}))
        whole.findings.extend(removal.findings)
        for key, locations in removal.locations.items():
            whole.locations.setdefault(key, set()).update(locations)
    return list(joined.values())


def describe(removal: Removal, platform: str = sys.platform) -> Step | None:
    """The step for a removal of test data, or None for any other removal."""
    folder = _folder(removal)
    if not folder:
        return None
    words = ["roomscan", "accept", "--under", folder, "--reason", "TEXT"]
    command = commands.join(words, platform)
    text = (
        f"if the keys under {folder} are fakes, run `{command}` with your reason; "
        "otherwise delete them"
    )
    return Step(text, (), removes=tuple(_locations(removal)))
