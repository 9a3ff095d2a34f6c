"""The blocks and quoted values of HCL, which is all that a tool's own settings use."""

import re
from typing import Any

from roomscan.keys.stores.formats import structured
from roomscan.model import UnreadableError

_TOKEN = re.compile(r'"((?:[^"\\\n]|\\.)*+)"?|#.*|//.*|/\*(?s:.*?)(?:\*/|\Z)|([\w.-]+)|[={}\n]')


def read(text: str) -> object:
    if text.lstrip().startswith("{"):
        return structured.load_json(text)
    blocks: list[dict[str, Any]] = [{}]
    names: list[str] = []
    for token in _TOKEN.finditer(text):
        word = token[2] if token[1] is None else token[1]
        if word is not None and names[1:] == ["="]:
            blocks[-1][names[0]], names = word, []
        elif word is not None or token[0] == "=":
            names.append(token[0] if word is None else word)
        elif token[0] == "{":
            blocks.append(_open_block(blocks[-1], names))
            names = []
        elif token[0] == "}":
            if len(blocks) == 1:
                line = text.count("\n", 0, token.start()) + 1
                raise UnreadableError("stray-brace", line=line)
            blocks.pop()
        elif token[0] == "\n":
            names = []
    if len(blocks) > 1:
        raise UnreadableError("open-block")
    return blocks[0]


def _open_block(parent: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """The mapping for a block, nested under its type and each of its labels."""
    block = parent
    for name in (name for name in names if name != "="):
        if not isinstance(block.get(name), dict):
            block[name] = {}
        block = block[name]
    return block
