"""Where a secret's value ends: a sighting keeps only digests under a key of this run."""

import hashlib
import os
import time
from typing import Literal, NamedTuple

from roomscan import services
from roomscan.keys import ids
from roomscan.keys.compose import Compose
from roomscan.keys.detect.named import guessing
from roomscan.keys.detect.named.file_kinds import file_kind_of
from roomscan.keys.exported import ExportedValues
from roomscan.keys.found import Evidence, Found
from roomscan.keys.locality import Locality, clues_of, locality_of
from roomscan.model import UNKNOWN, Key, Location, Selection, Target, Weight, make_id
from roomscan.model.base import Certainty
from roomscan.room.source import Source, id_path
from roomscan.system import commands
from roomscan.system.machine import Machine

_LAST_SECOND = 253402300799  # of the year 9999
_LABEL_LIMIT = 200
_DATE = "%Y-%m-%dT%H:%M:%SZ"

Use = tuple[str | None, str | None, str | None]  # service, host, user


class Sighting(NamedTuple):
    key: Key  # as this one place tells it
    evidence: Evidence
    possible_ids: tuple[ids.PossibleId, ...]  # its own comes first
    id_path: str
    digest: bytes | None
    part_digests: tuple[bytes, ...]
    identity: str | None
    knows_expiry: bool
    handles: tuple[str, ...]
    via: tuple[str, ...]
    remotes: Literal["ssh", "https"] | None
    locality: Locality
    common: bool  # its value may be equal to another by chance
    of_grant: bool
    decoded: bool
    use: Use  # what tells it from another key with the same value
    section: str | None  # a digest of the headings above it in its file
    echoes: tuple[Location, ...]  # the variables that hold its secret too

    @property
    def own_id(self) -> ids.PossibleId:
        return self.possible_ids[0]


class Sealer:
    def __init__(self, machine: Machine, exported: ExportedValues) -> None:
        self._exported = exported
        self._compose = Compose(machine)
        self._machine = machine
        self._salt = os.urandom(16)

    def _digest(self, value: str) -> bytes:
        data = value.encode(errors="backslashreplace")
        return hashlib.blake2b(data, key=self._salt, digest_size=16).digest()

    def seal(self, source: Source, found: Found) -> Sighting:
        variable, target = _variable_and_target(source, found)
        described = self._described(source, found)
        possible_ids = tuple(ids.possible_ids(described))
        for replaced in found.replaces:
            possible_ids += tuple(ids.possible_ids(self._described(source, replaced)))
        key_id = possible_ids[0].id
        locality = locality_of(source, found, self._compose)
        if locality in (Locality.LOCAL, Locality.SERVER):
            found = found._replace(local=True)
        clues = clues_of(source, found, target.service, self._compose)
        location = _location(source, found, target, variable)._replace(clues=clues)
        if location.selection.logout or location.selection.make_default:
            selection = _for_platform(location.selection, self._machine.platform)
            location = location._replace(selection=selection)
        lifetime, links = found.lifetime, found.links
        # In this order, NaN comes out as the last second and not the first.
        expires = None if lifetime.expires is None else max(0, min(_LAST_SECOND, lifetime.expires))
        key = Key(
            id=key_id,
            service=target.service,
            kind=found.kind,
            locations=(location,),
            host=_label(target.host, found),
            profile=_label(found.profile, found),
            account=_label(found.account, found),
            principal=_label(found.principal, found),
            expires=None if expires is None else time.strftime(_DATE, time.gmtime(expires)),
            expired=expires is not None and expires <= self._machine.now and not lifetime.renewable,
            pointer=found.secret is None,
            signs=found.signs,
            opens=tuple(services.at(*opened) for opened in links.opens),
            family=links.family and make_id("g", links.family),
            bare=found.bare,
            value_mark=ids.value_mark(found),
            in_settings=source.zone == "env" or file_kind_of(source).configures,
        )
        return Sighting(
            key=key,
            evidence=found.evidence,
            possible_ids=possible_ids,
            id_path=described.path,
            digest=None if found.secret is None else self._digest(found.secret),
            part_digests=tuple(map(self._digest, found.parts)),
            identity=key_id if found.identity else None,
            knows_expiry=expires is not None or lifetime.renewable or found.secret is None,
            handles=links.handles,
            via=links.via,
            remotes=links.remotes,
            locality=locality,
            common=found.evidence is not Evidence.SHAPE
            and found.secret is not None
            and guessing.is_common(found.secret),
            of_grant=found.of_grant,
            decoded=found.position.decoded,
            use=_use(found, described.target),
            section=make_id("s", *found.headings) if found.headings else None,
            echoes=tuple(_echo(name, found) for name in self._exported.variables_with(found)),
        )

    def _described(self, source: Source, found: Found) -> ids.Described:
        variable, target = _variable_and_target(source, found)
        if found.only_sent_there:
            target = _target(found.service, None, variable)
        name = _label(found.principal, found) or _label(found.profile, found)
        path = id_path(self._machine, source)
        return ids.Described(found, target, path, _label(variable, found), name)


