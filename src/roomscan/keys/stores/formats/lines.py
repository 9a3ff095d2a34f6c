"""Files with one value or one setting on each line, and the comments in them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from roomscan.keys.stores.formats.edits import Address, Edits

_QUOTED_VALUE = re.compile(r"""((["'])(.*?)\2)(?:\s*+[#;].*)?""")
# A quote opens only at the start of a word, so that an apostrophe hides no comment.
_QUOTED_WORDS = r"""((?<!\w)"[^"\n]*+"|(?<!\w)'[^'\n]*+')"""


class Assignment(NamedTuple):
    """One setting: where the reader puts it, what it means, and how it is spelled."""

    path: tuple[str, ...]
    value: str
    written_name: str  # with the sign or space that follows it
    written_value: str  # with its quotes and escapes, and without a comment


def numbered(text: str) -> list[tuple[int, str]]:
    """Each line with its number, other than blank lines and comments."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(number, line) for number, line in lines if line and line[0] not in "#;"]


def read(text: str) -> list[str]:
    return [line for _, line in numbered(text)]


def write(text: str, edits: Edits) -> str:
    kept = edits.applied_to([without_comment(line) for line in read(text)])
    return "".join(f"{line}\n" for line in kept)


def unquoted(value: str) -> str:
    """A value without its quotes and the comment after it."""
    value = value.strip()
    if quoted := _QUOTED_VALUE.fullmatch(value):
        return quoted[3]
    return re.sub(r"[ \t][#;].*", "", value).strip()


def quoted_part(value: str) -> str | None:
    """A value that stands in quotes, with them and without the comment after them."""
    quoted = _QUOTED_VALUE.fullmatch(value)
    return quoted[1] if quoted else None


def without_comment(value: str, marks: str = "#;") -> str:
    """A value with its quotes. A comment starts at a space and one of `marks`, outside quotes."""
    comment = rf"(?:[ \t][{marks}]|\A[{marks}][ \t]).*"
    kept = re.sub(f"{_QUOTED_WORDS}|{comment}", lambda match: match[1] or "", value)
    return "\n".join(line.rstrip() for line in kept.split("\n"))


def as_fields(assignments: Iterable[Assignment]) -> dict[str, Any]:
    """Nested mappings that end in lists, since a repeated name keeps every value."""
    fields: dict[str, Any] = {}
    for assignment in assignments:
        *tables, name = assignment.path
        table = fields
        for step in tables:
            table = table.setdefault(step, {})
        table.setdefault(name, []).append(assignment.value)
    return fields


def written(assignments: Iterable[Assignment], edits: Edits) -> str:
    """The text of the settings that stay, in their order. `edits` refer to `as_fields`."""
    repeats: Counter[Address] = Counter()
    lines = []
    for assignment in assignments:
        address = (*assignment.path, repeats[assignment.path])
        repeats[assignment.path] += 1
        value = edits.text(address, assignment.written_value)
        if value is not None:
            lines.append(f"{assignment.written_name}{value}\n")
    return "".join(lines)
