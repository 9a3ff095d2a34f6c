"""Steps that let an agent read a key that was granted after home was closed to it."""

from collections.abc import Callable, Iterator

from roomscan.agents import Declarations
from roomscan.agents.files import Files
from roomscan.checks import wording
from roomscan.link.scene import Scene
from roomscan.model import Exposure, Report, Step
from roomscan.plan import needs


def steps(report: Report, files: Files, load: Callable[[Files], Declarations]) -> Iterator[Step]:
    """The steps that reopen granted keys. No finding calls for one, so a pass can have them."""
    if any(step.edits for step in report.plan):
        return  # a step that confines an agent reopens its keys too
    declared = load(files)
    keys = [key for key in report.keys if not key.job]
    scene = Scene(declared.agents, keys, [agent.id for agent in report.agents])
    for before in scene.audited:
        name, propose = before.agent.id, declared.narrowers.get(before.agent.id)
        closed = {key for key, grant in before.granted.items() if not grant.handed_over}
        closed -= before.reach.keys()
        if not (closed and propose):
            continue
        offers = propose(Exposure((), needs.files(scene, before, set())))
        for narrowing in (each for each in offers if each.kind == "sandbox"):
            after = Scene(load(files.edited(narrowing.edits)).agents, keys)
            opened = after.standings[name].reach.keys() - before.reach.keys()
            if opened and opened <= closed and not needs.lost(scene, after):
                labels = wording.listing(sorted(scene.keys[key].label for key in opened))
                yield Step(f"let {name} read the granted {labels}", (), edits=narrowing.edits)
