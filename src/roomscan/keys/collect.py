"""Reads the room's zones. Each function takes what is known so far, and gives what is new."""

import io
from collections.abc import Iterable, Iterator, Sequence

from roomscan.keys import lookout
from roomscan.keys.detect.named.file_kinds import file_kind_of
from roomscan.keys.detect.named.secrecy import judge_variable
from roomscan.keys.detect.passes import with_shape
from roomscan.keys.exported import ExportedValues
from roomscan.keys.found import Evidence
from roomscan.keys.redact import Redactor
from roomscan.keys.scan.rounds import Scanner, scan
from roomscan.keys.scan.scanned import Scanned, joined
from roomscan.keys.scan.searching import Seen
from roomscan.keys.sighting import Sealer, Sighting
from roomscan.keys.stores import catalog, docker_sandbox
from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.start_up import moved_files
from roomscan.keys.values import NO_VALUES, KeyValues
from roomscan.model import Agent, BlindSpot
from roomscan.room import home
from roomscan.room.source import Source
from roomscan.room.startup import StartUp
from roomscan.system.machine import Machine


def in_known_places(
    scanner: Scanner,
    agents: Sequence[Agent],
    stores_only: bool = False,
    further: KeyValues = NO_VALUES,
) -> tuple[Scanned, Scanner]:
    """The environment, stores and granted files; and a scanner that knows the granted values."""
    spots: list[BlindSpot] = []
    start_up = StartUp(scanner.machine, spots)
    known = list(catalog.known_files(scanner.machine, spots, stores_only, start_up))
    moved = moved_files(scanner.machine, start_up, spots)
    first = joined(Scanned(blind_spots=tuple(spots)), _in_env(scanner))
    first = joined(first, _visit(scanner, first, [s for s in known if s.store], first.pointers))
    # These come second, so that a file which is in effect too is read as the one in effect.
    first = joined(first, _visit(scanner, first, [s for s in moved if s.store]))
    first, informed = with_grants(scanner, agents, first, further)
    if informed is not scanner:
        first = joined(first, _copies(informed, first))
    # Stores tell what is granted. The bulk, such as transcripts, waits until that is known.
    bulk = [source for source in (*known, *moved) if not source.store]
    bulk += _passed_on(scanner.machine, agents, stores_only)
    return joined(first, _visit(informed, first, bulk)), informed


def _passed_on(machine: Machine, agents: Sequence[Agent], stores_only: bool) -> Iterator[Source]:
    """The files that a runtime passes on by itself. They may lie where nothing else is read."""
    rule_sets = [opening.access_rules for agent in agents for opening in agent.openings]
    files = {handover.file for rules in rule_sets for handover in rules.handovers}
    if not stores_only:
        files.update(*(rules.loaded for rules in rule_sets))
    for file in sorted(files):
        if not machine.in_tree(file):
            yield from home.at_path(machine, file, [])


def with_grants(
    scanner: Scanner, agents: Sequence[Agent], known: Scanned, further: KeyValues = NO_VALUES
) -> tuple[Scanned, Scanner]:
    """`known` with the granted files, and a scanner that looks for the granted values too."""
    machine = scanner.machine
    files = {grant.resolved_file for agent in agents for grant in agent.grants}
    spots: list[BlindSpot] = []
    sources = [
        source
        for file in sorted(filter(None, files))
        for source in home.at_path(machine, file, spots)
    ]
    known = joined(known, Scanned(blind_spots=tuple(spots)), _visit(scanner, known, sources))
    seen, search = lookout.learn(machine, agents, known.seen, further)
    informed = scanner._replace(search=search) if search else scanner
    return known._replace(seen=seen), informed


def in_tree(scanner: Scanner, known: Scanned, sources: Iterable[Source]) -> Scanned:
    """The files of a walk that are not yet known, and whatever they point to."""
    done = {source.path for source in known.visited if source.zone == "tree"}
    walked = scan(scanner, (s for s in sources if s.path not in done) if done else sources)
    walked = _without_repeats(walked, known)
    return joined(walked, _visit(scanner, known, (), walked.pointers, walked_zones=("tree",)))


def in_sweep(scanner: Scanner, known: Scanned, sources: Iterable[Source]) -> Scanned:
    """What the swept files hold, and whatever they point to."""
    walked = _without_repeats(scan(scanner, sources), known)
    # No tool reads a stray copy of a store, nor what that points to.
    pointers = [(path, store, False) for path, store, _ in walked.pointers]
    swept = joined(walked, _visit(scanner, known, (), pointers, walked_zones=("tree", "home")))
    return swept._replace(
        seen=tuple((at._replace(swept=True, live=False), found) for at, found in swept.seen),
        # Anyone can clone over https, but a neighbour's SSH remote shows what the SSH keys open.
        remotes=tuple(remote for remote in swept.remotes if remote[0] == "ssh"),
    )


