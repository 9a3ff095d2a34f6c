"""Which waiver accepts what."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from roomscan.link import finding_ids
from roomscan.model import SEVERITIES, Basis, BlindSpot, Check, Finding, Key, Location, Waiver
from roomscan.model.keys import CHOSEN, GUESSABLE
from roomscan.model.report import Accepted, Agents, Cover
from roomscan.system.letter_case import folded


class _Match(NamedTuple):
    waiver: Waiver
    # The id by which the waiver knows the key, if that could mean another key too.
    contested_id: str | None = None


class _KeyPlace(NamedTuple):
    key_id: str
    location: Location


_Item = Finding | BlindSpot | _KeyPlace  # what a waiver can accept


def _sorted_out(items: Sequence[_Item]) -> Accepted:
    return Accepted(
        findings=tuple(item for item in items if isinstance(item, Finding)),
        blind_spots=tuple(item for item in items if isinstance(item, BlindSpot)),
        places=tuple((item.key_id, item.location) for item in items if isinstance(item, _KeyPlace)),
    )


def _match(waiver: Waiver, key: Key | None, key_id: str | None) -> _Match:
    """A waiver that holds a fingerprint of the value tells its key from any rival."""
    has_fingerprint = waiver.value not in (None, GUESSABLE, CHOSEN)
    is_contested = key is not None and key_id in key.contested_ids and not has_fingerprint
    return _Match(waiver, key_id if is_contested else None)


class Waivers:
    def __init__(
        self, waivers: Sequence[Waiver], now: float, from_top: Callable[[str], str] = str
    ) -> None:
        """`from_top` shows a path of git's, which starts at the top of the repository."""
        self._from_top = from_top
        self._all = waivers
        self._today = time.strftime("%Y-%m-%d", time.gmtime(now))
        self._by_path: dict[str, dict[str, list[Waiver]]] = {}  # folded; then by key id
        self._by_id: dict[str, list[Waiver]] = {}  # those that hold nothing but an id
        self._by_key: dict[str | None, list[Waiver]] = {}  # those that say what they cover
        for waiver in filter(self._is_in_force, waivers):
            if waiver.path:
                by_id = self._by_path.setdefault(folded(waiver.path), {})
                by_id.setdefault(waiver.id, []).append(waiver)
            elif waiver.covers:
                for key_id in waiver.covers.keys or [None]:
                    self._by_key.setdefault(key_id, []).append(waiver)
            else:
                self._by_id.setdefault(waiver.id, []).append(waiver)
        self._has_stored_findings = any(each.startswith("f-") for each in self._by_id)
        self._stored_matches: dict[object, list[_Match]] = {}

    def _is_in_force(self, waiver: Waiver) -> bool:
        return waiver.until is None or waiver.until >= self._today

    def mark(self, keys: Iterable[Key]) -> list[Key]:
        """The keys, with each place accepted that a key's waiver names. Checks pass over those."""

        def marked(key: Key, at: Location) -> Location:
            if any(not match.contested_id for match in self._for_place(key, at)):
                return at._replace(weight=at.weight._replace(accepted=True))
            return at

        if not self._by_path:
            return list(keys)
        return [
            key._replace(locations=tuple(marked(key, at) for at in key.locations)) for key in keys
        ]

    def accepts(self, item: Finding | BlindSpot) -> bool:
        return any(not match.contested_id for match in self._for_item(item))

    def with_states(
        self, items: Iterable[Finding | BlindSpot], keys: Sequence[Key]
    ) -> tuple[Waiver, ...]:
        """Every waiver, with what it accepted."""
        used: dict[Waiver, list[_Item]] = defaultdict(list)
        contested: dict[Waiver, str] = {}
        for item, matches in self._matches(items, keys):
            for waiver, contested_id in dict.fromkeys(matches):
                if contested_id:
                    contested[waiver] = contested_id
                else:
                    used[waiver].append(item)
        rivals: dict[str | None, list[str]] = defaultdict(list)
        for key in keys:
            for key_id in key.contested_ids:
                rivals[key_id].append(key.id)

        def with_state(waiver: Waiver) -> Waiver:
            if not self._is_in_force(waiver):
                return waiver._replace(state="lapsed")
            if waiver in used:
                return waiver._replace(state="used", accepted=_sorted_out(used[waiver]))
            could_mean = sorted(rivals[contested.get(waiver)])
            return waiver._replace(state="unused", could_mean=tuple(could_mean))

        return tuple(map(with_state, self._all))

    def _matches(
        self, items: Iterable[Finding | BlindSpot], keys: Sequence[Key]
    ) -> Iterator[tuple[_Item, Iterator[_Match]]]:
        for item in items:
            yield item, self._for_item(item)
        if self._by_path:
            for key in keys:
                for at in key.locations:
                    yield _KeyPlace(key.id, at), self._for_place(key, at)

    def _for_place(self, key: Key, at: Location) -> Iterator[_Match]:
        # A waiver gives a file outside the tree and home by its absolute path.
        paths = {at.path, at.file or self._from_top(at.path)}
        for path in set(map(folded, paths)) & self._by_path.keys():
            for key_id in _ids_of(key):
                for waiver in self._by_path[path].get(key_id, ()):
                    is_there = waiver.ignores_case or waiver.path in paths
                    if is_there and waiver.value in (None, key.value_mark):
                        yield _match(waiver, key, key_id)

    def _for_item(self, item: Finding | BlindSpot) -> Iterator[_Match]:
        if isinstance(item, BlindSpot):
            for spot_id in {item.id, item.format_1_id}:
                yield from map(_Match, self._by_id.get(spot_id, ()))
            return
        if self._by_key:
            yield from self._by_fields(item)
        if item.id in self._by_id:
            yield from map(_Match, self._by_id[item.id])
        elif self._has_stored_findings:
            question = (item.bases, item.earlier_bases, item.declared, item.about)
            if question not in self._stored_matches:
                self._stored_matches[question] = list(self._by_stored_id(item))
            yield from self._stored_matches[question]

    def _by_fields(self, finding: Finding) -> Iterator[_Match]:
        for key, key_id in _namings(finding):
            if key and key_id in key.shared_ids:
                continue  # the waiver is for another key that happens to have the same value
            for waiver in self._by_key.get(key_id, ()):
                if _covers(waiver, finding, key, key_id):
                    yield _match(waiver, key, key_id)

    def _by_stored_id(self, finding: Finding) -> Iterator[_Match]:
        for key, key_id in _namings(finding):
            for waiver_id in finding_ids.possible_ids(finding, key, key_id):
                for waiver in self._by_id.get(waiver_id, ()):
                    yield _match(waiver, key, key_id)


