"""Parsers for common formats, safe on a stranger's file. Their errors quote none of it."""

import json
import re
from typing import TYPE_CHECKING, Any

from roomscan.model import UnreadableError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

DEPTH_LIMIT = 100
_JSON_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'


def _invalid(name: str, line: int) -> UnreadableError:
    return UnreadableError("bad-syntax", name, line=line)


def load_json(text: str) -> Any:
    """None for an empty file."""
    try:
        return json.loads(text, strict=False) if text.strip() else None
    except json.JSONDecodeError as error:
        raise _invalid("JSON", error.lineno) from None
    except RecursionError:
        raise UnreadableError("too-deep") from None
    except ValueError:
        raise UnreadableError("long-number") from None


def load_jsonc(text: str) -> Any:
    """JSON that may have comments and trailing commas."""
    try:
        return load_json(text)
    except UnreadableError:
        text = re.sub(_JSON_STRING + r"|//.*|/\*(?s:.*?)(?:\*/|\Z)", _string_or_line_ends, text)
        return load_json(re.sub(_JSON_STRING + r"|,(?=\s*+[\]}])", _string_or_line_ends, text))


def _string_or_line_ends(match: re.Match[str]) -> str:
    return match[1] or "\n" * match[0].count("\n")


def load_yaml(text: str) -> Any:
    """One document, or None. Numbers and dates stay as written, since a password may be one."""
    from roomscan.keys.stores.formats import yaml_documents

    documents = yaml_documents.documents(text, DEPTH_LIMIT)
    if len(documents) > 1:
        raise UnreadableError("several-documents")
    return documents[0] if documents else None


def dump_yaml(data: object) -> bytes:
    import yaml

    return yaml.safe_dump(data, encoding="utf-8")


def load_toml(text: str) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise _invalid("TOML", error.lineno) from None
    except RecursionError:
        raise UnreadableError("too-deep") from None
    except ValueError:
        raise UnreadableError("long-number") from None


def load_xml(text: str) -> "Element":
    """The root element. Tags are as written: a default namespace adds nothing to them."""
    from xml.etree.ElementTree import TreeBuilder
    from xml.parsers import expat

    parser, builder = expat.ParserCreate(), TreeBuilder()
    open_tags: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(tag)
        if len(open_tags) > DEPTH_LIMIT:
            raise UnreadableError("too-deep-at", line=parser.CurrentLineNumber)
        builder.start(tag, attributes)

    def refuse_declaration(*_declaration: object) -> None:
        raise UnreadableError("xml-declaration", line=parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _tag: builder.end(open_tags.pop())
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse_declaration
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise _invalid("XML", error.lineno) from None
    return builder.close()
