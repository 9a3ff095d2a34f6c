"""Reads a value that is kept in a field of its own: in markup, or beside a `name` field."""

import re

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named.file_kinds import Syntax
from roomscan.keys.detect.named.literals import (
    AHEAD,
    CLOSE,
    NAME_BYTES,
    Name,
    Value,
    loosely,
    matched,
    quoted_at,
    rest_of_line,
)

_LONGEST_ITEM = 240
_LONGEST_RESOURCE = 1500

_ELEMENT = pattern(
    rb"(?: [^<>]{0,200})?>\s{0,80}(?:<[Vv]alue>)?(?:<!\[CDATA\[(.*?)\]\]>|([^<]*+))\s{0,80}</"
)
_NEXT_ELEMENT = pattern(
    rb"""(?:</[\w:-]+>|["'][^<>]{0,80}>)\s{0,200}<(?:[\w-]{0,10}value|string)>([^<]*+)</"""
    rb"""|["']>([^<]*+)</(?!a>|label|span|div|td|h\d|option|button|p>|li>)"""
)
_SIBLING = (
    rb"""(?:["']?(?:type|description|sensitive|enabled|nullable|NoEcho)["']? {0,40}[:=] {0,40}"""
    rb"""(?:"[^"\n]{0,300}"|[^\n,]{0,200}),?\s{1,80}){0,4}"""
)
_FIELD_NAME = rb"(?:\w{1,10}:|parameter|default)?(?:value|default|content(?==))"
_VALUE_FIELD = pattern(
    CLOSE
    + rb"(?:,| ?:? ?\{|:(?=\r?\n))?\s{0,80}(?:#[^\n]{0,200}\s{1,80})?"
    + rb"""(?i:%s\\?["']?%s\\?["']?) {0,40}[:=] {0,40}""" % (_SIBLING, _FIELD_NAME)
)
_VALUE_FIRST = pattern(rb"""value=["']([^"'\n]*)["'] +(?:name|key)=["']\Z""")
_ITEM_VALUE_FIRST = pattern(rb"""- value: ["']?([^\n]*?)["']?\r?\n +name: ["']?\Z""")
_TABLE_CELL = pattern(rb"`? {0,40}\| {0,40}`?([^\s|`]++)`? {0,40}\|")
_GENERATED_RESULT = pattern(rb'"result": ?')


def value_of(data: bytes, name: Name, before: bytes, syntax: Syntax) -> Value | None:
    """`before` is the part of the line that comes before the name."""
    end, limit = name.end, name.end + AHEAD
    if name.text == "random_password" and data.startswith(b'"', end):  # Terraform state
        result = _GENERATED_RESULT().search(data, end, end + _LONGEST_RESOURCE)
        return quoted_at(data, result.end()) if result else None
    if before.rstrip(b"\"'").endswith(b" name: "):
        floor = max(0, name.start - _LONGEST_ITEM)
        if first := _ITEM_VALUE_FIRST().search(data, floor, name.start):
            return matched(first)
    if field := _VALUE_FIELD().match(data, end, limit):
        is_bare = syntax is not Syntax.QUOTED
        return quoted_at(data, field.end()) or (
            rest_of_line(data, field.end()) if is_bare else None
        )
    if before.rstrip(NAME_BYTES + b":").endswith(b"<"):
        return _markup(_ELEMENT().match(data, end, limit))
    if before.endswith((b'name="', b'key="', b"name>", b"key>")):
        first = _VALUE_FIRST().search(data, name.start - len(before), name.start)
        return _markup(first or _NEXT_ELEMENT().match(data, end, limit))
    if before.startswith(b"|") and syntax is Syntax.PROSE:
        return loosely(matched(_TABLE_CELL().match(data, end, limit)))
    return None


def _markup(match: re.Match[bytes] | None) -> Value | None:
    value = matched(match)
    return value and value._replace(text=value.text.replace("&amp;", "&"))