def _use(found: Found, target: Target) -> Use:
    """A service that only a variable's name suggests does not tell two keys apart."""
    is_stated = bool(target.host) or found.evidence <= Evidence.STORE
    service = target.service if is_stated and target.service != UNKNOWN else None
    return service, _label(target.host, found), _label(found.principal, found)


def _variable_and_target(source: Source, found: Found) -> tuple[str | None, Target]:
    variable = found.variable or (source.path[1:] if source.zone == "env" else None)
    return variable, _target(found.service, found.host, variable)


def _target(service: str, host: str | None, variable: str | None) -> Target:
    if service == UNKNOWN and variable and not host:
        return Target(services.of_name(variable))
    return services.at(service, host)


def _location(source: Source, found: Found, target: Target, variable: str | None) -> Location:
    in_env = source.zone == "env"
    return Location(
        zone=source.zone,
        path=source.path,
        line=None if in_env else found.position.line,
        column=None if in_env else found.position.column,
        commit=source.commit,
        file=source.file,
        target=source.target,
        member=source.member,
        assigned_to=_label(found.position.assigned_to, found),
        variable=_label(variable, found),
        selection=_selection(source, found, target),
        weight=Weight(
            evidence=_certainty(found),
            installed=source.installed,
            swept=source.swept,
            quieted=found.position.quieted,
        ),
        rule=found.rule if found.evidence >= Evidence.NAME else None,
    )


def _echo(name: str, found: Found) -> Location:
    weight = Weight(evidence=_certainty(found))
    return Location("env", f"${name}", variable=_label(name, found), weight=weight, is_echo=True)


def _certainty(found: Found) -> Certainty:
    if found.local:
        return "local"
    return "guess" if found.evidence is Evidence.GUESS else "sure"


def _selection(source: Source, found: Found, target: Target) -> Selection:
    """What the entry says of itself holds only in a file that its tool reads."""
    own = found.selection
    live = source.live and own.live
    precedence = own.precedence if live else None
    if source.zone == "env" and precedence is None:
        precedence = services.precedence(target.service, source.path[1:])
    return Selection(
        live=live,
        names=tuple(filter(None, (found.profile, *own.names))),
        selected_by=(*source.selected_by, *(own.selected_by if source.live else ())),
        precedence=precedence,
        stored_for=own.stored_for if found.profile else None,
        logout=own.logout if source.live and source.zone == "home" else None,
        make_default=own.make_default if live and source.zone == "home" else None,
        address=_label(own.address, found),
        in_keyring=own.in_keyring,
    )


def _for_platform(selection: Selection, platform: str) -> Selection:
    """A store writes its commands for sh."""
    logout, make_default = (
        command and commands.from_sh(command, platform)
        for command in (selection.logout, selection.make_default)
    )
    return selection._replace(logout=logout, make_default=make_default)


def _label(text: object, found: Found) -> str | None:
    """A name that is safe to show: not one that is the password as well."""
    if text is None or text in found.values:
        return None
    label = str(text)
    if len(label) > _LABEL_LIMIT:
        # Half of a secret would not be recognised and masked, so the cut falls between words.
        label = label[:_LABEL_LIMIT].rpartition(" ")[0] + "…"
    return label or None
