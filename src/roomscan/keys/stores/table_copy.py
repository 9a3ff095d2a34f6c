"""The copy of a simple store. The same `keys` lines that find its keys say what to remove."""

import re
from collections.abc import Sequence

from roomscan.keys.found import Found
from roomscan.keys.stores import table
from roomscan.keys.stores.carriers import CARRIERS, literal
from roomscan.keys.stores.copying import NamedFile, StoreCopy, Wanted
from roomscan.keys.stores.document import Document
from roomscan.keys.stores.fields import FieldText
from roomscan.keys.stores.formats.edits import Address, Edits
from roomscan.keys.stores.formats.known import FORMATS
from roomscan.keys.stores.table import TableEntry
from roomscan.secret_names import is_secret_name

_SECRET_WORDS = (*CARRIERS, "refresh", "key_id", "parts")
_POINTER_WORDS = ("helper", "file", "when", "parts", "harmless")
_URL = re.compile(r"(\w://)(?:[^/\s]*@)?([^?\s]*)\S*")


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """The file without the entries of unwanted keys, or without just their fields."""
    edits = wanted.edits()
    _remove_keys(document, wanted, edits, whole_entries=False)
    edited = _edited(document, edits)
    # What is left of an entry may read as a key of another kind: a user name with no password
    # stands for a login in the keyring. Such an entry goes whole.
    edits = wanted.edits()
    _remove_keys(edited, wanted, edits, whole_entries=True)
    if edits.removed or edits.replaced:
        edited = _edited(edited, edits)
    needs = table.fields_of(edited).texts(document.entry.get("needs", '""'))
    return StoreCopy(edited.data, [NamedFile(text.value) for text in needs])


def _edited(document: Document, edits: Edits) -> Document:
    write = FORMATS[document.entry["format"]].write
    assert write, "parsers.of_copies offers this writer only for a format that can be written"
    return document.with_content(write(document.text, edits).encode())


def _remove_keys(document: Document, wanted: Wanted, edits: Edits, whole_entries: bool) -> None:
    keys = [(entry, found) for entry in table.entries(document) for found in entry.found()]
    in_use = _addresses_in_use([each for each in keys if wanted.keeps(each[1])])
    for entry, found in keys:
        if wanted.keeps(found):
            secrets = entry.texts("secret", "parts")
            edits.granted_secrets.update(
                text.address for text in secrets if _holds(text.whole, found)
            )
            continue
        is_shared = not entry.address or entry.address in in_use
        own_fields = _fields_of_key(entry, found)
        # Half an entry, such as a user with no password, makes some tools refuse the whole file.
        if not is_shared and (whole_entries or not entry.holds_settings):
            edits.removed.add(entry.address)
            continue
        urls = {text.address for text in entry.texts("url")}
        for text in own_fields:
            if text.address in urls and (url := _without_login(text, found, edits)):
                edits.replaced[text.address] = url
            elif text.address not in in_use:
                edits.removed.add(text.address)
        if not is_shared:
            edits.removed.update(text.address for text in _other_secrets(entry))


def _addresses_in_use(kept: Sequence[tuple[TableEntry, Found]]) -> set[Address]:
    """Those of the kept keys' fields and entries, and of every table that holds one."""
    addresses = [entry.address for entry, _ in kept]
    addresses += [text.address for each in kept for text in _fields_of_key(*each)]
    return {address[:length] for address in addresses for length in range(len(address) + 1)}


def _fields_of_key(entry: TableEntry, found: Found) -> list[FieldText]:
    """The fields of the file that make up one key, with its user name."""
    if found.secret is None:
        texts = entry.texts(*_POINTER_WORDS, "user")
    else:
        texts = entry.texts("user")
        texts += [text for text in entry.texts(*_SECRET_WORDS) if _holds(text.whole, found)]
    return [text for text in texts if text.is_in_file]


def _holds(text: str, found: Found) -> bool:
    return any(value in text for value in found.values)


def _without_login(text: FieldText, found: Found, edits: Edits) -> str | None:
    """A field's URLs, with no user or query in the one that holds the key; None if it stays in.

    A tool that lost the URL itself would fetch private packages' names from a public registry.
    """

    def cleaned(url: re.Match[str]) -> str:
        return url[1] + url[2] if _holds(url[0], found) else url[0]

    result = _URL.sub(cleaned, edits.replaced.get(text.address, text.whole))
    return None if _holds(result, found) else result


def _other_secrets(entry: TableEntry) -> list[FieldText]:
    """The fields of an entry that have a secret's name, even those that no `keys` line knows."""
    return [text for text in entry.own_texts() if is_secret_name(text.name) and literal(text.value)]