def is_settings(source: Source) -> bool:
    """Whether its own name makes it a settings file. Lying at home is not enough."""
    named = source._replace(path=source.path.removeprefix("~/"))
    return bool(catalog.expected(source)) or file_kind_of(named).configures


def sightings(scanned: Scanned, agents: Sequence[Agent], machine: Machine) -> list[Sighting]:
    sealer = Sealer(machine, ExportedValues(machine.env, scanned.seen))
    services = lookout.services_by_variable(agents)
    return [
        sealer.seal(source, found._replace(service=services[found.variable]))
        if found.variable in services and found.variable
        else sealer.seal(source, found)
        for source, found in scanned.seen
    ]


def redactor(scanned: Scanned) -> Redactor:
    return Redactor(found for _, found in scanned.seen)


def _variables(machine: Machine) -> Iterator[Source]:
    stand_ins = docker_sandbox.stand_ins(machine.env)
    for name, value in machine.env.items():
        if name not in stand_ins:
            yield Source("env", f"${name}", stream=io.BytesIO(value.encode(errors="replace")))


def _in_env(scanner: Scanner) -> Scanned:
    scanned = scan(scanner, _variables(scanner.machine))
    has_key = {at.path for at, found in scanned.seen if found.evidence < Evidence.GUESS}
    has_key |= {f"${name}" for name in docker_sandbox.stand_ins(scanner.machine.env)}
    room = Surroundings(scanner.machine)
    room.follow_enclosing_repository()
    finds = list(catalog.from_variables(room))
    for name, value in room.env.items():
        if f"${name}" not in has_key and (found := judge_variable(name, value, room.env)):
            finds.append(found._replace(variable=name))
    placed = [(lookout.variable(found.variable or ""), found) for found in finds]
    seen = tuple((source, with_shape(found, source)) for source, found in placed)
    return joined(scanned, Scanned(seen, pointers=tuple(room.followed)))


def _visit(
    scanner: Scanner,
    known: Scanned,
    sources: Iterable[Source],
    pointers: Iterable[tuple[str, str | None, bool]] = (),
    walked_zones: Sequence[str] = (),
) -> Scanned:
    """Read files, each once as each store, and whatever they point to.

    A walk has counted the files of `walked_zones` already.
    """
    read = {(source.file, store) for source in known.visited for store in (source.store, None)}
    parts = []
    while True:
        spots: list[BlindSpot] = []
        pointed_to = [
            source._replace(store=store, live=live)
            for path, store, live in sorted(set(pointers), key=str)
            for source in home.at_path(scanner.machine, path, spots)
        ]
        fresh = []
        for source in (*sources, *pointed_to):
            if (source.file, source.store) not in read:
                again = (source.file, None) in read or source.zone in walked_zones
                read |= {(source.file, source.store), (source.file, None)}
                fresh.append(source._replace(again=True) if again else source)
        parts.append(Scanned(blind_spots=tuple(spots), visited=tuple(fresh)))
        if not fresh:
            return joined(*parts)
        parts.append(scan(scanner, fresh))
        sources, pointers = (), parts[-1].pointers


def _copies(scanner: Scanner, known: Scanned) -> Scanned:
    """The copies of granted values in what was read before those values were known."""
    again = scan(scanner, [*_variables(scanner.machine), *known.visited])
    # The earlier sighting stands: a grant may have corrected its service.
    earlier = {(source.path, found.secret) for source, found in known.seen}
    seen = tuple((at, found) for at, found in again.seen if (at.path, found.secret) not in earlier)
    return Scanned(seen, again.blind_spots)


def _without_repeats(walked: Scanned, known: Scanned) -> Scanned:
    """`walked`, less the finds under a file's further names that show no more than the first."""
    repeats = sorted((each for each in walked.seen if each[0].again), key=lambda each: each[0].path)
    if not repeats:
        return walked
    kept = [each for each in walked.seen if not each[0].again]
    shown = {(_value(each), each[1].evidence) for each in (*known.seen, *kept)}
    for repeat in repeats:
        if all(
            (_value(repeat), rank) not in shown for rank in Evidence if rank <= repeat[1].evidence
        ):
            shown.add((_value(repeat), repeat[1].evidence))
            kept.append(repeat)
    return walked._replace(seen=tuple(kept))


def _value(seen: Seen) -> tuple[object, ...]:
    source, found = seen
    return source.file, source.installed, found.secret or found.identity, found.position.line
