"""A file that holds one word, and whose own name says what that is: db_password.txt."""

from collections.abc import Iterator

from roomscan.keys.detect.named import file_kinds, finds
from roomscan.keys.detect.named.candidate import assigned
from roomscan.keys.detect.named.file_kinds import Syntax
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Found, Ties
from roomscan.room.backups import original_name

_LONGEST_SECRET = 1024


def confirm(window: Window, _end: int) -> Iterator[Found]:
    source, data = window.source, window.data
    if source.zone == "env" or b"\0" in data or len(data) > _LONGEST_SECRET:
        return
    text = data.decode("utf-8-sig", "replace").strip()
    if "=" in text.rstrip("=") or not (text.isascii() and text.isprintable()):
        return  # an assignment has its own name
    file_name = source.path.replace("!", "/").rpartition("/")[2]
    file_kind = file_kinds.file_kind_of(source)._replace(
        syntax=Syntax.CONFIG, configures=not source.installed
    )
    for spelling in dict.fromkeys((file_name, original_name(file_name))):
        name = spelling.strip(".").removesuffix(".txt")
        if found := finds.named_key_of(assigned(name, text, file_kind)):
            yield found._replace(ties=Ties()).placed(offset=0)
            return
