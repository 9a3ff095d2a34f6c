"""The copies of Claude Code's files, which also hold the state of every other project."""

import os
from collections.abc import Iterator
from typing import Any

from roomscan.keys.stores import table, table_copy
from roomscan.keys.stores.copying import StoreCopy, Wanted
from roomscan.keys.stores.document import Document
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_json, load_json, load_jsonc
from roomscan.room.sweep import checkouts
from roomscan.system.files import is_under

_STATE_FILE = ".claude.json"
_TRUST = "hasTrustDialogAccepted"
_SERVER_LOGINS = "mcpOAuth"


def is_state_file(file: str) -> bool:
    """Whether this is the file of all projects' state, which Claude Code must be able to write."""
    return os.path.basename(file) == _STATE_FILE


def copy_state(document: Document, wanted: Wanted) -> StoreCopy:
    """`~/.claude.json` without ungranted keys and without other projects."""
    tree = document.room.machine.tree
    state = loose.mapping(load_jsonc(document.text))
    own_folders = {tree, *checkouts(tree)}
    projects = {}
    for folder, project in loose.mapping(state.get("projects")).items():
        if folder in own_folders:
            projects[folder] = project
        elif is_under(tree, folder):
            # A project inherits trust from the folders above it.
            projects[folder] = {_TRUST: loose.mapping(project).get(_TRUST, False)}
    for folder, name in _granted_servers(document, wanted):
        servers = projects.setdefault(folder, {}).setdefault("mcpServers", {})
        servers[name] = state["projects"][folder]["mcpServers"][name]
    state.pop("githubRepoPaths", None)
    narrowed = document.with_content(dump_json(state | {"projects": projects}).encode())
    return table_copy.copy(narrowed, wanted)


def _granted_servers(document: Document, wanted: Wanted) -> Iterator[tuple[str, str]]:
    """The project and name of each server with a granted key, which may be another project's."""
    for entry in table.entries(document):
        match entry.address:
            case ("projects", str(folder), "mcpServers", str(name)):
                if any(map(wanted.keeps, entry.found())):
                    yield folder, name


def copy_logins(document: Document, wanted: Wanted) -> StoreCopy:
    """`.credentials.json` with nothing of a server whose login is not granted.

    A server that is signed out still has an entry, and tables beside `mcpOAuth` hold its client
    secret under the same name.
    """
    filtered = document.with_content(table_copy.copy(document, wanted).content)
    granted = {entry.address for entry in table.entries(filtered) if any(entry.found())}
    logins: dict[str, Any] = loose.mapping(load_json(filtered.text))
    for field in logins:
        if field.startswith(_SERVER_LOGINS):
            servers = loose.mapping(logins[field]).items()
            logins[field] = {
                name: entry for name, entry in servers if (_SERVER_LOGINS, name) in granted
            }
    return StoreCopy(dump_json(logins).encode())