def _ids_of(key: Key) -> tuple[str, ...]:
    """Each id that a policy may hold for the key."""
    return key.id, *key.former_ids, *key.contested_ids


def _namings(finding: Finding) -> list[tuple[Key | None, str | None]]:
    """Each key of a finding under each of its ids; one empty pair for a finding about no key."""
    if not finding.about:
        return [(None, None)]
    return [(key, key_id) for key in finding.about for key_id in _ids_of(key)]


def _covers(waiver: Waiver, finding: Finding, key: Key | None, key_id: str | None) -> bool:
    """Whether it is the accepted finding or a milder form of it, if `key` was known as `key_id`."""
    cover = waiver.covers
    if cover is None:
        return False
    if waiver.value and waiver.value not in (each.value_mark for each in finding.about):
        return False
    if finding.zone == "tree" and cover.zone not in (None, "tree"):
        return False
    for basis in finding.bases:
        subject = basis.subject.replace(key.id, key_id) if key and key_id else basis.subject
        # The waiver's id vouches for the subject, which may hold text that is not safe to store.
        accepted = Basis(cover.check, subject, cover.severity, cover.agents)
        if _is_no_graver(basis, cover) and accepted.id == waiver.id:
            return True
    return False


def _is_no_graver(basis: Basis, cover: Cover) -> bool:
    is_milder_check = (basis.check, cover.check) == (Check.STRAY_KEY, Check.SECOND_KEY)
    return (
        (basis.check == cover.check or is_milder_check)
        and SEVERITIES.index(basis.severity) >= SEVERITIES.index(cover.severity)
        and _is_no_stronger(basis.agents, cover.agents)
    )


def _is_no_stronger(agents: Agents, accepted: Agents) -> bool:
    allowed = {name: set(powers) for name, powers in accepted}
    for powers in allowed.values():
        if "host-shell" in powers:
            powers.add("sandboxed-shell")
    return all(name in allowed and allowed[name].issuperset(powers) for name, powers in agents)
