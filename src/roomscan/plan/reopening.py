"""Steps that let an agent read a key that was granted after home was closed to it."""

from collections.abc import Callable, Iterable, Iterator

from roomscan.agents import Declarations, access
from roomscan.agents.files import Files
from roomscan.checks import wording
from roomscan.link.scene import Scene, Standing
from roomscan.model import Exposure, Key, Location, Report, Step
from roomscan.model.changes import NOTICE
from roomscan.plan import needs, opening


def steps(
    report: Report,
    files: Files,
    load: Callable[[Files], Declarations],
    audit_whole_home: Callable[[], Report],
) -> Iterator[Step]:
    """The steps that reopen granted keys. No finding calls for one, so a pass can have them.

    The settings beside a key are reopened too. `report` has not read those, so `audit_whole_home`
    is asked.
    """
    declared = load(files)
    if not any(map(_closed_keys, _scene(declared, report).audited)):
        return
    scene = _scene(declared, audit_whole_home())
    for before in scene.audited:
        name, propose = before.agent.id, declared.narrowers.get(before.agent.id)
        closed = _closed_keys(before)
        if not (closed and propose):
            continue
        exposure = Exposure((), needs.files(scene, before, set()), reopens_toolchains=False)
        offers = opening.narrowings(propose, exposure, scene, before, files.machine)
        for narrowing in (each for each in offers if each.kind == "sandbox"):
            after = Scene(load(files.edited(narrowing.edits)).agents, [*scene.keys.values()])
            reopened = set(filter(after.standings[name].can_fetch, closed))
            if reopened and not needs.lost(scene, after):
                labels = wording.listing(sorted(scene.keys[key].label for key in reopened))
                yield Step(
                    f"let {name} read the granted {labels}",
                    (),
                    edits=narrowing.edits,
                    opens=opening.opened(narrowing.edits, scene, after, files.machine),
                    caution=narrowing.caution,
                )


def still_closed(report: Report, declared: Declarations) -> Iterator[str]:
    """A sentence or two for each granted key that an agent's own settings keep from it."""
    scene = _scene(declared, report)
    for standing in scene.audited:
        needed = needs.files(scene, standing, set())
        if needed and (propose := declared.narrowers.get(standing.agent.id)):
            offers = propose(Exposure((), needed, reopens_toolchains=False))
            yield from (each.caution for each in offers if each.kind == NOTICE)
        for key in (scene.keys[each] for each in sorted(_closed_keys(standing))):
            hidden = (
                at
                for at in key.locations
                for way in standing.agent.openings
                if way.zone == at.zone and access.hides(way.access_rules, at)
            )
            if place := next(hidden, None):
                others = (each for each in scene.keys.values() if each.id not in standing.granted)
                yield (
                    f"The granted {key.label} stays closed to {standing.agent.id}, whose settings "
                    f"hide {place.path}. {_how_to_open(place, others)}"
                )


def _how_to_open(place: Location, ungranted: Iterable[Key]) -> str:
    if place.file and any(at.file == place.file for key in ungranted for at in key.locations):
        return "That file also holds an ungranted key: remove that, or run isolated."
    return "Remove any rule that denies it by name, and run this command again."


def _scene(declared: Declarations, report: Report) -> Scene:
    keys = [key for key in report.keys if not key.job]
    return Scene(declared.agents, keys, [agent.id for agent in report.agents])


def _closed_keys(standing: Standing) -> set[str]:
    """The ids of the granted keys that the agent must read by itself, and cannot."""
    own = {key for key, grant in standing.granted.items() if not grant.handed_over}
    return {key for key in own if not standing.can_fetch(key)}
