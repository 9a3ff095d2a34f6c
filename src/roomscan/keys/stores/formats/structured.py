"""Parsers for common formats, safe on a stranger's file. Their errors quote none of it."""

import json
from typing import TYPE_CHECKING, Any

from roomscan.keys.stores.formats.edits import Edits
from roomscan.model import UnreadableError
from roomscan.system import jsonc

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

DEPTH_LIMIT = 100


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
    """JSON that may have comments and trailing commas. None for an empty file."""
    try:
        return jsonc.parse(text) if text.strip() else None
    except jsonc.JsoncError as error:
        raise _invalid("JSON", error.line) from None
    except RecursionError:
        raise UnreadableError("too-deep") from None
    except ValueError:
        raise UnreadableError("long-number") from None


def dump_json(data: object) -> str:
    return json.dumps(data, indent=2) + "\n"


def write_json(text: str, edits: Edits) -> str:
    data = load_jsonc(text)
    return "" if data is None else dump_json(edits.applied_to(data))


def load_yaml(text: str, keep_spelling: bool = False) -> Any:
    """One document, or None. Numbers and dates stay as written, since a password may be one.

    Data that goes on to `dump_yaml` needs `keep_spelling`, or its values would change their types.
    """
    from roomscan.keys.stores.formats import yaml_documents

    documents = yaml_documents.documents(text, DEPTH_LIMIT, keep_spelling)
    if len(documents) > 1:
        raise UnreadableError("several-documents")
    return documents[0] if documents else None


def dump_yaml(data: object) -> bytes:
    from roomscan.keys.stores.formats import yaml_documents

    return yaml_documents.dump(data).encode()


def write_yaml(text: str, edits: Edits) -> str:
    from roomscan.keys.stores.formats import yaml_documents

    documents = yaml_documents.documents(text, DEPTH_LIMIT, keep_spelling=True)
    kept = edits.applied_to(documents[0]) if documents else None
    return "" if kept is None else yaml_documents.dump(kept)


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


def write_toml(text: str, edits: Edits) -> str:
    import tomlkit

    return tomlkit.dumps(edits.applied_to(load_toml(text)))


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
