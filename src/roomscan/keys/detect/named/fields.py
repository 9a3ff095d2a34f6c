"""A quick reading of the simplest fields, which logs and data repeat without end.

It decides nothing by itself. Where a field's name and value are certain without the text round
them, it asks the judge about them at once, and the full reading is spared if they are no key.
"""

import functools

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import headers
from roomscan.keys.detect.named.candidate import assigned
from roomscan.keys.detect.named.file_kinds import FileKind
from roomscan.keys.detect.named.judge import depends_on_login, judge
from roomscan.keys.detect.named.literals import BEHIND, NAME_BYTES, plain_name
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.secret_names import role_of

_SHORTEST_SHAPED = 20

# name=value between spaces, unless what stands before it makes all of it another name's value.
# A field called `value` belongs to the name in the field before it.
_LOG_FIELD = pattern(
    rb"(?<![:=>|?*;-] )(?<! is )(?<!was )(?<! to )(?<!now )"
    rb"(?!(?i:value|default))(\w[\w.-]*+)="
    rb"(?!%s )(?:([\w*][\w*/.+-]*+)(?<!\.)|(\[\w++)\]|<\w++>|\"([\w/.-]++)\")(?=\s)"
    % headers.SCHEME
)
# After a name: a quoted string with no escapes, one word that ends its line, or a quoted word.
_SIMPLE_VALUE = pattern(
    rb'"?: ?"([^\s"\\$]{0,64}+)"[,}\r\n]|: (\w[\w/.-]{0,64}+)(?<!\.)\r?\n'
    # The same assignment inside a JSON string, as a transcript quotes code.
    rb'|(?:\\")? ?[:=] ?\\"([^\s"\\$]{1,64}+)\\"[,)}\\]'
    rb"| '([\w:/.-]{1,64}+)' "
    # Kubernetes names a variable, and then the entry of a Secret that it comes from.
    rb"|\r?\n *+valueFrom|(?<= key: password)\r?\n *+(?:-|name:|optional:)"
)


def is_empty_log_field(data: bytes, hit: int, file_kind: FileKind) -> bool:
    """Whether a hit lies in a field `name=value` of a log, and that holds no key."""
    start = data.rfind(b" ", hit - BEHIND if hit > BEHIND else 0, hit - 1) + 1
    field = _LOG_FIELD().match(data, start) if start else None
    if field is None or field.end() < hit - 1:
        return False
    name = field[1]
    return not (
        _has_role(name) and _may_be_key(name, field[2] or field[3] or field[4] or b"", file_kind)
    )


def is_empty_field(data: bytes, name_end: int, file_kind: FileKind) -> bool:
    """Whether the name that ends at an offset is certain to be given no key."""
    before = data[name_end - BEHIND if name_end > BEHIND else 0 : name_end]
    rest = before.rstrip(NAME_BYTES)
    if rest.endswith(b"\\"):
        return False  # the name may begin with the letter of an escape
    name = before[len(rest) :]
    if not _has_role(name):
        return True
    field = _SIMPLE_VALUE().match(data, name_end)
    if field is None:
        return False
    return not _may_be_key(name, field[field.lastindex] if field.lastindex else b"", file_kind)


@functools.lru_cache(maxsize=4096)
def _has_role(name: bytes) -> bool:
    return role_of(name.decode()) is not None


@functools.lru_cache(maxsize=4096)
def _may_be_key(name: bytes, written: bytes, file_kind: FileKind) -> bool:
    """Whether any surroundings could make a key of this name and value."""
    value = written.decode(errors="replace")
    if file_kind.configures and len(value) % 4 == 0 and value != value.lower():
        return True  # in a Kubernetes Secret, it would be base64
    if len(value) >= _SHORTEST_SHAPED and strength_of(value) >= Strength.DOUBTFUL:
        return True  # the full reading also gives its name to a token with a shape
    candidate = assigned(plain_name(name.decode(), file_kind), value, file_kind)
    return depends_on_login(candidate) or judge(candidate).evidence is not None
