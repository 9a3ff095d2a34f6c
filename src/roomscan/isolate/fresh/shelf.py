"""The files through which the room gets its fresh keys.

The command can forge whatever lies in their folders. So nothing there is read or followed, and a
file is only ever replaced whole.
"""

import contextlib
import os
import threading
from collections.abc import Mapping

from roomscan.isolate.fresh.context import READER
from roomscan.isolate.fresh.provision import Answer

# git adds `get`, `store` or `erase` to a helper's arguments. With no key there, the script asks for
# another try and waits for its end, so that a login which was just made outside counts at once.
_READER_SCRIPT = """\
[ "${2:-get}" = get ] || exit 0
if [ ! -e "$1" ] && touch "$1.wanted" 2>/dev/null; then
    tenths=0
    while [ -e "$1.wanted" ] && [ ! -e "$1" ] && [ $tenths -lt 450 ]; do
        sleep 0.1
        tenths=$((tenths + 1))
    done
fi
cat "$1" 2>/dev/null && exit
cat "$1.why" >&2
exit 1
"""


class Shelf:
    def __init__(self, folders: Mapping[str, int], settings: Mapping[str, str]) -> None:
        """`folders` has a descriptor for each folder's path in the room.

        `settings` has the text, without any fresh key, of each file that holds more than one key.
        """
        self._folders, self._settings = folders, settings
        self._answers: dict[str, dict[object, Answer]] = {}
        self._lock = threading.Lock()

    def put_reader(self, folder: str) -> None:
        self._write(os.path.join(folder, READER), _READER_SCRIPT)

    def put(self, file: str, owner: object, answer: Answer | None) -> None:
        """Replaces the owner's key in a file that others may share. None takes it out."""
        with self._lock:
            answers = self._answers.setdefault(file, {})
            if answer:
                answers[owner] = answer
            else:
                answers.pop(owner, None)
            text = self._settings.get(file, "")
            for each in answers.values():
                text = each.put_in(text)
            if text:
                self._write(file, text)
            else:
                self._remove(file)

    def explain(self, file: str, message: str) -> None:
        """What the reader says while the file is absent."""
        if file not in self._settings:
            self._write(f"{file}.why", f"roomscan: {message}\n")

    def is_wanted(self, file: str) -> bool:
        """Whether a reader is waiting. This decides when a tool is asked, and never what."""
        folder, name = os.path.split(f"{file}.wanted")
        return os.access(name, os.F_OK, dir_fd=self._folders[folder], follow_symlinks=False)

    def end_wait(self, file: str) -> None:
        self._remove(f"{file}.wanted")

    def _write(self, file: str, text: str) -> None:
        folder, name = os.path.split(file)
        inside, draft = self._folders[folder], f".{os.urandom(8).hex()}"
        # The command may have filled the folder or put another in the way, to its own loss.
        with contextlib.suppress(OSError):
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=inside)
            try:
                with open(descriptor, "wb") as stream:
                    stream.write(text.encode(errors="replace"))
                os.replace(draft, name, src_dir_fd=inside, dst_dir_fd=inside)
            except OSError:
                os.unlink(draft, dir_fd=inside)

    def _remove(self, file: str) -> None:
        folder, name = os.path.split(file)
        with contextlib.suppress(OSError):
            os.unlink(name, dir_fd=self._folders[folder])
