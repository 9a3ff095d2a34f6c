"""Puts a stand-in over each file with ungranted keys in a folder that is let in."""

import os
import re
import stat
from collections.abc import Collection

from roomscan.isolate.admission import Admission
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.keys.copies import blanking
from roomscan.keys.values import KeyValues
from roomscan.model import UnreadableError
from roomscan.room import content
from roomscan.system.files import is_under, open_regular, read_small
from roomscan.system.git import enclosing_repository
from roomscan.system.machine import Machine
from roomscan.system.tracked import tracked

# Stand-ins lie in /dev/shm, which has 64 MB in a container. Past this many bytes, they are empty.
MOST_KEPT = 32 << 20
_HEAD = 4096
# These quote the URL that was pulled, and git stops if it cannot write them.
_GIT_RECORDS = re.compile(r"/\.git/(?:.+/)?(?:logs/.+|FETCH_HEAD)\Z")


class Hiding:
    def __init__(self, machine: Machine, mounts: Mounts, admission: Admission) -> None:
        self._machine, self._mounts, self._admission = machine, mounts, admission
        self._survey = admission.survey
        self._bytes_left = MOST_KEPT
        self.replaced: set[str] = set()  # every file that has a stand-in
        self.blanked: set[str] = set()  # those whose stand-in is their text without its keys

    def hide(self, declaring: Collection[str], to_empty: Collection[str]) -> None:
        """`declaring` files stay as they are. No text is kept of those in `to_empty`."""
        files = [
            file
            for file in self._survey.places
            if self._is_open_to_hiding(file) and file not in declaring
        ]
        # A commit would record the stand-in. None is made in a tool's own clone.
        top = enclosing_repository(self._machine.tree) or self._machine.tree
        at_work = [file for file in files if is_under(file, top) or self._mounts.is_writable(file)]
        for file in sorted({*files} - tracked(at_work, self._machine.tree)):
            self._hide(file, keeps_text=file not in to_empty)

    def withheld(self) -> KeyValues:
        """The values that the room is said not to hold, and that can be looked for."""
        entries = (
            (key, at)
            for place in self._survey.places
            if place.startswith("$") or place in self.replaced or not self._mounts.place_of(place)
            for key, at in self._survey.unwanted(place)
            # A generated value with no host may be a hash, which other files quote too.
            if (key.sure or key.host) and not key.expired
        )
        return self._survey.values_of(entries).distinctive()

    def _is_open_to_hiding(self, file: str) -> bool:
        if file.startswith("$") or self._admission.has_decided(file):
            return False
        unwanted = self._survey.unwanted(file)
        if not (unwanted and os.path.exists(file) and self._mounts.place_of(file)):
            return False
        # The strings in a program or a model give guesses, and an empty one is of no use.
        return any(key.sure for key, _ in unwanted) or not _is_opaque(file)

    def _hide(self, file: str, keeps_text: bool) -> None:
        admission, portion = self._admission, self._survey.portion(file)
        place = self._mounts.place_of(file) or file
        self.replaced.add(file)
        if copy := admission.copier.copy(file, portion):
            self._mounts.put(place, Mount("fixed", content=copy.content))
            admission.files.append(place)
        elif _GIT_RECORDS.search(file):
            self._mounts.put(place, Mount("sink"))
        elif keeps_text and (text := self._without_keys(file)):
            mode = stat.S_IMODE(os.stat(file).st_mode) & stat.S_IRWXU | stat.S_IRUSR
            self._mounts.put(place, Mount("fixed", content=text, mode=mode))
            self._bytes_left -= len(text)
            self.blanked.add(file)
        else:
            self._mounts.put(place, Mount("fixed"))
            admission.mixed += portion.granted
        if not (copy and portion.granted):
            admission.hidden.append(file)

    def _without_keys(self, file: str) -> bytes | None:
        """A text file's content with no ungranted key in it, or None if it must be empty."""
        text = read_small(file, self._bytes_left)
        if b"\0" in text or not content.is_text(text[:_HEAD]):
            return None
        # The file is read-only from now on, so a weak guess costs nothing more to take out.
        entries = [
            (key, at)
            for key, at in self._survey.portion(file).others
            if key.evidence != "local" and not (at.weight.accepted or at.weight.quieted)
        ]
        own = self._survey.values_of(entries)
        if not all(own.lies_at(at) for _, at in entries):
            return None
        return blanking.blanked(text, own, self._survey.unwanted_values)


def _is_opaque(file: str) -> bool:
    try:
        with open(open_regular(file)[0], "rb") as stream:
            return content.kind_of(stream.read(_HEAD)) in content.OPAQUE_KINDS
    except (OSError, UnreadableError):
        return False
