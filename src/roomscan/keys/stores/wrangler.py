"""Wrangler's logins: a simple store in which the file's name is the profile."""

import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath

from roomscan.keys.found import Found
from roomscan.keys.stores import table, table_copy
from roomscan.keys.stores.copying import StoreCopy, Wanted, fingerprint
from roomscan.keys.stores.document import Document


def parse(document: Document) -> Iterator[Found]:
    name = PurePosixPath(document.source.path).stem
    for found in table.parse(document):
        yield found if name == "default" else _of_profile(found, name)


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """The generic copy, which knows each key as it is before the file's name is added."""
    keys = zip(table.parse(document), parse(document), strict=True)
    kept = {fingerprint(unnamed) for unnamed, named in keys if wanted.keeps(named)}
    return table_copy.copy(document, wanted._replace(fingerprints=kept))


def _of_profile(found: Found, name: str) -> Found:
    if found.secret is None:
        # Nothing in two encrypted files tells their logins apart.
        found = found._replace(identity=f"{found.identity} {name}")
    # `staging` is the default profile of another API environment.
    removable = name != "staging" and not name.startswith("-")
    logout = shlex.join(["wrangler", "auth", "delete", name]) if removable else None
    return found._replace(profile=name).selected(precedence=None, logout=logout)
