"""Whether this is a cloud machine, as its firmware tells. No metadata address is contacted."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from roomscan import rulebook
from roomscan.model import Key, Location, Target, Weight, make_id
from roomscan.system.machine import Machine

DMI_FOLDER = "/sys/class/dmi/id"


def instance_roles(machine: Machine) -> Iterator[Key]:
    """The role that the cloud may hand to any program on this machine, as a key."""
    if not machine.system:
        return
    for service, marks in rulebook.table("clouds").items():
        telling = (name for name, mark in marks.items() if mark.lower() in _field(name).lower())
        if name := next(telling, None):
            location = Location("home", f"{DMI_FOLDER}/{name}", weight=Weight("guess"))
            yield Key(
                make_id("k", service, "instance role"),
                service,
                "instance role",
                (location,),
                pointer=True,
                opens=(Target(service),),
                ambient=True,
            )


def _field(name: str) -> str:
    with contextlib.suppress(OSError):
        return Path(DMI_FOLDER, name).read_text(errors="replace")
    return ""
