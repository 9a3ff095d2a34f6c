"""INI files, as configparser reads them, and the dialects of other tools."""

import configparser
import re
from collections.abc import Mapping

from roomscan.keys.stores.formats import lines
from roomscan.keys.stores.formats.edits import Edits
from roomscan.model import UnreadableError

Sections = dict[str, dict[str, str]]
# A name that stands alone has the value None.
RawSections = Mapping[str, Mapping[str, str | None]]

# configparser takes quadratic time over a long run of spaces.
_LONG_SPACE = re.compile(r"[^\S\n]{64,}")


def raw_sections(text: str, bare_names: bool = False, inherit: bool = True) -> RawSections:
    """Each section's options, in lower case. Without `inherit`, `[DEFAULT]` hands none down."""
    parser = configparser.RawConfigParser(
        strict=False, allow_no_value=True, default_section="DEFAULT" if inherit else "\n"
    )
    try:
        parser.read_string(_LONG_SPACE.sub(" " * 64, text))
    except configparser.MissingSectionHeaderError as error:
        raise UnreadableError("no-section", line=error.lineno) from None
    result = {name.strip(): dict(parser.items(name)) for name in parser.sections()}
    if not bare_names and any(None in options.values() for options in result.values()):
        raise UnreadableError("not-a-setting")
    if parser.defaults():
        result["DEFAULT"] = dict(parser.defaults())
    return result


def sections(text: str) -> Sections:
    """Each section's options, with the quotes and comments that configparser leaves in a value."""
    return {
        section: {name: value or "" for name, value in options.items()}
        for section, options in raw_sections(text).items()
    }


def flat_sections(text: str, bare_names: bool = False) -> RawSections:
    """INI in which indentation means nothing, and `[DEFAULT]` is a section like any other."""
    flat = "\n".join(line.strip() for line in text.split("\n"))
    return raw_sections(flat, bare_names, inherit=False)


def s3cmd_sections(text: str) -> RawSections:
    """s3cmd needs no section header."""
    has_header = all(line.startswith("[") for line in lines.read(text)[:1])
    return flat_sections(text if has_header else "[default]\n" + text)


def unquoted(raw: RawSections) -> Sections:
    """The same options, each value without its quotes and the comment after it."""
    return {
        section: {name: lines.unquoted(value or "") for name, value in options.items()}
        for section, options in raw.items()
    }


def written(
    raw: RawSections, edits: Edits, equals: str = "=", has_inline_comments: bool = True
) -> str:
    """The text of the options that stay. libpq allows no spaces round `equals`.

    To a tool with no inline comments, ` #` is a part of a granted secret. It is cut from any other
    value all the same, since people write comments there.
    """
    text = []
    for section, options in raw.items():
        if edits.removes((section,)):
            continue
        # configparser takes a header up to the last `]` on its line, even one in a comment.
        header = lines.without_comment(f"[{section}]")
        text.append(f"{header}\n")
        for name, value in options.items():
            bare = lines.quoted_part(value or "") or lines.without_comment(value or "")
            is_whole = not has_inline_comments and (section, name) in edits.granted_secrets
            kept = edits.text((section, name), value if value and is_whole else bare)
            if kept is None:
                continue
            if value is None or lines.without_comment(name) != name:
                text.append(f"{lines.without_comment(name)}\n")
            else:
                text.append(f"{name}{equals}{kept}".replace("\n", "\n  ") + "\n")
    return "".join(text)
