"""Keeps an agent's login file and its copy in the room in step.

A refresh ends the old token, so whichever side makes one must tell the other.
"""

import json
from typing import Any, NamedTuple

from roomscan.keys.detect.reveal.jwt import claims_of
from roomscan.keys.stores import table
from roomscan.keys.stores.document import Document
from roomscan.keys.stores.formats.edits import Address
from roomscan.keys.stores.formats.structured import dump_json
from roomscan.keys.stores.table import TableEntry

_TOKEN_WORDS = ("secret", "refresh", "parts", "expires")
_ABSENT: Any = object()


class Reconciled(NamedTuple):
    inside: bytes
    outside: bytes
    is_all_saved: bool  # False: the room changed something that is not its to change

    def __repr__(self) -> str:
        return "Reconciled(…)"


class _Refreshable(NamedTuple):
    person: frozenset[tuple[str, str]]  # all that the files say of whose login it is
    server: tuple[str, ...]
    tokens: tuple[str, ...]
    token_fields: list[Address]


def is_json(content: bytes) -> bool:
    """Whether this is a whole JSON file of the kind that can be kept in step."""
    return _parsed(content) is not None


class LoginSync:
    """`document` is the copy that the room starts with, at the place of the file outside."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.agreed = document.data  # the room's file when the two were last in step
        self._audited = _refreshable(document)
        self._ended: set[Address] = set()  # logins after which nothing more may come in
        self._foreign_tokens: set[tuple[str, ...]] = set()  # seen as another account's

    def reconcile(self, inside: bytes, outside: bytes) -> Reconciled | None:
        """Both files with the other's changes since `agreed`. None while one is half written.

        Only new tokens of the same login come in, since no audit has seen anything else.
        A side with no change is returned as it came.
        """
        before, ours, theirs = _parsed(self.agreed), _parsed(inside), _parsed(outside)
        if before is None or ours is None or theirs is None:
            return None
        refreshed, replaced = self._compare_logins(before, theirs, outside)
        merger = _Merger(replaced)
        merged = merger.merged(theirs, before, ours)
        updated = json.loads(inside)
        for address in refreshed:
            _copy_value(merged, updated, address)
        return Reconciled(
            inside if updated == ours else dump_json(updated).encode(),
            outside if merged == theirs else dump_json(merged).encode(),
            merger.is_complete,
        )

    def _compare_logins(
        self, before: Any, theirs: Any, outside: bytes
    ) -> tuple[list[Address], set[Address]]:
        """The token fields that may come in, and the logins that are another's outside."""
        now = _refreshable(self._document.with_content(outside))
        refreshed, replaced = [], set()
        for address, audited in self._audited.items():
            login = now.get(address)
            if login is None:
                # After a logout, a login that names nobody may be anybody's.
                if not audited.person:
                    self._ended.add(address)
                if _value_at(before, address) != _value_at(theirs, address):
                    replaced.add(address)
            elif address not in self._ended and self._is_same_login(login, audited):
                refreshed += login.token_fields
            elif any(_value_at(before, at) != _value_at(theirs, at) for at in login.token_fields):
                replaced.add(address)
                self._foreign_tokens.add(login.tokens)
        return refreshed, replaced

    def _is_same_login(self, login: _Refreshable, audited: _Refreshable) -> bool:
        # The account's name may lie in another file, which a new login rewrites a moment sooner.
        if login.tokens in self._foreign_tokens:
            return False
        return (login.person, login.server) == (audited.person, audited.server)


def _refreshable(document: Document) -> dict[Address, _Refreshable]:
    """The logins in a file whose tokens rotate, by the address of each."""
    logins = {}
    for entry in table.entries(document):
        if entry.is_login and entry.texts("refresh") and any(entry.found()):
            fields = [text.address for text in entry.texts(*_TOKEN_WORDS) if text.is_in_file]
            logins[entry.address] = _Refreshable(
                _person(entry),
                tuple(text.value for text in entry.texts("profile", "host")),
                tuple(text.value for text in entry.texts("secret", "refresh")),
                fields,
            )
    return logins


def _person(entry: TableEntry) -> frozenset[tuple[str, str]]:
    """What says whose login this is; empty if it names nobody."""
    facts = {(text.name, text.value) for text in entry.texts("owner", "account", "principal")}
    for text in entry.texts("secret", "parts"):
        if subject := claims_of(text.value).get("sub"):
            facts.add(("sub", str(subject)))
    return frozenset(facts)


class _Merger:
    """Applies the room's changes to the file outside, other than at the `protected` addresses."""

    def __init__(self, protected: set[Address]) -> None:
        self._protected = protected
        self.is_complete = True

    def merged(self, theirs: Any, before: Any, ours: Any, address: Address = ()) -> Any:
        """The value that belongs outside at one address, or `_ABSENT`."""
        if ours in (before, theirs):
            return theirs
        if address in self._protected:
            return self._refused(theirs)
        if isinstance(theirs, dict) and isinstance(before, dict):
            return self._merged_table(theirs, before, ours, address)
        # What was kept out of the room is not the room's to overwrite.
        if before is _ABSENT and theirs is not _ABSENT:
            return self._refused(theirs)
        # A list has no names to merge by, so one that differs outside may hold what was kept out.
        if isinstance(theirs, list) and theirs != before:
            return self._refused(theirs)
        return ours

    def _merged_table(
        self, theirs: dict[str, Any], before: dict[str, Any], ours: Any, address: Address
    ) -> Any:
        """If the room cleared the table in any way, the entries that it never had stay."""
        own = ours if isinstance(ours, dict) else {}
        result = {}
        for name in theirs | own:
            sides = [side.get(name, _ABSENT) for side in (theirs, before, own)]
            value = self.merged(sides[0], sides[1], sides[2], (*address, name))
            if value is not _ABSENT:
                result[name] = value
        return result if result or isinstance(ours, dict) else ours

    def _refused(self, theirs: Any) -> Any:
        self.is_complete = False
        return theirs


def _value_at(data: Any, address: Address) -> Any:
    try:
        for step in address:
            data = data[step]
    except (LookupError, TypeError):
        return _ABSENT
    return data


def _copy_value(source: Any, target: Any, address: Address) -> None:
    """Replaces one text or number, if the target has that field already."""
    values = _value_at(source, address), _value_at(target, address)
    if all(isinstance(value, str | int | float) for value in values):
        _value_at(target, address[:-1])[address[-1]] = values[0]


def _parsed(content: bytes) -> dict[str, Any] | None:
    try:
        members = json.loads(content)
    except (ValueError, RecursionError):
        return None
    return members if isinstance(members, dict) else None
