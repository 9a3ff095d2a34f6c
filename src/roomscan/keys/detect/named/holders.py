"""The vendor that a nameless key is handed to: by a command, a call, or a settings file's name."""

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import blocks, names
from roomscan.keys.detect.named.literals import Name
from roomscan.model import UNKNOWN
from roomscan.rulebook import listed
from roomscan.secret_names import subject_of

_REACH = 600
# After `--password`, a cloud's or a cluster's tool as often sets some server's password.
_OWN_OPTIONS = ("--token", "--api-key", "--api-token", "--access-token", "--auth-token")
_PROGRAM = pattern(rb"(?:\A|[\n;|&(])[ \t]*+(?:(?:-|run:|RUN|sudo|npx|bunx|\$) )*+([\w-]++) ")
_CALLEE = pattern(rb"(?<![\w.])([A-Za-z]\w*+)[\w.]*+\Z")


def vendor_of(data: bytes, name: Name, path: str) -> str:
    """The hosted service, or UNKNOWN. A name that is about something else has none."""
    if not listed("strong").issuperset(subject_of(name.text)):
        return UNKNOWN
    if name.text in _OWN_OPTIONS:
        service = _of_command(data, name.start)
        return service if names.is_hosted(service) else UNKNOWN
    if (opening := blocks.open_call(data, name.start)) is not None:
        callee = _CALLEE().search(data, max(0, opening - 100), opening)
        return _if_vendor(callee[1].decode()) if callee else UNKNOWN
    is_top_level = data.endswith(b"\n", 0, name.start) or name.start <= len(b"\xef\xbb\xbf")
    return _if_vendor(path.rpartition("/")[2].partition(".")[0]) if is_top_level else UNKNOWN


def _of_command(data: bytes, position: int) -> str:
    before = data[max(0, position - _REACH) : position].replace(b"\r", b"").replace(b"\\\n", b" ")
    programs = _PROGRAM().findall(before.rpartition(b"\n")[2])
    return services.of_command(programs[-1].decode()) if programs else UNKNOWN


def _if_vendor(word: str) -> str:
    return services.of_name(word) if names.is_vendor(word) else UNKNOWN
