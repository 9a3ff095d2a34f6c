"""The formats that are lists of `name=value` settings: npm's, Java's and dotenv."""

import io
import re
from collections.abc import Iterator

from roomscan.keys.stores.formats import lines
from roomscan.keys.stores.formats.lines import Assignment

# Yarn 1 puts a space where npm puts `=`. A name with neither is true.
_NPM_SETTING = re.compile(r"""("?([^\s="#;]++)"?\s*+=?\s*+)(.*)""")
_BEFORE_NPM_COMMENT = re.compile(r"(?:[^\\#;]|\\.?)*+")
_PROPERTY = re.compile(r"(([^\s=:!]+)\s*+[=:]?\s*+)(.*)")
_DOTENV_SETTING = re.compile(
    r"""\s*+([^=]*+=)[ \t]*+("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')?""", re.DOTALL
)


def npmrc(text: str) -> Iterator[Assignment]:
    """Each setting lies under the registry that it is for, or else under the empty name."""
    for line in lines.read(text):
        if match := _NPM_SETTING.fullmatch(line):
            registry, _, name = match[2].rpartition(":")
            if quoted := lines.quoted_part(match[3]):
                written, value = quoted, quoted[1:-1]
            else:
                # For npm, a comment needs no space before it.
                written = _BEFORE_NPM_COMMENT.findall(match[3])[0].rstrip()
                value = re.sub(r"\\([#;])", r"\1", written)
            written_name = match[1] if written else match[1].rstrip()
            yield Assignment((registry, name), value, written_name, written)


def properties(text: str) -> Iterator[Assignment]:
    """In Java's properties, only a whole line can be a comment."""
    for line in lines.read(re.sub(r"(?<!\\)\\\n[ \t]*", "", text)):
        if match := _PROPERTY.fullmatch(line):
            yield Assignment((match[2],), re.sub(r"\\(\W)", r"\1", match[3]), match[1], match[3])


def dotenv(text: str) -> Iterator[Assignment]:
    """A line that is no setting is passed over, as dotenv libraries do."""
    from dotenv.parser import parse_stream

    for binding in parse_stream(io.StringIO(text)):
        spelling = _DOTENV_SETTING.match(binding.original.string)
        if binding.key and binding.value is not None and spelling:
            value = binding.value if spelling[2] else lines.without_comment(binding.value, "#")
            yield Assignment((binding.key,), value, spelling[1], spelling[2] or value)
