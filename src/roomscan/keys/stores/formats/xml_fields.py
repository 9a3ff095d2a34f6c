"""XML as nested fields: children, attributes, and each `<any key="name" value="…"/>`."""

import re
from collections import Counter
from typing import TYPE_CHECKING

from roomscan.keys.stores.formats import structured
from roomscan.keys.stores.formats.edits import Address, Edits

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def read(text: str) -> object:
    return _fields(structured.load_xml(text)) if text.strip() else None


def write(text: str, edits: Edits) -> str:
    from xml.etree.ElementTree import tostring

    if not text.strip():
        return ""
    root = structured.load_xml(text)
    _edit(root, (), edits)
    return tostring(root, encoding="unicode") + "\n"


def _fields(element: "Element") -> object:
    if len(element) == 0 and not element.attrib:
        return element.text
    fields: dict[str, list[object]] = {name: [value] for name, value in element.items()}
    for child in element:
        value = child.get("value") if _pair_name(child) else _fields(child)
        fields.setdefault(_field_name(child), []).append(value)
    return fields


def _edit(element: "Element", address: Address, edits: Edits) -> None:
    repeats = Counter(element.keys())
    for name, value in list(element.items()):
        if edits.text((*address, name, 0), value) is None:
            del element.attrib[name]
    kept = []
    for child in element:
        name = _field_name(child)
        child_address = (*address, name, repeats[name])
        repeats[name] += 1
        value = child.attrib["value"] if _pair_name(child) else child.text or ""
        # No XML store has its key in a URL, so a value stays as it is or goes.
        if edits.text(child_address, value) == value:
            _edit(child, child_address, edits)
            kept.append(child)
    element[:] = kept


def _pair_name(element: "Element") -> str | None:
    """The name in `<any key="name" value="…"/>`; None for any other element."""
    if "value" not in element.attrib:
        return None
    return element.get("key") or element.get("name")


def _field_name(element: "Element") -> str:
    return _pair_name(element) or _unescaped(element.tag)


def _unescaped(tag: str) -> str:
    """.NET writes the name `My Feed` as the tag `My_x0020_Feed`."""
    if "_x" not in tag:
        return tag
    # Control characters and surrogates stay escaped, since the name is shown.
    codes = r"_x(?!00[0189]|007F|D[89A-F])([0-9A-F]{4})_"
    return re.sub(codes, lambda code: chr(int(code[1], 16)), tag)
