"""Finds a Soot workspace's entry file, and what it says for all of its Soots."""

import os
import re
from collections.abc import Iterable

from roomscan.agents.declared import Request
from roomscan.agents.files import Files, Settings
from roomscan.model import BlindSpot, InputError, UnreadableError, because
from roomscan.system.files import read_whole
from roomscan.system.folders import up_to_the_top

_ENTRY_NAMES = ("deployment.json", "soot.bundle.json", "source.json", "soot/source.json")
_SOOT_NAMES = ("soot.json", "soot.bundle.json", "group.source.json")
_ENTRY_FIELDS = {"soots", "config_entrypoint", "packs_dir", "default_soot", "tool_hosts"}
_MAY_GRANT = re.compile(
    "grant|cred|secret|tool|permi|allow|env|mount|power|shell|sandbox|pack|capab|mcp|access"
    "|scope|role|privil|approv|delegat",
    re.IGNORECASE,
)
_UNDERSTOOD = {
    *("credentials", "credentials_dir", "grants", "pack_grants", "packs_dir", "tool_hosts"),
    *("approvals", "operation_env", "token_env", "env", "packs", "host_packs", "tools"),
    *("capabilities", "sandbox", "max_tool_calls", "tool_timeout", "tool_areas"),
}


class Workspace:
    def __init__(self, request: Request, entry: Settings, pack_folders: list[str]) -> None:
        self.files, self.policy, self.entry = request.files, request.policy, entry
        self.machine = request.files.machine
        self.pack_folders = pack_folders
        self.blind_spots: list[BlindSpot] = []
        # Generation C, the newest format, moved the approvals under `grants`.
        newer = "grants" in entry.data or "server" in entry.data
        self.approvals_at = ("grants", "approvals") if newer else ("approvals",)
        self.approvals = entry.get(dict, "approvals") | entry.get(dict, "grants", "approvals")
        for operation, value in self.approvals.items():
            if value not in ("operator", "auto", "default", None):
                entry.fail("an approval must be operator, auto or default", "approvals", operation)
        self.note_unknown_grants(entry)
        self.note_unknown_grants(entry, "execution")
        self.note_unknown_fields({"packs", "approvals"}, entry, "grants")

    def resolve(self, path: str) -> str | None:
        return self.machine.resolve(path, self.entry.folder)

    def setting(self, name: str) -> str:
        """A setting of the entry file, which generation C has under `server`."""
        return self.entry.get(str, "server", name) or self.entry.get(str, name)

    def not_understood(self, settings: Settings, *at: str) -> None:
        """Records a blind spot for the field at `at`."""
        cause = because("unknown-field", ".".join(at))
        self.blind_spots.append(BlindSpot(settings.shown, cause))

    def note_unknown_grants(self, settings: Settings, *at: str, also: Iterable[str] = ()) -> None:
        """Records a blind spot for each unknown field that sounds like a grant, or is in `also`.

        Other unknown fields pass, since Soot is in preview and gains new ones often.
        """
        table = settings.get(dict, *at) if at else settings.data
        for name, value in table.items():
            may_grant = name not in _UNDERSTOOD and _MAY_GRANT.search(name)
            if value and (may_grant or name in also):
                self.not_understood(settings, *at, name)

    def note_unknown_fields(self, known: set[str], settings: Settings, *at: str) -> None:
        """Records a blind spot for each field of the table at `at` that is set and not `known`."""
        for name, value in settings.get(dict, *at).items():
            if name not in known and value not in (None, "", [], {}):
                self.not_understood(settings, *at, name)


def find(request: Request) -> Workspace | None:
    files = request.files
    if request.config:
        entry = files.json(request.config)
        if entry is not None and _ENTRY_FIELDS.isdisjoint(entry.data):
            entry.fail("is not a Soot entry file: it has no `soots`")
    else:
        entry = _nearest_entry(files)
    if entry is None:
        return None
    install_root = None
    if target := entry.get(str, "config_entrypoint"):
        # The file is a bundle, which points to the real entry file.
        bundle = entry
        path = files.machine.resolve(target, bundle.folder)
        install_root = files.machine.resolve(bundle.get(str, "install_root"), bundle.folder)
        entry = files.json(path) if path else None
        if entry is None:
            raise InputError(f"{bundle.place('config_entrypoint')}: that entry file does not exist")
    packs = files.machine.resolve(entry.get(str, "packs_dir") or "packs", entry.folder)
    return Workspace(request, entry, [folder for folder in (packs, install_root) if folder])


def _nearest_entry(files: Files) -> Settings | None:
    """The first entry file from the tree up to the top of its repository."""
    for folder in up_to_the_top(files.machine.tree):
        for name in _ENTRY_NAMES:
            path = os.path.join(folder, *name.split("/"))
            # Other tools have a deployment.json or source.json too, which may even be a list.
            text = files.text(path)
            if text is None or text.lstrip().startswith("["):
                continue
            settings = files.json(path)
            if settings and not _ENTRY_FIELDS.isdisjoint(settings.data):
                return settings
    return None


def is_soot_file(shown: str, file: str | None) -> bool:
    """Whether a file in the tree belongs to Soot, by its path or as an entry file."""
    folder, _, name = shown.rpartition("/")
    if folder.rpartition("/")[2] == "soots" or name in _SOOT_NAMES:
        return True
    if not file or not name.startswith(("deployment", "source.")):
        return False
    try:
        return b'"soots"' in (read_whole(file) or b"")
    except UnreadableError:
        return False  # the scan of the tree reports it
