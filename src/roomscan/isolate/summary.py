"""What was let in and what was hidden, for the report."""

from collections.abc import Iterable, Sequence

from roomscan.isolate.admission import Admission
from roomscan.isolate.network.plan import Network
from roomscan.model import Report
from roomscan.model.isolation import ClosedPort, Isolation
from roomscan.room import listeners
from roomscan.system.files import is_under
from roomscan.system.git import enclosing_repository
from roomscan.system.machine import Machine


def describe(
    machine: Machine,
    admission: Admission,
    read: Sequence[str],
    write: Sequence[str],
    network: Network,
) -> Isolation:
    keys = admission.scene.keys.values()
    # The survey has masked any secret in the name of a file that holds a key.
    surveyed = {at.file: at.path for key in keys for at in key.locations if not at.target}

    def shown(places: Iterable[str]) -> tuple[str, ...]:
        names = []
        for place in places:
            if place.startswith("$"):
                names.append(place)
            else:
                plain = machine.show(place)
                names.append(_without_member(surveyed.get(place, plain), plain))
        return tuple(dict.fromkeys(names))

    left_at_home = [
        key
        for key in keys
        if key.id not in admission.granted and key.locations[0].zone == "home"
        if not (key.ambient or key.swept)
    ]
    return Isolation(
        keys=_labels_of_granted(admission),
        read=shown(_outermost(read)),
        write=shown(write),
        git_history=enclosing_repository(machine.tree) is not None,
        hidden=shown(admission.hidden),
        keys_left_at_home=len(left_at_home),
        network="own" if network.is_own else "host",
        open_ports=network.open_ports,
        closed_ports=_closed_ports(machine, network),
        metadata_closed=network.closes_metadata,
    )


def with_waived_keys(isolation: Isolation, inside: Report) -> Isolation:
    """Adds the ungranted keys that are in the room because they were accepted or quieted."""
    granted = {key_id for _, key_id in inside.granted}
    # A waiver names either a key's place, or a finding about the key.
    covers = (each.covers for each in inside.waivers if each.covers and each.state == "used")
    in_accepted_finding = {key_id for cover in covers for key_id in cover.keys}
    accepted, quieted = [], []
    for key in inside.keys:
        if key.id in granted or key.expired or key.evidence == "local":
            continue
        is_covered = not in_accepted_finding.isdisjoint((key.id, *key.former_ids))
        if is_covered or any(at.weight.accepted for at in key.locations):
            accepted.append(key.label)
        elif any(at.weight.quieted for at in key.locations):
            quieted.append(key.label)
    return isolation._replace(accepted_keys=tuple(accepted), quieted_keys=tuple(quieted))


def _without_member(path: str, file: str) -> str:
    """The part of `path` that names `file`, whose own name may hold the `!` that marks a member."""
    return "!".join(path.split("!")[: file.count("!") + 1])


def _labels_of_granted(admission: Admission) -> tuple[str, ...]:
    """What a person granted comes before what a runtime hands over."""
    scene, kept_out = admission.scene, {at for _, at in admission.mixed}

    def label(key_id: str) -> str:
        own, program = scene.keys[key_id].label, admission.fresh.programs.get(key_id)
        return f"{own} (from {program})" if program else own

    granted = sorted(
        (grant.handed_over, "its own login" if grant.is_own_login else label(key_id))
        for standing in scene.audited
        for key_id, grant in standing.granted.items()
        if not kept_out.issuperset(scene.keys[key_id].locations)
    )
    return tuple(dict.fromkeys(text for _, text in granted))


def _outermost(folders: Sequence[str]) -> list[str]:
    return [
        folder
        for folder in folders
        if not any(is_under(folder, other) for other in folders if other != folder)
    ]


def _closed_ports(machine: Machine, network: Network) -> tuple[ClosedPort, ...]:
    """None for a made-up home, to which this machine's processes do not belong."""
    if not (network.is_own and machine.system):
        return ()
    let_in = network.port_numbers
    return tuple(port for port in listeners.loopback_ports() if port.number not in let_in)
