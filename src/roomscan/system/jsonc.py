"""The one parser of JSON that may have comments and trailing commas."""

import json
import re
from typing import Any

_DEPTH_LIMIT = 100


class JsoncError(Exception):
    """The text is not JSON, even with comments. Unlike the parser's errors, it quotes nothing."""

    def __init__(self, line: int) -> None:
        super().__init__(f"line {line}")
        self.line = line


def parse(text: str) -> Any:
    """The value that the text holds.

    Raises JsoncError; RecursionError if it is nested too deeply; ValueError for an endless number.
    """
    # Most of these files are plain JSON, and pyjson5 takes longer to import than they to parse.
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError:
        return _parse_with_comments(text)


def _parse_with_comments(text: str) -> Any:
    import pyjson5

    try:
        return pyjson5.decode(text, maxdepth=_DEPTH_LIMIT)
    except pyjson5.Json5NestingTooDeep:
        raise RecursionError from None
    except pyjson5.Json5DecoderException as error:
        # pyjson5 gives the position only in its message, and counts from 1.
        near = re.search(r"near (\d+)", error.message or "")
        position = max(int(near[1]) - 1, 0) if near else 0
        raise JsoncError(text.count("\n", 0, position) + 1) from None
