"""Walks folders: hidden and git-ignored files, and links that lead outside."""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Iterator
from typing import NamedTuple

from roomscan.model import BlindSpot, Skipped, Zone, because
from roomscan.room import folders
from roomscan.room.source import Source, is_installed
from roomscan.system import shares
from roomscan.system.files import cause_of, irregular, is_kernel_path, is_link, is_under, verbatim
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine

Entry = tuple[str, str]  # path on disk, path as shown

GIT_OBJECTS = "git objects"
# The names under which git keeps history, which only git can read.
_GIT_DATA = (
    r"[0-9a-f]{38}(?:[0-9a-f]{24})?|commit-graph|multi-pack-index"
    r"|[a-z-]+-[0-9a-f]{40,64}\.(?:pack|idx|rev|bitmap|mtimes|graph)"
)


class _Folder(NamedTuple):
    """One that is still to be walked."""

    path: str
    prefix: str  # of the shown paths of its entries
    installed: bool
    in_git_objects: bool = False


class Walker:
    """Yields each file under each of its names, and keeps what it could not or would not enter."""

    def __init__(
        self,
        machine: Machine,
        zone: Zone = "tree",
        exclude: Callable[[str], bool] | None = None,
        packages: bool = True,
    ) -> None:
        """Without `packages`, installed packages and toolchains are not entered."""
        self._enters_packages = packages
        self._machine = machine
        self._zone = zone
        self._exclude = exclude
        self._linked_files: set[str] = set()
        self._names: set[tuple[str, ...]] = set()
        self._left_out: set[str] = set()
        self._links: list[tuple[str, str, bool]] = []
        self.walked: set[str] = set()
        self.blind_spots: list[BlindSpot] = []
        self.excluded: list[str] = []
        self.skipped: list[Skipped] = []
        self.repositories: list[Entry] = []
        self.packages: list[str] = []  # the outermost folders that count as installed

    def walk(self, *tops: Entry) -> Iterator[Source]:
        for folder, shown in tops:
            if not self._is_on_a_share(folder):
                yield from self._walk(folder, shown, is_installed(shown))
        # Links wait, so that a file is reported under its own name where it has one.
        while self._links:
            links = [link for link in sorted(self._links) if not self._is_on_a_share(link[0])]
            self._links = []
            for link in sorted(links, key=lambda link: not os.path.isdir(link[0])):
                yield from self._follow(*link)

    def _is_on_a_share(self, path: str) -> bool:
        """If it is, that share is noted as a blind spot."""
        path = self._machine.off_linked_shares(path)
        if is_on_one := shares.is_stand_in(path):
            self.blind_spots.append(shares.blind_spot(path))
        return is_on_one

    def _enters(self, folder: str, shown: str, kind: str | None) -> bool:
        return self._enters_packages or kind not in folders.INSTALLED_KINDS

    def _walk(
        self, top: str, top_shown: str, installed: bool, target: str | None = None
    ) -> Iterator[Source]:
        """`target` shows the top, if a link leads to it."""
        zone, exclude = self._zone, self._exclude
        pending = [_Folder(top, "" if top_shown == "." else f"{top_shown}/", installed)]
        while pending:
            folder = pending.pop()
            prefix, installed = folder.prefix, folder.installed
            for entry in self._entries(folder):
                shown = prefix + entry.name
                if exclude and self._is_excluded(entry, shown, exclude):
                    continue
                if entry.is_file(follow_symlinks=False):
                    if entry.name == ".git":
                        self.repositories.append((entry.path, shown))
                    source = Source(zone, shown, entry.path, installed)
                    if target:
                        source = source._replace(target=target + shown[len(top_shown) :])
                    yield source
                elif is_link(entry):
                    self._links.append((entry.path, shown, installed))
                elif not entry.is_dir(follow_symlinks=False):
                    yield from self._follow(entry.path, shown, installed)
                elif subfolder := self._subfolder(folder, entry, shown):
                    pending.append(subfolder)

    def _entries(self, folder: _Folder) -> list[os.DirEntry[str]]:
        """Those that are to be read. There are none if the folder has been walked."""
        if folder.path in self.walked:
            return []
        self.walked.add(folder.path)
        entries = self._list(folder.path, folder.prefix.removesuffix("/") or ".")
        if folder.in_git_objects:
            return [entry for entry in entries if not re.fullmatch(_GIT_DATA, entry.name)]
        return entries

    def _subfolder(self, parent: _Folder, entry: os.DirEntry[str], shown: str) -> _Folder | None:
        """None if the walk does not enter it."""
        installed, in_git_objects = parent.installed, parent.in_git_objects
        kind: str | None = None
        if entry.name == "objects" and folders.is_git_folder(parent.path):
            self.repositories.append((parent.path, parent.prefix.removesuffix("/")))
            kind, in_git_objects = GIT_OBJECTS, True
        elif not installed:
            kind = folders.kind_of(entry.path, self._machine.home)
        if kind in folders.INSTALLED_KINDS:
            self.packages.append(entry.path)
            installed = True
        if not self._enters(entry.path, shown, kind):
            return None
        return _Folder(entry.path, f"{shown}/", installed, in_git_objects)

    def _list(self, folder: str, shown: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                return list(listing)
        except (FileNotFoundError, NotADirectoryError):
            if verbatim(folder) != folder and os.path.isdir(verbatim(folder)):
                self.blind_spots.append(BlindSpot(shown, because("refused-by-windows")))
            return []  # otherwise it has just been removed
        except OSError as error:
            self.blind_spots.append(BlindSpot(shown, cause_of(error)))
            return []

    def _is_excluded(
        self, entry: os.DirEntry[str], shown: str, exclude: Callable[[str], bool]
    ) -> bool:
        if entry.is_dir(follow_symlinks=False):
            shown += "/"
        if exclude(shown):
            self.excluded.append(shown)
            self._left_out.add(entry.path)
        return entry.path in self._left_out

    def _follow(self, path: str, shown: str, installed: bool) -> Iterator[Source]:
        try:
            mode = os.stat(path).st_mode
        except PermissionError as error:
            self.blind_spots.append(BlindSpot(shown, cause_of(error)))
            return
        except OSError:
            self.skipped.append(Skipped("broken link", shown))
            return
        target = real_path(path)
        if stat.S_ISDIR(mode):
            yield from self._follow_folder(target, shown, installed or is_installed(shown))
        elif stat.S_ISREG(mode):
            yield from self._follow_file(target, shown, installed)
        elif stat.S_ISSOCK(mode) or target == os.devnull:
            self.skipped.append(Skipped("socket or empty device", shown))
        else:
            self.blind_spots.append(BlindSpot(shown, irregular(mode)))

    def _follow_folder(self, target: str, shown: str, installed: bool) -> Iterator[Source]:
        machine = self._machine
        if target in self.walked:
            if not installed and self._is_new_name(target, shown, parts=1):
                # The name of a file's folder can say what it is, as in config/master.key.
                with contextlib.suppress(OSError), os.scandir(target) as listing:
                    for entry in listing:
                        if entry.is_file(follow_symlinks=False) and self._was_read(entry.path):
                            yield from self._follow_file(entry.path, f"{shown}/{entry.name}", False)
        elif self._zone == "tree" and is_under(machine.tree, target):
            self.blind_spots.append(BlindSpot(shown, because("link-above-tree")))
        elif machine.home and is_under(machine.home, target):
            self.blind_spots.append(BlindSpot(shown, because("link-to-home")))
        elif is_kernel_path(target + os.sep):
            self.blind_spots.append(BlindSpot(shown, because("link-to-kernel")))
        elif self._enters(target, shown, kind := folders.kind_of(target, machine.home)):
            installed = installed or kind in folders.INSTALLED_KINDS
            yield from self._walk(target, shown, installed, machine.show(target))

    def _follow_file(self, target: str, shown: str, installed: bool) -> Iterator[Source]:
        again = self._was_read(target)
        self._linked_files.add(target)
        is_hidden = os.path.basename(shown).startswith(".")
        if is_hidden and not os.path.basename(target).startswith("."):
            again = False  # a name such as `.env` is the one by which people know the file
        if not again or (not installed and self._is_new_name(target, shown, parts=2)):
            led_to = self._machine.show(target)
            yield Source(self._zone, shown, target, installed, target=led_to, again=again)

    def _was_read(self, file: str) -> bool:
        walked = os.path.dirname(file) in self.walked and file not in self._left_out
        return walked or file in self._linked_files

    def _is_new_name(self, target: str, shown: str, parts: int) -> bool:
        """Whether no earlier name of `target` ended in the same last `parts` as `shown`."""
        self._names.add((target, *target.split(os.sep)[-parts:]))
        name = (target, *shown.split("/")[-parts:])
        is_new = name not in self._names
        self._names.add(name)
        return is_new
