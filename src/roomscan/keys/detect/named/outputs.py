"""Outputs that Terraform marks as sensitive, and still writes out in plain text."""

from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import file_kinds, finds, names
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Found
from roomscan.secret_names import role_of

_REACH = 1024
# In state, the mark comes after the value; in `terraform output -json`, before it.
_OUTPUT = pattern(
    rb'"([\w-]{1,100})": ?\{\s*+("sensitive": ?true,\s*+"type": ?"string",\s*+)?'
    rb'"value": ?"([^\s"\\]++)"(?(2)|,\s*+"type": ?"string",\s*+"sensitive": ?true)'
)


def confirm(window: Window, end: int) -> Iterator[Found]:
    """Those whose names say nothing; the others are read like any setting."""
    for output in _OUTPUT().finditer(window.data, max(0, end - _REACH), end + _REACH):
        if not output.start() < end <= output.end():
            continue
        name, value = output[1].decode(), output[3].decode(errors="replace")
        if role_of(name):
            continue
        # It is loose, since Terraform marks whatever derives from something sensitive.
        file_kind = file_kinds.file_kind_of(window.source)
        candidate = Candidate(Notation.MARKED_SECRET, value, file_kind, name, loose=True)
        if found := finds.key_of(candidate, "secret", services.of_name(name)):
            yield found._replace(variable=names.shown(name)).placed(offset=output.start(3))
